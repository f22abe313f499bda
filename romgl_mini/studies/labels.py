"""Facts about samples: which columns name what, and matching them to the samples by name."""

import re
from typing import Any

import pandas as pd

from ..checks import listed

_ID = r"([ _.]?(id|name|no|number))?"
BATCH = re.compile(rf"(?i)batch{_ID}")
DONOR = re.compile(rf"(?i)(donor|patient|subject|individual|mouse|animal){_ID}")
NO_LABEL = ["", "nan", "NaN", "<NA>", "#N/A"]  # how a missing value looks once it is text


def column_like(pattern: re.Pattern[str], info: pd.DataFrame, whole: bool = True) -> Any:
    """The first column with such a name that labels every sample, or just some; or None."""
    for name in info:
        if pattern.fullmatch(str(name)):
            is_labelled = ~unlabelled(info[name])
            if is_labelled.all() if whole else is_labelled.any():
                return name
    return None


def unlabelled(labels: Any) -> Any:
    """Which labels are missing."""
    return labels.isna() | labels.isin(NO_LABEL)


def matched(table: Any, samples: pd.Index, what: str) -> Any:
    """Put a Series' or DataFrame's rows in the samples' order: by name, if both have names."""
    if table.index.equals(samples):
        return table.copy()
    named = not samples.equals(pd.RangeIndex(len(samples)))
    if named and isinstance(table, pd.DataFrame) and not samples.isin(table.index).all():
        # A table fresh from read_csv has row numbers, and the names in a column.
        overlap = [samples.isin(table.iloc[:, at]).mean() for at in range(table.shape[1])]
        if max(overlap, default=0) > 0.5:
            table = table.set_index(table.columns[overlap.index(max(overlap))])
    numbered = table.index.equals(pd.RangeIndex(len(table)))
    if (numbered or not named) and not samples.isin(table.index).all():
        if len(table) != len(samples):
            raise ValueError(
                f"There are {len(table):,} {what} for {len(samples):,} samples. "
                "The expression must have a row for each sample."
            )
        return table.set_axis(samples)
    for index in (samples, table.index):
        if not index.is_unique:
            repeated = listed(index[index.duplicated()].unique())
            raise ValueError(f"Sample names are repeated: {repeated}. Give each its own name.")
    if len(unmatched := samples.difference(table.index, sort=False)):
        raise ValueError(
            f"The samples {listed(unmatched)} are missing from the {what}, which name "
            f"{listed(table.index, 3)}. Use the same names in both, with samples as rows."
        )
    return table.loc[samples]
