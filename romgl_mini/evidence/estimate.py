"""One estimate for a pair: its partial correlation given both genes' neighbours (chapter 9).

This is double selection (Belloni, Chernozhukov and Hansen 2014). The lasso only chooses the
genes C to condition on. Both genes are then regressed on C by least squares,

    β_u = S_CC⁻¹ S_Cu,   r = cov(e_u, e_v)/√(var e_u · var e_v),   e_u = X_u − β_u·X_C,

so r has no shrinkage, lies between −1 and 1, and has the usual distribution of a correlation.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..studies.tables import BLOCK, members
from .observations import TINY, Observations
from .screen import MOST_NEIGHBOURS

RIDGE = 1e-5  # above the rounding of single precision, so that near copies leave S invertible


class Estimate(NamedTuple):
    """Each pair's partial correlation, and the degrees of freedom that it has."""

    r: np.ndarray
    n: np.ndarray


def neighbourhoods(B: sparse.csr_array, freedom: float) -> sparse.csr_array:
    """Ones for each gene's strongest neighbours, too few to use up the degrees of freedom."""
    terms = abs(B).tocoo()
    strongest_first = np.lexsort((-terms.data, terms.row))
    gene, neighbour = terms.row[strongest_first], terms.col[strongest_first]
    rank = np.arange(len(gene)) - np.searchsorted(gene, gene)
    kept = rank < min(MOST_NEIGHBOURS, freedom // 4)
    return sparse.csr_array((np.ones(kept.sum(), np.int8), (gene[kept], neighbour[kept])), B.shape)


def estimate(
    observed: Observations,
    neighbours: sparse.csr_array,
    u: np.ndarray,
    v: np.ndarray,
    n: np.ndarray,
    reliability: np.ndarray | float | None = None,
    only_shared: bool = False,
) -> Estimate:
    """The partial correlations of some pairs, each of which rests on n samples.

    Counting noise adds to the diagonal of S and to nothing else. So by changing the diagonal we
    can work out the estimate at another `reliability`: a lower one, or 1 for no noise. With
    `only_shared`, that is done just for the genes that are neighbours of both.
    """
    R = observed.reliability
    more_noise = R / (R if reliability is None else reliability) - 1
    # A gene is 1 here if it is a neighbour of one gene of the pair, and 2 if of both.
    C = sparse.coo_array(neighbours[u] + neighbours[v])
    is_other = (C.col != u[C.row]) & (C.col != v[C.row])
    C = sparse.csr_array((C.data[is_other], (C.row[is_other], C.col[is_other])), C.shape)
    sizes = np.diff(C.indptr)
    r, precision = np.zeros((2, len(u)))
    for pairs in _batches(sizes, observed):
        terms = C.indptr[pairs, None] + np.arange(sizes[pairs[0]])
        genes = np.column_stack([u[pairs], v[pairs], C.indices[terms]])
        change = more_noise[genes]
        if only_shared:
            change *= np.pad(C.data[terms] == 2, [(0, 0), (2, 0)])
        S = observed.among(genes) + RIDGE * np.eye(genes.shape[1])
        r[pairs], precision[pairs] = _partial(S, _changed(S, change, observed.freedom))
    return Estimate(r, precision * np.maximum(n - sizes, 0))


def _batches(sizes: np.ndarray, observed: Observations) -> Iterator[np.ndarray]:
    """Pairs with equally many neighbours, few enough at a time to hold all their matrices."""
    samples = observed.data.shape[1] if observed.samples.table is None else 0
    for alike in members(sizes) if len(sizes) else []:
        genes = sizes[alike[0]] + 2
        yield from np.array_split(alike, 1 + (len(alike) - 1) * genes * (genes + samples) // BLOCK)


def _changed(S: np.ndarray, change: np.ndarray, freedom: float) -> np.ndarray:
    """S + diag(change), with no direction left less variance than can be told from none."""
    changed = S + change[:, :, None] * np.eye(S.shape[1])
    at = np.flatnonzero(change.min(axis=1) < 0)
    least = np.minimum(freedom**-0.5, -change[at].min(axis=1, keepdims=True)) + RIDGE
    values, vectors = np.linalg.eigh(changed[at])
    changed[at] = (vectors * np.maximum(values, least)[:, None, :]) @ vectors.swapaxes(1, 2)
    return changed


def _partial(measured: np.ndarray, S: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """r of the first two genes of each S; and its precision, relative to that of a measured r."""
    beta = np.linalg.solve(S[:, 2:, 2:], S[:, 2:, :2])
    # The two columns of A turn the genes into the residuals e_u and e_v.
    A = np.concatenate([np.broadcast_to(np.eye(2), (len(S), 2, 2)), -beta], axis=1)
    residual = A.swapaxes(1, 2) @ S @ A
    variances = np.maximum(residual[:, 0, 0] * residual[:, 1, 1], TINY)
    r = residual[:, 0, 1] / np.sqrt(variances)
    measured_variances = (A * (measured @ A)).sum(axis=1).prod(axis=1)
    return r.clip(-1, 1), variances / np.maximum(measured_variances, TINY)
