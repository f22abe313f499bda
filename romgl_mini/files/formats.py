"""The field's own formats: GCT with CLS, and GEO's series matrices."""

import re
from pathlib import Path

import pandas as pd

from ..checks import listed, warn
from .tables import Table, find_table, mostly_numbers
from .text import Row, read_lines, read_rows

GCT_NULL = "-666"


def read_expression(path: Path) -> tuple[Table, pd.DataFrame | None]:
    """Return a file's table and, if its format makes samples the columns, what it says of them."""
    rows, separator = read_rows(path)
    if re.fullmatch(r"#1\.\d", rows[0].text):
        return _gct(path.name, rows, separator)
    if any(row.text.startswith(("!Series_", "!series_matrix")) for row in rows[:200]):
        return _series_matrix(path.name, rows, separator)
    return find_table(path.name, rows, separator, mostly_numbers), None


def _gct(file: str, rows: list[Row], separator: str) -> tuple[Table, pd.DataFrame]:
    sizes = rows[1].text.split() if len(rows) > 2 else []
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise ValueError(
            f"{file}: a GCT file needs its numbers of genes and samples on line 2, then a table."
        )
    # Version 1.2 has one column about the genes, and no rows about the samples.
    genes, samples, about_genes, about_samples = [*map(int, sizes), 1, 0][:4]
    table = Table(file, separator, rows[2].cells, rows[3:])
    names = table.header[1 + about_genes :]
    facts = {row.cells[0]: row.cells[1 + about_genes :] for row in table.rows[:about_samples]}
    del table.rows[:about_samples]
    if (len(table.rows), len(names)) != (genes, samples):
        raise ValueError(
            f"{file} promises {genes:,} genes and {samples:,} samples on line 2, but holds "
            f"{len(table.rows):,} and {len(names):,}. Correct that line, or copy the file again."
        )
    return table, pd.DataFrame(facts, index=names, dtype=object).replace(GCT_NULL, "")


def _series_matrix(file: str, rows: list[Row], separator: str) -> tuple[Table, pd.DataFrame]:
    if not any(row.text.startswith("!series_matrix_table_end") for row in reversed(rows)):
        raise ValueError(f"{file} is cut short: its table has no end. Download it again.")
    values = [row for row in rows if not row.text.startswith("!")]
    if len(values) < 2:
        raise ValueError(
            f"{file} has an empty table. Such series, as most from sequencing are, keep their "
            "values in supplementary files: download those from the series' page at GEO."
        )
    table = Table(file, separator, values[0].cells, values[1:])
    facts: list[dict[str, str]] = [{} for _ in table.header[1:]]
    for field, *cells in (row.cells for row in rows if row.text.startswith("!Sample_")):
        for fact, cell in zip(facts, cells):
            # Each cell has its own key, since samples may list characteristics in any order.
            if field.startswith("!Sample_characteristics") and cell:
                key, colon, value = cell.partition(":")
                key, value = (key.strip(), value.strip()) if colon else ("characteristics", cell)
                key += " (ch2)" * field.endswith("ch2")
                fact[key] = f"{fact[key]}; {value}" if key in fact else value
            elif field in ("!Sample_title", "!Sample_source_name_ch1"):
                fact[field.removeprefix("!Sample_")] = cell
    return table, pd.DataFrame(facts, index=table.header[1:], dtype=object).fillna("")


def read_cls(path: Path) -> list[str]:
    """Return the class of each sample, in the order of the samples."""
    lines = [line.strip() for line in read_lines(path) if line.strip()]
    if len(lines) < 3 or not re.fullmatch(r"\d+\s+\d+\s+1", lines[0]) or lines[1][0] != "#":
        raise ValueError(
            f"{path.name} is not a CLS file of classes, whose lines are like '4 2 1', '# A B' and "
            "'0 0 1 1'. Correct it, or give a table of samples and states."
        )
    samples, classes, _ = map(int, lines[0].split())
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    seen = list(dict.fromkeys(labels))
    if (len(labels), len(names)) != (samples, classes) or len(seen) > classes:
        raise ValueError(
            f"{path.name} promises {samples} samples in {classes} classes, but names {len(names)} "
            f"classes and has {len(labels)} labels of {len(seen)} kinds. Correct it; a class's "
            "name cannot hold a space."
        )
    by_case = {name.casefold(): name for name in names}
    if all(label.casefold() in by_case for label in seen):
        return [label if label in names else by_case[label.casefold()] for label in labels]
    numberings = ([str(k + start) for k in range(classes)] for start in (0, 1))
    codes = next((codes for codes in numberings if set(seen) <= set(codes)), seen)
    if codes[: len(seen)] != seen:
        warn(
            f"{path.name}: the labels {listed(codes)} were read as {listed(names)}, by number. If "
            "the names are in order of first appearance instead, use them as the labels."
        )
    return [names[codes.index(label)] for label in labels]
