"""What a careful analyst does before a fit, in one step that says what it did."""

from collections.abc import Iterable
from re import Pattern
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import counted, listed, tell, whole
from ..studies.groups import crossed
from ..studies.labels import BATCH, DONOR, column_like, unlabelled
from ..studies.study import Study, require_study
from .adjustment import adjust, labelled, regressed
from .design import filled_in, on_blanks, with_donors, with_groupings, without_batches
from .genes import common_genes, most_variable, named_genes
from .imputation import require_measured
from .mixtures import without_mixtures
from .samples import without_empty, without_outliers, without_small_states
from .scale import normalised, rank_gaussian, without_undetected
from .timecourse import time_course
from .units import likeliest_units, with_units

MOST_GENES = 2000  # a state then takes about a second, and little that varies is lost


def prepare(
    study: Study,
    *,
    states: Iterable[Any] | None = None,
    imputed: bool = True,
    undetected: bool = True,
    normalise: bool = True,
    outliers: bool = True,
    small_states: bool = True,
    rare: bool = True,
    min_cells: float | None = None,
    batch: Any = True,
    donors: Any = True,
    groupings: bool = True,
    mixtures: bool = True,
    covariates: Any = (),
    times: Any = None,
    hidden: int = 0,
    genes: int | bool = True,
    keep_genes: Any = (),
    drop_genes: Any = (),
    ranks: bool = False,
    quiet: bool = False,
) -> Study:
    """Return the study ready to fit, and say what was done. Ready data is left as it is.

    This is what `romgl fit` does before it fits. False turns a step off. What was done is kept
    in the study's `history`, and goes into the results folder.

    Args:
        study: The study, as it was read.
        states: The states that will be fitted, by which genes are chosen; by default, all.
        imputed: Refuse values that were imputed from neighbouring cells.
        undetected: Take zeros that lie far below all other values as missing, and fill them.
        normalise: Scale counts for depth and log them, even if they come log-normalised; log
            unlogged intensities. With False, fits and tests take the values as they are.
        outliers: Leave out samples that are empty, or wildly far from the rest of their state.
        small_states: With no lineage to borrow along, leave out states of under four samples.
        rare: Give no edges to a gene that varies in five of a fit's samples or fewer.
        min_cells: Keep only the genes that are seen in this many samples of each fitted state.
        batch: The batches to remove: a column's name, or labels. By default, a column "batch".
        donors: Whom the samples came from; by default `study.donors`. If donors gave over four
            samples each, as with single cells, their means are removed too.
        groupings: Allow for any other column of categories that explains far more of the
            variation within states than chance would.
        mixtures: Centre apart two populations that plainly share one state's label.
        covariates: Columns to adjust for, as in `adjust`.
        times: A column of times or pseudotimes, for a `time_course`.
        hidden: The number of hidden factors to remove, as in `adjust`.
        genes: How many of the genes that vary most within states to keep; by default 2,000.
        keep_genes: Genes to keep as well: names, patterns such as "GATA*", or files of those.
        drop_genes: Genes to leave out, in the same forms. Those in `keep_genes` stay.
        ranks: Replace the values by `rank_gaussian`'s scores, once genes are chosen.
        quiet: Whether to print nothing.

    Example:
        >>> study = rm.prepare(rm.datasets.sachs())
        Logged the intensities (log2).
    """
    require_study(study)
    before = len(study.history)
    study = study.as_is(keep_rare=not rare)
    wanted = study.profiled(states)
    most = MOST_GENES if genes is True else np.inf if genes is False else whole("genes", genes, 2)
    kept = named_genes(study, keep_genes)

    # Labels that came as lists are named now, while positions still mean what they did.
    study, batches = _named(study, batch, BATCH, "batch")
    seeks_donors = donors is True and study.donors is None and not study.independent
    if seeks_donors or donors is not True:
        study, study.donors = _named(study, donors, DONOR, "donor")
    times = None if times is None else study.labels(times, "time")
    covariates = labelled(study, covariates)

    study = _without_genes(study, named_genes(study, drop_genes).difference(kept, sort=False))
    if imputed:
        require_measured(study)
    if outliers:
        study = without_empty(study)
    if normalise:
        study = _on_log_scale(without_undetected(study) if undetected else study)
    else:
        study = study.with_counts(False)

    drops_states = small_states and study.lineage is None and times is None
    if drops_states:
        study = without_small_states(study)
    if min_cells:
        study = _common(study, min_cells, _left(study, wanted), kept)
    is_sparse = sparse.issparse(study.table[0])
    if is_sparse:  # the steps below need it dense
        study = _most_variable(study, most, _left(study, wanted), kept)
    if outliers:
        study = without_outliers(study, _peers(study, batches, times))
    if drops_states:
        study = without_small_states(study)

    if times is not None:
        study = time_course(study, times)
        wanted = study.profiled()
    seeks_units = seeks_donors and study.donors is None and groupings and times is None
    units = likeliest_units(study) if seeks_units else None  # before their shifts are removed
    if batches is not None:
        study = without_batches(study, batches, insist=batch is not True)
    study = with_donors(study)
    if covariates:
        study = adjust(study, covariates).noting(f"Adjusted for {listed(covariates, 50)}.")
    if groupings and times is None:
        settled = [*covariates, *_columns(study, batch, BATCH), *_columns(study, donors, DONOR)]
        study = with_groupings(study, settled)
    if units is not None:
        study = with_units(study, units)
    if mixtures and times is None:
        study = without_mixtures(study)
    if hidden:
        study = adjust(study, hidden=hidden).noting(f"Removed {hidden} hidden factors.")

    if not is_sparse:
        study = _most_variable(study, most, _left(study, wanted), kept)
    if ranks:  # last, since it gives all genes much the same variance
        study = rank_gaussian(study).noting("Replaced each value by the normal score of its rank.")
    if not quiet:
        tell(study.history[before:] or ["The data needed no preparing."])
    return study


def _named(study: Study, given: Any, usual: Pattern[str], what: str) -> tuple[Study, Any]:
    """The labels that were given or, for True, those of a column with the usual name; or None."""
    if given is None or given is False:
        return study, None
    if given is not True:
        return study, study.labels(given, what)
    name = column_like(usual, study.sample_info, whole=False)
    if name is None:
        return study, None
    if unlabelled(study.sample_info[name]).mean() > 0.5:
        raise ValueError(
            f"Most samples have no '{name}', as when merged cells are saved as text. Give each "
            "sample its label, or use --skip batch donors (in Python, batch=False, donors=False)."
        )
    labels = filled_in(study.sample_info[[name]])[name]
    return study.noting(*on_blanks(study, name)), labels.rename(what)


def _columns(study: Study, given: Any, usual: Pattern[str]) -> list[Any]:
    """The column that a step has dealt with, or was told to leave."""
    return [given if isinstance(given, str) else column_like(usual, study.sample_info, whole=False)]


def _on_log_scale(study: Study) -> Study:
    """If the study was adjusted before, its new values are too."""
    result = normalised(study)
    is_new = result.history != study.history
    return regressed(result) if is_new and study.is_adjusted else result


def _peers(study: Study, batches: pd.Series | None, times: pd.Series | None) -> np.ndarray:
    """Which samples should be alike: those of one state and, if batches are large, one batch."""
    groups = study.codes * (times is None)
    if batches is None or batches.nunique() >= len(groups) / 3:
        return groups
    return crossed(groups, pd.factorize(batches.loc[study.states.index])[0])


def _left(study: Study, states: list[Any]) -> list[Any]:
    left = [state for state in states if state in study.sample_counts.index]
    if not left:
        raise ValueError(f"Too few samples are left in {listed(states)}. Fit other states.")
    return left


def _without_genes(study: Study, dropped: pd.Index) -> Study:
    if dropped.empty:
        return study
    said = f"Left out {counted(len(dropped), 'gene')}, as asked: {listed(dropped)}."
    return study.select(genes=study.table[2].drop(dropped)).noting(said)


def _common(study: Study, least: float, states: list[Any], kept: pd.Index) -> Study:
    common = common_genes(study, least, states)
    seen = f"seen in {least:g} of the samples of each fitted state"
    return _and_kept(study, common, kept, f"Kept the {len(common.table[2]):,} genes {seen}")


def _most_variable(study: Study, genes: float, states: list[Any], kept: pd.Index) -> Study:
    total = len(study.table[2])
    if total <= genes:
        return study
    beyond = ", beyond counting noise" if study._counts else ""
    said = f"Kept the {genes:,} genes, of {total:,}, that vary most within states{beyond}"
    return _and_kept(study, most_variable(study, int(genes), states), kept, said)


def _and_kept(study: Study, chosen: Study, kept: pd.Index, said: str) -> Study:
    """The chosen part of a study, with any of the `kept` genes that it lacks."""
    genes = study.table[2]
    is_chosen = genes.isin(chosen.table[2])
    is_added = genes.isin(kept) & ~is_chosen
    if not is_added.any():
        return chosen.noting(f"{said}.")
    both = study.select(genes=genes[is_chosen | is_added])
    return both.noting(f"{said}; and, as asked, {listed(genes[is_added])}.")
