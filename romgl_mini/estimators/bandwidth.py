"""A bandwidth for each state, chosen by how well it predicts the state's own held-out samples."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..checks import FitError, listed, warn
from ..preparation.genes import most_variable
from ..studies.smoothing import ELAPSED, lineage_distances
from .resampling import held_out, places, resample, squared_errors, training_sets
from .romgl import romgl
from .weighting import Weighting

FOLDS = 4
WORK = 40_000_000  # folds x states x genes²; with many genes, one fold already tells enough
STEPS = (1, 1.5, 2, 3, 5, 8, 13, 21, 34)  # those within the lineage's reach are tried, and pooling
BUDGET_PER_GENE = 0.1  # about an edge a gene
ROUGH = 0.003  # the fits' tolerance, far below the noise of a held-out error
PRIOR_SAMPLES = 10  # a few samples choose at random, so the other states' verdict counts as these
PLENTY = 1000  # a state with more samples does not borrow; and more genes would only take longer


def resolve(
    whole: Weighting, states: list[Any], bandwidth: Any, n_jobs: int = 1, progress: bool = True
) -> dict[Any, float | None]:
    """Each state's bandwidth, from one value, a mapping or "auto"."""
    if not (isinstance(bandwidth, str) and bandwidth == "auto"):
        return whole.bandwidths(states, bandwidth)
    whole.bandwidths(states, np.inf)
    # Every state has a say in the others' choice, whichever were asked for.
    every = whole.targets([*whole.profiled, *states])
    chosen = _choose(whole, every, n_jobs, progress)
    pooled = [z for z in states if chosen[z] == np.inf and len(whole.profiled) > 1]
    if pooled:
        warn(
            f"The data cannot tell {listed(pooled)} from the other states: held-out samples are "
            "predicted best by one network of all the samples, so that is what each gets."
        )
    return whole.bandwidths(states, chosen)


def _choose(whole: Weighting, states: list[Any], n_jobs: int, progress: bool) -> dict[Any, float]:
    study, lineage = whole.study, whole.study.lineage
    assert lineage is not None
    step = np.median([length for *_, length in lineage.edges(data=ELAPSED, default=1)] or [1])
    distances = lineage_distances(lineage, states).to_numpy()
    reach = distances[np.isfinite(distances)].max()
    grid = [float(f"{step * h:.3g}") for h in STEPS if h == 1 or step * h <= reach + step / 2]
    grid.append(np.inf)

    own = np.array([whole.own(z).sum() for z in states])
    errors = np.zeros((len(states), len(grid)))
    if small := [z for z, n in zip(states, own) if n <= PLENTY]:
        # Large states lend a sample of their samples, each standing for several.
        rng, sizes = np.random.default_rng(0), np.bincount(whole.codes)
        place = places(whole.codes, rng)
        part = most_variable(study.select(samples=place < PLENTY), PLENTY).as_is()
        stands_for = np.maximum(sizes / PLENTY, 1)[part.codes]
        score = partial(_errors, Weighting(part), stands_for, small, grid)
        folds = max(1, WORK // (len(small) * len(part.table[2]) ** 2))
        scores = resample(part, training_sets(part, FOLDS, rng)[:folds], score, n_jobs, progress)
        total = sum(scores, np.zeros((len(small), len(grid), 2)))
        relative = total[..., 0] / np.where(total[..., 1] > 0, total[..., 1], np.inf)
        # Each state's errors count from its best; one that failed is no guide to other states.
        regret = np.ma.masked_invalid(relative[total[..., 1].any(axis=1)])
        prior = (regret - regret.min(axis=1, keepdims=True)).mean(axis=0) if len(regret) else 0
        errors[own <= PLENTY] = own[own <= PLENTY, None] * relative
        errors[own <= PLENTY] += PRIOR_SAMPLES * np.ma.filled(prior, np.inf)
    usable = [[whole.is_enough(whole.weights(z, h)) for h in grid] for z in states]
    best = np.where(usable, np.nan_to_num(errors, posinf=1e300), np.inf).argmin(axis=1)
    return {state: grid[at] for state, at in zip(states, best)}


def _errors(
    whole: Weighting,
    stands_for: np.ndarray,
    states: list[Any],
    grid: list[float],
    training: Weighting,
    kept: np.ndarray,
) -> np.ndarray:
    """States x bandwidths x 2: one fold's squared errors, and an empty network's."""
    errors, squares = np.zeros((len(states), len(grid), 2)), training.deviations**2
    fits = {}  # pooling, for one, is the same fit for every state
    for row, state in zip(errors, states):
        test = held_out(whole, kept, state)
        for at, bandwidth in enumerate(grid if len(test) else []):
            row[at] = np.inf, 1
            if not training.is_enough(w := training.weights(state, bandwidth) * stands_for[kept]):
                continue
            with suppress(FitError):
                if (key := w.tobytes()) not in fits:
                    samples = training.samples(w)
                    budget = BUDGET_PER_GENE * max(len(samples.data), 1)
                    fits[key] = romgl(samples, budget=budget, passes=1, tol=ROUGH)
                row[at] = squared_errors(fits[key], np.sqrt(w @ squares), test, whole.error_unit)
    return errors
