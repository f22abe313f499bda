"""From a file to its rows: unzip, decode, find the separator and undo the quoting."""

import csv
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize
from zipfile import ZipFile

from ..checks import listed

INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u2060\ufeff]")
MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
MAX_BYTES = 2_000_000_000
XML_COST = 4  # a workbook is read so slowly that its limit is this much lower


class Row(NamedTuple):
    """A row's line number and its cells, joined by tabs: far smaller than a list of them."""

    line: int
    text: str
    written: float = float("inf")  # how many cells the line had, with any empty ones at its end

    @property
    def cells(self) -> list[str]:
        return list(map(clean, self.text.split("\t")))

    @property
    def width(self) -> int:
        return self.text.count("\t") + 1


def clean(cell: str) -> str:
    """A cell without the differences that nobody can see, so that names which look alike match."""
    return " ".join(INVISIBLE.sub("", normalize("NFC", cell)).split())


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Refuse a path with no file, and turn a library's failure to read it into a message."""
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise ValueError(f"{path} {problem}. Check the name and the working folder.")
    try:
        yield
    except Exception as error:  # no library has one kind of error for a damaged file
        if type(error) is ValueError or isinstance(error, MemoryError | PermissionError):
            raise
        problem = f"{path.name} is not {kind}, or is cut short"
        raise ValueError(f"{problem}. Download it again, or save it in that form.") from error


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, gzipped or not."""
    with reading(path, "UTF-8 text (in Excel, CSV UTF-8)"), path.open("rb") as raw:
        opener, size = gzip.open if raw.read(2) == b"\x1f\x8b" else open, 0
        with opener(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(MAX_BYTES + 1 - size):
                _check_bytes(path, size := size + len(line))
                if "\0" in line:
                    raise UnicodeError
                yield line


def read_rows(path: Path) -> tuple[list[Row], str]:
    """Return the rows that hold anything, less their empty last cells, and the separator."""
    if file_of(path).suffix.lower() == ".xlsx":
        return _workbook(path), "\t"
    lines = read_lines(path)
    top = list(islice(lines, 60))
    if top and (hint := re.match(r'"?sep=(.)', top[0], re.IGNORECASE)):
        separator, top[0] = hint[1], "\n"
    elif any(line.lstrip('"').startswith(("!", "^")) and "\t" in line for line in top):
        separator = "\t"  # GEO's preamble says nothing of the table's width
    else:
        separator = _separator(top)
    rows = []
    numbered = enumerate(chain(top, lines, ["\n"]), 1)
    for number, line in numbered:
        if line.startswith("# "):
            line = line.replace('"', "")  # a quote in a comment opens no cell
        if '"' in line or separator == " " or (separator != "\t" and "\t" in line):
            line = _unquoted(chain([line], (more for _, more in numbered)), separator)
            if not line:
                raise ValueError(f"{path.name}, line {number}: a quote is never closed. Close it.")
        else:
            line = line.replace(separator, "\t")
        if text := line.rstrip():
            rows.append(Row(number, text, line.count("\t") + 1))
    if not rows:
        raise ValueError(f"{path.name} is empty. Save or download it again.")
    return rows, separator


def file_of(path: Path) -> Path:
    """The file that a path names, less the worksheet in "book.xlsx#Sheet2"."""
    return path.with_name(re.sub(r"(?i)(?<=\.xlsx)#.*", "", path.name)) if path.name else path


def _workbook(path: Path) -> list[Row]:
    """The rows of the worksheet that is named, or else of the only one that holds anything."""
    from openpyxl import load_workbook

    file = file_of(path)
    name = path.name[len(file.name) + 1 :]
    with reading(file, "a workbook as Excel saves it"), ZipFile(file) as archive:
        _check_bytes(file, XML_COST * sum(part.file_size for part in archive.infolist()))
        with closing(load_workbook(file, read_only=True, data_only=True)) as book:
            sheets = [sheet for sheet in book.worksheets if name in ("", sheet.title)]
            filled = [sheet for sheet in sheets if any(_worksheet(sheet))]
            if len(filled) == 1:
                return list(_worksheet(filled[0]))
    raise ValueError(
        f"{file.name} has the worksheets {listed(book.sheetnames, 20)}. Name one that holds a "
        f"table after the file, as in {file.name}#{book.sheetnames[0]}."
    )


def _worksheet(sheet: Any) -> Iterator[Row]:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # or one stray cell would pad every row out to it
    with sheet._get_source() as xml:  # openpyxl lists merged cells only if it loads every sheet
        merged = [range_boundaries(span.decode()) for span in MERGED.findall(xml.read())]
    above: dict[int, Any] = {}
    for number, values in enumerate(sheet.values, 1):
        cells = defaultdict(str, {at: v for at, v in enumerate(values, 1) if v is not None})
        cells.update({at: above[at] for at, top, _, end in merged if top < number <= end})
        text = "\t".join(clean(str(cells[at + 1])) for at in range(max(cells, default=0)))
        if text := text.rstrip():
            yield Row(number, text)
        above = cells


def _unquoted(lines: Iterable[str], separator: str) -> str:
    """One row, which may span lines; nothing if it runs on and on."""
    try:
        cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return ""
    text = "\t".join(cells)
    if text.endswith("\n\n") or text.count("\n") > 20:
        return ""
    if "\n" in text or text.count("\t") >= len(cells):
        text = "\t".join(map(clean, cells))
    return text + "\n"


def _separator(top: list[str]) -> str:
    """The separator that cuts the most lines into equally many cells, or else a space."""
    lines = [line for line in top if line.strip() and not line.startswith("#")]
    lines = [re.sub(r'"[^"]*"', "", line) for line in lines]

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines)
        # R leaves the header one cell short.
        return max((n + (k > 1 and k - 1 in counts) for k, n in counts.items() if k), default=0)

    best = max("\t;|,", key=agreement)
    in_most = 2 * sum(best in line for line in lines) >= len(lines)
    return best if in_most or agreement(best) >= agreement(" ") else " "


def _check_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{path.name} is past the limit of {MAX_BYTES / 1e9:g} GB of text, or a quarter "
            "of that in a workbook. Keep the most variable genes, or subsample the cells."
        )
