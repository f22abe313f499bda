"""Simulated studies as they reach an analyst: with a design, and on the instrument's own scale."""

import numpy as np
import pandas as pd

import romgl_mini as rm

from .worlds import MEANS, graph_of, poisson, precision, rewired, standard


def _drawn(n, seed, graph="random", genes=100):
    rng = np.random.default_rng(seed)
    omega = precision(graph, genes, rng)
    return rng, standard(omega, n, rng), graph_of(omega)


def grouped(n, seed, groups=6, size=0.6, name="plate", states=1):
    """Groups under any name, whose shifts differ from state to state."""
    rng, X, truth = _drawn(n, seed)
    group, state = rng.integers(groups, size=n), np.arange(n) % states
    X += size * rng.normal(size=(states, groups, 100))[state, group]
    return rm.Study(X, state, sample_info=pd.DataFrame({name: [f"g{g}" for g in group]})), truth


def mixed(n, seed, shares=(0.7, 0.3), markers=30):
    """Populations under one label, each with its own levels of some genes."""
    rng, X, truth = _drawn(n, seed)
    for rows in np.split(np.arange(n), (n * np.cumsum(shares)[:-1]).astype(int))[1:]:
        X[rows] += rng.permutation(np.arange(100) < markers) * rng.choice([-2.5, 2.5], 100)
    return rm.Study(X, [0] * n), truth


def fractional(n, seed):
    """Counts at very unequal depths, of which none is whole or zero."""
    rng, Z, truth = _drawn(n, seed)
    Y = poisson(Z, rng.lognormal(6, 1, 100), np.full(100, 0.4), rng)
    return rm.Study((Y + 1) * rng.uniform(0.97, 1, Y.shape), [0] * n), truth


def undetected(n, seed, graph="random"):
    """Protein intensities, which are zero below a limit that varies from run to run.

    The truth is the network of the proteins that are seen in four runs of five.
    """
    rng = np.random.default_rng(seed)
    omega = precision(graph, 100, rng)
    logs = rng.normal(24, 1.5, 100) + 0.6 * standard(omega, n, rng)
    is_seen = logs > rng.normal(22, 0.5, (n, 1))
    kept = np.ix_(*[is_seen.mean(axis=0) >= 0.8] * 2)
    among = np.zeros_like(omega)
    among[kept] = np.linalg.inv(np.linalg.inv(omega)[kept])
    return rm.Study(2**logs * is_seen, [0] * n), graph_of(np.abs(among) > 1e-9)


def imputed(n, seed, neighbours=15, rounds=1):
    """Log counts of independent genes, each cell averaged with its nearest in 20 components."""
    rng, Z, truth = _drawn(n, seed, "empty", 150)
    X = np.log1p(poisson(Z, MEANS["means about 1"](rng, 150), np.full(150, 0.6), rng))
    scores = X @ np.linalg.eigh(np.cov(X.T))[1][:, -20:]
    nearest = np.argsort((scores**2).sum(axis=1) - 2 * scores @ scores.T)[:, :neighbours]
    for _ in range(rounds):
        X = X[nearest].mean(axis=1)
    return rm.Study(X, [0] * n), truth


def cohort(seed, moved=0, donors=12, cells=60, types=3, variation=0.3, name="orig.ident"):
    """Donors, half of them ill, who each give cells of every type. Only type 0 is rewired.

    Each donor has its own levels in each type, and its own strength of each link.
    """
    rng = np.random.default_rng(seed)
    parts, facts = [], []
    for kind in range(types):
        count = moved * (kind == 0)
        pair = rewired(precision("random", 60, rng), count, count, rng)
        levels = rng.normal(0, 2, 60)
        if kind == 0:
            truth = graph_of(pair[0] != pair[1])
        for donor in range(donors):
            scale = np.triu(rng.normal(1, variation, (60, 60)), 1)
            own = pair[donor % 2] * (scale + scale.T + (1 + variation) * np.eye(60))
            parts.append(standard(own, cells, rng) + levels + rng.normal(0, 0.6, 60))
            facts += [(f"type {kind}", ["well", "ill"][donor % 2], f"d{donor}")] * cells
    info = pd.DataFrame(facts, columns=["cell_type", "disease", name])
    return rm.Study(np.vstack(parts), "disease", sample_info=info), truth
