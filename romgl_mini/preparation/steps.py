"""What a careful analyst does before a fit, in one step that says what it did."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import listed, tell, whole
from ..studies.labels import BATCH, column_like
from ..studies.study import Study, require_study
from ..studies.tables import MIN_SAMPLES
from .adjustment import adjust
from .genes import common_genes, most_variable, rank_gaussian
from .scale import normalised
from .scale import outliers as find_outliers
from .timecourse import time_course

MOST_GENES = 2000  # a state then takes about a second, and little that varies is lost
FEWEST_SAMPLES = 4  # three leave two degrees of freedom, in which any gene is made of two others
GENES_FOR_THREE = 20  # with more, three samples make so many pairs tie that no fit is unique
CELLS_A_DONOR = 10  # in each state; fewer are replicates, whose mean is the measurement


def prepare(
    study: Study,
    *,
    states: Iterable[Any] | None = None,
    normalise: bool = True,
    outliers: bool = True,
    small_states: bool = True,
    rare: bool = True,
    min_cells: float | None = None,
    batch: Any = True,
    donors: Any = True,
    covariates: Any = (),
    times: Any = None,
    hidden: int = 0,
    genes: int | bool = True,
    ranks: bool = False,
    quiet: bool = False,
) -> Study:
    """Return the study ready to fit, and say what was done. Ready data is left as it is.

    This is what `romgl fit` does before it fits. False turns a step off. What was done is kept
    in the study's `history`, and goes into the results folder.

    Args:
        study: The study, as it was read.
        states: The states that will be fitted, by which genes are chosen; by default, all.
        normalise: Scale counts for depth and log them, even if they come log-normalised; log
            unlogged intensities. With False, fits and tests take the values as they are.
        outliers: Leave out samples that are empty, or wildly far from the rest of their state.
        small_states: With no lineage to borrow along, leave out states of under four samples.
        rare: Give no edges to a gene that varies in five of a fit's samples or fewer.
        min_cells: Keep only the genes that are seen in this many samples of each fitted state.
        batch: The batches to remove: a column's name, or labels. By default, a column "batch".
        donors: Whom the samples came from; by default `study.donors`. If donors gave ten samples
            or more to a state, as with single cells, their means are removed too.
        covariates: Columns to adjust for, as in `adjust`.
        times: A column of times or pseudotimes, for a `time_course`.
        hidden: The number of hidden factors to remove, as in `adjust`.
        genes: How many of the genes that vary most within states to keep; by default 2,000.
        ranks: Replace the values by `rank_gaussian`'s scores, once genes are chosen.
        quiet: Whether to print nothing.

    Example:
        >>> study = rm.prepare(rm.datasets.paul())
        Scaled each sample to the median depth, and took log(1 + x).
    """
    require_study(study)
    before, study = len(study.history), study.as_is(keep_rare=not rare)
    wanted = study.profiled(states)
    most = MOST_GENES if genes is True else np.inf if genes is False else whole("genes", genes, 2)
    if donors is not True:
        study.donors = None if donors is False else study.labels(donors, "donor")
    guessed = batch is True
    batch = column_like(BATCH, study.sample_info) if guessed else batch
    batches = None if batch is None or batch is False else study.labels(batch, "batch")
    # Labels that came as lists are named now, while positions still mean what they did.
    times = None if times is None else study.labels(times, "time")
    if isinstance(covariates, dict):
        covariates = {name: study.labels(labels, name) for name, labels in covariates.items()}

    if outliers:
        study = _without(study, _is_empty(study.table[0]), "are all zeros")
    study = normalised(study) if normalise else study.with_counts(False)
    if small_states and study.lineage is None and times is None:
        study = _without_small_states(study)
    if min_cells:
        study = common_genes(study, min_cells, _left(study, wanted))
        seen = f"seen in {min_cells:g} of the samples of each fitted state"
        study = study.noting(f"Kept the {len(study.table[2]):,} genes {seen}.")
    if sparse.issparse(study.table[0]):  # the steps below need it dense
        study = _most_variable(study, most, _left(study, wanted))
    if outliers:
        groups = study.codes * (times is None)
        if batches is not None and batches.nunique() < len(groups) / 3:
            groups = groups * len(groups) + pd.factorize(batches.loc[study.states.index])[0]
        study = _without(study, find_outliers(study, groups), "are wildly unlike their state")
    if times is not None:
        study = time_course(study, times)
        wanted = study.profiled()
    study = _adjusted(study, batches, guessed, covariates, hidden)
    study = _most_variable(study, most, _left(study, wanted))
    if ranks:  # last, since it gives all genes much the same variance
        study = rank_gaussian(study).noting("Replaced each value by the normal score of its rank.")
    if not quiet:
        tell(study.history[before:] or ["The data needed no preparing."])
    return study


def _is_empty(values: Any) -> np.ndarray:
    return values.sum(axis=1) == 0 if sparse.issparse(values) else ~values.any(axis=1)


def _left(study: Study, states: list[Any]) -> list[Any]:
    if not (left := [state for state in states if state in study.sample_counts.index]):
        raise ValueError(f"Too few samples are left in {listed(states)}. Fit other states.")
    return left


def _without(study: Study, samples: np.ndarray, reason: str) -> Study:
    if not samples.any():
        return study
    named = listed(study.states.index[samples], 50)
    return study.select(samples=~samples).noting(f"Left out the samples {named}, which {reason}.")


def _without_small_states(study: Study) -> Study:
    counts = study.sample_counts
    largest, genes = counts.max(), len(study.table[2])
    if largest == MIN_SAMPLES and genes <= GENES_FOR_THREE:
        study = study.noting("Three samples can be fitted, but are too few to support an edge.")
    elif largest < FEWEST_SAMPLES:
        raise ValueError(
            f"Too few samples: no state has the {FEWEST_SAMPLES} that a network needs. Merge "
            "states, or give a lineage so that they share samples. If the states are times, use "
            "--time-column (in Python, times=)."
        )
    if not len(small := counts.index[counts < (least := min(largest, FEWEST_SAMPLES))]):
        return study
    return study.select(samples=~study.states.isin(small)).noting(
        f"Left out the states {listed(small, 50)}, which have under {least} samples."
    )


def _most_variable(study: Study, genes: float, states: list[Any]) -> Study:
    if (total := len(study.table[2])) <= genes:
        return study
    return most_variable(study, int(genes), states).noting(
        f"Kept the {genes:,} genes, of {total:,}, that vary most within states."
    )


def _adjusted(study: Study, batches: Any, guessed: bool, covariates: Any, hidden: int) -> Study:
    def cells(labels: pd.Series) -> int:
        return len(set(zip(study.groups, labels.loc[study.states.index])))

    groups, n = study.groups.max() + 1, len(study.states)
    if batches is not None and cells(batches) > groups:
        try:
            said = f"Removed the shifts of {batches.nunique():,} batches."
            study = adjust(study, batches=batches).noting(said)
        except ValueError:
            if not guessed:
                raise
            study = study.noting("Did not remove the batches: nearly every sample has its own.")
    if study.donors is not None and 1 < (count := study.donors.nunique()) < n:
        said = f"Tests and resampling treat each of the {count:,} donors as one unit."
        if groups < cells(study.donors) <= n / CELLS_A_DONOR:
            study = adjust(study, batches=study.donors).noting("Removed the donors' means.")
        study = study.noting(said)
    if len(covariates):
        covariates = [covariates] if isinstance(covariates, str) else covariates
        named = [covariates.name] if isinstance(covariates, pd.Series) else covariates
        study = adjust(study, covariates).noting(f"Adjusted for {listed(named, 50)}.")
    if hidden:
        study = adjust(study, hidden=hidden).noting(f"Removed {hidden} hidden factors.")
    return study
