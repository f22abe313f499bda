"""Checking a samples x genes table, in whatever form it comes."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import listed

MAX_GENES = 100_000
MAX_VALUES = 500_000_000
MIN_SAMPLES = 3
BLOCK = 2_000_000  # values at a time, so that no step copies a whole large table
HANDFUL = 5  # two genes that share one of so few samples are correlated by 0.2, whatever n is

Table = tuple[Any, pd.Index, pd.Index]


def check_size(n_samples: int, n_genes: int, stored: int | None = None) -> None:
    """Refuse a table past the size limit, before any copy of it is made."""
    if n_genes > MAX_GENES or (n_samples * n_genes if stored is None else stored) > MAX_VALUES:
        raise ValueError(
            f"{n_samples:,} samples x {n_genes:,} genes is past the limit of {MAX_GENES:,} "
            f"genes and {MAX_VALUES:,} values (a sparse matrix's zeros do not count until genes "
            "are chosen). Check that samples are the rows, keep the most variable genes, or "
            "subsample the cells."
        )


def checked_table(
    X: Any, samples: Any = None, genes: Any = None, *, keep_sparse: bool = False
) -> Table:
    """Return the values, sample names and gene names of a finite samples x genes table."""
    if hasattr(X, "var_names") or hasattr(X, "sample_counts"):
        raise ValueError(
            f"This takes one samples x genes table, not a whole {type(X).__name__}. For each "
            "state's network use rm.fit_states(rm.prepare(study), ...), where for AnnData study = "
            "rm.Study(adata, 'cell_type'). For one network, pass study.expression or adata.to_df()."
        )
    if np.ndim(X) != 2:
        raise ValueError(
            f"The expression must be a samples x genes table, not {np.ndim(X)}-dimensional."
        )
    (n, p), stays_sparse = np.shape(X), keep_sparse and sparse.issparse(X)
    check_size(n, p, X.nnz if stays_sparse else None)
    if isinstance(X, pd.DataFrame):
        samples, genes = X.index, X.columns
    elif samples is None:
        samples, genes = pd.RangeIndex(n), pd.RangeIndex(p)
    if p < 2 or n < MIN_SAMPLES:
        raise ValueError(
            f"A network needs at least {MIN_SAMPLES} samples (rows) and 2 genes (columns); "
            f"the expression has {n} x {p}."
        )
    if not genes.is_unique:
        raise ValueError(
            f"Gene names are repeated: {listed(genes[genes.duplicated()].unique())}. "
            "Average the columns that share a name, or keep one of them."
        )
    if np.iscomplexobj(X):
        raise ValueError("The expression holds complex numbers; it must be real.")
    values = sparse.csr_array(X) if stays_sparse else _floats(X)
    if not np.isfinite(stored(values)).all():
        cells = sparse.coo_array(values)
        rows, columns = (axis[~np.isfinite(cells.data)] for axis in cells.coords)
        raise ValueError(
            f"Gene '{genes[columns[0]]}' has a missing, infinite or non-numeric value in sample "
            f"'{samples[rows[0]]}' ({len(rows):,} in all, in {listed(genes[np.unique(columns)])})"
            ". Drop those genes or samples, or impute the values."
        )
    if n == p and not stays_sparse and _is_correlation_matrix(values):
        raise ValueError(
            "The table is square and symmetric: a correlation or covariance matrix, not samples x "
            "genes. Give the expression values that it was computed from."
        )
    return values, samples, genes


def _is_correlation_matrix(values: np.ndarray) -> bool:
    varied = bool(values.diagonal().min() > 0 and np.ptp(values) > 0)
    return varied and np.allclose(values, values.T, rtol=1e-3, atol=0)


def stored(values: Any) -> np.ndarray:
    """The numbers that a dense or sparse table holds, without a copy."""
    return values.data if sparse.issparse(values) else np.asarray(values)


def dense(values: sparse.csr_array) -> np.ndarray:
    """A sparse table as an array of floats."""
    result, at = np.empty(values.shape), 0
    for block in blocks(values, np.arange(len(result))):
        result[at : (at := at + block.shape[0])] = block.toarray()
    return result


def members(groups: np.ndarray) -> list[np.ndarray]:
    """The positions of each group's members, in the order of the groups' numbers."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def blocks(values: Any, rows: np.ndarray) -> Iterator[Any]:
    """Yield some rows of a dense or sparse table, few enough at a time to copy cheaply."""
    height = 1 + BLOCK // values.shape[1]
    return (values[rows[at : at + height]] for at in range(0, len(rows), height))


def gene_blocks(values: np.ndarray) -> list[slice]:
    """Slices of a table's columns, each small enough to copy cheaply."""
    width = 1 + BLOCK // len(values)
    return [slice(at, at + width) for at in range(0, values.shape[1], width)]


def varying_samples(values: np.ndarray) -> np.ndarray:
    """For each gene, how many samples differ from its usual value, be that 0 or a scaled 0."""
    usual = np.median(values[:1001], axis=0)  # as good as all, if the answer is a handful
    return np.minimum(np.count_nonzero(values != usual, axis=0), len(values) - 1)


def is_rare(varying: np.ndarray, freedom: float) -> np.ndarray:
    """Whether a gene varies in only a handful of the samples, and in under half of them."""
    return (varying > 0) & (varying <= HANDFUL) & (varying < freedom / 2)


def centred(values: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """Subtract each gene's mean in each group, leaving exact zeros where it is constant."""
    if groups is not None and groups.any():
        result = np.empty(values.shape)
        for rows, genes in product(members(groups), gene_blocks(values)):
            result[rows, genes] = centred(values[rows, genes])
        return result
    low, high = values.min(axis=0), values.max(axis=0)
    result = values - values.mean(axis=0)
    result[:, high - low <= 1e-14 * np.abs(high)] = 0.0
    return result


def _floats(X: Any) -> np.ndarray:
    if sparse.issparse(X):
        X = X.toarray()
    elif np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float), np.nan)
    try:
        return np.asarray(X, dtype=float)
    except (TypeError, ValueError):
        return pd.DataFrame(X).apply(pd.to_numeric, errors="coerce").to_numpy(float)
