"""How many independent samples a correlation rests on.

Repeats, relatives and unnamed batches all make unrelated genes more correlated than n independent
samples would (Efron 2009). Most pairs are no edges, so their spread shows what a sample is worth.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh

from .discoveries import BARTLETT, information
from .observations import TINY, Observations, unit_rows

MEDIAN_SCORE = 0.6745  # of a standard normal's absolute value
MEDIAN_ERROR = 2.33  # over √pairs: the standard error of a variance that is found from a median
NULL_GENES = 400  # their pairs are enough to show the spread
NULL_PAIRS = 100  # and fewer are not
FEWEST_GENES = 20  # that give so many with their edges left out
SETTLED = 0.8  # a smaller change in the samples' worth is not worth another fit
LEVEL = 1.1  # more factors that gain less than this are left in
MOST_FACTORS = 0.1  # of the genes or samples; more would take the network with them


def effective_size(r: np.ndarray, fourth: np.ndarray, freedom: float) -> np.ndarray:
    """How many samples a correlation rests on: its degrees of freedom, or fewer.

    For n Gaussian samples of length 1, `fourth` = Σ a²b² is about (1 + 2r²)/n. If a few samples
    hold most of both genes' variance it is larger, and n is that much less.
    """
    return np.minimum((1 + 2 * r * r) / (fourth + TINY), freedom)


def some_genes(observed: Observations) -> np.ndarray:
    """The genes to measure the worth on: the better counted, since noise hides any dependence."""
    R = observed.reliability[observed.tested]
    best = observed.tested[np.median(R) <= R] if len(R) > 2 * FEWEST_GENES else observed.tested
    return best[:: 1 + len(best) // NULL_GENES]


def measured_worth(
    data: np.ndarray, freedom: float, piled: np.ndarray, edges: np.ndarray | bool = False
) -> float:
    """The worth of a sample, up to 1, at which the median null pair scores as a normal would.

    Too high a worth does more harm than too low a one, so one standard error is taken off.
    """
    is_null = np.triu(np.ones((len(data), len(data)), bool) & np.logical_not(edges), 1)
    if is_null.sum() < NULL_PAIRS:
        return 1.0
    unit = unit_rows(data)
    squares = unit**2
    r = (unit @ unit.T)[is_null]
    fourth = (squares @ squares.T)[is_null]
    gain = information(r, np.outer(piled, piled)[is_null])
    size_at_median = MEDIAN_SCORE**2 / (gain + TINY) + BARTLETT
    worth = np.median(size_at_median / effective_size(r, fourth, freedom))
    return min(float(worth * (1 - MEDIAN_ERROR / np.sqrt(len(r)))), 1.0)


def without_factors(observed: Observations) -> Observations:
    """Less the fewest principal components that leave nearly the most degrees of freedom."""
    X, genes = observed.data, some_genes(observed)
    most = max(1, int(MOST_FACTORS * min(len(observed.tested), observed.freedom)))
    factors = _leading_directions(observed, most)
    loadings = X @ factors

    counts = np.unique(np.geomspace(1, most, 12).round().astype(int))
    left = np.zeros(len(counts))
    for at, k in enumerate(counts):
        rest = X[genes] - loadings[genes, :k] @ factors[:, :k].T
        freedom = observed.freedom - k
        left[at] = freedom * measured_worth(rest, max(freedom, 1), observed.piled[genes])
    has_levelled = np.append(left[1:], 0) < LEVEL * left
    k = counts[np.argmax(has_levelled & (left >= SETTLED * left.max()))]

    loadings = loadings[:, :k]
    rest = X - loadings @ factors[:, :k].T
    noise_share = (1 - observed.reliability) / (np.vecdot(rest, rest) + TINY)
    return replace(
        observed,
        data=unit_rows(rest),
        freedom=max(observed.freedom - k, 1),
        reliability=np.maximum(1 - noise_share, observed.freedom**-0.5),
        estimate_share=observed.estimate_share + (unit_rows(loadings.T) ** 2).sum(axis=0),
    )


def _leading_directions(observed: Observations, count: int) -> np.ndarray:
    """Samples x count: the first principal components, each of length 1."""
    X = observed.data
    by_genes = len(X) < X.shape[1]
    gram = observed.with_all(np.arange(len(X))) if by_genes else X.T @ X
    vectors = eigh(gram, subset_by_index=[len(gram) - count, len(gram) - 1])[1][:, ::-1]
    return unit_rows(vectors.T @ X).T if by_genes else vectors
