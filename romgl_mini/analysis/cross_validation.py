"""Choosing ROMGL's budget and bandwidth by cross-validation within states."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..checks import FitError, Seed, as_html, positive, warn, whole
from ..estimators.resampling import held_out, resample, squared_errors, training_sets
from ..estimators.states import Plan, make_plan
from ..estimators.weighting import Weighting
from ..studies.smoothing import checked_bandwidth
from ..studies.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """The result of `cross_validate`; `rm.plot.cross_validation` draws its curve.

    Attributes:
        table: A row for each bandwidth and budget: the held-out `error` (1 is no better than
            an empty network), its `standard_error` over folds, and the mean number of `edges`.
            They are NaN where the data could not use the budget.
        budget: The budget with the lowest error.
        bandwidth: The bandwidth with the lowest error; None for no smoothing.
        notes: What to know before trusting the choice, such as a best value at a grid's end.
        beats_empty: Whether the lowest error is two standard errors or more below an empty
            network's. If not, no setting is to be recommended.
    """

    table: pd.DataFrame
    budget: float
    bandwidth: float | None
    notes: list[str]
    beats_empty: bool

    def __repr__(self) -> str:
        smoothing = "no smoothing" if self.bandwidth is None else f"bandwidth {self.bandwidth:g}"
        error = self.table["error"].min()
        best = f"Best: budget {self.budget:g}, {smoothing} (held-out error {error:.3f})."
        return " ".join([best] * self.beats_empty + self.notes)

    def _repr_html_(self) -> str:
        return as_html(self, self.table, index=False)


def cross_validate(
    study: Study,
    budgets: Iterable[float] | None = None,
    bandwidths: Iterable[float | None] = (None,),
    *,
    folds: int = 5,
    states: Iterable[Any] | None = None,
    passes: int = 3,
    seed: Seed = 0,
    n_jobs: int = 1,
    progress: bool = True,
) -> CrossValidation:
    """Score each budget and bandwidth by how well ROMGL predicts held-out samples.

    Every state's samples, or its donors, are dealt into folds. A
    held-out sample's genes are predicted from one
    another by its own state's network, with means and scales from the other folds alone. Squared
    errors are in units of each gene's within-state variance, the same for every setting, and
    relative to an empty network's. Prediction favours denser networks than edge recovery does.

    Args:
        study: The samples, their states and the lineage.
        budgets: The budgets to try; by default, five from 1/40 to 2/5 of the number of genes.
        bandwidths: The bandwidths to try; None stands for no smoothing.
        folds: The number of folds.
        states: The states to score; by default, all.
        passes: As in `fit_romgl`.
        seed: Decides the folds.
        n_jobs: The number of processes, or -1 for one on each core.
        progress: Whether to show a progress bar once the work has taken two seconds.

    Returns:
        A `CrossValidation`. Its `table` has the columns bandwidth, budget, error, standard_error
        and edges.

    Example:
        >>> study = rm.simulate_study({"B": rm.random_graph(20, 20, seed=0)}, {"B": 60}, seed=0)
        >>> rm.cross_validate(study, budgets=[0.5, 6, 25]).budget
        6.0
    """
    data = Weighting(study)
    if budgets is None:
        budgets = study.expression.shape[1] / np.array([40, 20, 10, 5, 2.5])
    budget_grid = sorted({positive("budget", budget) for budget in budgets})
    widths = {checked_bandwidth("bandwidth", width) for width in bandwidths}
    width_grid = sorted(widths, key=lambda width: width or 0)
    if not budget_grid or not width_grid:
        raise ValueError("budgets and bandwidths must each hold at least one value.")
    parts = training_sets(study, whole("folds", folds, 2), np.random.default_rng(seed))
    if not parts:
        raise ValueError("Too few samples: cross-validation needs two, or two donors, in a state.")

    grid = list(product(width_grid, budget_grid))
    targets, options = data.targets(states), {"passes": passes}
    plans = [make_plan(data, "romgl", {"budget": c}, h, targets, options) for h, c in grid]
    scores = resample(study, parts, partial(_scores, data, plans), n_jobs, progress)
    error, empty, edges = np.transpose(scores)
    table = pd.DataFrame(grid, columns=["bandwidth", "budget"]).assign(
        error=error.sum(axis=1) / np.where(empty.any(axis=1), empty.sum(axis=1), np.nan),
        standard_error=(pd.DataFrame(error) / empty).sem(axis=1),
        edges=edges[:, (empty != 0).any(axis=0)].mean(axis=1),
    )
    if table["error"].isna().all():
        raise FitError("Every budget is more than the data can use. Try smaller budgets.")
    best = table.loc[table["error"].idxmin()]
    bandwidth, budget = grid[best.name]
    notes = _at_end("budget", budget, budget_grid) + _at_end("bandwidth", bandwidth, width_grid)
    if not (beats_empty := bool(best["error"] + 2 * np.nan_to_num(best["standard_error"]) < 1)):
        notes = [
            "No setting predicts held-out samples clearly better than an empty network (the "
            f"lowest error is {best['error']:.3f}, against 1): these data may support no edges."
        ]
    if failed := int(table["error"].isna().sum()):
        notes.append(f"The data could not use the budget at {failed} of {len(grid)} settings.")
    for note in notes:
        warn(note)
    return CrossValidation(table, budget, bandwidth, notes, beats_empty)


def _scores(whole: Weighting, plans: list[Plan], training: Weighting, kept: np.ndarray) -> Any:
    """One fold at each setting: the squared error, an empty network's, and the mean edges."""
    unit = whole.error_unit
    tests = {z: test for z in plans[0].states if len(test := held_out(whole, kept, z))}
    scores, squares = np.zeros((len(plans), 3)), training.deviations**2
    for score, plan in zip(scores, plans):
        try:
            for state, test in tests.items():
                network = plan.fit(training, state)
                scale = np.sqrt(training.weights(state, network.bandwidth) @ squares)
                score += *squared_errors(network, scale, test, unit), network.n_edges / len(tests)
        except FitError:
            score[:] = np.nan
    return scores


def _at_end(name: str, best: float | None, grid: list[Any]) -> list[str]:
    nothing_beyond = best is None or (name == "bandwidth" and not 1 < best < np.inf)
    if len(grid) == 1 or best in grid[1:-1] or nothing_beyond:
        return []
    end, further = ("smallest", "smaller") if best == grid[0] else ("largest", "larger")
    return [f"The best {name}, {best:g}, is the {end} that was tried: try {further} ones."]
