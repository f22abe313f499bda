"""The table of an AnnData object: which matrix, which features are genes, and their names."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import counted, listed
from .tables import Table, check_size, stored

GENE_KINDS = ["Gene Expression", "GEX"]
# Headings of a column of symbols, the surest first.
SYMBOLS = [
    re.compile(r"(?i)(gene|hgnc|mgi)?[ _.]?symbols?"),
    re.compile(r"(?i)((external_)?gene(_short)?|feature)[ _.]?names?"),
    re.compile(r"(?i)gene"),
]
IDS = re.compile(r"(?i)(gene|feature|ensembl(.?gene)?)[ _.]?ids?")
NO_SYMBOL = ["", "0", "-", "---", "NA", "N/A", "#N/A", "NaN", "None"]  # `nan` is a gene of the fly


def from_anndata(data: Any, layer: str | None) -> tuple[Table, Any, tuple[str, ...]]:
    """Return an AnnData object's table, what it knows of its cells, and what was chosen."""
    obs = getattr(data, "_adata", data).obs  # `raw` keeps its cells in its parent
    values, features, chosen = chosen_matrix(data, layer)
    genes, named = gene_names(features)
    return (values, obs.index, genes), obs, (*chosen, *named)


def chosen_matrix(data: Any, layer: str | None) -> tuple[Any, pd.DataFrame, list[str]]:
    """Return one matrix's genes in memory, what is known of them, and what was chosen."""
    layers = getattr(data, "layers", {})
    has_raw, said = getattr(data, "raw", None) is not None, []
    if layer is None and has_raw and (data.X is None or (stored(data.X[:1000]) < 0).any()):
        layer, said = "raw", ["Took the values in .raw, since those in .X are scaled or absent."]
    known = [*["X"] * (data.X is not None), *["raw"] * has_raw, *filter(None, layers)]
    if (layer := layer or "X") not in known:
        raise ValueError(
            f"There is no layer '{layer}'. Choose from {listed(known, 20) or 'none'} with --layer "
            "(in Python, layer)."
        )
    source = data.raw if layer == "raw" else data
    X = source.X if layer in ("X", "raw") else layers[layer]
    features = source.var if hasattr(source, "var") else pd.DataFrame(index=source.var_names)
    is_gene, others = _genes_among(features)
    # A matrix that is still on disk is measured first.
    held = X.group["data"].size if hasattr(X, "group") else getattr(X, "nnz", None)
    check_size(X.shape[0], is_gene.sum(), X.shape[0] * X.shape[1] if held is None else held)
    X = X.to_memory() if hasattr(X, "to_memory") else X
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    if others:
        X, features = X[:, np.flatnonzero(is_gene)], features[is_gene]
    return X, features, said + others


def _genes_among(features: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """Which features are genes, and a sentence on each other kind, such as antibodies."""
    for _, kinds in features.filter(regex="^feature_types?$").items():
        is_gene = kinds.isin(GENE_KINDS).to_numpy()
        if is_gene.any():
            names = gene_names(features[~is_gene])[0]
            others = names.groupby(kinds[~is_gene].astype(str).to_numpy())
            return is_gene, [
                f"Set aside {counted(len(some), 'feature')} of type '{kind}': {listed(some, 3)}."
                for kind, some in others.items()
            ]
    return np.ones(len(features), bool), []


def gene_names(features: pd.DataFrame) -> tuple[pd.Index, list[str]]:
    """Return each gene's symbol, or its id if it has none; with both, if ids share a symbol."""
    index = features.index
    columns = {str(index.name): index.to_series()} | {str(k): v for k, v in features.items()}
    found = (name for pattern in SYMBOLS for name in columns if pattern.fullmatch(name))
    heading = next((name for name in found if _are_symbols(_text(columns[name]))), None)
    id_heading = next(filter(IDS.fullmatch, columns), None)
    if heading is None and id_heading is None:
        return index, []
    symbols = _text(columns[heading] if heading else index)
    ids = _text(columns[id_heading] if id_heading else index)
    names = symbols.mask(symbols.isin(NO_SYMBOL), ids)
    said = []
    if heading and (names != _text(index)).any():
        said.append(f"Named the genes by the column '{heading}'.")
    shared = (ids.groupby(names).transform("nunique") > 1) & (names != ids)
    if shared.any():
        said.append(
            f"Several ids share each of the symbols {listed(names[shared].unique())}. They were "
            "kept apart, as SYMBOL_id."
        )
    return pd.Index(names.mask(shared, names + "_" + ids).tolist()), said


def _text(cells: pd.Index | pd.Series) -> pd.Series:
    return pd.Series(["" if pd.isna(cell) else str(cell) for cell in cells], dtype=object)


def _are_symbols(cells: pd.Series) -> bool:
    """Whether most are one word: the same headings are also used for titles and for numbers."""
    given = cells[~cells.isin(NO_SYMBOL)]
    return 2 * given.str.fullmatch(r"\S*[^\W\d]\S*").sum() > len(given)
