"""Removing batches, covariates and hidden factors: one regression, within states."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from ..checks import listed, whole
from ..studies.groups import crossed, less_means
from ..studies.study import Study, require_study
from ..studies.tables import gene_blocks, is_rare, members, varying_samples
from .scale import counts_of

MOST_USED = 0.6  # of the degrees of freedom; pairs of samples, each a batch, use just half
OWN_SHIFTS = 10  # with so many samples a category, a state can afford shifts of its own
MOST_DUMMIES = 5_000_000  # samples x categories; past this, states do not share their shifts


def adjust(study: Study, covariates: Any = (), *, batches: Any = None, hidden: int = 0) -> Study:
    """Return the study with the linear effects of some nuisances removed from every gene.

    Each gene is regressed on state plus the nuisances. A state with ten samples or more to a
    category gets shifts of its own, and the others share theirs. The states' means stay as they
    are, and so does a gene in a state where it is constant or rare. The study remembers what was
    removed, and the tests allow for the degrees of freedom that it took.

    Args:
        study: The study to correct.
        covariates: Names of columns of `study.sample_info`, or a DataFrame or dict of columns.
            A column of numbers gets a slope. Any other gets a shift for each category, as does a
            pandas categorical of whole numbers.
        batches: Categories, even if they are numbered: a column's name, or a label a sample.
        hidden: How many principal components to remove as well, of the standardised variation
            that is left within states. They may be biology, so the number is yours to choose.

    Example:
        >>> age = np.array([20, 30, 50, 60])
        >>> study = rm.Study(np.column_stack([0.1 * age, [1, -1, -1, 1]]), ["B"] * 4)
        >>> rm.adjust(study, {"age": age}).expression[0].round(6).tolist()
        [4.0, 4.0, 4.0, 4.0]
    """
    require_study(study)
    given = labelled(study, covariates)
    planned = study
    for name, labels in given.items():
        planned = _with_covariate(planned, name, labels)
    if batches is not None:
        planned = _with_categories(planned, "batch", study.labels(batches, "batch"))
    nuisances = [*given, *["batch"] * (batches is not None)]
    if nuisances:
        study = regressed(_affordable(planned, nuisances))
    if whole("hidden", hidden, 0):
        planned = _with_columns(study, _factors(study, hidden))
        study = regressed(_affordable(planned, [f"hidden={hidden}"]))
    return study


def remove_batch_means(study: Study, batches: Any) -> Study:
    """Return the study with each batch's shift subtracted, and each state's mean unchanged.

    This is `adjust(study, batches=batches)`. Subtracting raw batch means would also subtract the
    biology of whichever states a batch happens to hold.

    Args:
        study: The study to correct.
        batches: A label for each sample, or the name of a column of `study.sample_info`.

    Example:
        >>> study = rm.Study([[0, 1], [2, 3], [10, 11], [12, 13]], ["B"] * 4)
        >>> rm.remove_batch_means(study, ["x", "x", "y", "y"]).expression[0].round(6).tolist()
        [5.0, 7.0, 5.0, 7.0]
    """
    return adjust(study, batches=batches)


def labelled(study: Study, covariates: Any) -> dict[Any, pd.Series]:
    """Each covariate's values by sample, from any of the forms that `adjust` takes."""
    if isinstance(covariates, str | pd.Series):
        covariates = [covariates] if isinstance(covariates, str) else covariates.to_frame()
    if not isinstance(covariates, Mapping | pd.DataFrame):
        covariates = {name: name for name in covariates}
    labels = {}
    for name, column in covariates.items():
        labels[name] = study.labels(column, f"'{name}'")
        as_given = study.sample_info[column] if isinstance(column, str) else column
        if isinstance(getattr(as_given, "dtype", None), pd.CategoricalDtype):
            labels[name] = labels[name].astype("category")
    return labels


def _with_covariate(study: Study, name: Any, labels: pd.Series) -> Study:
    numbers = pd.to_numeric(labels, errors="coerce").astype(float)
    is_number = np.isfinite(numbers)
    if labels.dtype == "category" and not (numbers % 1).any():
        return _with_categories(study, name, labels.astype(object))
    if is_number.all():
        standardised = (numbers - numbers.mean()) / (numbers.std() or 1)
        return _with_columns(study, standardised.to_frame(name))
    if is_number.mean() > 0.5:
        raise ValueError(
            f"The covariate '{name}' is mostly numbers, but not in the samples "
            f"{listed(labels.index[~is_number])}. Fill those in, or drop them."
        )
    return _with_categories(study, name, labels)


def _with_categories(study: Study, name: Any, labels: pd.Series) -> Study:
    """Split the strata of the states that can afford it, and give the rest a column a category."""
    groups = study.groups
    finer = crossed(study.centres, pd.factorize(labels)[0])
    parts = pd.Series(finer).groupby(groups).nunique().to_numpy()
    samples_a_part = (np.bincount(groups) / parts)[groups]
    has_own = samples_a_part >= OWN_SHIFTS
    shared = labels.where(~has_own)
    if len(labels) * shared.nunique() > MOST_DUMMIES:
        has_own = 1 / samples_a_part < MOST_USED
        shared = labels.where(np.zeros(len(labels), bool))
    study = _with_columns(study, pd.get_dummies(shared, str(name), dtype=float))
    study.strata = pd.Series(crossed(study.centres, has_own * finer), labels.index)
    return study


def _with_columns(study: Study, columns: pd.DataFrame) -> Study:
    other = copy(study)
    other.adjusted_for = pd.concat([study.adjusted_for, columns], axis=1)
    return other


def _factors(study: Study, count: int) -> pd.DataFrame:
    deviations = study.deviations().to_numpy()
    scaled = deviations / np.maximum(np.linalg.norm(deviations, axis=0), 1e-300)
    if count >= (smaller := min(scaled.shape)) / 2:
        raise ValueError(f"hidden={count} is too many for {smaller} samples or genes. Lower it.")
    tall, top = len(scaled) > smaller, [smaller - count, smaller - 1]
    vectors = eigh(scaled.T @ scaled if tall else scaled @ scaled.T, subset_by_index=top)[1]
    scores = pd.DataFrame(scaled @ vectors if tall else vectors, study.states.index)
    return (scores / scores.std().replace(0, 1)).add_prefix("factor ")


def _affordable(study: Study, nuisances: Iterable[Any]) -> Study:
    n = len(study.states)
    free = n - study.groups.max() - 1
    if study.adjusted_for.shape[1] > n or study.freedom().sum() < (1 - MOST_USED) * free:
        raise ValueError(
            f"Adjusting for {listed(nuisances)} would use up most of the {free:,} degrees of "
            "freedom, and remove the biology too. If nearly every sample has its own value, as "
            "with age, give the column as one of the covariates (--covariates), not as a batch."
        )
    return study


def regressed(study: Study) -> Study:
    """Return the study less its strata's means and its fit on all that it is `adjusted_for`.

    What was removed before is refitted too, or new columns would bring some of it back.
    """
    groups = study.groups
    centres = study.centres
    values = study.expression.to_numpy(copy=True)
    result = study.remembering_zeros().with_values(values).with_counts(counts_of(study))
    design = less_means(study.adjusted_for.to_numpy(), centres).round(12)
    for genes in gene_blocks(values):
        _subtract_fit(values[:, genes], design, groups, centres)
    return result


def _subtract_fit(
    values: np.ndarray, design: np.ndarray, groups: np.ndarray, centres: np.ndarray
) -> None:
    """Remove each gene's least-squares fit on a centred design, in place."""
    # Where a gene is constant in a state, or nearly so, a shift would invent variation.
    varying = [(varying_samples(values[rows]), len(rows) - 1) for rows in members(groups)]
    varies = np.array([(count > 0) & ~is_rare(count, most) for count, most in varying])
    deviations = less_means(values, centres) * varies[groups]
    patterns, pattern_of = np.unique(varies, axis=1, return_inverse=True)
    grams = [design[groups == group].T @ design[groups == group] for group in range(len(varies))]
    slopes = design.T @ deviations
    for number, pattern in enumerate(patterns.T):
        genes = pattern_of.ravel() == number
        inverse = np.linalg.pinv(np.tensordot(pattern, grams, 1), rcond=1e-10, hermitian=True)
        slopes[:, genes] = inverse @ slopes[:, genes]
    for group, mask in enumerate(varies):
        rows = groups == group
        if not np.ptp(centres[rows]) and not design[rows].any():
            continue
        left = deviations[rows] - design[rows] @ (slopes * mask)
        # Of a gene that the nuisances explain in full, only rounding error would be left.
        left[:, np.abs(left).max(axis=0) < 1e-9 * np.ptp(values[rows], axis=0)] = 0
        values[rows] = np.where(mask, values[rows].mean(axis=0) + left, values[rows])
