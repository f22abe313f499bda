"""Matching an expression table with its samples' states, into a `Study`."""

from collections.abc import Iterable
from hashlib import file_digest
from itertools import compress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd

from ..checks import counted, listed, tell, warn
from ..studies.cells import chosen_matrix, gene_names
from ..studies.gaps import check_samples, filled
from ..studies.labels import unlabelled
from ..studies.study import Study
from ..studies.tables import check_size
from .genes import combined, only_genes, symbols
from .h5ad import open_h5ad
from .layout import Layout
from .lineages import read_lineage
from .sheets import Samples
from .tables import read_table
from .tenx import files_of, is_10x, open_10x
from .text import file_of
from .values import read_values, with_points

Contents = tuple[Any, pd.DataFrame, pd.DataFrame, list[str]]  # values, samples, genes, and remarks


def read_study(
    expression_path: str | Path,
    samples_path: str | Path | None = None,
    lineage_path: str | Path | None = None,
    *,
    state_column: str | None = None,
    annotation: str | Path | None = None,
    layer: str | None = None,
    drop_unlabelled: bool = False,
    ignore: str | Iterable[str] = (),
    only_listed: bool = False,
    quiet: bool = False,
) -> Study:
    """Read a study from files, and say what was read.

    Samples are matched by name, which also settles whether genes are rows or columns. Repeats of
    a gene are averaged, or summed if they are counts. A few missing values are filled.

    Args:
        expression_path: A CSV or TSV table, a GCT file or a GEO series matrix, gzipped or not; an
            .xlsx workbook; an .h5ad file; or a 10x folder or .h5 file.
        samples_path: A table with a row for each sample, or a CLS file. Without one, the states
            are those in the expression file, or else there is one, "all".
        lineage_path: A table of parent and child states.
        state_column: The column of states; by default "state", "cell type" or the only one.
        annotation: A table of probes and their genes, such as a GEO platform's.
        layer: Which matrix of an .h5ad file to take, as in `Study`.
        drop_unlabelled: Whether to leave out samples with no state, which are otherwise an error.
        ignore: Columns or samples to set aside, by name or by a pattern such as `Peptides *`.
        only_listed: Whether to set aside the samples that the sample table does not list.
        quiet: Whether to print nothing. Warnings are still given.

    Example:
        >>> study = rm.read_study(*rm.datasets.pbmc_files(), quiet=True)
        >>> study
        Study: 700 samples x 765 genes in 10 states of 8 to 240 samples, with a lineage
    """
    path = Path(expression_path).expanduser()
    others = [Path(p).expanduser() if p else None for p in (samples_path, lineage_path, annotation)]
    sheet, tree, platform = others
    samples = Samples(sheet, state_column, ignore, only_listed)
    are_cells = is_10x(path) or path.suffix.lower() == ".h5ad"
    values, info, features, said = (_from_cells if are_cells else _from_table)(path, samples, layer)
    genes, named = gene_names(features)
    if platform:
        genes = symbols(features.index, read_table(platform))
        named = [f"Named the {len(genes):,} probes by {platform.name}."]
    values, genes, dropped = only_genes(values, genes)
    states = samples.states(info)
    if (missing := unlabelled(states).to_numpy()).any():
        problem = f"The samples {listed(info.index[missing])} have no state"
        if not drop_unlabelled or missing.all():
            raise ValueError(
                f"{problem}. Label them, or leave them out with --drop-unlabelled (in Python, "
                "drop_unlabelled=True)."
            )
        values, info, states = values[~missing], info[~missing], states[~missing]
        dropped.append(f"{problem}, and were left out.")
    states = states.astype(str)
    lacking = check_samples(values, info.index)
    values, genes, mended = filled(values, states.to_numpy(), genes)
    values, genes, merged = combined(values, genes)
    cells = SimpleNamespace(X=values, obs=info.apply(with_points), var_names=genes)
    study = Study(cells, states, read_lineage(tree, set(states)) if tree else None)
    for file in map(file_of, filter(None, [*files_of(path), *others])):
        with file.open("rb") as contents:
            name = str(file) if file.name in study.files else file.name
            study.files[name] = file_digest(contents, "sha256").hexdigest()
    read = f"Read {len(info):,} samples x {len(genes):,} genes from {path.name or path}{said[0]}."
    done = [*said[1:], *named, *dropped, *lacking, *mended, *merged]
    study = study.noting(read, *_description(study, states.name), *done)
    if not quiet:
        tell(study.history)
    return study


def _from_table(path: Path, samples: Samples, layer: str | None) -> Contents:
    if layer is not None:
        raise ValueError(f"Only an .h5ad file has layers, and {path.name} is not one.")
    layout = Layout(path, samples.state_column)
    hint, rows = layout.by_row(), layout.names if layout.facts is None else []
    by_row = samples.find(rows, layout.heads, bool(hint))
    unheaded = layout.key is not None and layout.key not in layout.labels
    if by_row and not samples.path and unheaded and all(map(str.isdecimal, layout.names)):
        raise ValueError(
            f"{path.name}: its first column may hold names or a gene's counts. Begin the table "
            "with a column headed 'sample', or give a sample table."
        )
    info = layout.take_columns(samples.ignores) if by_row else layout.take_rows(samples.sheet.index)
    kept, info, said = samples.chosen(info, path.name, layout.table.header)
    features = pd.DataFrame(index=layout.heads) if by_row else layout.described()
    check_size(len(info), len(features))
    columns = layout.columns if by_row else list(compress(layout.columns, kept))
    values = read_values(layout.table, columns, layout.names)
    for kind, aside in ("Columns", layout.aside), ("Rows", layout.moved):
        said += [f"{kind} read as labels, not values: {listed(aside, 20)}."] * bool(aside)
    if hint is None and samples.path is None:
        said.append("Took the rows for genes. If they are samples, head the first column 'sample'.")
    way = f" (genes are {'columns' if by_row else 'rows'})"
    return values[kept] if by_row else values.T, info, features, [way, *said]


def _from_cells(path: Path, samples: Samples, layer: str | None) -> Contents:
    with open_10x(path, layer) if is_10x(path) else open_h5ad(path) as cells:
        values, features, chosen = chosen_matrix(cells, layer)
    samples.find([], list(cells.obs.index), False)
    kept, info, said = samples.chosen(cells.obs, path.name, [])
    way = f" (layer '{layer}')" if layer else ""
    return values if kept.all() else values[kept], info, features, [way, *chosen, *said]


def _description(study: Study, column: Any) -> list[str]:
    """Say what the states and the lineage are, and warn of states that look like slips."""
    counts = study.sample_counts
    sizes = [f"{state} ({count:,})" for state, count in counts.items()]
    source = "since none were given" if column is None else f"from the column '{column}'"
    end = ", ..." if len(sizes) > 12 else "."
    lines = [f"{counted(len(counts), 'state')}, {source}: {', '.join(sizes[:12])}{end}"]
    if "NA" in counts:
        warn("'NA' was read as the name of a state. If it means unknown, drop those samples.")
    if len(alike := counts.index[counts.index.str.casefold().duplicated(keep=False)]):
        warn(f"The states {listed(alike)} differ only in case, and were kept apart.")
    if study.lineage is not None:
        empty = [state for state in study.lineage if state not in counts]
        rest = f"; no samples of {listed(empty)}" if empty else ""
        lines.append(f"A lineage of {len(study.lineage):,} states{rest}.")
    return lines
