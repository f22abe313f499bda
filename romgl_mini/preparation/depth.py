"""Sequencing depth: how many of its molecules each sample gave up, and scaling for that."""

from typing import Any

import numpy as np
from scipy import sparse

from ..studies.tables import blocks, members

DISPERSION = 0.5  # a typical gene's variance beyond counting, over its squared mean


def estimated_depth(molecules: Any, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's depth, with a median of 1; and each gene's share in it, groups x genes.

    A plain total follows the few most abundant genes, and dividing by it would tie every gene to
    those. A count of mean m has the variance m·(1 + m·DISPERSION), so the most precise total
    gives each gene the weight w = 1/(1 + m·DISPERSION):

        depth_i = Σ_g w_g·Y_ig / Σ_g w_g·m_g.
    """
    each = members(groups)
    totals = np.array([_column_totals(molecules, rows) for rows in each])
    overall_mean = totals.sum(axis=0) / len(groups)
    depth = np.zeros(len(groups))
    shares = np.zeros(totals.shape)
    for group, rows in enumerate(each):
        group_mean = totals[group] / len(rows)
        weight = 1 / (1 + DISPERSION * np.maximum(group_mean, overall_mean))
        weighted_totals = np.hstack([block @ weight for block in blocks(molecules, rows)])
        depth[rows] = weighted_totals / (weight @ overall_mean)
        shares[group] = weight * group_mean / (weight @ group_mean or 1)
    typical = np.median(depth[depth > 0])
    return np.where(depth > 0, depth / typical, 1), shares


def log_scaled(molecules: Any, depth: np.ndarray) -> Any:
    """log(1 + Y/depth), dense or sparse as the counts are."""
    if not sparse.issparse(molecules):
        return np.log1p(molecules / depth[:, None])
    data = np.repeat(depth.astype(np.float32), np.diff(molecules.indptr))
    np.divide(molecules.data, data, out=data, casting="unsafe")
    np.log1p(data, out=data)
    return sparse.csr_array((data, molecules.indices, molecules.indptr), molecules.shape)


def _column_totals(values: Any, rows: np.ndarray) -> np.ndarray:
    return np.sum([block.astype(float).sum(axis=0) for block in blocks(values, rows)], axis=0)
