"""Simulated studies with a known truth, for the benchmark of error rates and its quick tests."""

import networkx as nx
import numpy as np
import pandas as pd

import romgl_mini as rm
from romgl_mini.preparation.scale import counts_of

GRAPHS = {"random": rm.random_graph, "hubs": rm.hub_graph, "empty": lambda p, *_: nx.empty_graph(p)}


def measured(X, noise, rng):
    """Gaussian samples as they are, with heavy tails, or counted and logged."""
    if noise == "heavy tails":  # multivariate t, with 6 degrees of freedom
        return X / np.sqrt(rng.chisquare(6, (len(X), 1)) / 6)
    if noise in ("log counts", "sparse counts"):  # means of 7 to 150, or of 0.1 to 20
        means = rng.uniform(*((2, 5) if noise == "log counts" else (-2, 3)), X.shape[1])
        return np.log1p(rng.poisson(np.exp(means + 0.7 * X / X.std(axis=0))))
    return X


def drawn(graphs, counts, lineage, noise, rng):
    study = rm.simulate_study(graphs, counts, lineage, rng)
    return study.with_expression(measured(study.expression.to_numpy(), noise, rng))


def one_network(n, seed, graph="random", noise="Gaussian", genes=100, smoothed=False):
    """A study and its truth. Smoothed, the n samples are in a chain of five states: test 2."""
    rng = np.random.default_rng(seed)
    truth = GRAPHS[graph](genes, 2 * genes, rng)
    chain = nx.path_graph(5) if smoothed else nx.empty_graph([2])
    counts = dict.fromkeys(chain, n // len(chain))
    return drawn(dict.fromkeys(chain, truth), counts, chain, noise, rng), truth


def two_networks(sizes, seed, swaps=20, graph="random", noise="Gaussian"):
    """States 0 and 1, in other units, and the graph of the pairs that are joined in only one."""
    rng = np.random.default_rng(seed)
    graphs = rm.evolve(GRAPHS[graph](100, 200, rng), nx.path_graph(2), swaps, rng)
    study = drawn(graphs, dict(enumerate(sizes)), None, noise, rng)
    units = np.where(study.states.to_numpy()[:, None] == 1, rng.lognormal(0, 1, 100), 1)
    changed = nx.symmetric_difference(*graphs.values())
    return study.with_expression(study.expression * units), changed


def with_donors(study, donors, size, seed):
    """Give each donor an effect of this size on each gene, in units of the gene's own spread."""
    effects = np.random.default_rng([seed, 1]).normal(size=(max(donors) + 1, len(study.table[2])))
    spread = study.expression.groupby(study.states).transform("std")
    values = study.expression + size * effects[donors] * spread
    return rm.Study(values, study.states, study.lineage, donors=donors)


def shuffled(study, seed, states=None):
    """Each gene's values shuffled within each of some states, which leaves those no edge."""
    rng, values = np.random.default_rng(seed), study.expression.to_numpy(copy=True)
    for state in study.profiled(states):
        rows = study.states.isin([state])
        values[rows] = rng.permuted(values[rows], axis=0)
    return study.with_expression(pd.DataFrame(values, *study.table[1:]))


def molecules(study, state):
    """One state's counts, from a study that may hold them log-normalised."""
    return counts_of(study).molecules[study.states == state].astype(int)


def split(study, state, share, seed):
    """One state's samples, labelled True and False at random."""
    X = study.expression[study.states == state]
    return rm.Study(X, np.random.default_rng(seed).permutation(len(X)) < share * len(X))


def lineage_study(kind, seed):
    """A study on a lineage, and each state's graph."""
    rng = np.random.default_rng(seed)
    graph = (rm.hub_graph if "hubs" in kind else rm.random_graph)(100, 200, rng)
    if kind == "unlike":
        lineage = nx.Graph(["aA", "AB", "Bb"])
        counts, parents = dict(a=6, A=150, B=150, b=6), [graph, rm.random_graph(100, 200, rng)]
        pairs = [rm.evolve(g, nx.path_graph(z), 10, rng) for g, z in zip(parents, ["Aa", "Bb"])]
        graphs = pairs[0] | pairs[1]
    else:
        lineage = rm.datasets.dmap_lineage() if kind == "tree" else nx.path_graph(25)
        sizes = {z: 30 + z // 5 * 5 for z in range(25)}
        counts = rm.datasets.dmap_states()["samples"] if kind == "tree" else sizes
        graphs = rm.evolve(graph, lineage, 10, rng, keep_hubs="hubs" in kind)
    return rm.simulate_study(graphs, counts, lineage, rng), graphs


def tally(pairs, truth):
    """The number of true pairs in a table, and the share that is false."""
    true = sum(map(truth.has_edge, pairs["gene1"], pairs["gene2"]))
    return true, (len(pairs) - true) / max(len(pairs), 1)
