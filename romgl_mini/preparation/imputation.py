"""Refusing values that were imputed from neighbouring cells.

Averaging neighbours keeps whatever chance patterns chose them, and smooths away all else. The
genes of those patterns are then correlated, and no test can tell that from biology.
"""

import numpy as np
from scipy import sparse

from ..studies.study import Study
from ..studies.tables import centred
from .genes import most_variable

FEWEST_CELLS = 100
SOME = 500  # cells and genes, which are enough to see it in
LARGEST = 10  # a cell's logged values stay below this, and a bulk sample's do not
SCARCE = 0.5  # a mean log count at which most counts are zero
COMPONENTS = 20  # about as many as the imputing programs find neighbours by
ALIKE = 0.05  # the correlation of two neighbours' noise; in counted cells it is 0.03 at most


def require_measured(study: Study) -> None:
    """Refuse cells whose scarce genes show no counting noise, and whose neighbours share theirs."""
    if len(study.states) >= FEWEST_CELLS and _is_too_smooth(study) and _shared_noise(study) > ALIKE:
        raise ValueError(
            "The values look imputed from neighbouring cells, as by MAGIC, which makes edges of "
            "its own: scarce genes show no counting noise, and similar cells share theirs. Give "
            "the counts (in an .h5ad file, with --layer). If they were not imputed, use --skip "
            "imputed (in Python, imputed=False)."
        )


def _is_too_smooth(study: Study) -> bool:
    """A scarce gene that is counted is 0 or about 1, so its variance is about its mean."""
    some = study.table[0][:: 1 + len(study.states) // SOME]
    some = some.toarray() if sparse.issparse(some) else some
    if some.min() < 0 or not 1 < np.median(some.max(axis=1)) < LARGEST:
        return False
    means = some.mean(axis=0)
    scarce = (means > 0) & (means < SCARCE)
    return bool(scarce.any() and np.median(some.var(axis=0)[scarce] / means[scarce]) < 0.25)


def _shared_noise(study: Study) -> float:
    """The typical correlation of a cell with its nearest, beyond the components that found it."""
    X = centred(most_variable(study, SOME).expression.to_numpy(), study.groups)
    X = X[:, X.any(axis=0)]
    X /= X.std(axis=0)
    cells = np.arange(0, len(X), 1 + len(X) // SOME)
    axes = np.linalg.eigh(X.T @ X)[1][:, -min(COMPONENTS, X.shape[1] // 4 + 1) :]
    scores = X @ axes
    noise = X - scores @ axes.T
    noise /= np.maximum(np.linalg.norm(noise, axis=1, keepdims=True), 1e-300)
    distances = (scores**2).sum(axis=1) - 2 * scores[cells] @ scores.T
    distances[np.arange(len(cells)), cells] = np.inf
    return float(np.median(np.vecdot(noise[cells], noise[distances.argmin(axis=1)])))
