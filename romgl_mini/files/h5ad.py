"""An .h5ad file's cells, genes and matrices. The rest of it, which can be anything, is not read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from warnings import catch_warnings

from .text import reading


@contextmanager
def open_h5ad(path: Path) -> Iterator[Any]:
    """Yield the cells in the shape of an AnnData object, with the matrices still on disk."""
    try:
        import h5py
        from anndata.io import read_elem, read_h5ad, sparse_dataset
    except ImportError:
        raise ValueError(f"Reading {path.name} needs anndata: pip install -U anndata.") from None

    def matrix(stored: Any) -> Any:
        return sparse_dataset(stored) if isinstance(stored, h5py.Group) else stored

    def part(group: Any) -> Any:
        return SimpleNamespace(X=matrix(group.get("X")), var=read_elem(group["var"]))

    with reading(path, "an .h5ad file"), h5py.File(path) as file, catch_warnings(action="ignore"):
        if isinstance(file["obs"], h5py.Dataset):  # before 0.7, the labels were kept elsewhere
            cells = read_h5ad(path, backed="r")
        else:
            cells = part(file)
            cells.obs = read_elem(file["obs"])
            cells.raw = part(file["raw"]) if "raw/X" in file else None
            cells.layers = {name: matrix(X) for name, X in file.get("layers", {}).items()}
        yield cells
