"""Samples and states to leave out: the empty, the wildly unlike, and the too few."""

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import listed
from ..studies.study import Study
from ..studies.tables import MIN_SAMPLES, blocks, members

TYPICAL_OF = 1000  # evenly spaced samples, which are enough to find a state's median
FAR = 3  # an outlier is this many times as far from its state as is usual
SPREADS = 6  # and this many robust standard deviations, where samples differ in their noise
FEWEST_SAMPLES = 4  # three leave two degrees of freedom, in which any gene is made of two others
GENES_FOR_THREE = 20  # with more, three samples make so many pairs tie that no fit is unique


def without_empty(study: Study) -> Study:
    """Return the study less its samples that are all zeros."""
    values = study.table[0]
    is_empty = values.sum(axis=1) == 0 if sparse.issparse(values) else ~values.any(axis=1)
    return _without(study, is_empty, "are all zeros")


def without_outliers(study: Study, groups: np.ndarray) -> Study:
    """Return the study less its `outliers`."""
    return _without(study, outliers(study, groups), "are wildly unlike their state")


def _without(study: Study, samples: np.ndarray, reason: str) -> Study:
    if not samples.any():
        return study
    named = listed(study.states.index[samples], 50)
    return study.select(samples=~samples).noting(f"Left out the samples {named}, which {reason}.")


def outliers(study: Study, groups: np.ndarray, far: float = FAR) -> np.ndarray:
    """Which samples are wildly far from the median of their group."""
    values = study.expression.to_numpy()
    distance, centres = np.zeros(len(values)), []
    for rows in members(groups):
        glance = values[rows[:: 1 + len(rows) // TYPICAL_OF]]
        centres.append((rows, centre := np.median(glance, axis=0), np.abs(glance - centre).mean(0)))
    unit = np.sum([len(rows) * spread for rows, _, spread in centres], axis=0) / len(values)
    # Each gene counts in its own units, but a rare gene's are no finer than the typical gene's.
    unit = np.maximum(unit, np.median(unit[unit > 0]) if unit.any() else 1)
    for rows, centre, _ in centres:
        parts = blocks(values, rows)
        distance[rows] = np.hstack([np.abs((part - centre) / unit).mean(axis=1) for part in parts])
    if not distance.any():
        return distance > 0
    size = pd.Series(np.log(distance, where=distance > 0, out=np.full(len(values), np.nan)))
    excess = size - np.maximum(size.groupby(groups).transform("median"), size.median())
    spread = 1.48 * (size - size.median()).abs().median()
    by_chance = SPREADS * max(spread, 0.75 / np.sqrt(values.shape[1]))
    return (excess > max(np.log(far), by_chance)).to_numpy()


def without_small_states(study: Study) -> Study:
    """Return the study less the states that are too small to fit alone."""
    counts = study.sample_counts
    largest = counts.max()
    if largest == MIN_SAMPLES and len(study.table[2]) <= GENES_FOR_THREE:
        said = "Three samples can be fitted, but are too few to support an edge."
        study = study if said in study.history else study.noting(said)
    elif largest < FEWEST_SAMPLES:
        raise ValueError(
            f"Too few samples: no state has the {FEWEST_SAMPLES} that a network needs. Merge "
            "states, or give a lineage so that they share samples. If the states are times, use "
            "--time-column (in Python, times=)."
        )
    least = min(largest, FEWEST_SAMPLES)
    small = counts.index[counts < least]
    if not len(small):
        return study
    return study.select(samples=~study.states.isin(small)).noting(
        f"Left out the states {listed(small, 50)}, which have under {least} samples."
    )
