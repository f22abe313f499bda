"""From a table's text to its numbers, whichever decimal mark they were saved with."""

import re
from collections.abc import Callable, Iterator
from operator import itemgetter

import numpy as np
import pandas as pd

from ..checks import listed, warn
from .tables import MISSING, NUMBER, Table

GAP = re.compile(rf"(?i)(?<![^\t]) *({'|'.join(sorted(MISSING))}) *(?![^\t])")
GROUPED = {
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def read_values(table: Table, columns: list[int], names: list[str]) -> np.ndarray:
    """Return some columns as numbers, NaN where missing, or say which cell is neither."""
    if columns == list(range(columns[0], len(table.header))):
        lines = [row.text.split("\t", columns[0])[-1] for row in table.rows]
    else:
        lines = ["\t".join(itemgetter(*columns)(row.text.split("\t"))) for row in table.rows]
    if short := [name for name, row in zip(names, table.rows) if row.written <= columns[-1]]:
        warn(f"{table.file}: the rows {listed(short)} are cut short. Check that it is whole.")
    lines = _plain(lines, table.separator, lambda at: f"{table.file}, line {table.rows[at].line}")
    if (values := _parse(lines)) is not None:
        return values
    lines = [GAP.sub("nan", line) for line in lines]
    if (values := _parse(lines)) is not None:
        return values
    at = next(at for at, line in enumerate(lines) if _parse([line]) is None)
    column = next(c for c, cell in zip(columns, lines[at].split("\t")) if _parse([cell]) is None)
    cell = table.rows[at].cells[column]
    place = f"{table.file}, line {table.rows[at].line} ('{names[at]}'), column"
    raise ValueError(
        f"{place} '{table.header[column]}': '{cell}' is not a number. Correct or delete it."
    )


def with_points(facts: pd.Series) -> pd.Series:
    """A column about the samples, with its numbers respelt if they have commas."""
    cells = facts.astype(str).tolist()
    are_numbers = all(NUMBER.fullmatch(cell) or cell.lower() in MISSING for cell in cells)
    if not are_numbers or "," not in "".join(cells):
        return facts
    try:
        cells = _plain(cells, ",", lambda at: f"The column '{facts.name}' was kept as text")
    except ValueError as doubt:  # no error, since the column may never be used
        warn(str(doubt))
    is_list = any(cell.count(".") > 1 for cell in cells)  # such as the lanes 1,2,3
    return facts if is_list else pd.Series(cells, facts.index, object)


def _parse(lines: list[str]) -> np.ndarray | None:
    try:
        return np.loadtxt(lines, delimiter="\t", comments=None, ndmin=2) if all(lines) else None
    except ValueError:
        return None


def _plain(lines: list[str], separator: str, place: Callable[[int], str]) -> list[str]:
    """The lines with decimal points and no thousands separators. `place` says where a line is."""

    def respelt(marks: dict[str, str]) -> list[str]:
        changes = str.maketrans({"−": "-", "\xa0": "", "\u202f": "", **marks})
        return [line.translate(changes) for line in lines]

    def cells(mark: str) -> Iterator[str]:
        return (c.strip() for line in lines if mark in line for c in line.split("\t") if mark in c)

    def may_group(mark: str) -> bool:
        return all(map(GROUPED[mark].fullmatch, cells(mark)))

    def groups(mark: str) -> bool:
        return may_group(mark) and any(c.count(",") + c.count(".") > 1 for c in cells(mark))

    comma, point = next(cells(","), None), next(cells("."), None)
    if comma and groups(","):
        return respelt({",": ""})
    if point and groups("."):
        return respelt({".": "", ",": "."})
    if comma and not point and not may_group(","):
        return respelt({",": "."})
    # Where semicolons part the cells, 1.234 among whole numbers such as 567 is likely a count.
    counts = (re.search(r"(?<![^\t])[1-9]\d{0,2}(?![^\t])", line) for line in lines)
    doubt = comma or (separator == ";" and may_group(".") and any(counts) and point)
    if not doubt:
        return respelt({})
    at = next(at for at, line in enumerate(lines) if doubt in line)
    problem = (
        f"'{comma}' has a comma, but '{point}' has a point"
        if comma and point
        else f"the mark in '{doubt}' may be a decimal mark or a thousands separator"
    )
    raise ValueError(
        f"{place(at)}: {problem}. Save the table as comma-separated values with "
        "decimal points and no thousands separators."
    )
