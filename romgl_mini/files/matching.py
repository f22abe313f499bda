"""Matching an expression table with its samples' states, into a `Study`."""

from contextlib import closing
from hashlib import file_digest
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from warnings import catch_warnings

import networkx as nx
import pandas as pd

from ..checks import counted, listed, tell, warn
from ..studies.cells import from_anndata
from ..studies.labels import unlabelled
from ..studies.study import Study
from ..studies.tables import MIN_SAMPLES, check_size
from .genes import symbols, tidied
from .layout import is_state, read_layout
from .lineages import read_lineage
from .sheets import align, read_sheet
from .tables import read_table, require_unique
from .text import file_of, require_file
from .values import read_values

Contents = tuple[Any, pd.DataFrame, pd.Index, list[str]]  # values, samples, genes, and remarks


def read_study(
    expression_path: str | Path,
    samples_path: str | Path | None = None,
    lineage_path: str | Path | None = None,
    *,
    state_column: str | None = None,
    annotation: str | Path | None = None,
    layer: str | None = None,
    drop_unlabelled: bool = False,
    quiet: bool = False,
) -> Study:
    """Read a study from files, and say what was read.

    Samples are matched by name, which also settles whether genes are rows or columns. Repeats of
    a gene are averaged, or summed if they are counts. Genes with no name are dropped, and so are
    those with missing values, if they are no more than a fifth.

    Args:
        expression_path: A CSV or TSV table, a GCT file or a GEO series matrix, gzipped or not; an
            .xlsx workbook; or an .h5ad file.
        samples_path: A table with a row for each sample, or a CLS file. It is not needed if
            the expression file holds the states.
        lineage_path: A table of parent and child states.
        state_column: The column of states; by default "state", "cell type" or the only one.
        annotation: A table of probes and their genes, such as a GEO platform's.
        layer: Which matrix of an .h5ad file to take, as in `Study`.
        drop_unlabelled: Whether to leave out samples with no state, which are otherwise an error.
        quiet: Whether to print nothing. Warnings are still given.

    Example:
        >>> study = rm.read_study(*rm.datasets.pbmc_files(), quiet=True)
        >>> study
        Study: 700 samples x 765 genes in 10 states of 8 to 240 samples, with a lineage
    """
    path = Path(expression_path).expanduser()
    others = [None if p is None else Path(p).expanduser() for p in (samples_path, lineage_path)]
    if path.suffix.lower() == ".h5ad":
        values, info, genes, remarks = _from_h5ad(path, others[0], state_column, layer)
    elif layer is None:
        values, info, genes, remarks = _from_table(path, others[0], state_column)
    else:
        raise ValueError(f"Only an .h5ad file has layers, and {path.name} is not one.")
    if annotation is not None:
        others.append(Path(annotation).expanduser())
        remarks.append(f"Named the {len(genes):,} probes by {Path(annotation).name}.")
        genes = symbols(genes, read_table(annotation))
    values, genes, done = tidied(values, info.index, genes)
    state_column = _state_column(info, state_column)
    if (missing := unlabelled(info[state_column]).to_numpy()).any():
        problem = f"The samples {listed(info.index[missing])} have no state"
        if not drop_unlabelled:
            raise ValueError(
                f"{problem}. Label them, or leave them out with --drop-unlabelled (in Python, "
                "drop_unlabelled=True)."
            )
        values, info = values[~missing], info[~missing]
        done.append(f"{problem}, and were left out.")
    states = _checked_states(info[state_column].astype(str))
    lineage = None if others[1] is None else read_lineage(others[1], set(states))
    study = Study(SimpleNamespace(X=values, obs=info, var_names=genes), states, lineage)
    if lineage is not None:
        _check_joined(study, lineage)
    for file in map(file_of, filter(None, [path, *others])):
        with file.open("rb") as contents:
            name = str(file) if file.name in study.files else file.name
            study.files[name] = file_digest(contents, "sha256").hexdigest()
    read = f"Read {len(info):,} samples x {len(genes):,} genes from {path.name}{remarks[0]}."
    study = study.noting(read, *_description(study, state_column), *remarks[1:], *done)
    if not quiet:
        tell(study.history)
    return study


def _from_table(path: Path, sheet_path: Path | None, state_column: str | None) -> Contents:
    layout = read_layout(path, state_column)
    sheet, by_row = pd.DataFrame(), layout.info is None
    if sheet_path is not None:
        rows, corner = layout.names if by_row else [], layout.table.header[layout.key or 0]
        sheet, by_row = read_sheet(sheet_path, rows, layout.heads, corner, state_column)
    if by_row:
        layout.samples_are_rows(alone=sheet_path is None)
    else:
        layout.samples_are_columns(sheet.index)
    samples, genes = map(pd.Index, [layout.heads, layout.names][:: -1 if by_row else 1])
    check_size(len(samples), len(genes))
    if len(samples) < MIN_SAMPLES or len(genes) < 2:
        raise ValueError(
            f"{path.name} has {len(samples)} samples and {len(genes)} genes, but a network needs "
            f"at least {MIN_SAMPLES} and 2. Check that the file is whole."
        )
    require_unique(samples, "sample", path.name, "Give each sample a name of its own.")
    info = pd.DataFrame(layout.info).reindex(samples)
    info = info if sheet_path is None else _joined(info, sheet, path.name)
    values = read_values(layout.table, layout.columns, layout.names)
    remarks = [f" (genes are {'columns' if by_row else 'rows'})"]
    for kind, aside in ("Columns", layout.aside), ("Rows", layout.facts):
        remarks += [f"{kind} read as labels, not values: {listed(aside, 20)}."] * bool(aside)
    return values if by_row else values.T, info, genes, remarks


def _from_h5ad(path: Path, sheet: Path | None, state_column: str | None, layer: Any) -> Contents:
    require_file(path)
    try:
        import anndata
    except ImportError:
        raise ValueError(f"Reading {path.name} needs anndata: pip install anndata.") from None
    try:
        with catch_warnings(action="ignore"):  # of old formats, and repeats that we combine
            cells = anndata.read_h5ad(path, backed="r")
    except (OSError, KeyError, TypeError) as error:
        raise ValueError(f"{path.name} is not a whole .h5ad file ({error}).") from None
    with closing(cells.file):
        (values, samples, genes), info, said = from_anndata(cells, layer)
    require_unique(samples, "sample", path.name, "Call obs_names_make_unique() before saving.")
    if sheet is not None:
        info = _joined(info, read_sheet(sheet, [], list(samples), "", state_column)[0], path.name)
    return values, info, genes, [f" (layer '{layer}')" if layer else "", *said]


def _joined(info: pd.DataFrame, sheet: pd.DataFrame, file: str) -> pd.DataFrame:
    sheet = align(sheet, info.index, file)
    return sheet.join(info.drop(columns=sheet.columns, errors="ignore").set_axis(sheet.index))


def _state_column(info: pd.DataFrame, wanted: str | None) -> str:
    found = [name for name in info if is_state(name, wanted)]
    if wanted is None:
        found = [name for name in found if name.lower() == "state"] or found or list(info)
    if len(found) == 1:
        return found[0]
    if info.columns.empty:
        raise ValueError(
            "Nothing says which state each sample is in. Give a table of samples and states, or "
            f"a CLS file, or add a column '{wanted or 'state'}'."
        )
    problem = f"There is no column '{wanted}'." if wanted else "Which column holds the states?"
    raise ValueError(
        f"{problem} Name one of {listed(info, 20)} with --state-column (in Python, state_column)."
    )


def _checked_states(states: pd.Series) -> pd.Series:
    kinds = pd.Index(states.unique())
    if "NA" in kinds:
        warn("'NA' was read as the name of a state. If it means unknown, drop those samples.")
    if len(alike := kinds[kinds.str.casefold().duplicated(keep=False)]):
        warn(f"The states {listed(alike)} differ only in case, and were kept apart.")
    return states


def _check_joined(study: Study, lineage: nx.DiGraph) -> None:
    parts = sorted(nx.weakly_connected_components(lineage), key=len)
    if apart := [state for state in study.sample_counts.index if state not in parts[-1]]:
        warn(f"No path joins {listed(apart)} to the rest of the lineage. Check its spelling.")


def _description(study: Study, state_column: str) -> list[str]:
    counts = study.sample_counts
    sizes = [f"{state} ({count:,})" for state, count in counts.items()]
    lines = [
        f"{counted(len(counts), 'state')}, from the column '{state_column}': "
        f"{', '.join(sizes[:12])}{', ...' if len(sizes) > 12 else '.'}"
    ]
    if study.lineage is not None:
        empty = [state for state in study.lineage if state not in counts]
        rest = f"; no samples of {listed(empty)}" if empty else ""
        lines.append(f"A lineage of {len(study.lineage):,} states{rest}.")
    return lines
