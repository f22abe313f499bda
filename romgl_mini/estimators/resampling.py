"""Refitting on part of the samples, as cross-validation, stability and "auto" all do."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..network import Network
from ..parallel import Result, run_all
from ..studies.study import Study
from .weighting import Weighting


def units(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's unit, which is its donor or else itself, and each unit's first state.

    Units are numbered by name, so that the order of the samples does not matter.
    """
    if study.donors is not None and study.donors.nunique() > 1:
        unit = pd.factorize(study.donors.astype(str), sort=True)[0]
    else:
        unit = np.argsort(np.argsort(study.states.index.astype(str), kind="stable"))
    return unit, pd.Series(study.groups).groupby(unit).min().to_numpy()


def deal(group: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Number the units in a random order, state after state."""
    shuffled = rng.permutation(len(group))
    return np.argsort(shuffled[np.argsort(group[shuffled], kind="stable")])


def places(group: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Number the units in a random order, from 0 within each state."""
    sizes = np.bincount(group)
    return deal(group, rng) - (sizes.cumsum() - sizes)[group]


def training_sets(study: Study, folds: int, rng: np.random.Generator) -> list[np.ndarray]:
    """For each fold, which samples are not in it. A state's only unit always stays in."""
    unit, group = units(study)
    fold = np.where(np.bincount(group)[group] > 1, deal(group, rng) % folds, -1)[unit]
    return [fold != number for number in np.unique(fold[fold >= 0])]


def resample(
    study: Study,
    parts: Sequence[np.ndarray],
    measure: Callable[[Weighting, np.ndarray], Result],
    n_jobs: int,
    progress: bool,
) -> list[Result]:
    """For each mask of samples to keep, return `measure(those samples, the mask)`."""
    return run_all(partial(_measured, study, measure), parts, n_jobs, progress, "subsample")


def _measured(study: Study, measure: Callable[..., Result], kept: np.ndarray) -> Result:
    return measure(Weighting(study.select(samples=kept).as_is()), kept)


def held_out(whole: Weighting, kept: np.ndarray, state: Any) -> np.ndarray:
    """A state's samples that were not kept, less the mean of those that were; perhaps none."""
    own, groups = whole.own(state), whole.groups
    peers = kept & np.isin(groups, groups[own])
    if not peers.any():
        return whole.deviations[:0]
    return whole.deviations[own & ~kept] - whole.deviations[peers].mean(axis=0)


def squared_errors(
    network: Network, scale: np.ndarray, test: np.ndarray, unit: np.ndarray
) -> np.ndarray:
    """The error of predicting each gene from the others, and that of an empty network.

    `scale` is how the fit scaled each gene, and `unit` the one in which its error is measured.
    """
    predicted = (network.coefficients @ (test / np.where(scale, scale, 1)).T).T * scale
    return np.array([np.sum(((test - predicted) / unit) ** 2), np.sum((test / unit) ** 2)])
