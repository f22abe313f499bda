"""Which grouping stands for the donors, where no column is named for them."""

import re

import numpy as np
import pandas as pd

from ..studies.study import Study
from .design import categories, explained

SAMPLES = re.compile(r"(?i)orig.ident|(bio.?)?(sample|library|specimen).?(id|name)?")
# Groups that were drawn from the expression say nothing of how individuals vary.
CLUSTERS = re.compile(r"(?i)cluster|leiden|louvain|snn.res|phase|type|annot|predicted")
FEWEST_A_SIDE = 3  # groups, unless the column's name says that they are samples


def likeliest_units(study: Study) -> pd.Series | None:
    """A column that is named for samples, or else one that matters, with several to a state.

    Of several, donors are the one whose groups span the fewest conditions, and then the finest.
    """
    columns = categories(study)
    possible = [name for name in columns if _could_be_units(study, columns[name])]
    found = [name for name in possible if SAMPLES.fullmatch(str(name))]
    if not found:
        shares = explained(study, columns[possible])
        found = list(shares.index[shares > 0])
    sides = study.states if study.conditions is None else study.conditions

    def rank(name: str) -> tuple[float, int]:
        spanned = sides.groupby(columns[name].to_numpy()).nunique().mean()
        return spanned, -columns[name].nunique()

    return columns[min(found, key=rank)] if found else None


def with_units(study: Study, units: pd.Series) -> Study:
    """Return the study with these as its donors."""
    count = units.nunique()
    study = study.noting(
        f"Tests and resampling treat each of the {count:,} groups in '{units.name}' as one unit."
    )
    study.donors = units.rename("donor")
    return study


def _could_be_units(study: Study, labels: pd.Series) -> bool:
    name = str(labels.name)
    if CLUSTERS.search(name):
        return False
    fewest = 2 if SAMPLES.fullmatch(name) else FEWEST_A_SIDE
    return labels.nunique() >= 2 * fewest and _groups_a_state(study, labels) >= fewest


def _groups_a_state(study: Study, labels: pd.Series) -> int:
    """In the typical sample's state, counted by size so that a few strays add nothing."""
    sizes = pd.crosstab(study.groups, labels.to_numpy())
    effective = sizes.sum(axis=1) ** 2 / (sizes**2).sum(axis=1)
    return round(np.median(effective.to_numpy()[study.groups]))
