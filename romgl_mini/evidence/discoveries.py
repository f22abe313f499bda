"""From correlations to p-values, and from p-values to discoveries (chapter 9)."""

import numpy as np

BARTLETT = 1.5  # his correction to the degrees of freedom of a correlation's likelihood ratio
SIGNIFICANT = 1.96  # the score of p = 0.05, for a pair that has already stood out among all pairs
FAVOURED_SHARE = 0.8  # any share keeps the error rate; it decides only where the power goes


def information(r: np.ndarray, piled: np.ndarray | bool = False) -> np.ndarray:
    """What one sample adds to a correlation's squared score: −log(1 − r²), or about r².

    In few samples two genes' piles of zeros coincide by chance, so there an r near 1 is no marvel.
    """
    return np.where(piled, r * r, -np.log(np.maximum(1 - r * r, 1e-6)))


def score(r: np.ndarray, n: np.ndarray | float, piled: np.ndarray | bool = False) -> np.ndarray:
    """A correlation with n degrees of freedom, as a standard normal Z: about r·√n."""
    return np.sign(r) * np.sqrt(np.maximum(n - BARTLETT, 0) * information(r, piled))


def p_values(scores: np.ndarray) -> np.ndarray:
    """The chance that a standard normal is at least this far from zero."""
    from scipy.special import ndtr  # slow to import

    return 2 * ndtr(-np.abs(scores))


def confirming_score(allowance: float) -> float:
    """The score of a one-sided p = 0.05, or of the share of that which is allowed for chance."""
    from scipy.special import ndtri  # slow to import

    return float(-ndtri(0.05 * allowance))


def confirmed(P: np.ndarray, second_score: np.ndarray, bar: np.ndarray | float) -> np.ndarray:
    """P where a second score in the same direction passes the bar; elsewhere the larger p-value."""
    second_P = p_values(np.maximum(second_score, 0))
    return np.where(second_score > bar, P, np.maximum(P, second_P))


def q_values(P: np.ndarray, M: float) -> np.ndarray:
    """Benjamini and Hochberg's rule: the least false discovery rate at which each pair is called.

    A list of the k best of M pairs has a false share of about M·P_(k)/k. Those of the M that are
    not given are never called.
    """
    order = np.argsort(P)
    false_share = max(M, 1) * P[order] / np.arange(1, len(P) + 1)
    q = np.empty(len(P))
    q[order] = np.minimum.accumulate(false_share[::-1])[::-1]
    return np.minimum(q, 1)


def favouring(
    P: np.ndarray, M: float, favoured: np.ndarray, nulls: float, share: float = FAVOURED_SHARE
) -> np.ndarray:
    """q-values when a share of the rate goes to some favoured pairs, of which `nulls` are null.

    The rule is applied to P/weight. Any weights that add up to M over the null pairs keep the
    rate, so long as they say nothing of a null pair's P (Genovese, Roeder and Wasserman 2006).
    """
    if not favoured.any():
        return q_values(P, M)
    weight = (1 - share) + favoured * share * M / nulls
    q = q_values(np.where(P < 1, P / weight, np.inf), M)
    # A long list of favoured pairs must not carry others that would not pass without it.
    q[~favoured] = np.maximum(q[~favoured], q_values(P[~favoured], M))
    return q
