"""Missing values: a few are filled so that they add nothing to any correlation."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import counted, listed
from .tables import BLOCK, stored

MOST_MISSING = 0.2  # of a gene's values; past this, what is left may be only its high ones


def filled(values: Any, states: np.ndarray, genes: pd.Index) -> tuple[Any, pd.Index, list[str]]:
    """Return the values with no gaps, the genes that are left, and what was done.

    A gap gets its gene's median in that state, which is a deviation of about zero on any scale.
    Sparse values stay sparse.
    """
    _, columns = _gaps(values)
    if not len(columns):
        return values, genes, []
    kept = np.bincount(columns, minlength=len(genes)) / len(states) <= MOST_MISSING
    said = []
    if not kept.all():
        said.append(
            f"Set aside {counted((~kept).sum(), 'gene')} with over {MOST_MISSING:.0%} of values "
            f"missing: {listed(genes[~kept], 10)}."
        )
    if kept.sum() < 2:
        raise ValueError(f"Under 2 genes are left. {said[0]} Drop the samples that lack the most.")
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    values = values[:, np.flatnonzero(kept)]  # a copy, which is ours to fill
    rows, columns = _gaps(values)
    if len(rows):
        codes = pd.factorize(np.asarray(states))[0]
        with_gaps, places = np.unique(columns, return_inverse=True)
        medians = _medians(values[:, with_gaps], codes)
        numbers = stored(values)
        numbers[~np.isfinite(numbers)] = medians[codes[rows], places]
        said.append(
            f"Filled {counted(len(rows), 'missing value')} with the gene's median in its state."
        )
    if sparse.issparse(values):
        values.eliminate_zeros()
    return values, genes[kept], said


def check_samples(values: Any, samples: pd.Index) -> list[str]:
    """Refuse samples that lack most of their values, and name those that lack many."""
    rows, columns = _gaps(values)
    # A gene that most samples lack is no sample's fault.
    usual = np.bincount(columns, minlength=values.shape[1]) < len(samples) / 2
    lacking = np.bincount(rows[usual[columns]], minlength=len(samples)) / max(usual.sum(), 1)
    if lacking.max() > 0.5:
        raise ValueError(
            f"The samples {listed(samples[lacking > 0.5])} lack most of their values. Check that "
            "the file is not cut short, or set them aside with --ignore-columns (in Python, "
            "ignore)."
        )
    if len(many := samples[lacking > MOST_MISSING]):
        return [f"The samples {listed(many)} lack over {MOST_MISSING:.0%} of their values."]
    return []


def _gaps(values: Any) -> tuple[np.ndarray, ...]:
    """The rows and columns of the missing values, in the order in which they are stored."""
    is_gap = ~np.isfinite(stored(values))
    if not is_gap.any():
        return np.zeros(0, int), np.zeros(0, int)
    if sparse.issparse(values):
        return tuple(axis[is_gap] for axis in sparse.coo_array(values).coords)
    return np.nonzero(is_gap)


def _medians(values: Any, codes: np.ndarray) -> np.ndarray:
    """Each gene's median in each state, or over all samples where a state has no value."""
    values = values.tocsc() if sparse.issparse(values) else values
    width = 1 + BLOCK // len(codes)
    parts = []
    for start in range(0, values.shape[1], width):
        block = values[:, start : start + width]
        block = block.toarray() if sparse.issparse(block) else block
        table = pd.DataFrame(np.where(np.isfinite(block), block, np.nan))
        # The lower of two middle values keeps counts whole.
        medians = table.groupby(codes).quantile(0.5, interpolation="lower")
        if medians.isna().any(axis=None):
            medians = medians.fillna(table.quantile(0.5, interpolation="lower"))
        parts.append(medians.to_numpy())
    return np.hstack(parts)
