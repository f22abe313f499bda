"""Removing batches, covariates and hidden factors: one regression, within states."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from ..checks import listed, whole
from ..studies.study import Study, require_study
from ..studies.tables import centred, gene_blocks, is_rare, members, varying_samples
from .scale import counts_of

MOST_USED = 0.6  # of the degrees of freedom; pairs of samples, each a batch, use just half


def adjust(study: Study, covariates: Any = (), *, batches: Any = None, hidden: int = 0) -> Study:
    """Return the study with the linear effects of some nuisances removed from every gene.

    Each gene is regressed on state plus the nuisances. The states' means stay as they are, and so
    does a gene in a state where it is constant or rare. The study remembers what was removed,
    and the tests allow for the degrees of freedom that it took.

    Args:
        study: The study to correct.
        covariates: Names of columns of `study.sample_info`, or a DataFrame or dict of columns.
            A column of numbers gets a slope, and any other a shift for each category.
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
    if isinstance(covariates, str | pd.Series):
        covariates = [covariates] if isinstance(covariates, str) else covariates.to_frame()
    if not isinstance(covariates, Mapping | pd.DataFrame):
        covariates = {name: name for name in covariates}
    given = {name: study.labels(covariates[name], f"'{name}'") for name in covariates}
    columns = [_columns(name, labels) for name, labels in given.items()]
    if batches is not None:
        columns.append(pd.get_dummies(study.labels(batches, "batch"), "batch", dtype=float))
    nuisances = [*given, *["batch"] * (batches is not None)]
    if columns:
        study = _regress_out(study, pd.concat(columns, axis=1), nuisances)
    if whole("hidden", hidden, 0):
        study = _regress_out(study, _factors(study, hidden), [f"hidden={hidden}"])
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


def _columns(name: Any, labels: pd.Series) -> pd.DataFrame:
    numbers = pd.to_numeric(labels, errors="coerce").astype(float)
    is_number = np.isfinite(numbers)
    if is_number.all():
        return ((numbers - numbers.mean()) / (numbers.std() or 1)).to_frame(name)
    if is_number.mean() > 0.5:
        raise ValueError(
            f"The covariate '{name}' is mostly numbers, but not in the samples "
            f"{listed(labels.index[~is_number])}. Fill those in, or drop them."
        )
    return pd.get_dummies(labels, str(name), dtype=float)


def _factors(study: Study, count: int) -> pd.DataFrame:
    deviations = study.deviations().to_numpy()
    scaled = deviations / np.maximum(np.linalg.norm(deviations, axis=0), 1e-300)
    if count >= (smaller := min(scaled.shape)) / 2:
        raise ValueError(f"hidden={count} is too many for {smaller} samples or genes. Lower it.")
    tall, top = len(scaled) > smaller, [smaller - count, smaller - 1]
    vectors = eigh(scaled.T @ scaled if tall else scaled @ scaled.T, subset_by_index=top)[1]
    scores = pd.DataFrame(scaled @ vectors if tall else vectors, study.states.index)
    return (scores / scores.std().replace(0, 1)).add_prefix("factor ")


def _regress_out(study: Study, columns: pd.DataFrame, nuisances: Iterable[Any]) -> Study:
    groups = study.groups
    values = study.expression.to_numpy(copy=True)
    result = study.with_values(values).with_counts(counts_of(study))
    result._seen = study.seen()
    # What was removed before is refitted too, or the new columns would bring some of it back.
    result.adjusted_for = pd.concat([study.adjusted_for, columns], axis=1)
    free = len(groups) - groups.max() - 1
    if columns.shape[1] > len(groups) or result.freedom().sum() < (1 - MOST_USED) * free:
        raise ValueError(
            f"Adjusting for {listed(nuisances)} would use up most of the {free:,} degrees of "
            "freedom, and remove the biology too. If nearly every sample has its own value, as "
            "with age, give the column as one of the covariates (--covariates), not as a batch."
        )
    design = centred(result.adjusted_for.to_numpy(), groups)
    for genes in gene_blocks(values):
        _subtract_fit(values[:, genes], design, groups)
    return result


def _subtract_fit(values: np.ndarray, design: np.ndarray, groups: np.ndarray) -> None:
    """Remove each gene's least-squares fit on a centred design, in place."""
    # Where a gene is constant in a state, or nearly so, a shift would invent variation.
    varying = [(varying_samples(values[rows]), len(rows) - 1) for rows in members(groups)]
    varies = np.array([(count > 0) & ~is_rare(count, most) for count, most in varying])
    deviations = centred(values, groups) * varies[groups]
    patterns, pattern_of = np.unique(varies, axis=1, return_inverse=True)
    grams = [design[groups == group].T @ design[groups == group] for group in range(len(varies))]
    slopes = design.T @ deviations
    for number, pattern in enumerate(patterns.T):
        genes = pattern_of.ravel() == number
        inverse = np.linalg.pinv(np.tensordot(pattern, grams, 1), rcond=1e-10, hermitian=True)
        slopes[:, genes] = inverse @ slopes[:, genes]
    for group, mask in enumerate(varies):
        rows = groups == group
        left = deviations[rows] - design[rows] @ (slopes * mask)
        # Of a gene that the nuisances explain in full, only rounding error would be left.
        left[:, np.abs(left).max(axis=0) < 1e-9 * np.abs(deviations[rows]).max(axis=0)] = 0
        values[rows] = np.where(mask, values[rows].mean(axis=0) + left, values[rows])
