"""Cell Ranger's counts: a folder of three files, or one .h5 file."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mminfo, mmread

from ..checks import listed
from .text import clean, read_lines

MATRIX = re.compile(r"(.*?)(matrix)?\.mtx(\.gz)?")  # GEO puts a sample's name first


@dataclass
class OnDisk:
    """A cells x features matrix that can be measured before it is loaded."""

    file: Path
    shape: tuple[int, int]
    nnz: int
    load: Callable[[], Any]

    def to_memory(self) -> sparse.csr_array:
        with _reading(self.file):
            matrix = sparse.csr_array(self.load())
            matrix.check_format(full_check=True)
        # Unsigned counts would wrap round when subtracted.
        return matrix if matrix.dtype.kind == "f" else matrix.astype(np.float32)


def is_10x(path: Path) -> bool:
    """Whether a path is a folder, the matrix in one, or an .h5 file."""
    return path.is_dir() or bool(MATRIX.fullmatch(path.name)) or path.suffix.lower() == ".h5"


def files_of(path: Path) -> list[Path]:
    """The .h5 file; or the matrix, the barcodes and the features."""
    if path.is_dir():
        names = sorted(file.name for file in path.iterdir() if not file.name.startswith("."))
        matrices = [name for name in filter(MATRIX.fullmatch, names) if name[:-3] not in names]
        if not matrices:
            raise ValueError(
                f"{path} is a folder with no matrix.mtx. Name a file, or the 10x folder that "
                "holds matrix.mtx, barcodes.tsv and features.tsv."
            )
        if len(matrices) > 1:
            raise ValueError(f"{path} has several matrices: {listed(matrices)}. Name one of them.")
        path = path / matrices[0]
    if not (match := MATRIX.fullmatch(path.name)):
        return [path]
    return [path, _beside(path, match[1], "barcodes"), _beside(path, match[1], "features", "genes")]


@contextmanager
def open_10x(path: Path, genome: str | None) -> Iterator[SimpleNamespace]:
    """Yield the cells in the shape of an AnnData object, with the matrix still on disk."""
    if not path.exists():
        raise ValueError(f"{path} does not exist. Check the name and the working folder.")
    files = files_of(path)
    if len(files) > 1:
        yield _from_folder(*files)
        return
    import h5py

    with _reading(path):
        file = h5py.File(path)
    with file:
        groups = [name for name in file if f"{name}/barcodes" in file and f"{name}/data" in file]
        if not groups:
            raise ValueError(
                f"{path.name} has no 10x matrix. Give Cell Ranger's filtered_feature_bc_matrix.h5, "
                "or end the name of an AnnData file in .h5ad."
            )
        if len(groups) > 1 and genome not in groups:
            raise ValueError(
                f"{path.name} has the genomes {listed(groups)}. Choose one with --layer (in "
                "Python, layer)."
            )
        with _reading(path):
            cells = _from_group(path, file[genome if genome in groups else groups[0]])
        cells.layers = {genome: cells.X} if genome in groups else {}
        yield cells


def _beside(matrix: Path, prefix: str, *words: str) -> Path:
    names = [f"{prefix}{word}.tsv{ending}" for word in words for ending in ("", ".gz")]
    for file in map(matrix.with_name, names):
        if file.is_file():
            return file
    raise ValueError(f"{matrix.name} needs {names[0]}, gzipped or not. Put it in {matrix.parent}.")


def _from_folder(matrix: Path, barcodes: Path, features: Path) -> SimpleNamespace:
    with _reading(matrix):
        n_features, n_cells, nnz, *_ = mminfo(matrix)
    cells, genes = _listing(barcodes, n_cells), _listing(features, n_features)
    X = OnDisk(matrix, (n_cells, n_features), nnz, lambda: mmread(matrix).T)
    return _as_anndata(X, cells[0], *(genes[at] for at in genes.columns[:3]))


def _listing(path: Path, expected: int) -> pd.DataFrame:
    """A list of barcodes or features, which has no header."""
    rows = [list(map(clean, line.split("\t"))) for line in read_lines(path) if line.strip()]
    if len(rows) != expected or not rows:
        raise ValueError(
            f"{path.name} has {len(rows):,} lines, but its matrix needs {expected:,}. Take all "
            "three files from one run of Cell Ranger, with no header added."
        )
    return pd.DataFrame(rows)


def _from_group(path: Path, group: Any) -> SimpleNamespace:
    def load() -> sparse.csr_array:
        # 10x stores features x cells by column, which is cells x features by row.
        return sparse.csr_array((group["data"][:], group["indices"][:], group["indptr"][:]), shape)

    since_v3 = ["features/id", "features/name", "features/feature_type"]
    lists = ["barcodes", *(since_v3 if "features" in group else ["genes", "gene_names"])]
    barcodes, *features = (group[name].asstr("utf-8")[:] for name in lists)
    shape = len(barcodes), len(features[0])
    return _as_anndata(OnDisk(path, shape, group["data"].size, load), barcodes, *features)


def _as_anndata(X: OnDisk, barcodes: Any, ids: Any, *about: Any) -> SimpleNamespace:
    var = pd.DataFrame(dict(zip(["symbol", "feature_types"], map(list, about))), index=list(ids))
    return SimpleNamespace(X=X, obs=pd.DataFrame(index=list(barcodes)), var=var)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turn what SciPy and h5py make of a damaged file into a message."""
    try:
        yield
    except (OSError, EOFError, KeyError, TypeError, ValueError, OverflowError, zlib.error) as error:
        raise ValueError(
            f"{path.name} is not a whole 10x matrix ({error}). Download or copy it again."
        ) from None
