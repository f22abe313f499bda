"""Steps to take before a fit: choosing genes, and taming skew."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import names, positive, whole
from ..studies.study import Study
from ..studies.tables import blocks, centred, checked_table, gene_blocks, members
from .scale import counts_of


def common_genes(study: Study, least: float = 10, states: Iterable[Any] | None = None) -> Study:
    """Return the study with the genes that are seen often in every state (see `Study.seen`).

    Args:
        study: The study to filter.
        least: A number of each state's samples or, if it is under 1, a share of them.
        states: The states that count; by default, all.

    Example:
        >>> rm.common_genes(rm.datasets.pbmc(), 10, ["Dendritic", "CD19+ B"]).expression.shape
        (700, 561)
    """
    seen, states = study.seen(), study.profiled(states)
    if positive("least", least) < 1:
        seen = seen.div(study.sample_counts, axis=0)
    common = (seen.iloc[seen.index.get_indexer(names(states))] >= least).all()
    if common.sum() < 2:
        raise ValueError(
            f"Under 2 genes are seen in {least:g} of the samples of each state. Lower that number "
            "(--min-cells), or count fewer states."
        )
    return study.select(genes=common.index[common])


def most_variable(study: Study, genes: int, states: Iterable[Any] | None = None) -> Study:
    """Return the study with only the genes that vary most *within* states, in their old order.

    Variation between states says nothing about a state's network, so it does not count. Nor
    does variation outside `states`, if those are given.

    >>> rm.most_variable(rm.datasets.pbmc(), 50).expression.shape
    (700, 50)
    """
    (values, _, all_genes), total = study.table, 0.0
    counted = np.flatnonzero(study.states.isin(study.profiled(states)))
    for rows in members(study.groups[counted]):
        if sparse.issparse(values):
            parts = (part.astype(float) for part in blocks(values, counted[rows]))
            sums, squares = np.sum([(part.sum(0), (part**2).sum(0)) for part in parts], axis=0)
            total += squares - sums**2 / len(rows)
        else:
            parts = (centred(values[counted[rows], some]) for some in gene_blocks(values))
            total += np.hstack([(part**2).sum(axis=0) for part in parts])
    variance = pd.Series(total, all_genes)
    by_name = variance.sort_index(key=lambda names: names.astype(str))  # so ties ignore order
    chosen = by_name.nlargest(whole("genes", genes, 2)).index
    return study.select(genes=variance.index[variance.index.isin(chosen)])


def rank_gaussian(data: Any, *, within_states: bool = False) -> Any:
    """Replace each value by the normal quantile of its rank among the gene's values.

    Rank r of n becomes Φ⁻¹(r/(n + 1)); ties share their mean rank. This removes skew and
    outliers, but cannot spread out a pile of zeros.

    Args:
        data: A `Study`, DataFrame or array, samples x genes. The same kind comes back.
        within_states: Rank a study's samples within each state, not all together. That suits
            states with many samples, and discards the differences between their means.

    Returns:
        The scores, in the form that `data` had.

    Example:
        >>> rm.rank_gaussian(np.array([[1.0, 5.0], [10.0, 5.0], [1000.0, 5.0]])).round(2)
        array([[-0.67,  0.  ],
               [ 0.  ,  0.  ],
               [ 0.67,  0.  ]])
    """
    from scipy.special import ndtri

    is_study = isinstance(data, Study)
    if within_states and not is_study:
        raise ValueError("within_states needs a Study, which knows each sample's state.")
    table = pd.DataFrame(*checked_table(data.expression if is_study else data))
    codes = pd.factorize(data.states)[0] if within_states else np.zeros(len(table), dtype=int)
    scores = ndtri(table.groupby(codes).rank() / (np.bincount(codes)[codes, None] + 1))
    if is_study:
        return data.with_expression(scores).with_counts(counts_of(data))
    return scores if isinstance(data, pd.DataFrame) else scores.to_numpy()
