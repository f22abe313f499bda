"""Choosing genes: by name, by how often they are seen, and by how much they vary."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import listed, names, positive, warn, whole
from ..studies.study import Study
from ..studies.tables import blocks, centred, gene_blocks, members
from .counts import counting_noise

OTHER_NOISE = 0.01  # the variance of a log that is measured to 10%, as at best it is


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
    does variation outside `states`, if those are given. If `prepare` found counts, neither does the
    variation that counting explains.

    >>> rm.most_variable(rm.datasets.pbmc(), 50).expression.shape
    (700, 50)
    """
    values, _, all_genes = study.table
    counted = np.flatnonzero(study.states.isin(study.profiled(states)))
    squares = np.zeros(len(all_genes))
    for rows in members(study.groups[counted]):
        squares += _sum_of_squares(values, counted[rows])
    if study._counts:
        squares = _beyond_counting(squares, study._counts.molecules, counted)
    variation = pd.Series(squares, all_genes)
    by_name = variation.sort_index(key=lambda names: names.astype(str))  # so ties ignore order
    chosen = by_name.nlargest(whole("genes", genes, 2)).index
    return study.select(genes=all_genes[all_genes.isin(chosen)])


def _sum_of_squares(values: Any, rows: np.ndarray) -> np.ndarray:
    """Each gene's, about its mean in some rows."""
    if not sparse.issparse(values):
        parts = (centred(values[rows, some]) for some in gene_blocks(values))
        return np.hstack([(part**2).sum(axis=0) for part in parts])
    parts = (part.astype(float) for part in blocks(values, rows))
    sums, squares = np.sum([(part.sum(0), (part**2).sum(0)) for part in parts], axis=0)
    return squares - sums**2 / len(rows)


def _beyond_counting(squares: np.ndarray, molecules: Any, rows: np.ndarray) -> np.ndarray:
    """Each gene's variance beyond counting, over the noise of a log count at its mean: 1/mean."""
    noise = np.zeros(len(squares))
    total = np.zeros(len(squares))
    for block in map(sparse.csr_array, blocks(molecules, rows)):
        noise += np.bincount(block.indices, counting_noise(block.data), len(noise))
        total += np.bincount(block.indices, block.data, len(total))
    mean = total / len(rows)
    return (squares - noise) * mean / (1 + OTHER_NOISE * mean)


def named_genes(study: Study, wanted: Any) -> pd.Index:
    """The genes that match some names or patterns such as "RP[LS]*", or those in some files."""
    genes = study.table[2]
    items = [wanted] if isinstance(wanted, str | Path) else wanted
    patterns = [pattern for item in items for pattern in _spelt_out(item, genes)]
    is_named = genes.isin(patterns)
    unmatched = []
    for pattern in patterns:
        if pattern not in genes:
            matches = [fnmatchcase(str(gene), str(pattern)) for gene in genes]
            is_named |= matches
            unmatched += [] if any(matches) else [pattern]
    if unmatched and not is_named.any():
        raise ValueError(
            f"No gene or file matches {listed(unmatched)}. The genes have names such as "
            f"{listed(genes, 3)}, and case matters."
        )
    if unmatched:
        warn(f"No gene or file matches {listed(unmatched)}.")
    return genes[is_named]


def _spelt_out(item: Any, genes: pd.Index) -> list[Any]:
    """The names in a file, or else the item itself."""
    if not isinstance(item, str | Path) or item in genes or not Path(item).expanduser().is_file():
        return [item]
    text = Path(item).expanduser().read_text("utf-8-sig")
    return re.findall(r"""[^\s,;"]+""", text)
