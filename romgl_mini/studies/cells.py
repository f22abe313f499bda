"""The table of an AnnData object."""

from typing import Any

import numpy as np
from scipy import sparse

from ..checks import listed
from .tables import Table, check_size, stored


def from_anndata(data: Any, layer: str | None) -> tuple[Table, Any, tuple[str, ...]]:
    """Return an AnnData object's table, what it knows of its cells, and which matrix was taken."""
    obs = getattr(data, "_adata", data).obs  # `raw` keeps its cells in its parent
    layers = getattr(data, "layers", {})
    has_raw, said = getattr(data, "raw", None) is not None, ()  # type: bool, tuple[str, ...]
    if layer is None and has_raw and (data.X is None or stored(data.X[:1000]).min(initial=0) < 0):
        layer, said = "raw", ("Took the values in .raw, since those in .X are scaled or absent.",)
    known = [*["X"] * (data.X is not None), *["raw"] * has_raw, *filter(None, layers)]
    if (layer := layer or "X") not in known:
        raise ValueError(f"There is no layer '{layer}'. Choose from {listed(known, 20)}.")
    source = data.raw if layer == "raw" else data
    X = source.X if layer in ("X", "raw") else layers[layer]
    # A matrix that is still on disk is measured first.
    held = X.group["data"].size if hasattr(X, "group") else getattr(X, "nnz", None)
    check_size(X.shape[0], X.shape[1], held)
    X = X.to_memory() if hasattr(X, "to_memory") else X if sparse.issparse(X) else np.asarray(X)
    return (X, obs.index, source.var_names), obs, said
