"""Counts as noisy measurements: their logarithms free of depth, and how much of those is noise."""

import numpy as np
from scipy import sparse

from ..preparation.counts import counting_noise
from ..preparation.depth import DISPERSION
from ..studies.counts import Counts
from ..studies.groups import basis_of, less_means
from ..studies.study import Study
from ..studies.tables import BLOCK, centred, members

DEPTH_SAMPLES = 30  # a smaller state cannot spare two degrees of freedom for depth


def log_counts(study: Study, counts: Counts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the deviations, each sample's degree of freedom, and the noise, states x genes.

    A deviation is log(1 + Y) − log(1 + expected Y), less its regression on log depth, the square
    of that, and whatever the study was adjusted for.
    """
    groups = study.groups
    centres = study.centres
    X = np.empty(counts.molecules.shape, np.float32)
    noise = np.zeros((study.codes.max() + 1, X.shape[1]))
    for state, rows in enumerate(members(study.codes)):
        for some in _few_at_a_time(rows, X.shape[1]):
            Y = counts.molecules[some]
            X[some] = Y.toarray() if sparse.issparse(Y) else Y
            noise[state] += counting_noise(X[some]).sum(axis=0) / len(rows)

    log_depth = centred(np.log(counts.depth)[:, None], groups)
    log_depth *= (np.bincount(groups) >= DEPTH_SAMPLES)[groups, None]
    design = np.hstack([log_depth, log_depth**2, study.adjusted_for.to_numpy()])
    design = less_means(design, centres)
    freedom = 1 - 1 / np.bincount(centres)[centres]
    shares_slopes = np.zeros(len(X), bool)
    for rows in members(groups):
        Y = X[rows]
        mean = Y.sum(axis=0, dtype=float) / counts.depth[rows].sum()
        expected = np.outer(counts.depth[rows].astype(np.float32), mean.astype(np.float32))
        X[rows] = centred(np.log1p(Y, out=Y) - np.log1p(expected, out=expected))
        strata = np.unique(centres[rows], return_inverse=True)[1]
        if strata.any():
            X[rows] = less_means(X[rows], strata)
        # A nuisance moves a scarce gene less, so a state that can afford it has its own slopes.
        basis = basis_of(design[rows])
        if basis.shape[1] <= len(rows) / 3:
            _project_out(X, freedom, rows, basis)
        else:
            shares_slopes[rows] = True
    if shares_slopes.any():
        rows = np.flatnonzero(shares_slopes)
        _project_out(X, freedom, rows, basis_of(design[rows]))
    return X, freedom.round(12).clip(0), noise


def reliability(noise_share: np.ndarray, seen: np.ndarray, freedom: float) -> np.ndarray:
    """R, the share of each gene's variance that follows the logarithm of its true level.

    Where most counts are zero, log(1 + Y) follows the level itself, which is curved in its
    logarithm; that costs about half the dispersion. No R can be told from zero below 1/√n.
    """
    curved = DISPERSION / 2 * (1 - seen)
    return np.maximum((1 - noise_share) / (1 + curved), freedom**-0.5)


def relative_variance(R: np.ndarray) -> np.ndarray:
    """n times the variance of a measured reliability, over its square."""
    return 2 * ((1 - R) / R) ** 2


def _few_at_a_time(rows: np.ndarray, genes: int) -> list[np.ndarray]:
    return np.array_split(rows, 1 + len(rows) * genes // BLOCK)


def _project_out(X: np.ndarray, freedom: np.ndarray, rows: np.ndarray, basis: np.ndarray) -> None:
    freedom[rows] -= (basis**2).sum(axis=1)
    basis = basis.astype(np.float32)
    X[rows] -= basis @ (basis.T @ X[rows])
