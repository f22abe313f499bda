"""Whether a difference between states stands out from those between donors.

A thousand cells of one mouse measure that mouse's network well, and are still one mouse. So the
variance of a difference is also measured between donors. A few donors measure it poorly, and it
is moderated by that of the other pairs, as limma does for genes (Smyth 2004).
"""

import numpy as np
from scipy import sparse

from ..checks import warn
from .observations import TINY
from .screen import Screen

FEWEST_DONORS = 4  # with fewer on a side, little can be told of how donors vary


def between_donors(
    fits: list[Screen], u: np.ndarray, v: np.ndarray, Z: np.ndarray, edges: np.ndarray
) -> np.ndarray:
    """The scores Z, less what variation between donors explains, as the `edges` show it."""
    from scipy.special import ndtri, stdtr  # slow to import

    donors = [np.asarray(fit.observed.donors) for fit in fits]
    count = [len(side) ** 2 / np.sum(np.bincount(side) ** 2) for side in donors]
    everyone = np.union1d(*donors)
    is_paired = len(everyone) < sum(len(set(side)) for side in donors)
    if len(everyone) == 1 or not len(Z):
        return Z
    if not is_paired and min(len(set(side)) for side in donors) < FEWEST_DONORS:
        warn(
            f"With {len(set(donors[0]))} donors against {len(set(donors[1]))}, a difference "
            "between the states can hardly be told from one between donors."
        )
    if min(count) == 1:
        return 0 * Z
    freedom = max(count) - 1 if is_paired else sum(count) - 2

    belongs = [
        sparse.csr_array(
            (np.ones(len(side)), (range(len(side)), side)), (len(side), everyone[-1] + 1)
        )
        for side in donors
    ]
    ratio = np.zeros(len(Z))
    for pairs in np.array_split(np.arange(len(Z)), 1 + len(Z) // 1000):
        by_donor, by_sample = 0.0, 0.0
        for fit, members, size, sign in zip(fits, belongs, count, (1, -1)):
            influence = np.vstack(
                [_influence(*two) for two in fit.pair_residuals(u[pairs], v[pairs])]
            )
            by_donor += sign * np.sqrt(size / (size - 1)) * (influence @ members)
            by_sample += np.vecdot(influence, influence) / fit.worth
        ratio[pairs] = np.vecdot(by_donor, by_donor) / (by_sample + TINY)

    typical, prior_freedom = _prior(ratio[edges], freedom)
    moderated = (prior_freedom * typical + freedom * ratio) / (prior_freedom + freedom)
    t = np.abs(Z) / np.sqrt(moderated + TINY)
    among_donors = -ndtri(stdtr(prior_freedom + freedom, -t))
    return np.sign(Z) * np.minimum(np.abs(Z), among_donors)


def _influence(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """What each sample adds to Fisher's transform of the correlation of a and b."""
    r = np.vecdot(a, b)[:, None]
    return (a * b - r * (a * a + b * b) / 2) / np.maximum(1 - r * r, 1e-6)


def _prior(variances: np.ndarray, freedom: float) -> tuple[float, float]:
    """The typical true variance, and the degrees of freedom that this knowledge is worth."""
    from scipy.special import polygamma  # slow to import

    logs = np.log(variances[variances > 0])
    if len(logs) < 2:
        return 1.0, 0.0
    # The log of a variance with d degrees of freedom has the variance ψ′(d/2), or about 2/d.
    real_spread = logs.var(ddof=1) - polygamma(1, freedom / 2)
    return float(variances.mean()), 2 / max(real_spread, 2 / (freedom * len(logs)))
