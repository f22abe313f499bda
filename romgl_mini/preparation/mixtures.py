"""Two populations under one label, which would join all the genes that tell them apart.

Along a direction, cut a state's samples in two, and take the share of the variance that lies
between the halves. A Gaussian gives 2/π = 0.64 at its best cut, and two clusters give nearly 1.
"""

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from ..checks import listed
from ..studies.groups import less_means
from ..studies.study import Study
from ..studies.tables import centred, members
from .adjustment import adjust

CLEAR = 0.9  # the share at a clear split; one population of 30 samples or more stays below it
FEWEST_SAMPLES = 30
SMALLEST = 5  # samples in a population
SMALLEST_SHARE = 0.03
COMPONENTS = 3  # the principal components along which to look
SOME = 500  # of the most variable genes, and four times as many samples, find those
MARKS = 1.5  # a gene marks a split if its two means are so many standard deviations apart
FEWEST_MARKERS = 3  # fewer are genes with two humps, and no population


def without_mixtures(study: Study) -> Study:
    """Return the study with each population that shares a label centred apart, and named."""
    values = study.expression.to_numpy()
    population = np.zeros(len(values), int)
    said = []
    waiting = members(study.codes)
    while waiting:
        rows = waiting.pop(0)
        split = _split(values, rows)
        if split is None:
            continue
        is_apart, markers = split
        population[rows[is_apart]] = population.max() + 1
        waiting += [rows[is_apart], rows[~is_apart]]
        said.append(
            f"Centred apart {is_apart.sum():,} samples of '{study.states.iloc[rows[0]]}', which "
            f"are a population of their own, with {_described(markers, study.table[2])}."
        )
    if not said:
        return study
    return adjust(study, batches=pd.Series(population, study.states.index)).noting(*said)


def _split(values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, pd.Series] | None:
    """Which rows are in the smaller population, and how far its markers set it apart."""
    if len(rows) < FEWEST_SAMPLES:
        return None
    some = centred(values[rows[:: 1 + len(rows) // (4 * SOME)]])
    unit = np.abs(some).max() or 1  # keeps the squares of extreme units within range
    genes = np.argsort(-((some / unit) ** 2).sum(axis=0), kind="stable")[:SOME]
    X = centred(values[np.ix_(rows, genes)]) / unit
    scores = _components(X, some[:, genes] / unit)
    cuts = [_refined_cut(scores, direction) for direction in scores.T]
    is_apart = next((cut for line, cut in cuts if _is_clear(line, cut)), None)
    if is_apart is None:
        return None
    gap = X[is_apart].mean(axis=0) - X[~is_apart].mean(axis=0)
    spread = less_means(X, is_apart.astype(int)).std(axis=0)
    separation = pd.Series(gap / np.maximum(spread, 1e-9), genes)
    markers = separation[separation.abs() > MARKS]
    return (is_apart, markers) if len(markers) >= FEWEST_MARKERS else None


def _components(X: np.ndarray, some: np.ndarray) -> np.ndarray:
    """Samples x components, each of length 1. The axes are found from `some` of the samples."""
    by_genes = len(some) > some.shape[1]
    gram = some.T @ some if by_genes else some @ some.T
    first = max(len(gram) - COMPONENTS, 0)
    variances, vectors = eigh(gram, subset_by_index=[first, len(gram) - 1])
    vectors = vectors[:, variances > 1e-9][:, ::-1]
    scores = X @ (vectors if by_genes else some.T @ vectors)
    return scores / np.linalg.norm(scores, axis=0)


def _refined_cut(scores: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut along a component, and then along the line from one part's mean to the other's."""
    is_apart = _best_cut(direction)
    line = scores @ (scores[is_apart].mean(axis=0) - scores[~is_apart].mean(axis=0))
    return line, _best_cut(line)


def _best_cut(x: np.ndarray) -> np.ndarray:
    """The smaller part, at the cut that puts most of a centred x's variance between the parts."""
    n = len(x)
    order = np.argsort(x)
    least = max(SMALLEST, int(SMALLEST_SHARE * n))
    below = np.arange(least, n - least + 1)
    between = np.cumsum(x[order])[below - 1] ** 2 / (below * (n - below))
    cut = below[between.argmax()]
    is_below = np.isin(np.arange(n), order[:cut])
    return is_below if cut <= n / 2 else ~is_below


def _is_clear(x: np.ndarray, is_apart: np.ndarray) -> bool:
    """Whether the cut's share is clear, at the parts' own sizes or as if they were equal."""
    one, other = x[is_apart], x[~is_apart]
    for w in is_apart.mean(), 0.5:
        between = w * (1 - w) * (one.mean() - other.mean()) ** 2
        within = w * one.var(ddof=1) + (1 - w) * other.var(ddof=1)
        if between > CLEAR * (between + within):
            return True
    return False


def _described(markers: pd.Series, genes: pd.Index) -> str:
    ways = {"more": markers[markers > 0], "less": -markers[markers < 0]}
    named = {way: genes[r.nlargest(4).index] for way, r in ways.items() if len(r)}
    return ", and ".join(f"{way} {listed(some)}" for way, some in named.items())
