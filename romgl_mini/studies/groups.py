"""Sums and means over numbered groups of samples, at a cost that their number does not change."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .tables import BLOCK


def crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number from 0 for each combination of two numberings that occurs."""
    return pd.factorize(first.astype(np.int64) * (second.max() + 1) + second, sort=True)[0]


def totals(values: Any, groups: np.ndarray) -> np.ndarray:
    """Groups x columns: the sums of a dense or sparse table."""
    belongs = sparse.csc_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    result = np.zeros((belongs.shape[0], values.shape[1]))
    height = max(BLOCK // max(values.shape[1], 1), len(result))
    for at in range(0, len(groups), height):
        result += belongs[:, at : at + height] @ values[at : at + height]
    return result


def less_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each value less its column's mean in its group."""
    sizes = np.maximum(np.bincount(groups), 1)
    means = totals(values, groups) / sizes[:, None]
    return values - means[groups]


def basis_of(design: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span some covariates, leaving out those that centring emptied."""
    vectors, lengths, _ = np.linalg.svd(design, full_matrices=False)
    return vectors[:, lengths > 1e-9 * max(lengths.max(initial=0), 1)]
