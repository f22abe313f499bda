"""The values' scale: seeing what it is, and putting it on a log scale that is free of depth."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ..studies.counts import Counts
from ..studies.gaps import filled
from ..studies.study import Study
from ..studies.tables import centred, checked_table, stored
from .counts import FEWEST_GENES, counted, recovered
from .depth import estimated_depth, log_scaled

GLANCE = 200  # evenly spaced samples, which are enough to see a table's scale
LARGEST_LOG = 30  # few expression values on a log scale come near this
DETECTED = 5  # counts go down to 1, so zeros far below all other values are no counts
BEYOND_CHANCE = 4  # standard errors
SCALED = "Scaled each sample to the median depth, and took log(1 + x)."
RECOVERED = "Recovered the counts behind the normalised values."
UNDETECTED = 'Took zeros to mean "not detected", since no other value comes near them.'
COUNTS = "raw counts"
INTENSITIES = "unlogged intensities"


def scale_of(study: Study) -> str | None:
    """Return `COUNTS`, `INTENSITIES`, or None for values that are on a log scale."""
    if study._counts:
        return COUNTS if _holds(study, study._counts) else None
    some, groups = _glance(study)
    is_large = np.median(some.max(axis=1)) > LARGEST_LOG
    has_zeros = (some == 0).mean() > 0.1
    # Reads that fit several genes are shared out, so an aligner's counts are only mostly whole.
    is_whole = some.min() >= 0 and 2 * np.count_nonzero(some % 1) < np.count_nonzero(some)
    if is_whole and (is_large or (has_zeros and some.max() > 2)):
        return COUNTS
    # Logged counts lean right too, for their zeros. Only shares of a whole are unlogged and small.
    if (some >= 0).mean() < 0.6 or (some.min() <= 0 and not is_large and not _are_shares(some)):
        return None
    if is_large and _has_depth(some, groups) and _has_counting_noise(some, groups):
        return COUNTS
    return INTENSITIES if _log_removes_skew(some, groups) else None


def _holds(study: Study, counts: Counts) -> bool:
    """Whether the values are these counts. Adjusting keeps the means, and so keeps the total."""
    return bool(np.isclose(study.table[0].sum(), counts.molecules.sum(), rtol=1e-3))


def _are_shares(values: Any) -> bool:
    """Whether these are proportions or percentages."""
    return bool(values.max() <= 1 or np.allclose(values.sum(axis=1), 100, atol=1))


def _glance(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Some samples, and their states if those are large enough to have means of their own."""
    every = 1 + len(study.states) // GLANCE
    some = study.table[0][::every]
    some = (some.toarray() if sparse.issparse(some) else some).astype(float)
    groups = pd.factorize(study.groups[::every])[0]
    return some, groups * (len(groups) >= 4 * (groups.max() + 1))


def _log_removes_skew(some: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the typical gene leans right, by more than chance and twice as far as its log."""
    if not some.any():
        return False
    before = _skew(centred(some, groups))
    after = _skew(centred(_logged(some)[0], groups))
    by_chance = BEYOND_CHANCE * np.sqrt(6 / some.size)
    return before > max(by_chance, 2 * after, 0.05)


def _skew(deviations: np.ndarray) -> float:
    X = deviations[:, deviations.any(axis=0)]
    if not X.size:
        return 0
    X = X / np.abs(X).max(axis=0)
    squares = X * X
    return float(np.median((squares * X).mean(axis=0) / squares.mean(axis=0) ** 1.5))


def _has_depth(some: np.ndarray, groups: np.ndarray) -> bool:
    """Whether nearly every abundant gene rises and falls with the others, from sample to sample."""
    levels = np.median(some, axis=0)
    abundant = some[:, levels > np.median(levels)]
    if abundant.shape[1] < FEWEST_GENES / 2 or some.min() < 0:
        return False
    logs = centred(np.log1p(abundant), groups)
    others = logs.sum(axis=1, keepdims=True) - logs
    return bool(((logs * others).sum(axis=0) > 0).mean() > 0.9)


def _has_counting_noise(some: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the scarcer genes vary as much as counting alone would make them."""
    means = some.mean(axis=0)
    scarce = (means > 0) & (means <= np.median(means[means > 0]))
    variances = centred(some[:, scarce], groups).var(axis=0, ddof=groups.max() + 1)
    return bool(np.median(variances / means[scarce]) > 0.7)


def _logged(values: Any) -> tuple[Any, str]:
    """A logarithm that suits the lowest value, and a sentence on it."""
    lowest = values.min()
    if lowest > 0:
        return np.log2(values), "Logged the intensities (log2)."
    if lowest < 0:
        noise = -2 * np.median(values[values < 0])
        said = f"Logged the intensities, as log2(x + √(x² + {noise:.3g}²)) since some are negative."
        return np.log2(noise) + np.arcsinh(values / noise) / np.log(2), said
    small = np.quantile(values[values > 0], 0.01) if _are_shares(values) else 1
    return np.log2(values + small), f"Logged the intensities, as log2(x + {small:.3g})."


def counts_of(study: Study) -> Counts | Literal[False]:
    """The counts that a study's values are, or were made from; False if there are none."""
    if study._counts is not None:
        return study._counts
    scale = scale_of(study)
    counts = None
    if scale != COUNTS or (stored(study.table[0][:GLANCE]) % 1).any():
        counts = recovered(study.table[0], study.groups, logged=scale is None)
    if counts is None and scale == COUNTS:
        return counted(study.table[0], study.groups)
    return counts or False


def normalised(study: Study) -> Study:
    """Return the study on a log scale and free of depth, with a sentence on how if that is news."""
    scale = scale_of(study)
    counts = counts_of(study)
    if counts and (scale == COUNTS or study._counts is None):
        said = [SCALED] if _holds(study, counts) else [RECOVERED, SCALED]
        values = log_scaled(counts.molecules, counts.depth)
    elif scale and study.table[0].min() == 0 and not _are_shares(study.table[0]):
        said = [SCALED]
        values = log_scaled(study.table[0], estimated_depth(study.table[0], study.groups)[0])
    elif scale:
        values, *said = _logged(study.expression.to_numpy())
    else:
        return study.with_counts(counts)
    return study.with_values(values).with_counts(counts).noting(*said)


def without_undetected(study: Study) -> Study:
    """Return the study with zeros that mean "not detected" treated as missing values."""
    some = _glance(study)[0]
    if some.min() != 0 or not some.any() or np.quantile(some[some > 0], 0.001) < DETECTED:
        return study
    counts = counts_of(study)
    if counts and not _holds(study, counts):
        return study
    values = study.expression.mask(study.expression == 0).to_numpy()
    try:
        values, genes, said = filled(values, study.codes, study.table[2])
    except ValueError as error:
        raise ValueError(f"{UNDETECTED} {error} To keep zeros, use --skip undetected.") from None
    return study.with_values(values, genes).noting(UNDETECTED, *said)


def rank_gaussian(data: Any, *, within_states: bool = False) -> Any:
    """Replace each value by the normal quantile of its rank among the gene's values.

    Rank r of n becomes Φ⁻¹(r/(n + 1)); ties share their mean rank. This removes skew and
    outliers, but cannot spread out a pile of zeros.

    Args:
        data: A `Study`, DataFrame or array, samples x genes. The same kind comes back.
        within_states: Rank a study's samples within each state, not all together. That suits
            states with many samples, and discards the differences between their means.

    Returns:
        The scores, in the form that `data` had.

    Example:
        >>> rm.rank_gaussian(np.array([[1.0, 5.0], [10.0, 5.0], [1000.0, 5.0]])).round(2)
        array([[-0.67,  0.  ],
               [ 0.  ,  0.  ],
               [ 0.67,  0.  ]])
    """
    from scipy.special import ndtri

    is_study = isinstance(data, Study)
    if within_states and not is_study:
        raise ValueError("within_states needs a Study, which knows each sample's state.")
    table = pd.DataFrame(*checked_table(data.expression if is_study else data))
    codes = pd.factorize(data.states)[0] if within_states else np.zeros(len(table), dtype=int)
    scores = ndtri(table.groupby(codes).rank() / (np.bincount(codes)[codes, None] + 1))
    if is_study:
        return data.with_expression(scores).with_counts(counts_of(data))
    return scores if isinstance(data, pd.DataFrame) else scores.to_numpy()
