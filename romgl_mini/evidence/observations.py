"""From a study and some weights to the numbers that a test works on, genes x samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..estimators.weighting import Weighting
from ..preparation.scale import counts_of
from ..studies.samples import Samples
from ..studies.study import Study
from ..studies.tables import members
from .counting import log_counts, reliability

MOST_SAMPLES = 20_000  # enough to find a partial correlation of 0.03; more only fill the memory
PILE = 0.8  # a gene that is seen in a smaller share of the samples has a pile of zeros
TINY = np.float32(1e-20)


@dataclass(frozen=True, eq=False)
class Observations:
    """The samples of one test.

    Attributes:
        data: Genes x samples. A row has length 1, or is zero for a gene that cannot be tested.
        freedom: The degrees of freedom, if the samples are independent.
        piled: Which genes have a pile of zeros.
        reliability: The share of each gene's variance that is not counting noise.
        estimate_share: Each gene's share in what was estimated from the genes and taken out of
            them, such as depth.
        donors: Each sample's donor as a number, or None.
    """

    data: np.ndarray
    freedom: float
    piled: np.ndarray
    reliability: np.ndarray
    estimate_share: np.ndarray
    donors: np.ndarray | None

    @cached_property
    def tested(self) -> np.ndarray:
        """The positions of the genes that can be tested."""
        return np.flatnonzero(self.data.any(axis=1))

    @property
    def family(self) -> int:
        """M, the number of pairs that are tested."""
        return len(self.tested) * (len(self.tested) - 1) // 2

    @property
    def are_counts(self) -> bool:
        """Whether there is counting noise to allow for."""
        return bool((self.reliability < 1).any())

    @cached_property
    def samples(self) -> Samples:
        """The data as the solver takes them."""
        genes, none = np.arange(len(self.data)), np.zeros(0, int)
        return Samples(self.data, pd.Index(genes), self.freedom, genes, none, none, none)

    def induced(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """The correlation that two genes get from both being part of an estimate such as depth."""
        return np.sqrt(self.estimate_share[u] * self.estimate_share[v])

    def among(self, genes: np.ndarray) -> np.ndarray:
        """The correlation matrix of each row of `genes`."""
        if self.samples.table is not None:
            return self.samples.table[genes[:, :, None], genes[:, None, :]].astype(float)
        rows = self.data[genes]
        return (rows @ rows.swapaxes(1, 2)).astype(float)

    def with_all(self, genes: np.ndarray) -> np.ndarray:
        """Some rows of the correlation matrix."""
        table = self.samples.table
        return self.data[genes] @ self.data.T if table is None else table[genes]


class Source:
    """A study as the tests see it: counts are taken afresh, and any other values as they are."""

    def __init__(self, study: Study) -> None:
        self.weighting = data = Weighting(study, robust=True)
        self.deviations, self.freedom = data.deviations, data.freedom
        self.noise = None
        self.estimate_share = np.zeros(self.deviations.shape[1])
        counts = counts_of(study)
        if counts:
            self.deviations, self.freedom, self.noise = log_counts(study, counts)
            self.estimate_share = counts.share
        self.donors = None
        if study.donors is not None and 1 < study.donors.nunique() < len(study.donors):
            self.donors = pd.factorize(study.donors)[0]

    def usable(self, weights: np.ndarray, state: Any = None) -> np.ndarray:
        """The genes that a fit with these weights would not set aside."""
        return self.weighting.samples(thinned(weights), state).fitted

    def observe(self, weights: np.ndarray, genes: np.ndarray, apart: bool = False) -> Observations:
        """Some genes in the weighted samples. With `apart`, each state is in its own units."""
        data, weights = self.weighting, thinned(weights)
        rows = np.flatnonzero(weights)
        X = np.zeros((self.deviations.shape[1], len(rows)), np.float32)
        noise_share = np.zeros(len(X))
        counted_for = weights * self.freedom
        for part in members(data.groups[rows] * apart) if len(genes) else []:
            some = rows[part]
            deviations = self.deviations[np.ix_(some, genes)]
            part_share = counted_for[some].sum() / (counted_for.sum() or 1)
            weighted = tamed(deviations) * np.sqrt(weights[some], dtype=np.float32)
            X[np.ix_(genes, part)] = unit_rows(weighted) * np.sqrt(part_share)
            if self.noise is not None:
                by_state = np.bincount(data.codes[some], counted_for[some], len(self.noise))
                variance = np.einsum("i,ij,ij->j", weights[some], deviations, deviations)
                noise_share[genes] += (
                    part_share * (by_state @ self.noise)[genes] / (variance + TINY)
                )

        freedom = counted_for.sum() ** 2 / (weights @ counted_for or 1)
        donors = None if self.donors is None else self.donors[rows]
        if donors is not None:  # a donor's samples of one state, and then its states
            means = one_mean_each(X, donors * len(weights) + data.codes[rows], weights[rows])
            one_mean_each(X, donors, means)
            freedom = min(freedom, weighty_samples(X))
        freedom = max(freedom, 1)
        seen = data.share_seen(weights)
        R = np.ones(len(X)) if self.noise is None else reliability(noise_share, seen, freedom)
        return Observations(unit_rows(X), freedom, seen < PILE, R, self.estimate_share, donors)


def thinned(weights: np.ndarray) -> np.ndarray:
    """The weights, with all but a random `MOST_SAMPLES` of the samples left out."""
    kept = weights.astype(float)
    kept[np.random.default_rng(0).permutation(np.flatnonzero(weights))[MOST_SAMPLES:]] = 0
    return kept


def tamed(deviations: np.ndarray) -> np.ndarray:
    """Scale each gene, then shrink any sample that is far out in all the genes at once.

    Such samples make heavy tails, and would otherwise decide every correlation.
    """
    data = unit_rows(deviations.T)
    size = np.sqrt(np.einsum("ij,ij->j", data, data))
    usual = np.median(size) * (1 + 2 / np.sqrt(len(data)))  # Gaussian samples seldom pass this
    data /= np.maximum(size / (usual or np.inf), 1)
    return data


def one_mean_each(data: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Reflect each group's samples, in place, into their mean and contrasts within the group.

    Correlations do not change, but all that a donor's samples share is now in one of them, and
    `effective_size` counts it once. `data` must already be multiplied by √weights. Return the
    means' weights, and zeros for the contrasts.
    """
    totals = np.zeros(len(weights))
    for columns in members(groups):
        first = columns[0]
        totals[first] = weights[columns].sum()
        if len(columns) > 1:
            mirror = np.sqrt(weights[columns] / totals[first])
            mirror[0] += 1
            data[:, columns] -= np.outer(data[:, columns] @ mirror, mirror / mirror[0])
            data[:, first] *= -1
    return totals


def weighty_samples(data: np.ndarray) -> float:
    """(Σw)²/Σw² of the samples' sums of squares: few, if donors' means hold most of them."""
    energy = np.einsum("ij,ij->j", data, data).astype(float)
    return float(energy.sum() ** 2 / (energy @ energy or 1)) * (1 + 2 / max(len(data), 1))


def unit_rows(data: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1, or left at zero."""
    if data.dtype != np.float32:  # keeps extreme units within range
        largest = np.maximum(data.max(axis=1), -data.min(axis=1))[:, None]
        data = np.divide(data, np.where(largest, largest, 1), out=np.empty(data.shape, np.float32))
    return data / (np.sqrt(np.vecdot(data, data))[:, None] + TINY)
