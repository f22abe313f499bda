"""From rows to a table: find the header, and tell columns of labels from columns of values."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..checks import listed
from .text import Row, clean, read_rows

NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,' \xa0\u202f]*([eE][-+]?\d+)?")
MISSING = {"", "na", "n/a", "nan", "#n/a", "null", "none", "inf", "-inf"}
UNNAMED = re.compile(r"|X|V1|Unnamed: 0|\.\.\.1|index|#|[Rr]ow|[Nn]o\.?")
NAMES = re.compile(
    r"(?i)(gene|probe(.?set)?|feature|sample|cell|entrez(.?gene)?|ensembl(.?gene)?|transcript)s?"
    r"[ _.]?(ids?|names?|symbols?)?|id|id_ref|name|symbol|barcode"
)
NOTES = re.compile(
    r"[Dd]escription|DESCRIPTION|[Cc]hr|[Ss]tart|[Ee]nd|[Ss]trand|[Ll]ength|Unnamed: [\d.]+"
    r"|(?i:chromosome|(start|end).?pos(ition)?)|.*[a-z_. ]ID|.*[_. ]id"
)
STATISTICS = re.compile(
    r"(?i)log2?.?(fc|fold.?change|cpm)|fold.?change|(adj.?)?[pq].?val(ue)?(.?adj)?|fdr|lfcse|stat"
    r"|p.?adj(ust(ed)?)?|(base.?)?mean|ave.?expr|median|average|sd|st.?dev|variance"
    r"|(grand )?total|sum"
)
LETTERS = ("t", "B", "F", "LR")  # limma's and edgeR's statistics, but only beside others


@dataclass
class Table:
    """A header and the rows beneath it, still as text."""

    file: str
    separator: str
    header: list[str]
    rows: list[Row]

    def __post_init__(self) -> None:
        if not self.rows:
            raise ValueError(f"{self.file} has no rows beneath its header. Save it again.")
        width = len(self.header)
        for at, row in enumerate(self.rows):
            if (missing := width - row.width) < 0:
                raise ValueError(
                    f"{self.file}, line {row.line}: {row.width} cells, but the header has "
                    f"{width}. Name every column, and quote any cell that holds the separator "
                    f"{self.separator!r}."
                )
            self.rows[at] = row._replace(text=row.text + "\t" * missing)

    def column(self, at: int) -> list[str]:
        """The cells of one column."""
        return [clean(row.text.split("\t", at + 1)[at]) for row in self.rows]

    def filled(self) -> list[int]:
        """The columns that have a name or hold anything."""
        return [at for at, name in enumerate(self.header) if name or any(self.column(at))]

    def label_columns(self) -> list[int]:
        """The columns that hold no values: those with words and no numbers, or a label's name."""
        wordy, first = set(range(len(self.header))), self.filled()[0]
        for row in self.rows:
            cells = row.text.split("\t", max(wordy, default=0) + 1)
            wordy = {at for at in wordy if not NUMBER.fullmatch(cells[at].strip())}
        letters = LETTERS if sum(map(bool, map(STATISTICS.fullmatch, self.header))) > 1 else ()
        return [
            at
            for at, name in enumerate(self.header)
            if any(pattern.fullmatch(name) for pattern in (NAMES, NOTES, STATISTICS))
            or name in letters
            or (at == first and UNNAMED.fullmatch(name))
            or (at in wordy and not MISSING.issuperset(map(str.lower, self.column(at))))
        ]

    def to_frame(self) -> pd.DataFrame:
        """The whole table, as text."""
        frame = pd.DataFrame([row.cells for row in self.rows], columns=self.header, dtype=object)
        return frame.iloc[:, self.filled()]


def mostly_numbers(cells: list[str]) -> bool:
    """Whether a row looks like values, not like a header."""
    return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells[:100]) >= len(cells[:100])


def body(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """Drop comments and titles. Return the last title, which may be R's header, and the rest."""
    plain = [row for row in rows if row.text[0] not in "#!^"]
    widths = Counter(row.width for row in plain[:200] if row.width > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    # "#1" or "#gene" can begin a full row, but "# " always begins a comment.
    rows = [row for row in rows if row.text[0] not in "#!^" or row.width >= width > 1]
    rows = [row for row in rows if not row.text.startswith("# ")]
    # A row of group names above the header is as wide as the table, but mostly empty.
    wide = ((at, row) for at, row in enumerate(rows) if row.width >= width)
    first = next((at for at, row in wide if 2 * len(row.text.split()) >= row.width), 0)
    return rows[first - 1] if first else None, rows[first:]


def find_table(
    file: str, rows: list[Row], separator: str, is_data: Callable[[list[str]], bool]
) -> Table:
    """Find the header. `is_data` recognises a row that belongs beneath one."""
    above, rows = body(rows)
    if not rows or rows[0].width < 2:
        raise ValueError(
            f"{file} has no table of two or more columns. Separate them by commas, tabs or "
            "semicolons."
        )
    if above and above.width == rows[0].width - 1 and is_data(rows[0].cells):
        if NAMES.fullmatch(above.cells[0]) or not all(above.cells):
            raise ValueError(
                f"{file}, line {above.line}: the header is a cell shorter than the rows. Name "
                "every column."
            )
        return Table(file, separator, ["", *above.cells], rows)  # as R's write.table saves it
    return Table(file, separator, rows[0].cells, rows[1:])


def require_unique(names: pd.Index, what: str, file: str, way_out: str) -> None:
    """Refuse empty and repeated names."""
    if "" in names:
        raise ValueError(
            f"{file}: {what} number {list(names).index('') + 1} has no name. Name it or delete it."
        )
    if not names.is_unique:
        repeated = listed(names[names.duplicated()].unique())
        raise ValueError(f"{file}: {what} names are repeated: {repeated}. {way_out}")


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a table of labels, such as a sample sheet or GEO's table of a platform's probes.

    Titles and comments are skipped, and every cell stays text: NA, 001 and 1e5 are names.

    Args:
        path: A CSV or TSV file in UTF-8, gzipped or not; or an .xlsx workbook.

    Returns:
        A DataFrame of text, with the file's own column names.

    Example:
        >>> rm.read_table(rm.datasets.pbmc_files()[2]).loc[0].tolist()
        ['CD34+', 'Myeloid progenitor']
    """
    path = Path(path).expanduser()
    return find_table(path.name, *read_rows(path), mostly_numbers).to_frame()
