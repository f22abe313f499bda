"""The edge test of one set of samples: screen, confirm, and apply the rule (chapter 9).

A state's relatives are independent of its own samples, so they may choose which pairs to favour
and in which direction. They borrow the question, and the state's own samples give the answer.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .discoveries import FAVOURED_SHARE, confirmed, confirming_score, favouring, p_values, score
from .estimate import estimate, neighbourhoods
from .mediators import allowance, beyond_mediators
from .observations import TINY
from .screen import Screen

PROPOSED_AT = 0.1  # the relatives' own rate; fixed, so that q-values do not depend on the user's


class Proposals(NamedTuple):
    """The sign of each pair that passes in some relatives, by its key; and their freedom."""

    signs: pd.Series = pd.Series([], np.zeros(0, int), float)
    freedom: float = 0


NO_PROPOSALS = Proposals()


class Scores(NamedTuple):
    """The screen's score, and the estimate r with its own score in the screen's direction."""

    first: np.ndarray
    r: np.ndarray
    second: np.ndarray


def pair_scores(
    fit: Screen, neighbours: sparse.csr_array, u: np.ndarray, v: np.ndarray, bar: np.ndarray | float
) -> Scores:
    """Score some pairs. A second score that passes the bar has also withstood counting noise."""
    observed = fit.observed
    first, n = fit.scores(u, v)
    sign = np.sign(first)
    piled = observed.piled[u] & observed.piled[v]
    # Genes that make up a known total are tied the more tightly, the more of them are held fixed.
    held = observed.estimate_share + neighbours @ observed.estimate_share
    induced = observed.induced(u, v) / np.maximum(1 - held[u] - held[v], TINY)
    r, left = estimate(observed, neighbours, u, v, n)
    second = score(sign * r - induced, left, piled)

    at = np.flatnonzero(second > bar)
    if observed.are_counts:
        # Conditioning on a noisy neighbour of both removes only part of what passes through it.
        clean = estimate(observed, neighbours, u[at], v[at], n[at], 1, only_shared=True)
        clean_score = score(sign[at] * clean.r - induced[at], clean.n, piled[at])
        second[at] = np.minimum(second[at], clean_score)
    unmediated = beyond_mediators(observed, u[at], v[at], sign[at], fit.freedom)
    second[at] = np.minimum(second[at], unmediated)
    return Scores(first, r, second)


def edge_table(
    fit: Screen | None, keys: np.ndarray, proposed: Proposals = NO_PROPOSALS
) -> pd.DataFrame:
    """The partial correlation, p-value and q-value of each pair; NaN if there are no samples."""
    if fit is None:
        return pd.DataFrame(np.nan, range(len(keys)), ["partial_correlation", "p_value", "q_value"])
    observed = fit.observed
    u, v = np.divmod(keys, len(observed.data))
    direction = proposed.signs.reindex(keys, fill_value=0).to_numpy()
    # The relatives have confirmed a pair already, unless they show a gene that could lie between.
    is_proposed = direction != 0
    is_confirmed = is_proposed & ~_in_triangle(u, v, is_proposed, len(observed.data))
    for_chance = allowance(observed.reliability[observed.tested])
    bar = np.where(is_confirmed, 0, confirming_score(for_chance))
    first, r, second = pair_scores(fit, neighbourhoods(fit.B, fit.freedom), u, v, bar)
    P = confirmed(p_values(first), second, bar)

    # Null pairs go against the proposed direction as often as with it, which counts them.
    agrees, disagrees = direction * r > 0, direction * r < 0
    nulls = min(1 + disagrees.sum(), is_proposed.sum() / 2)
    share = min(proposed.freedom / (proposed.freedom + fit.freedom), FAVOURED_SHARE)
    q = favouring(P, observed.family, agrees, nulls, share)
    q = np.minimum(q / for_chance, 1)
    return pd.DataFrame({"partial_correlation": r, "p_value": P, "q_value": q})


def proposals(relatives: Screen | None) -> Proposals:
    """What a state's relatives would have it ask about."""
    if relatives is None:
        return NO_PROPOSALS
    keys = relatives.candidates(PROPOSED_AT)
    table = edge_table(relatives, keys).set_axis(keys)
    passing = table[table["q_value"] <= PROPOSED_AT]
    return Proposals(np.sign(passing["partial_correlation"]), relatives.freedom)


def _in_triangle(u: np.ndarray, v: np.ndarray, is_edge: np.ndarray, genes: int) -> np.ndarray:
    """Which pairs have a neighbour in common, in the graph of some of them."""
    graph = sparse.csr_array((np.ones(is_edge.sum()), (u[is_edge], v[is_edge])), (genes, genes))
    graph = graph + graph.T
    return (graph[u] * graph[v]).sum(axis=1) > 0
