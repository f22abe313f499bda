"""Whether a third gene w, perhaps poorly counted, can explain the correlation of u and v.

Let R be the reliability of w. If w lies between u and v, then r_uv = r_uw·r_vw/R. Conditioning on
its counts removes only r_uw·r_vw of that, and with a small R or few samples the lasso does not
choose w at all. So every gene that is correlated with both is tried as such a mediator.
"""

import numpy as np

from ..studies.tables import BLOCK
from .counting import relative_variance
from .discoveries import SIGNIFICANT, score
from .observations import TINY, Observations


def beyond_mediators(
    observed: Observations, u: np.ndarray, v: np.ndarray, sign: np.ndarray, n: float
) -> np.ndarray:
    """For each pair, the least score of r_uv − r_uw·r_vw/R in the direction `sign`; or inf."""
    least = np.full(len(u), np.inf)
    for pairs in np.array_split(np.arange(len(u)), 1 + len(u) * len(observed.data) // BLOCK):
        pair, w, r_uv, r_uw, r_vw = _suspects(observed, u[pairs], v[pairs], sign[pairs], n)
        pair = pairs[pair]
        R = observed.reliability[w]
        through = r_uw * r_vw / R
        left = r_uv - through - observed.induced(u[pair], v[pair])
        # These are the variances of X_u − (r_uw/R)·X_w and X_v − (r_vw/R)·X_w, and R's own error.
        variance_u = 1 + r_uw**2 * (1 - 2 * R) / R**2
        variance_v = 1 + r_vw**2 * (1 - 2 * R) / R**2
        from_R = through**2 * relative_variance(R)
        r = left / np.sqrt(np.maximum(variance_u * variance_v + from_R, TINY))
        np.minimum.at(least, pair, score(r, n - 1, piled=R < 1))
    return least


def _suspects(
    observed: Observations, u: np.ndarray, v: np.ndarray, sign: np.ndarray, n: float
) -> tuple[np.ndarray, ...]:
    """Each suspect's pair, its gene w, and r_uv, r_uw and r_vw with v turned to make r_uv > 0."""
    pairs = np.arange(len(u))
    with_u = observed.with_all(u)
    with_v = observed.with_all(v) * sign[:, None].astype(np.float32)
    direct = with_v[pairs, u]
    with_u[pairs, u] = with_u[pairs, v] = 0
    # Among p unrelated genes, one passes this for only a few pairs in a hundred.
    pair, w = np.nonzero(with_u * with_v > 1.5 * np.log(len(observed.data)) / n)
    r_uw, r_vw = with_u[pair, w], with_v[pair, w]
    linked = np.minimum(np.abs(r_uw), np.abs(r_vw)) > SIGNIFICANT / np.sqrt(n)
    return tuple(values[linked] for values in (pair, w, direct[pair], r_uw, r_vw))


def allowance(reliability: np.ndarray) -> float:
    """The share of the false discovery rate that is left for chance.

    A mediator that is nearly all noise cannot be found, and its pairs are false too. The worse
    the genes are counted, the more of the rate is kept back for those.
    """
    return float(reliability.mean()) if len(reliability) else 1.0
