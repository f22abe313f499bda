"""Whether a study is ready to fit: its scale, its failed samples and its batches."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import listed
from ..studies.counts import Counts
from ..studies.labels import BATCH, column_like
from ..studies.study import Study, require_study
from ..studies.tables import blocks, centred, members, stored
from .counts import counted, recovered
from .depth import estimated_depth, log_scaled

GLANCE = 200  # evenly spaced samples, which are enough to see a table's scale
LARGEST_LOG = 30  # no expression value on a log scale comes near this
FAR = 3  # an outlier is this many times as far from its state as is usual
WILD = 15  # the tests shrink a sample up to here, but beyond it drags its state's mean too far
SPREADS = 6  # and this many robust standard deviations, where samples differ in their noise
LOUD_BATCH = 0.2  # the share of the variance within states, beyond chance, that wrecks a network
SCALED = "Scaled each sample to the median depth, and took log(1 + x)."


def require_ready(study: Study, robust: bool = False) -> None:
    """Refuse a study that plainly needs `prepare`. A `robust` method bears milder outliers."""
    require_study(study)
    if study.prepared:
        return
    if scale := scale_of(study):
        cause = f"The values look like {scale}, which need a log scale"
    elif len(far := study.states.index[outliers(study, study.groups, WILD if robust else FAR)]):
        cause = f"The samples {listed(far)} are so unlike the rest that they would decide the edges"
    elif (batch := column_like(BATCH, study.sample_info)) and _share(study, batch) > LOUD_BATCH:
        cause = f"The column '{batch}' explains much of the variation, which would pose as edges"
    else:
        return
    raise ValueError(f"{cause}. Pass rm.prepare(study), or to insist, study.as_is().")


def scale_of(study: Study) -> str | None:
    """Return "raw counts", "unlogged intensities", or None for values that are on a log scale."""
    every = 1 + len(study.states) // GLANCE
    some, groups = study.table[0][::every], study.groups[::every]
    some = (some.toarray() if sparse.issparse(some) else some).astype(float)
    large, zeros = np.median(some.max(axis=1)) > LARGEST_LOG, (some == 0).mean()
    if some.min() >= 0 and not (some % 1).any() and (large or (zeros > 0.1 and some.max() > 2)):
        return "raw counts"
    # A state that stands apart makes a gene lean too, so each counts from its own mean if it can.
    deviations = centred(some, groups if len(groups) >= 4 * len(set(groups)) else None)
    deviations = deviations[:, deviations.any(axis=0)]
    if not deviations.size or (some >= 0).mean() < 0.6:  # as in scaled data
        return None
    deviations /= np.abs(deviations).max(axis=0)
    squares = deviations * deviations
    skew = np.median((squares * deviations).mean(axis=0) / squares.mean(axis=0) ** 1.5)
    # Large units alone are no cause: unlogged values also lean right, by more than chance would.
    leans = skew > max(0.05, 4 * np.sqrt(6 / deviations.size))
    # Small values are unlogged too if they lean hard, unless the cause is one sample, or zeros.
    low, middle, high = np.quantile(some, [0.1, 0.5, 0.9], axis=0)
    tilt = np.median((high - middle) / (middle - low + 1e-9))
    steep = some.min() > 0 and skew > 1 and 1.5 < tilt < 50
    return "unlogged intensities" if leans and (large or steep) else None


def counts_of(study: Study) -> Counts | Literal[False]:
    """The counts that a study's values are, or were made from; False if there are none."""
    if study._counts is not None:
        return study._counts
    scale = scale_of(study)
    if scale == "raw counts":
        return counted(study.table[0], study.groups)
    return recovered(study.table[0], study.groups, logged=scale is None) or False


def normalised(study: Study) -> Study:
    """Return the study on a log scale and free of depth, with a sentence on how if that is news."""
    scale, counts = scale_of(study), counts_of(study)
    if counts and study._counts is None:
        values, said = log_scaled(counts.molecules, counts.depth), [SCALED]
        if scale != "raw counts":
            said.insert(0, "Recovered the counts behind the normalised values.")
    elif scale:
        values, *said = _logged_intensities(study.table[0], study.groups)
    else:
        return study.with_counts(counts)
    return study.with_values(values).with_counts(counts).noting(*said)


def _logged_intensities(values: Any, groups: np.ndarray) -> tuple[Any, str]:
    lowest = stored(values).min()
    if lowest < 0:
        values = values.toarray() if sparse.issparse(values) else values
        noise = -2 * np.median(values[values < 0])
        said = f"Logged the intensities, as log2(x + √(x² + {noise:.3g}²)) since some are negative."
        return np.log2(noise) + np.arcsinh(values / noise) / np.log(2), said
    if lowest > 0 and not sparse.issparse(values):
        return np.log2(values), "Logged the intensities (log2)."
    return log_scaled(values, estimated_depth(values, groups)[0]), SCALED


def outliers(study: Study, groups: np.ndarray, far: float = FAR) -> np.ndarray:
    """Which samples are wildly far from the median of their group."""
    values = study.expression.to_numpy()
    distance, centres = np.zeros(len(values)), []
    for rows in members(groups):
        glance = values[rows[:: 1 + len(rows) // (5 * GLANCE)]]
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


def _share(study: Study, column: Any) -> float:
    """The share of the typical gene's variance within states that a column's labels explain."""
    groups, labels = study.groups, pd.factorize(study.sample_info[column])[0]
    cells = pd.factorize(groups * len(labels) + labels)[0]
    values, n = study.expression.to_numpy()[:, :GLANCE], len(groups)
    if cells.max() + 1 > 0.75 * n:
        return 0
    within = [(centred(values, g) ** 2).sum(axis=0) / (n - g.max() - 1) for g in (cells, groups)]
    varies = within[1] > 0
    return 1 - float(np.mean(within[0][varies] / within[1][varies])) if varies.any() else 0
