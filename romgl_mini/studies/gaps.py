"""Missing values: a few are filled so that they add nothing to any correlation."""

import numpy as np
import pandas as pd

from ..checks import counted, listed

MOST_MISSING = 0.2  # of a gene's values; past this, what is left may be only its high ones


def filled(
    values: np.ndarray, states: np.ndarray, genes: pd.Index
) -> tuple[np.ndarray, pd.Index, list[str]]:
    """Return the values with no gaps, the genes that are left, and what was done.

    A gap gets its gene's median in that state, which is a deviation of about zero on any scale.
    """
    is_gap = ~np.isfinite(values)
    if not is_gap.any():
        return values, genes, []
    kept = is_gap.mean(axis=0) <= MOST_MISSING
    said = []
    if not kept.all():
        said.append(
            f"Set aside {counted((~kept).sum(), 'gene')} with over {MOST_MISSING:.0%} of values "
            f"missing: {listed(genes[~kept], 10)}."
        )
    if kept.sum() < 2:
        raise ValueError(f"Under 2 genes are left. {said[0]} Drop the samples that lack the most.")
    table = pd.DataFrame(np.where(is_gap, np.nan, values)[:, kept])
    # The lower of two middle values keeps counts whole.
    medians = table.groupby(states).quantile(0.5, interpolation="lower").fillna(table.median())
    if gaps := is_gap[:, kept].sum():
        said.append(f"Filled {counted(gaps, 'missing value')} with the gene's median in its state.")
    return np.where(table.isna(), medians.loc[states], table), genes[kept], said
