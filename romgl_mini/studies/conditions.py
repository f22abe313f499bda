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
    conditions = _conditions(study, {str(label) for side in compare for label in side}, within)
    if conditions.groupby(types).nunique().max() < 2:
        raise ValueError(
            f"No group in '{within}' has samples of two conditions. Give --within a column such as "
            "the cell type, and --compare two conditions."
        )
    other = copy(study)
    other.conditions = conditions
    other.states = (types.astype(str) + " (" + conditions + ")").rename("state")
    other.lineage = None
    said = f"Made a state of each group in '{within}' with each label in '{conditions.name}'"
    return other.noting(f"{said}{', and did not use the lineage' * (study.lineage is not None)}.")


def columns_holding(study: Study, labels: set[str]) -> list[Any]:
    """The samples' columns in which all of some labels occur, as text."""
    info = study.sample_info
    return [name for name in info if labels <= set(map(str, info[name].unique()))]


def _conditions(study: Study, wanted: set[str], within: str) -> pd.Series:
    """As text: the states, if they are what is compared; otherwise the one column that holds it."""
    states = study.states.astype(str)
    found = [name for name in columns_holding(study, wanted) if name != within]
    if wanted <= set(states) and not states.equals(study.sample_info[within].astype(str)):
        same = (name for name in found if states.equals(study.sample_info[name].astype(str)))
        return states.rename(next(same, "state"))
    if len(found) != 1:
        problem = f"The columns {listed(found)} all hold" if found else "No column holds"
        raise ValueError(
            f"{problem} {listed(sorted(wanted))}. Check the spelling, and name the column of "
            "conditions with --state-column."
        )
    return study.labels(found[0], "condition").astype(str).rename(found[0])


def sides_within(study: Study, compare: Sides, within: str) -> dict[Any, Sides]:
    """For each group of a study that has been split, the states on each side."""
    assert study.conditions is not None
    sides = {}
    for group, states in study.states.groupby(study.labels(within, "--within")):
        conditions = study.conditions[states.index]
        in_sides = [conditions.isin(map(str, side)) for side in compare]
        sides[group] = [states[is_in].unique().tolist() for is_in in in_sides]
    return sides
