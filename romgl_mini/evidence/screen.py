"""The screen: one lasso for each gene gives its neighbours, and a first score for every pair.

After Liu (2013): what is left of two genes, once each is regressed on its other neighbours, is
correlated only if they are joined. The screen is quick and sensitive, but the lasso's shrinkage
leaves some of a strong link in the pairs around it. So `estimate` has to confirm what it finds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..checks import FitError
from ..solver.rounds import solve
from ..solver.slopes import STRIP
from .dependence import SETTLED, effective_size, measured_worth, some_genes, without_factors
from .discoveries import BARTLETT, score
from .observations import TINY, Observations, unit_rows

PENALTY = 1.4  # √2·√(log p / n) is a gene's largest correlation by chance
ROUGH = 0.02  # the regressions' tolerance, as a share of the penalty
MOST_NEIGHBOURS = 20  # of one gene, to condition on; and the edges a gene that a list can reach
MAX_PAIRS = 20_000_000
BLOCK = 50_000  # values at a time, so that a list of pairs stays within the cache


@dataclass(frozen=True, eq=False)
class Screen:
    """The regressions B of some observations, and what each sample is `worth`, from 0 to 1."""

    observed: Observations
    B: sparse.csr_array
    worth: float

    @property
    def freedom(self) -> float:
        """The degrees of freedom that the samples really have."""
        return self.worth * self.observed.freedom

    @cached_property
    def residuals(self) -> np.ndarray:
        """X − BX, genes x samples."""
        return self.observed.data - self.B @ self.observed.data

    @cached_property
    def _used(self) -> np.ndarray:
        """A pair's regressions cost it the mean of their numbers of predictors."""
        return np.diff(self.B.indptr) / 2

    def pair_residuals(self, u: np.ndarray, v: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Yield the residuals of a few pairs at a time, of length 1, with the partner put back."""
        X = self.observed.data
        if not len(u):
            yield X[:0], X[:0]
            return
        beta_uv, beta_vu = self.B[u, v][:, None], self.B[v, u][:, None]
        height = 1 + BLOCK // X.shape[1]
        for at in range(0, len(u), height):
            some = slice(at, at + height)
            a = self.residuals[u[some]] + beta_uv[some] * X[v[some]]
            b = self.residuals[v[some]] + beta_vu[some] * X[u[some]]
            yield unit_rows(a), unit_rows(b)

    def correlations(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The correlation r of each pair's residuals, and the number of samples it rests on."""
        sums = []
        for a, b in self.pair_residuals(u, v):
            products = a * b
            sums.append([products.sum(axis=1), np.vecdot(products, products)])
        r, fourth = np.hstack(sums).astype(float).clip(-1, 1)
        return r, self.worth * effective_size(r, fourth, self.observed.freedom)

    def scores(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's score, and the number of samples that it rests on."""
        r, n = self.correlations(u, v)
        left = np.minimum(n, self.freedom - self._used[u] - self._used[v])
        piled = self.observed.piled
        return score(r, left, piled[u] & piled[v]), n

    def strips(self) -> Iterator[tuple[int, np.ndarray]]:
        """Yield a strip's first gene, and its residuals' correlations with all from there on."""
        unit = unit_rows(self.residuals)
        for first in range(0, len(unit), STRIP):
            yield first, unit[first : first + STRIP] @ unit[first:].T

    def chosen(self) -> np.ndarray:
        """The keys of the pairs that a regression chose, and whose partner must be put back."""
        terms = self.B.tocoo()
        return as_keys(terms.row, terms.col, self.B.shape[0])

    def candidates(self, fdr: float) -> np.ndarray:
        """The keys of the pairs that could be called; the others need no closer look."""
        least = least_correlation(self.observed, self.freedom, fdr)
        strips = ((first, np.abs(r) >= least) for first, r in self.strips())
        return np.union1d(marked(strips, len(self.residuals)), self.chosen())


def screen(observed: Observations, remove_factors: bool = False) -> Screen:
    """Regress each gene on the others, at a penalty that suits what the samples are worth.

    Samples that share a few factors, such as unnamed batches, are worth little. With
    `remove_factors` those are taken out first, if that leaves more degrees of freedom.
    """
    fit = _settled(observed)
    # In sparse counts a factor is most of a gene's signal, and would leave little but noise.
    if remove_factors and fit.worth < SETTLED and np.median(observed.reliability) > 0.5:
        without = _settled(without_factors(observed))
        if SETTLED * without.freedom > fit.freedom:
            return without
    return fit


def _settled(observed: Observations) -> Screen:
    """Fit again, at a higher penalty, while the samples prove to be worth less than was assumed."""
    assumed = 1.0
    fit = _fitted(observed, assumed)
    while fit.worth < SETTLED * assumed:
        assumed = fit.worth
        fit = _fitted(observed, assumed)
    return fit


def _fitted(observed: Observations, worth: float) -> Screen:
    """The regressions that suit one worth, with the worth that they then show, if that is less."""
    p = max(len(observed.tested), 2)
    B = _lasso(observed, PENALTY * np.sqrt(np.log(p) / (worth * observed.freedom)))
    genes = some_genes(observed)
    residuals = observed.data[genes] - B[genes] @ observed.data
    chosen = B[genes][:, genes].toarray() != 0
    shown = measured_worth(residuals, observed.freedom, observed.piled[genes], chosen | chosen.T)
    return Screen(observed, B, min(shown, worth))


def _lasso(observed: Observations, penalty: float) -> sparse.csr_array:
    p = len(observed.data)
    try:
        fit = solve(observed.samples, np.ones(p), tied=False, penalty=penalty, tol=ROUGH * penalty)
    except FitError:  # too dense to fit, as a great many samples can make it
        return _lasso(observed, 2 * penalty)
    B = fit.work.regressions(fit.x.astype(np.float32)).copy()
    B.eliminate_zeros()
    return B


def least_correlation(observed: Observations, n: float, fdr: float) -> float:
    """The correlation that a pair needs to be called, even in a list as long as can be."""
    from scipy.special import ndtri  # slow to import

    longest = MOST_NEIGHBOURS * len(observed.tested)
    if fdr == 1 or fdr * longest >= observed.family:
        return 0.0
    least_score = ndtri(fdr * longest / observed.family / 2)
    return float(np.sqrt(-np.expm1(-(least_score**2) / max(n - BARTLETT, TINY))))


def as_keys(u: np.ndarray, v: np.ndarray, genes: int) -> np.ndarray:
    """Pairs in either order, each once as the sorted key u·p + v with u < v."""
    return np.unique(np.minimum(u, v).astype(int) * genes + np.maximum(u, v))


def marked(strips: Iterator[tuple[int, np.ndarray]], genes: int) -> np.ndarray:
    """The keys of the pairs that are True in some strips."""
    keys, count = [], 0
    for first, is_marked in strips:
        u, v = np.divmod(np.flatnonzero(is_marked), is_marked.shape[1])
        keys.append(((first + u) * genes + first + v)[u < v])
        count += len(keys[-1])
        if count > MAX_PAIRS:
            raise ValueError(f"Over {MAX_PAIRS:,} pairs pass. Lower fdr, or keep fewer genes.")
    return np.concatenate(keys)
