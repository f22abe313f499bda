"""A study as one state sees it: each sample with its kernel weight (chapter 6)."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..checks import listed
from ..preparation.readiness import require_ready
from ..studies.samples import Samples, standardise
from ..studies.smoothing import checked_bandwidth, epanechnikov, lineage_distances
from ..studies.study import Study
from ..studies.tables import HANDFUL, MIN_SAMPLES, is_rare, members, varying_samples

TO_TELL = 8  # with fewer samples of its own, a state cannot show that a gene is off


class Weighting:
    """Weights a study's samples for any state and bandwidth, doing the shared work once."""

    def __init__(self, study: Study, robust: bool = False) -> None:
        require_ready(study, robust)
        self.study = study
        self.profiled, self.codes = study.sample_counts.index, study.codes
        self.freedom = study.freedom()
        self.groups, values = study.groups, study.expression.to_numpy()
        self._varying = np.array([varying_samples(values[rows]) for rows in members(self.groups)])
        self.deviations = study.deviations().to_numpy()
        self._distances: dict[Any, np.ndarray] = {}

    @property
    def n_varying(self) -> int:
        """The number of genes that are neither constant nor rare in the study as a whole."""
        varying = self._varying.sum(axis=0)
        rare = not self.study.keep_rare and is_rare(varying, self.freedom.sum())
        return int(np.count_nonzero((varying > 0) & np.logical_not(rare)))

    def own(self, state: Any) -> np.ndarray:
        """Which samples are of this state."""
        return self.codes == (self.profiled.get_loc(state) if state in self.profiled else -1)

    def weights(self, state: Any, bandwidth: float | None) -> np.ndarray:
        """Each sample's weight. A state's only sample has none: centring leaves nothing of it."""
        if bandwidth is None:
            return self.own(state) * (self.freedom > 0) * 1.0
        return epanechnikov(self._distance(state), bandwidth)[self.codes] * (self.freedom > 0)

    def relatives(self, state: Any, bandwidth: float) -> np.ndarray:
        """The weights of the other states' samples, from a kernel wide enough to reach some."""
        distance = self._distance(state)
        nearest = distance[distance > 0].min(initial=np.inf)
        return self.weights(state, max(bandwidth, 1.5 * nearest)) * ~self.own(state)

    def _distance(self, state: Any) -> np.ndarray:
        if state not in self._distances:
            row = lineage_distances(self.study.lineage, [state])
            self._distances[state] = row.to_numpy()[0, row.columns.get_indexer(self.profiled)]
        return self._distances[state]

    def own_share(self, state: Any, weights: np.ndarray) -> float:
        """The share of the weight that is on the state's own samples."""
        return float(weights[self.own(state)].sum() / weights.sum())

    @cached_property
    def _seen(self) -> np.ndarray:
        return self.study.seen().to_numpy() / np.bincount(self.codes)[:, None]

    @cached_property
    def error_unit(self) -> np.ndarray:
        """Each gene's spread within states, by which held-out errors are divided; inf if none."""
        return np.where(self.deviations.any(axis=0), self.deviations.std(axis=0), np.inf)

    def share_seen(self, weights: np.ndarray) -> np.ndarray:
        """For each gene, the weighted share of the samples in which it is seen."""
        return np.bincount(self.codes, weights) @ self._seen / weights.sum()

    def is_enough(self, weights: np.ndarray) -> bool:
        """Whether these samples can give a network at all."""
        return self.freedom[weights > 0].sum() > MIN_SAMPLES - 1.5

    def samples(self, weights: np.ndarray, state: Any = None) -> Samples:
        """The standardised data of a fit with these weights, to one state if it is named."""
        sizes = np.bincount(self.groups)
        np.maximum.at(of_group := np.zeros(len(sizes)), self.groups, weights)
        rare = is_rare(of_group @ self._varying, float(of_group @ (sizes - 1)))
        # A gene that is plainly off in a state must not get edges there from other states' samples.
        if len(own := self.groups[self.own(state)]) >= TO_TELL:
            rare |= self._varying[own[0]] <= min(HANDFUL, len(own) / 10)
        rare &= not self.study.keep_rare
        return standardise(self.deviations, self.study.table[2], weights, rare)

    def targets(self, states: Iterable[Any] | None) -> list[Any]:
        """The states to fit, as a list; by default, all that have samples."""
        targets = list(dict.fromkeys(self.profiled if states is None else states))
        if not targets or isinstance(states, str):
            raise ValueError("states must be a list of one or more states.")
        return targets

    def bandwidths(self, states: list[Any], bandwidth: Any) -> dict[Any, float | None]:
        """Each state's bandwidth, checked to give it enough samples."""
        widths = for_each(states, "bandwidth", bandwidth, checked_bandwidth)
        if self.study.lineage is None and any(widths.values()):
            raise ValueError("A bandwidth needs a lineage: give the study one, or drop bandwidth.")
        self.study.profiled([state for state in states if widths[state] is None])
        if few := [z for z in states if not self.is_enough(self.weights(z, widths[z]))]:
            way_out = "Leave those states out, or give a lineage and a bandwidth to borrow with."
            if not self.freedom.any():
                way_out = (
                    "Each state has one sample, of which centring leaves nothing. If these are "
                    "times, use rm.time_course (--time-column)."
                )
            raise ValueError(
                f"Too few samples in the states {listed(few)}: a network needs {MIN_SAMPLES}. "
                + way_out
            )
        return widths


def for_each(states: list[Any], name: str, value: Any, check: Callable[..., Any]) -> dict[Any, Any]:
    """One value or a mapping of them, checked and spelt out for each state."""
    if not isinstance(value, Mapping | pd.Series):
        return dict.fromkeys(states, check(name, value))
    value = dict(value.items())
    if missing := [state for state in states if state not in value]:
        raise ValueError(f"{name} has no value for the states {listed(missing)}.")
    return {state: check(f"{name} of '{state}'", value[state]) for state in states}
