"""Simulated worlds that strain the tests: counts, strong links, repeats and borrowed samples.

The method was settled on these. Each function returns a study as it would be read, and the truth.
"""

import networkx as nx
import numpy as np

import romgl_mini as rm

MEANS = {
    "means about 1": lambda rng, p: rng.lognormal(0, 1.5, p),
    "means of 0.1 to 100": lambda rng, p: np.exp(rng.uniform(np.log(0.1), np.log(100), p)),
}


def precision(graph, genes, rng):
    """A chain with ρ = 0.49, no edges, or a random or hub graph of 1.5 edges a gene."""
    if graph in ("chain", "empty"):
        links = nx.to_numpy_array(nx.path_graph(genes))
        return np.eye(genes) - 0.49 * links * (graph == "chain")
    draw = {"random": rm.random_graph, "hubs": rm.hub_graph}[graph]
    return rm.precision_matrix(draw(genes, 3 * genes // 2, rng))


def standard(omega, n, rng):
    """n Gaussian samples, with every gene's variance 1."""
    return rm.sample_ggm(omega, n, rng) / np.sqrt(np.linalg.inv(omega).diagonal())


def graph_of(matrix):
    return nx.from_numpy_array(np.triu(matrix, 1))


def rewired(omega, cut, added, rng):
    """Two precision matrices with one diagonal; the second has some links cut, and others added."""
    other = omega.copy()
    pairs = np.column_stack(np.triu_indices(len(omega), 1))
    is_link = omega[*pairs.T] != 0
    for u, v in rng.permutation(pairs[is_link])[:cut]:
        other[u, v] = other[v, u] = 0
    for u, v in rng.permutation(pairs[~is_link])[:added]:
        other[u, v] = other[v, u] = rng.choice([-1, 1]) * rng.uniform(0.5, 1)
    lift = max(0.2 - np.linalg.eigvalsh(other)[0], 0) * np.eye(len(omega)) * (added > 0)
    return omega + lift, other + lift


def poisson(Z, means, spreads, rng):
    """Counts of log-normal levels, in cells whose log depth varies by 0.4."""
    depth = rng.lognormal(0, 0.4, (len(Z), 1))
    return rng.poisson(depth * means * np.exp(spreads * Z - spreads**2 / 2))


def two_states(first, second, **options):
    labels = np.repeat([0, 1], [len(first), len(second)])
    return rm.Study(np.vstack([first, second]), labels, **options)


def counts(n, seed, graph="random", means="means about 1", genes=200):
    rng = np.random.default_rng(seed)
    omega = precision(graph, genes, rng)
    levels, spreads = MEANS[means](rng, genes), rng.uniform(0.4, 0.9, genes)
    Y = poisson(standard(omega, n, rng), levels, spreads, rng)
    return rm.Study(Y, [0] * n), graph_of(omega)


def two_counts(n, seed, moved=20, unequal=True, graph="random", means="means about 1"):
    """If unequal, the second state is 4 times as deep, and each gene's log level is moved by ±1."""
    rng = np.random.default_rng(seed)
    first, second = rewired(precision(graph, 200, rng), moved, moved * (graph != "chain"), rng)
    levels, spreads = MEANS[means](rng, 200), rng.uniform(0.4, 0.9, 200)
    other_levels = 4 * levels * rng.lognormal(0, 1, 200) if unequal else levels
    A = poisson(standard(first, n, rng), levels, spreads, rng)
    B = poisson(standard(second, n, rng), other_levels, spreads, rng)
    return two_states(A, B), graph_of(first != second)


def chain(n, seed):
    omega = precision("chain", 100, None)
    return rm.Study(standard(omega, n, np.random.default_rng(seed)), [0] * n), graph_of(omega)


def cut_chain(n, seed):
    rng = np.random.default_rng(seed)
    first, second = rewired(precision("chain", 100, rng), 10, 0, rng)
    return two_states(standard(first, n, rng), standard(second, n, rng)), graph_of(first != second)


def panel(n, seed, genes=200):
    """Independent counts, of which one variable gene holds half."""
    rng = np.random.default_rng(seed)
    levels, spreads = MEANS["means about 1"](rng, genes), rng.uniform(0.4, 0.9, genes)
    levels[0], spreads[0] = levels[1:].sum(), 1
    Y = poisson(rng.normal(size=(n, genes)), levels, spreads, rng)
    return rm.Study(Y, [0] * n), nx.empty_graph(genes)


def dependent(n, seed, kind, graph="empty", genes=200):
    """Two states with one network, of n samples each. No column says that they are dependent."""
    rng = np.random.default_rng(seed)
    omega = precision(graph, genes, rng)
    factor = 0.7 * rng.normal(size=genes)

    def side():
        X = standard(omega, n, rng)
        if kind == "run twice":
            return X[np.arange(n) // 2] + 0.15 * rng.normal(size=X.shape)
        if kind == "a hidden factor":
            return X + rng.normal(size=(n, 1)) * factor
        groups, size = {"three sub-groups": (3, 2), "ten donors": (10, 0.7)}[kind]
        return X + size * rng.normal(size=(groups, genes))[np.arange(n) % groups]

    return two_states(side(), side()), graph_of(omega)


def child(n, seed, moved):
    """A parent of 600 samples, and state 1, in which a share of the 200 edges has moved."""
    rng, lineage = np.random.default_rng(seed), nx.path_graph(2)
    graphs = rm.evolve(rm.random_graph(100, 200, rng), lineage, round(200 * moved), rng)
    return rm.simulate_study(graphs, {0: 600, 1: n}, lineage, rng), graphs[1]


def mice(seed, moved, variation, each_side=6, cells=150):
    """Named donors, each with its own levels and with its links' strengths scaled by its own."""
    rng = np.random.default_rng(seed)
    pair = rewired(precision("random", 100, rng), moved, moved, rng)

    def donor(omega):
        scale = np.triu(rng.normal(1, variation, omega.shape), 1)
        own = omega * (scale + scale.T + (1 + variation) * np.eye(100))
        return standard(own, cells, rng) + rng.normal(size=100)

    sides = [np.vstack([donor(omega) for _ in range(each_side)]) for omega in pair]
    donors = np.arange(2 * each_side).repeat(cells)
    return two_states(*sides, donors=donors), graph_of(pair[0] != pair[1])


def halves(Y, seed, change):
    """Real counts split at random; one half thinned to a fifth, or the genes' levels changed."""
    rng = np.random.default_rng(seed)
    A, B = np.array_split(rng.permutation(Y), 2)
    ratio = rng.lognormal(0, 1, Y.shape[1])
    keep = {"as it is": (1, 1), "thinned": (1, 0.2), "levels changed": (ratio, 1 / ratio)}[change]
    A, B = (rng.binomial(half, np.minimum(share, 1)) for half, share in zip((A, B), keep))
    return two_states(A, B), nx.empty_graph(Y.shape[1])
