"""Case against control within each cell type: a state for every type in every condition."""

from copy import copy
from typing import Any

import pandas as pd

from ..checks import listed
from .study import Study

Sides = list[list[Any]]  # two lists of states, or of conditions


def as_sides(compare: Any) -> Sides:
    """Two labels, or lists of labels, as two lists."""
    if compare is None or isinstance(compare, str | bool) or len(compare) != 2:
        raise ValueError("compare takes two states, or two lists of states.")
    return [list(side) if pd.api.types.is_list_like(side) else [side] for side in compare]


def split_by_condition(study: Study, compare: Sides, within: str) -> Study:
    """Return the study with states such as "B cell (case)". Doing so twice changes nothing."""
    types = study.labels(within, "--within")
    if study.conditions is not None:
        return study
    conditions = _conditions(study, [*compare[0], *compare[1]])
    if conditions.groupby(types).nunique().max() < 2:
        raise ValueError(
            f"No group in '{within}' has samples of two conditions. Give --within a column such as "
            "the cell type, and --compare two conditions."
        )
    other = copy(study)
    other.conditions = conditions
    other.states = (types.astype(str) + " (" + conditions.astype(str) + ")").rename("state")
    other.lineage = None
    unused = ", and did not use the lineage" if study.lineage is not None else ""
    return other.noting(f"Made a state of each group in '{within}' in each condition{unused}.")


def _conditions(study: Study, wanted: list[Any]) -> pd.Series:
    """The states, if they are what is compared; otherwise the one column that holds it."""
    if set(wanted) <= set(study.states):
        return study.states
    info = study.sample_info
    found = [name for name in info if set(wanted) <= set(info[name].dropna())]
    if len(found) != 1:
        problem = f"The columns {listed(found)} all hold" if found else "No column holds"
        raise ValueError(
            f"{problem} {listed(wanted)}. Check the spelling, and name the column of conditions "
            "with --state-column."
        )
    return study.labels(found[0], "condition")


def sides_within(study: Study, compare: Sides, within: str) -> dict[Any, Sides]:
    """For each group of a study that has been split, the states on each side."""
    assert study.conditions is not None
    sides = {}
    for group, states in study.states.groupby(study.labels(within, "--within")):
        conditions = study.conditions[states.index]
        sides[group] = [states[conditions.isin(side)].unique().tolist() for side in compare]
    return sides
