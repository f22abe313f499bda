"""Which edges to believe: how often each comes back when the samples change."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import FitError, Seed, counted, listed, positive, whole
from ..estimators.resampling import places, resample, units
from ..estimators.states import Plan, make_plan
from ..estimators.weighting import Weighting
from ..network import Network, Networks, by_state, for_states
from ..studies.study import Study
from ..studies.tables import MIN_SAMPLES


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The result of `edge_stability`.

    Attributes:
        genes: The gene names.
        frequencies: For each state, a sparse, symmetric genes x genes matrix of the share of
            subsamples in which each pair was an edge.
        subsamples: The number of subsamples.
    """

    genes: pd.Index
    frequencies: dict[Any, sparse.csr_array]
    subsamples: int

    def frequency(self, state: Any, gene1: Any, gene2: Any) -> float:
        """Return the share of subsamples in which two genes were joined in a state."""
        return float(self._look_up(state, [gene1], [gene2])[0])

    def to_frame(self, networks: Network | Networks | None = None) -> pd.DataFrame:
        """Return the edges of `networks` with their stability, or all that ever appeared.

        Returns:
            A row for each edge: state, gene1, gene2, the networks' other columns, and stability.
        """
        frames, networks = {}, None if networks is None else for_states(networks, self.frequencies)
        for state in self.frequencies if networks is None else networks:
            if networks is None:
                u, v = sparse.triu(self.frequencies[state]).coords
                edges = pd.DataFrame({"gene1": self.genes[u], "gene2": self.genes[v]})
            else:
                edges = networks[state].to_frame()
            frames[state] = edges.assign(stability=self._look_up(state, edges.gene1, edges.gene2))
        return by_state(frames)

    def _look_up(self, state: Any, first: Any, second: Any) -> np.ndarray:
        if state not in self.frequencies:
            raise ValueError(f"Stability was not measured for the state '{state}'.")
        u, v = self.genes.get_indexer(first), self.genes.get_indexer(second)
        if unknown := [gene for gene, at in zip([*first, *second], [*u, *v]) if at < 0]:
            raise ValueError(f"The study has no genes {listed(unknown)}.")
        return self.frequencies[state][u, v] if len(u) else np.zeros(0)

    def __repr__(self) -> str:
        states = counted(len(self.frequencies), "state")
        return f"Edge stability in {states}, from {self.subsamples} subsamples"


def edge_stability(
    study: Study,
    method: str = "romgl",
    *,
    budget: Any = None,
    edges: Any = None,
    penalty: Any = None,
    bandwidth: Any = None,
    states: Iterable[Any] | None = None,
    passes: int = 3,
    rule: str = "or",
    subsamples: int = 20,
    fraction: float = 0.75,
    seed: Seed = 0,
    n_jobs: int = 1,
    progress: bool = True,
) -> Stability:
    """Refit the networks on random subsamples of every state, and count how often edges appear.

    The method, its settings, `n_jobs` and `progress` are those of `fit_states`. A refit keeps
    the budget, edge count or penalty that its state had in the full fit, although it has fewer
    samples. Subsamples overlap, so a stable edge is one that no few samples decide; it can still
    be false, and `supported_edges` is the test. A subsample that is too small for the setting
    counts against every edge.

    Args:
        subsamples: How many times to refit.
        fraction: The share of each state's samples to keep, rounded down, and drawn without
            replacement. A state keeps at least 3 samples, or all that it has. If the study has
            donors, whole donors are drawn.
        seed: Decides the subsamples.

    Returns:
        A `Stability`, with the share of subsamples in which each pair was an edge.

    Example:
        >>> study = rm.datasets.pbmc().select(genes=["S100A8", "S100A9", "CD74", "FTL", "LTB"])
        >>> stability = rm.edge_stability(study, budget=0.5, states=["CD14+ Monocyte"])
        >>> stability.frequency("CD14+ Monocyte", "S100A8", "S100A9")
        1.0
    """
    if positive("fraction", fraction) >= 1:
        raise ValueError(f"fraction must be between 0 and 1, not {fraction!r}.")
    data, sparsity = Weighting(study), {"budget": budget, "edges": edges, "penalty": penalty}
    options = {"passes": passes, "rule": rule}
    plan = make_plan(data, method, sparsity, bandwidth, states, options, n_jobs, progress)
    (unit, group), rng = units(study), np.random.default_rng(seed)
    counts = np.bincount(group)
    smallest = pd.Series(np.bincount(unit)).groupby(group).min().reindex(range(len(counts)))
    least = np.ceil(MIN_SAMPLES / smallest.fillna(1).to_numpy())
    kept = np.minimum(np.maximum(np.floor(fraction * counts + 1e-9), least), counts)
    # Where nothing can be left out, every refit is the same and every edge would look certain.
    may_go = (kept < counts)[group][unit]
    if fixed := [z for z, h in plan.bandwidths.items() if not data.weights(z, h) @ may_go]:
        raise ValueError(
            f"Too few samples or donors to subsample in the states {listed(fixed)}. Leave them "
            "out, or give a bandwidth that lets them borrow."
        )
    masks = [
        (places(group, rng) < kept[group])[unit] for _ in range(whole("subsamples", subsamples))
    ]
    refits = resample(study, masks, partial(_adjacencies, plan), n_jobs, progress)
    frequencies = {}
    for state in refits[0]:
        frequencies[state] = total = sparse.csr_array(sum(refit[state] for refit in refits))
        total.data /= len(refits)  # dividing the matrix would multiply by a rounded 1/n
    return Stability(study.expression.columns, frequencies, len(refits))


def _adjacencies(plan: Plan, part: Weighting, _: np.ndarray) -> dict[Any, sparse.csr_array]:
    """Each state's edges. If these samples cannot support so many, none of them has come back."""
    found = dict.fromkeys(plan.states, sparse.csr_array((part.deviations.shape[1],) * 2))
    for state in plan.states:
        with suppress(FitError):
            found[state] = abs(plan.fit(part, state).partial_correlations.sign())
    return found
