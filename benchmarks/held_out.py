"""A second family of worlds, which shares no graph, strength or count model with `worlds`.

It is for judging the tests, so never tune on it. If a change to the tests fails here, mend the
method on `worlds`, and replace this family with a new one.
"""

import networkx as nx
import numpy as np
from scipy import stats

import romgl_mini as rm

from .worlds import graph_of, standard, two_states

GENES = 150
GRAPHS = "scale-free", "small world", "modules", "regulators"
COUNTS = "gamma levels", "fixed reads", "amplified"


def precision(graph, rng):
    """Links of widely varied strength, four in five of them positive."""
    seed = int(rng.integers(2**31))
    if graph == "regulators":  # each gene follows one or two earlier genes
        effects = np.zeros((GENES, GENES))
        for gene in range(15, GENES):
            parents = rng.choice(gene, rng.integers(1, 3), replace=False)
            signs = rng.choice([1, -1], len(parents), p=[0.8, 0.2])
            effects[gene, parents] = signs * rng.uniform(0.2, 0.6, len(parents))
        return (np.eye(GENES) - effects).T @ (np.eye(GENES) - effects)
    links = {
        "scale-free": lambda: nx.dual_barabasi_albert_graph(GENES, 1, 2, 0.5, seed),
        "small world": lambda: nx.watts_strogatz_graph(GENES, 4, 0.2, seed),
        "modules": lambda: nx.planted_partition_graph(15, 10, 0.3, 0.004, seed),
    }[graph]()
    signs = rng.choice([-1, 1], (GENES, GENES), p=[0.8, 0.2])
    weights = np.triu(nx.to_numpy_array(links) * signs * rng.uniform(0.25, 1, signs.shape))
    weights += weights.T
    scale = np.sqrt(np.abs(weights).sum(axis=1) + 0.1)
    weights /= np.outer(scale, scale)
    return np.eye(GENES) + 0.85 * weights / -np.linalg.eigvalsh(weights)[0]


def changed(omega, rng, count=24):
    """The same, with a third of `count` links each cut, halved and turned round."""
    other = omega.copy()
    links = rng.permutation(np.argwhere(np.abs(np.triu(omega, 1)) > 0.1))[:count]
    for (u, v), factor in zip(links, np.resize([0, 0.5, -1], count)):
        other[u, v] = other[v, u] = factor * omega[u, v]
    lift = max(0.1 - np.linalg.eigvalsh(other)[0], 0) * np.eye(GENES)
    return omega + lift, other + lift


def genes_of(rng):
    """Mean counts from 0.1 to 100, most of them low, and gamma shapes."""
    return 0.1 * 1000 ** rng.beta(1.5, 2, GENES), rng.uniform(1.2, 5, GENES)


def counted(Z, genes, model, rng, depth=1):
    """Gamma levels joined by the network, and then counted in one of three ways."""
    means, shapes = genes
    grid = np.linspace(-6, 6, 601)
    curves = stats.gamma.ppf(stats.norm.cdf(grid), shapes[:, None]) / shapes[:, None]
    levels = means * np.column_stack([np.interp(z, grid, c) for z, c in zip(Z.T, curves)])
    depths = depth * rng.gamma(4, 1 / 4, len(Z))
    if model == "fixed reads":  # so the genes compete for them
        reads = (depths * means.sum()).astype(int) + 1
        return rng.multinomial(reads, levels / levels.sum(axis=1, keepdims=True))
    if model == "amplified":  # noise beyond Poisson's, and saved as log(1 + counts per 10,000)
        Y = rng.poisson(depths[:, None] * levels * rng.gamma(30, 1 / 30, Z.shape))
        return np.log1p(1e4 * Y / np.maximum(Y.sum(axis=1, keepdims=True), 1)).astype("f")
    return rng.poisson(depths[:, None] * levels)


def one_state(n, seed, graph, model=None):
    rng = np.random.default_rng([2, seed])
    omega = precision(graph, rng)
    Z = standard(omega, n, rng)
    X = counted(Z, genes_of(rng), model, rng) if model else Z
    return rm.Study(X, [0] * n), graph_of(omega)


def rewiring(n, seed, graph, model=None):
    """The second state has twice the samples; if counted, at a third of the depth."""
    rng = np.random.default_rng([2, seed])
    first, second = changed(precision(graph, rng), rng)
    A, B = standard(first, n, rng), standard(second, 2 * n, rng)
    if model:
        means, shapes = genes_of(rng)
        A = counted(A, (means, shapes), model, rng)
        B = counted(B, (means * 2 ** rng.uniform(-2, 2, GENES), shapes), model, rng, depth=1 / 3)
    return two_states(A, B), graph_of(first != second)


def families(n, seed, graph):
    """Samples in unnamed families of one to four, who share 70% of their variance."""
    rng = np.random.default_rng([2, seed])
    omega = precision(graph, rng)
    family = np.arange(n).repeat(rng.integers(1, 5, n))[:n]
    X = np.sqrt(0.7) * standard(omega, n, rng)[family] + np.sqrt(0.3) * standard(omega, n, rng)
    return rm.Study(X, [0] * n), graph_of(omega)


def small_state(n, seed, graph):
    """State 0 lies between two of 250 samples, and lacks a third of their links."""
    rng = np.random.default_rng([2, seed])
    omega = precision(graph, rng)
    lost = np.triu(rng.random(omega.shape) < 1 / 3, 1)
    own = omega * ~(lost | lost.T)
    own += max(0.1 - np.linalg.eigvalsh(own)[0], 0) * np.eye(GENES)
    X = np.vstack([standard(own, n, rng), standard(omega, 500, rng)])
    study = rm.Study(X, np.repeat([0, 1, 2], [n, 250, 250]), nx.path_graph([1, 0, 2]))
    return study, graph_of(own)
