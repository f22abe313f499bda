"""A family of worlds that shares no graph, strength or count model with `worlds`.

It is for judging the tests, so never tune on it. If a change to the tests fails here, mend the
method, and replace this family with a new one.
"""

import networkx as nx
import numpy as np

import romgl_mini as rm

from .worlds import graph_of, standard, two_states

GENES = 120
GRAPHS = "lattice", "neighbourhoods", "clustered hubs", "pathways"
COUNTS = "skewed levels", "captured", "bursts"


def precision(graph, rng):
    """Links of log-normal strength, two in three of them positive."""
    seed = int(rng.integers(2**31))
    signs = rng.choice([1, -1], (GENES, GENES), p=[2 / 3, 1 / 3])
    strengths = signs * rng.lognormal(0, 0.3, signs.shape)
    if graph == "pathways":  # twelve cascades, with short cuts within them and a little cross-talk
        steps = np.subtract.outer(np.arange(GENES), np.arange(GENES))
        same = np.equal.outer(np.arange(GENES) // 10, np.arange(GENES) // 10)
        chance = np.where(same, (steps == 1) + 0.15 * (steps == 2), 0.004 * (steps > 0))
        effects = 0.45 * strengths * (rng.random(chance.shape) < chance)
        return (np.eye(GENES) - effects).T @ (np.eye(GENES) - effects)
    links = {
        "lattice": lambda: nx.grid_2d_graph(10, 12),
        "neighbourhoods": lambda: nx.random_geometric_graph(GENES, 0.095, seed=seed),
        "clustered hubs": lambda: nx.powerlaw_cluster_graph(GENES, 2, 0.4, seed),
    }[graph]()
    weights = np.triu(nx.to_numpy_array(links) * strengths)
    weights += weights.T
    return _definite(np.diag(0.7 * np.abs(weights).sum(axis=1) + 0.5) - weights)[0]


def _definite(*matrices):
    """The matrices with one multiple of their diagonal added, enough to make all of them sound."""
    unit = np.sqrt(matrices[0].diagonal())
    lowest = min(np.linalg.eigvalsh(omega / np.outer(unit, unit))[0] for omega in matrices)
    return [omega + max(0.1 - lowest, 0) * np.diag(unit**2) for omega in matrices]


def changed(omega, rng, count=10):
    """The same, with `count` links cut, as many turned round, and as many new ones."""
    other, unit = omega.copy(), np.sqrt(omega.diagonal())
    pairs = rng.permutation(np.column_stack(np.triu_indices(GENES, 1)))
    links, gaps = pairs[omega[*pairs.T] != 0], pairs[omega[*pairs.T] == 0]
    for (u, v), factor in zip(links, np.repeat([0, -1], count)):
        other[u, v] = other[v, u] = factor * omega[u, v]
    for u, v in gaps[:count]:
        other[u, v] = other[v, u] = -0.25 * unit[u] * unit[v]
    return _definite(omega, other)


def genes_of(rng):
    """Mean counts from 0.1 to 100, around 2, and the spreads of the log levels."""
    return 10 ** rng.triangular(-1, 0.3, 2, GENES), rng.triangular(0.3, 0.6, 1, GENES)


def counted(Z, genes, model, rng, depth=1):
    """Levels joined by the network, and then counted in one of three ways."""
    means, spreads = genes
    if model == "skewed levels":  # with a long tail towards silence
        Z = np.sinh(np.arcsinh(Z) - 0.3)
    levels = np.exp(spreads * Z)
    levels *= means / levels.mean(axis=0)
    depths = depth * rng.uniform(0.3, 1.7, (len(Z), 1))
    if model == "captured":  # a cell holds whole molecules, and each is caught or missed
        return rng.binomial(rng.poisson(8 * levels), depths / 8)
    if model == "bursts":  # noise beyond Poisson's, and saved as log2(1 + counts per million)
        Y = rng.negative_binomial(20, 20 / (20 + depths * levels))
        return np.log2(1 + 1e6 * Y / np.maximum(Y.sum(axis=1, keepdims=True), 1))
    return rng.poisson(depths * levels)


def one_state(n, seed, graph, model=None):
    rng = np.random.default_rng([3, seed])
    omega = precision(graph, rng)
    Z = standard(omega, n, rng)
    X = counted(Z, genes_of(rng), model, rng) if model else Z
    return rm.Study(X, [0] * n), graph_of(omega)


def rewiring(n, seed, graph, model=None):
    """The second state has twice the samples; if counted, at 0.4 of the depth and other levels."""
    rng = np.random.default_rng([3, seed])
    first, second = changed(precision(graph, rng), rng)
    A, B = standard(first, n, rng), standard(second, 2 * n, rng)
    if model:
        means, spreads = genes_of(rng)
        A = counted(A, (means, spreads), model, rng)
        B = counted(B, (means * 3 ** rng.uniform(-1, 1, GENES), spreads), model, rng, depth=0.4)
    return two_states(A, B), graph_of(first != second)


def drifting(n, seed, graph):
    """Each sample is correlated by 0.7 with the one that was run before it."""
    rng = np.random.default_rng([3, seed])
    omega = precision(graph, rng)
    X = standard(omega, n, rng)
    for at in range(1, n):
        X[at] = 0.7 * X[at - 1] + np.sqrt(1 - 0.7**2) * X[at]
    return rm.Study(X, [0] * n), graph_of(omega)


def small_state(n, seed, graph):
    """State 0 is the child of 300 samples and the grandchild of 150; 90 of its pairs differ."""
    rng = np.random.default_rng([3, seed])
    theirs, own = changed(precision(graph, rng), rng, 30)
    X = np.vstack([standard(own, n, rng), standard(theirs, 450, rng)])
    study = rm.Study(X, np.repeat([0, 1, 2], [n, 300, 150]), nx.path_graph(3))
    return study, graph_of(own)
