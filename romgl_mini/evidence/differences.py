"""Which edges differ between two states: one estimate on each side, compared (chapter 9).

Fisher's transform atanh(r) of a correlation from n samples has a variance near 1/n, so

    Z = (atanh r₁ − atanh r₂)/√(1/n₁ + 1/n₂).
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import Seed, listed, share, warn
from ..studies.conditions import Sides, as_sides, sides_within, split_by_condition
from ..studies.study import Study
from .counting import relative_variance
from .discoveries import BARTLETT, SIGNIFICANT, confirmed, favouring, p_values, score
from .donors import between_donors
from .estimate import Estimate, estimate, neighbourhoods
from .mediators import allowance
from .observations import TINY, Source
from .pairs import pair_scores
from .screen import Screen, least_correlation, marked, screen

LIKE_EDGES = 0.02  # pairs that could pass at this rate in both sides together are favoured
BARELY = 0.1  # the share of a side's samples in which a gene is seen


def differential_edges(
    study: Study,
    first: Any,
    second: Any,
    *,
    within: str | None = None,
    fdr: float = 0.1,
    seed: Seed = 0,
) -> pd.DataFrame:
    """Test every pair of genes for a change in partial correlation, at a false discovery rate.

    Only each side's own samples are used, up to 20,000, standardised within each state. A pair's
    partial correlation is estimated on each side given the same genes, its neighbours on either,
    and the two are compared by Fisher's transform. Counted genes are first brought to the lower of
    their two reliabilities, so that depth and level do not pose as wiring. If donors are named, a
    difference must stand out from those between donors. Pairs that look like edges of both sides
    together are favoured, which adds power.

    Args:
        study: The samples and their states.
        first: A state, or a list of states.
        second: The state or states to compare it with.
        within: A column such as the cell type, in each of whose groups to compare the two, at one
            false discovery rate over them all. They may then be labels in any other column.
        fdr: The share of false calls to accept, on average. 1 returns every pair.
        seed: Has no effect, since the test draws nothing at random.

    Returns:
        A row for each pair that passes, the surest first: gene1, gene2, the two partial
        correlations that were compared (`first`, `second`), p_value, q_value, and
        barely_expressed, which is True if either gene is seen in under a tenth of one side's
        samples. A gene that is off has no edges, so such a difference may be one of expression
        and not of wiring. With `within`, a first column `within` gives the group.

    Example:
        >>> graphs = {"joined": nx.empty_graph(20), "apart": nx.empty_graph(20)}
        >>> graphs["joined"].add_edge(3, 7, weight=-0.5)
        >>> study = rm.simulate_study(graphs, {"joined": 100, "apart": 300}, seed=0)
        >>> rm.differential_edges(study, "joined", "apart").iloc[:1, :2]
           gene1  gene2
        0      3      7
    """
    fdr = share("fdr", fdr)
    if within is None:
        return compared(Source(study), [study.profiled(first), study.profiled(second)], fdr)
    sides = as_sides([first, second])
    return compared_within(Source(split_by_condition(study, sides, within)), sides, within, fdr)


def compared(source: Source, sides: Sides, fdr: float) -> pd.DataFrame:
    """`differential_edges` of a study that has been made ready for the tests."""
    return _discoveries(*_tested_pairs(source, sides, fdr), fdr)


def compared_within(source: Source, compare: Sides, within: str, fdr: float) -> pd.DataFrame:
    """The same in each group of a column, with all the groups' pairs as one family of tests."""
    data = source.weighting
    if source.donors is None:
        warn(
            "No donors are known, so each sample counts as independent, and a difference may be "
            "one between individuals. Name them with --donor-column (in Python, donors=)."
        )
    tables, too_small, M = {}, [], 0
    for group, sides in sides_within(data.study, compare, within).items():
        if all(side and data.is_enough(_weights(source, side)) for side in sides):
            tables[group], family = _tested_pairs(source, sides, fdr)
            M += family
        else:
            too_small.append(group)
    if not tables:
        raise ValueError(f"No group in '{within}' has enough samples on both sides to compare.")
    if too_small:
        warn(f"Did not compare {listed(too_small, 20)}, for too few samples on a side.")
    table = pd.concat(tables, names=["within", None]).reset_index(0)
    return _discoveries(table, M, fdr)


def _discoveries(table: pd.DataFrame, M: int, fdr: float) -> pd.DataFrame:
    """The pairs that pass among M, the surest first."""
    table = table.copy()
    favoured = table.pop("favoured").to_numpy()
    P = (table["p_value"] / table.pop("allowance")).to_numpy()
    table.insert(len(table.columns) - 1, "q_value", favouring(P, M, favoured, favoured.sum()))
    passing = table[table["q_value"] <= fdr]
    return passing.sort_values(["q_value", "p_value"], kind="stable", ignore_index=True)


def _tested_pairs(source: Source, sides: Sides, fdr: float) -> tuple[pd.DataFrame, int]:
    """The pairs that could be called, with their p-values; and the number of all pairs."""
    study = source.weighting.study
    fits = _screened(source, sides)
    observed = fits[0].observed
    genes = study.table[2]
    u, v = np.divmod(_candidates(fits, fdr), len(genes))

    # A pair that differs is an edge somewhere. Both sides together say nothing of a difference.
    r, n = np.swapaxes([fit.correlations(u, v) for fit in fits], 0, 1)
    pooled = (n * r).sum(axis=0) / n.sum(axis=0)
    favoured = np.abs(pooled) >= _least_pooled(fits)

    lower = np.minimum(observed.reliability, fits[1].observed.reliability)
    one, other, Z = _changes(fits, u, v, n, lower)
    if observed.donors is not None:
        Z = between_donors(fits, u, v, Z, favoured)
    P = p_values(Z)
    if observed.are_counts:
        at = np.flatnonzero(np.abs(Z) > SIGNIFICANT)
        sides_at = [Estimate(side.r[at], side.n[at]) for side in (one, other)]
        beyond_noise = _beyond_noise(fits, u[at], v[at], n[:, at], *sides_at)
        P[at] = confirmed(P[at], beyond_noise, SIGNIFICANT)

    barely = _barely_expressed(study, sides)
    table = pd.DataFrame({"gene1": genes[u], "gene2": genes[v], "first": one.r, "second": other.r})
    table = table.assign(p_value=P, barely_expressed=barely[u] | barely[v])
    table = table.assign(favoured=favoured, allowance=allowance(lower[observed.tested]))
    return table[np.isin(u, observed.tested) & np.isin(v, observed.tested)], observed.family


def _weights(source: Source, side: list[Any]) -> np.ndarray:
    return np.sum([source.weighting.weights(state, None) for state in side], axis=0)


def _screened(source: Source, sides: Sides) -> list[Screen]:
    data = source.weighting
    both = set(sides[0]) & set(sides[1])
    if both or not all(sides):
        problem = f"share the states {listed(both)}" if both else "must each name a state"
        raise ValueError(f"first and second {problem}. Give two separate sides.")
    weights = [_weights(source, side) for side in sides]
    for side, own in zip(sides, weights):
        if not data.is_enough(own):
            raise ValueError(f"Too few samples of {listed(side)} to compare. Group more states.")
    # A gene that either side's fit would set aside has no partial correlation there to compare.
    usable = np.intersect1d(source.usable(weights[0]), source.usable(weights[1]))
    return [screen(source.observe(own, usable, apart=True)) for own in weights]


def _least_pooled(fits: list[Screen]) -> float:
    return least_correlation(fits[0].observed, fits[0].freedom + fits[1].freedom, LIKE_EDGES)


def _candidates(fits: list[Screen], fdr: float) -> np.ndarray:
    """The keys of the pairs that look like edges of both sides together, or like differences."""
    n1, n2 = fits[0].freedom, fits[1].freedom
    least_pooled = _least_pooled(fits)
    least_change = least_correlation(fits[0].observed, 1 / (1 / n1 + 1 / n2), fdr)

    def stands_out(r1: np.ndarray, r2: np.ndarray) -> np.ndarray:
        pooled = (n1 * r1 + n2 * r2) / (n1 + n2)
        return (np.abs(pooled) >= least_pooled) | (np.abs(_change(r1, r2)) >= least_change)

    both = zip(fits[0].strips(), fits[1].strips())
    strips = ((first, stands_out(r1, r2)) for (first, r1), (_, r2) in both)
    keys = marked(strips, len(fits[0].observed.data))
    return np.unique(np.concatenate([keys, fits[0].chosen(), fits[1].chosen()]))


def _neighbours(fits: list[Screen]) -> sparse.csr_array:
    """Each gene's neighbours on either side: one side may see a gene that the other hardly does."""
    fewest = min(fit.freedom for fit in fits)
    return neighbourhoods(abs(fits[0].B) + abs(fits[1].B), fewest)


def _changes(
    fits: list[Screen], u: np.ndarray, v: np.ndarray, n: np.ndarray, reliability: Any
) -> tuple[Estimate, Estimate, np.ndarray]:
    """Each side's estimate at one reliability and given the same genes, and the score Z."""
    neighbours = _neighbours(fits)
    one = estimate(fits[0].observed, neighbours, u, v, n[0], reliability)
    other = estimate(fits[1].observed, neighbours, u, v, n[1], reliability)
    variance = sum(1 / np.maximum(side.n - BARTLETT, TINY) for side in (one, other))
    # r goes as √(R_u·R_v), so errors in the reliabilities add to the variance.
    common = (one.n * one.r + other.n * other.r) / (one.n + other.n + TINY)
    for fit in fits:
        error = relative_variance(fit.observed.reliability) / fit.freedom
        variance += common**2 / 4 * (error[u] + error[v])
    # In few samples Fisher's transform has heavier tails than a normal, which `score` allows for.
    return one, other, score(_change(one.r, other.r), 1 / variance + BARTLETT)


def _change(r1: np.ndarray, r2: np.ndarray) -> np.ndarray:
    """tanh(atanh r₁ − atanh r₂)."""
    return (r1 - r2) / np.maximum(1 - r1 * r2, 1e-6)


def _beyond_noise(
    fits: list[Screen], u: np.ndarray, v: np.ndarray, n: np.ndarray, one: Estimate, other: Estimate
) -> np.ndarray:
    """A score for changes in counts, through whose noise a real change leaks into other pairs.

    The pair must be an edge of the side where it is stronger. If it is an edge of both, it must
    still differ with all the noise taken out.
    """
    as_edge = [pair_scores(fit, _neighbours(fits), u, v, SIGNIFICANT).second for fit in fits]
    where_stronger = np.where(np.abs(one.r) > np.abs(other.r), *as_edge)
    where_weaker = np.minimum(np.abs(score(*one)), np.abs(score(*other)))
    is_edge_of_both = (one.r * other.r > 0) & (where_weaker > SIGNIFICANT)
    without_noise = np.sign(one.r - other.r) * _changes(fits, u, v, n, reliability=1)[2]
    return np.minimum(where_stronger, np.where(is_edge_of_both, without_noise, np.inf))


def _barely_expressed(study: Study, sides: Iterable[list[Any]]) -> np.ndarray:
    seen, counts = study.seen(), study.sample_counts
    rows = [seen.index.isin(side) for side in sides]
    return np.any([seen[side].sum() < BARELY * counts[side].sum() for side in rows], axis=0)
