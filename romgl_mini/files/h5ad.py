"""An .h5ad file's cells, genes and matrices. The rest of it, which can be anything, is not read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from warnings import catch_warnings

from .text import require_file


@contextmanager
def open_h5ad(path: Path) -> Iterator[Any]:
    """Yield the cells in the shape of an AnnData object, with the matrices still on disk."""
    import h5py

    require_file(path)
    try:
        from anndata.io import read_elem, read_h5ad, sparse_dataset
    except ImportError:
        raise ValueError(f"Reading {path.name} needs anndata: pip install -U anndata.") from None

    def matrix(stored: Any) -> Any:
        return sparse_dataset(stored) if isinstance(stored, h5py.Group) else stored

    def part(group: Any) -> SimpleNamespace:
        return SimpleNamespace(X=matrix(group.get("X")), var=read_elem(group["var"]))

    try:
        with h5py.File(path) as file, catch_warnings(action="ignore"):  # of old formats
            if isinstance(file["obs"], h5py.Dataset):  # before 0.7, the labels were kept elsewhere
                yield read_h5ad(path, backed="r")
                return
            cells = part(file)
            cells.obs = read_elem(file["obs"])
            cells.raw = part(file["raw"]) if "raw/X" in file else None
            cells.layers = {name: matrix(X) for name, X in file.get("layers", {}).items()}
            yield cells
    except (ValueError, MemoryError):
        raise
    except Exception as error:  # anndata has no one kind of error for a file that it cannot read
        raise ValueError(
            f"{path.name} is not a whole .h5ad file ({error}). Save it again."
        ) from None
