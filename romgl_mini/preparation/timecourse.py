"""Time courses, in which states are points in time and may have one sample each (chapter 6)."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..checks import counted, listed, whole
from ..studies.smoothing import ELAPSED
from ..studies.study import Study
from .adjustment import adjust
from .readiness import require_ready

MOST_TIMES = 100  # with more, as in a pseudotime, neighbouring times are grouped
GROUPS = 20
MOST_TERMS = 20  # of the trend


def time_course(study: Study, times: Any, *, points: int | None = None) -> Study:
    """Return a study whose states are points in time, with each gene's trend removed.

    Genes that merely rise or fall together would pose as edges, so a cubic spline in time is
    regressed out of each, in place of the states' means. The lineage is a chain in which
    distances, and so bandwidths, are in the units of the times.

    Args:
        study: The samples, of one course. If its states are not the times, their means go too.
        times: A time or pseudotime for each sample, or a column's name. "day 3" or "t3" will do.
        points: How many networks. By default one for each time, or 20 if there are over 100.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(12, 5))
        >>> course = rm.time_course(rm.Study(X, ["embryo"] * 12), np.arange(12) ** 2)
        >>> float(rm.lineage_distances(course.lineage).loc[4, 25])
        21.0
    """
    from scipy.interpolate import BSpline  # slow to import

    require_ready(study)
    labels = study.labels(times, "time")
    time = _as_numbers(labels)
    distinct, n = np.unique(time), len(time)
    if len(distinct) < 2 or n < 8:
        raise ValueError(f"A time course needs 8 samples and 2 times, not {n} and {len(distinct)}.")
    points = (GROUPS if len(distinct) > MOST_TIMES else n) if points is None else points
    if whole("points", points, 2) >= len(distinct):
        place, states = time, labels.groupby(time).transform("first").astype(object)
    else:
        place = time.groupby(pd.qcut(time, points, False, duplicates="drop")).transform("mean")
        states = _distinct_names(place)
    stops = place.groupby(states).mean().sort_values()
    chain = nx.path_graph(stops.index.tolist(), nx.DiGraph)
    nx.set_edge_attributes(chain, dict(zip(chain.edges, np.diff(stops).tolist())), ELAPSED)

    terms = min(len(distinct), round(np.sqrt(n)) + 2, n // 3 + 1, MOST_TERMS)
    degree = min(3, terms - 1)
    knots = np.pad(np.quantile(distinct, np.linspace(0, 1, terms - degree + 1)), degree, "edge")
    trend = pd.DataFrame(BSpline.design_matrix(time, knots, degree).toarray(), time.index)
    trend = trend.add_prefix("trend ")
    if study.states.nunique() <= n / 5:
        trend["state"] = "state " + study.states.astype(str)
    course = study.as_is()
    course.states, course.lineage, course.times = states.rename("state"), chain, time
    return adjust(course, trend).noting(
        f"Made a time course of {counted(len(chain), 'point')}, and removed each gene's trend (a "
        f"spline of {terms} terms)."
    )


def _distinct_names(place: pd.Series) -> pd.Series:
    """The places as text, with as many digits as it takes to tell them apart."""
    spellings = (place.map(f"{{:.{digits}g}}".format) for digits in range(4, 18))
    return next(names for names in spellings if names.nunique() == place.nunique())


def _as_numbers(labels: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(labels, errors="coerce")
    parts = labels.astype(str).str.extract(r"^(\D*?)((?<!\w)-\d*\.?\d+|\d*\.?\d+)(\D*)$")
    if numbers.isna().any() and len(parts[[0, 2]].drop_duplicates()) == 1:
        numbers = pd.to_numeric(parts[1])
    if not (finite := np.isfinite(numbers.astype(float))).all():
        raise ValueError(
            f"The times {listed(labels[~finite].unique())} are not numbers in one unit. Give each "
            "as a plain number."
        )
    return numbers.astype(float)
