"""Which edges the data support: a test of every pair of genes, in each state (chapter 9)."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..checks import listed, names, share
from ..estimators.bandwidth import resolve
from ..network import Network, Networks, by_state
from ..parallel import run_all
from ..studies.study import Study
from .observations import Source
from .pairs import edge_table, proposals
from .screen import Screen, as_keys, screen


def supported_edges(
    study: Study,
    *,
    fdr: float = 0.1,
    bandwidth: Any = None,
    states: Iterable[Any] | None = None,
    pairs: Any = None,
    shared: bool = False,
    n_jobs: int = 1,
    progress: bool = True,
) -> pd.DataFrame:
    """Test every pair of genes for a partial correlation, at a false discovery rate.

    The lasso screens the pairs, and an ordinary partial correlation given both genes' neighbours
    confirms each call. The test allows for adjustment, heavy tails, counting noise and samples
    that are not independent. Of more than 20,000 samples, a random 20,000 are used.

    With a bandwidth there are two claims. `q_value` is about the state itself: its relatives
    choose which pairs to favour, but every p-value comes from its own samples. `shared_q_value`
    tests the weighted samples, and so is about the state and its relatives together.

    Args:
        study: The samples, their states and the lineage.
        fdr: The share of false edges to accept in each state, on average. 1 returns every pair.
        bandwidth: As in `fit_states`. With None, each state stands alone.
        states: The states to test; by default, all that have samples.
        pairs: Pairs to return whatever their q-value: a list of pairs of genes, a network, or
            the result of `fit_states` for each state's own. The correction is still over all pairs.
        shared: Whether to return the pairs that pass by `shared_q_value`, and not by `q_value`.
        n_jobs: The number of processes, or -1 for one on each core.
        progress: Whether to show a progress bar once the work has taken two seconds.

    Returns:
        A row for each pair that passes, each state's surest first: state, gene1, gene2, then
        partial_correlation, p_value and q_value, which are NaN if the state has too few samples of
        its own, then shared_partial_correlation, shared_q_value, and own_share, the share of the
        state's weight that is on its own samples.

    Example:
        >>> truth = rm.random_graph(30, 20, seed=0)
        >>> edges = rm.supported_edges(rm.simulate_study({"B": truth}, {"B": 400}, seed=0))
        >>> sum(map(truth.has_edge, edges.gene1, edges.gene2))
        20
    """
    source = Source(study)
    fdr = share("fdr", fdr)
    data = source.weighting
    widths = resolve(data, data.targets(states), bandwidth, n_jobs, progress)
    if not shared and not any(data.is_enough(data.weights(state, None)) for state in widths):
        raise ValueError(
            f"The states {listed(widths)} have too few samples of their own to test. For the edges "
            "of a state and its relatives together, pass shared=True."
        )
    table = _tested_pairs(source, widths, fdr, pairs, n_jobs, progress)
    return _passing(table, fdr, shared, asked=True)


def with_tests(networks: Networks, source: Source, fdr: float, n_jobs: int = 1) -> Networks:
    """The networks with both q-values on their edges, and the tables of all pairs that pass."""
    widths = {state: network.bandwidth for state, network in networks.items()}
    table = _tested_pairs(source, widths, fdr, networks, n_jobs, progress=True)
    tested = networks.with_evidence(table, "q_value").with_evidence(table, "shared_q_value")
    tested.settings["fdr"] = fdr
    tested.supported = _passing(table, fdr, shared=False)
    if any(network.own_share < 1 for network in networks.values()):
        tested.shared = _passing(table, fdr, shared=True)
    return tested


def _tested_pairs(
    source: Source, widths: dict[Any, Any], fdr: float, pairs: Any, n_jobs: int, progress: bool
) -> pd.DataFrame:
    """The pairs that pass by either claim, and those that were `asked` for."""
    if isinstance(pairs, Network):
        pairs = pairs.edges
    pairs = pairs if isinstance(pairs, Networks) else list(() if pairs is None else pairs)
    genes = source.weighting.study.table[2]
    tasks = [(state, width, _asked(pairs, state, genes)) for state, width in widths.items()]
    tables = run_all(partial(_test_state, source, fdr), tasks, n_jobs, progress, "state")
    return by_state(dict(zip(widths, tables)))


def _passing(table: pd.DataFrame, fdr: float, shared: bool, asked: bool = False) -> pd.DataFrame:
    """The rows of `_tested_pairs` that pass by one claim, each state's surest first."""
    q = table["shared_q_value" if shared else "q_value"]
    size = table["shared_partial_correlation" if shared else "partial_correlation"].abs()
    order = np.lexsort((-size, q, pd.factorize(table["state"])[0]))
    kept = ((q <= fdr) | (asked & table["asked"])).to_numpy()
    return table.iloc[order[kept[order]]].drop(columns="asked").reset_index(drop=True)


def _asked(pairs: Any, state: Any, genes: pd.Index) -> np.ndarray:
    if isinstance(pairs, Networks):
        pairs = pairs[state].edges if state in pairs else []
    if any(isinstance(pair, str) or len(set(pair)) != 2 for pair in pairs):
        raise ValueError("pairs must be a list of pairs of genes, such as [('CD3D', 'CD3E')].")
    ends = names(gene for pair in pairs for gene in pair)
    places = genes.get_indexer(ends)
    if (places < 0).any():
        raise ValueError(f"The study has no genes {listed(ends[places < 0].unique())}.")
    return as_keys(places[::2], places[1::2], len(genes))


def _test_state(source: Source, fdr: float, task: tuple[Any, Any, np.ndarray]) -> pd.DataFrame:
    state, bandwidth, asked = task
    data = source.weighting
    weights = data.weights(state, bandwidth)
    own_share = data.own_share(state, weights)

    own = _screened(source, data.weights(state, None), state)
    together = own if own_share == 1 else _screened(source, weights, state)
    relatives = None
    if own and bandwidth is not None:
        relatives = _screened(source, data.relatives(state, bandwidth), state)
    proposed = proposals(relatives)
    candidates = [fit.candidates(fdr) for fit in {own, together} if fit]
    keys = np.unique(np.concatenate([asked, proposed.signs.index, *candidates]))

    table = edge_table(own, keys, proposed)
    pooled = table if together is own else edge_table(together, keys)
    table["shared_partial_correlation"] = pooled["partial_correlation"]
    table["shared_q_value"] = pooled["q_value"]
    table["own_share"] = own_share
    table["asked"] = np.isin(keys, asked)
    genes = data.study.table[2]
    table.insert(0, "gene1", genes[keys // len(genes)])
    table.insert(1, "gene2", genes[keys % len(genes)])
    passes = np.fmin(table["q_value"], table["shared_q_value"]) <= fdr
    return table[passes | table["asked"]]


def _screened(source: Source, weights: np.ndarray, state: Any) -> Screen | None:
    if not source.weighting.is_enough(weights):
        return None
    return screen(source.observe(weights, source.usable(weights, state)), remove_factors=True)
