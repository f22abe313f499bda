"""The counts behind a table, and the noise that counting gave them.

Log-normalised values give their counts back: with the logarithm undone, a sample's values are
whole multiples of what one molecule became.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from ..studies.counts import Counts
from ..studies.tables import stored
from .depth import estimated_depth

GLANCE = 50  # evenly spaced samples, which are enough to see whether values are multiples
LOWEST = 12  # a sample's distinct values to look at; rounding in a file blurs the higher ones
BLUR = 0.1  # how far from a whole number such rounding can take a low count
FINEST = 0.02  # a smaller step between values is a file's last decimal, and no molecule
FEWEST_GENES = 30  # fewer tell a sample's depth less well than the total that it was scaled by
LARGEST_COUNT = 10_000  # the noise of any larger is as good as none

Unlog = Callable[[np.ndarray], np.ndarray]


def counted(molecules: Any, groups: np.ndarray) -> Counts:
    """Raw counts, with their depth."""
    depth, shares = estimated_depth(molecules, groups)
    return Counts(molecules, depth, shares.max(axis=0))


def recovered(values: Any, groups: np.ndarray, logged: bool) -> Counts | None:
    """The counts behind values that were scaled for depth, or None if there are none."""
    if not stored(values).size or stored(values).min() < 0:
        return None
    glance = sparse.csr_array(values[:: 1 + len(groups) // GLANCE])
    ways: list[Unlog] = [np.expm1, _unlog2] if logged else [np.asarray]
    unlog = min(ways, key=lambda way: _misfit(glance, way))
    if _misfit(glance, unlog) > BLUR:
        return None
    table = sparse.csr_array(values)
    step = _steps(table, unlog)[0]
    molecules = unlog(table.data) / np.repeat(step.astype(np.float32), np.diff(table.indptr))
    molecules = sparse.csr_array((molecules.round(), table.indices, table.indptr), table.shape)
    counts = counted(molecules if sparse.issparse(values) else molecules.toarray(), groups)
    if counts.share.max() > 1 / FEWEST_GENES and not _scaled_by_own_total(molecules, step):
        return Counts(counts.molecules, np.median(step) / step, 0 * counts.share)
    return counts


def _unlog2(values: np.ndarray) -> np.ndarray:
    return np.exp2(values) - 1


def _misfit(table: sparse.csr_array, unlog: Unlog) -> float:
    """How far nine samples in ten are from holding whole multiples; inf if they are no counts."""
    with np.errstate(all="ignore"):
        step, misfit = _steps(table, unlog)
        # Rounded values are multiples too, but of one step in every sample.
        is_rounding = np.ptp(step) < 1e-3 * step.min() and abs(step[0] - 1) > FINEST
    if not np.isfinite(misfit).all() or is_rounding or np.median(step) < FINEST:
        return np.inf
    return float(np.quantile(misfit, 0.9))


def _steps(table: sparse.csr_array, unlog: Unlog) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the value of one molecule, and how far low values are from its multiples."""
    step = np.ones(table.shape[0])
    misfit = np.zeros(table.shape[0])
    for sample, row in enumerate(np.split(table.data, table.indptr[1:-1])):
        low = unlog(np.unique(row[row > 0])[:LOWEST].astype(float))
        if len(low):
            smallest_gap = np.diff(low, prepend=0).min()
            step[sample] = low[0] / np.round(low[0] / smallest_gap)
            multiples = low / step[sample]
            misfit[sample] = np.abs(multiples - multiples.round()).max()
    return step, misfit


def _scaled_by_own_total(molecules: sparse.csr_array, step: np.ndarray) -> bool:
    totals = molecules.sum(axis=1) * step
    return bool(np.allclose(totals[totals > 0], np.median(totals), rtol=FINEST))


def counting_noise(Y: np.ndarray) -> np.ndarray:
    """For each count, an estimate of the variance that counting gave to f(Y) = log(1 + Y).

    Losing any one of the Y molecules would move f by Δf = f(Y) − f(Y − 1), so the jackknife's
    estimate is Y·(Δf)². For Poisson counts it is the first term of a series with no bias,

        Y·(Δf)² − C(Y, 2)·(Δ²f)² + C(Y, 3)·(Δ³f)² − ...
    """
    return _noise_table()[np.minimum(Y, LARGEST_COUNT).astype(np.int32)]


@cache
def _noise_table() -> np.ndarray:
    from scipy.special import comb  # slow to import

    Y = np.arange(LARGEST_COUNT + 1)
    table = np.zeros(len(Y))
    for k in 1, 2, 3, 4:  # later terms change it by under half a per cent
        table[k:] -= (-1) ** k * comb(Y[k:], k) * np.diff(np.log1p(Y), k) ** 2
    return table
