"""The sample table: finding its names in the expression, and the states of those samples."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import product, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from ..checks import counted, listed, warn
from ..studies.tables import MIN_SAMPLES
from .formats import read_cls
from .layout import NOT_STATES, are_groups, is_state
from .tables import NAMES, UNNAMED, find_table, require_unique
from .text import read_rows


class Samples:
    """What the user has said of the samples: their table, if any, and which to set aside."""

    def __init__(
        self, path: Path | None, state_column: str | None, ignore: Iterable[str], only_listed: bool
    ) -> None:
        if only_listed and path is None:
            raise ValueError("--only-listed (in Python, only_listed) needs a sample table.")
        self.path, self.state_column, self.only_listed = path, state_column, only_listed
        self.patterns = [ignore] if isinstance(ignore, str) else list(ignore)
        self.sheet = pd.DataFrame()

    def ignores(self, name: str) -> bool:
        """Whether the user has set a column or a sample aside."""
        return any(_matches(name, pattern) for pattern in self.patterns)

    def find(self, rows: list[str], columns: list[str], by_row: bool) -> bool:
        """Read the sample table, and return whether it names the rows. `by_row` settles a tie."""
        axes = {way: rows if way else columns for way in (by_row, not by_row)}
        if self.path and re.search(r"(?i)\.cls(\.txt)?(\.gz)?$", self.path.name):
            self.sheet, by_row = _by_position(self.path, axes)
        elif self.path:
            self.sheet, by_row = _by_name(self.path, axes, self.state_column)
        return by_row

    def chosen(
        self, info: pd.DataFrame, file: str, header: list[str]
    ) -> tuple[np.ndarray, pd.DataFrame, list[str]]:
        """Return which samples are kept, all that is known of them, and what was set aside."""
        given, sheet = info.index, self.sheet
        for pattern in self.patterns:
            if not any(_matches(name, pattern) for name in [*header, *given]):
                warn(f"{file} has no column or sample '{pattern}' to ignore.")
        names = _as_listed(given, sheet.index) if self.path else given
        is_listed = names.isin(sheet.index) | (self.path is None)
        kept = ~np.fromiter(map(self.ignores, given), bool) & (is_listed | (not self.only_listed))
        require_unique(names[kept], "sample", file, "Give each its own, in the first column.")
        unused = sheet.index.difference(names, sort=False)
        if len(unlisted := names[kept & ~is_listed]):
            also = f", which has {listed(unused)} to spare" if len(unused) else ""
            raise ValueError(
                f"The samples {listed(unlisted)} of {file} are not in the sample table{also}. Add "
                "them to it, or set them aside: by name with --ignore-columns, or all with "
                "--only-listed (in Python, ignore and only_listed)."
            )
        if len(unused):
            warn(f"The samples {listed(unused)} are not in {file}, and were left out.")
        if kept.sum() < MIN_SAMPLES:
            raise ValueError(f"{file} gives under {MIN_SAMPLES} samples. Check that it is whole.")
        info = info[kept].set_axis(names[kept]).drop(columns=sheet.columns, errors="ignore")
        said = [f"Set aside {counted((~kept).sum(), 'sample')}: {listed(given[~kept])}."]
        return kept, sheet.reindex(info.index).join(info), [] if kept.all() else said

    def states(self, info: pd.DataFrame) -> pd.Series:
        """Each sample's state: the column that is named, or else the only one that could be."""
        wanted = self.state_column
        found = [name for name in info if is_state(name, wanted)]
        if wanted is None:
            named = [name for name in found if name.lower() == "state"] or found
            others = [
                name for name in info if not (NOT_STATES.fullmatch(name) or self.ignores(name))
            ]
            groups = [name for name in others if are_groups(info[name])]
            found = named or (list(info) if self.path else groups)
            if not found:
                return pd.Series("all", info.index)
        if len(found) == 1:
            return info[found[0]]
        choice = f"Name one of {listed(info, 20)}" if len(info.columns) else "Add one, and name it"
        if wanted:
            raise ValueError(f"There is no column '{wanted}'. {choice}.")
        option = "--state-column (in Python, state_column)"
        raise ValueError(f"Which column holds the states? {choice} with {option}.")


def _by_position(path: Path, axes: dict[bool, list[str]]) -> tuple[pd.DataFrame, bool]:
    classes = read_cls(path)
    for by_row, samples in axes.items():
        if len(samples) == len(classes):
            return pd.DataFrame({"state": classes}, samples), by_row
    raise ValueError(
        f"{path.name} labels {len(classes)} samples, but the expression has {len(axes[False])}. "
        "A CLS file needs one label for each, in their order."
    )


def _by_name(
    path: Path, axes: dict[bool, list[str]], state_column: str | None
) -> tuple[pd.DataFrame, bool]:
    in_r = {by_row: set(map(_as_in_r, names)) for by_row, names in axes.items()}
    frame = _read_frame(path, in_r[True] | in_r[False], state_column)

    def score(at: int, by_row: bool) -> tuple[int, bool, int]:
        matched = len(in_r[by_row].intersection(map(_as_in_r, frame.iloc[:, at])))
        return matched, bool(NAMES.fullmatch(frame.columns[at])), -len(axes[by_row])

    at, by_row = max(product(range(frame.shape[1]), axes), key=lambda choice: score(*choice))
    if not score(at, by_row)[0]:
        raise ValueError(
            f"No sample of {path.name} ({listed(frame.iloc[:, 0], 3)}) is among the expression's "
            f"columns ({listed(axes[False], 3)}) or rows ({listed(axes[True], 3) or 'genes'}). "
            "Spell the samples alike in both files."
        )
    names = pd.Index(frame.iloc[:, at].tolist())
    require_unique(names, "sample", path.name, "Keep one row for each sample.")
    kept = [i for i, name in enumerate(frame) if i != at and (i or not UNNAMED.fullmatch(name))]
    frame = frame.iloc[:, kept].set_axis(names)
    require_unique(frame.columns, "column", path.name, "Give each column a name of its own.")
    return frame, by_row


def _as_listed(samples: pd.Index, names: pd.Index) -> pd.Index:
    """The samples as the sample table spells them, forgiving R's changes to either."""
    spare = names.difference(samples)
    # Only R's own spelling counts: a-1 and a+1 both become a.1, but are not each other.
    in_r = pd.Series(spare.map(_as_in_r), spare).drop_duplicates(keep=False)
    respelt = {lost: name for lost in samples if (name := _as_in_r(lost)) in spare}
    respelt |= dict(zip(in_r, in_r.index))
    return pd.Index([name if name in names else respelt.get(name, name) for name in samples])


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)  # a name may hold brackets


def _read_frame(path: Path, names: set[str], state_column: str | None) -> pd.DataFrame:
    """The sample table as text. If it has just two columns, it needs no header."""

    def is_header(cells: list[str]) -> bool:
        return any(NAMES.fullmatch(cell) or is_state(cell, state_column) for cell in cells)

    def is_data(cells: list[str]) -> bool:
        known = any(_as_in_r(cell) in names for cell in cells[:2] if cell)
        return known and not (is_header(cells[:1]) or any(is_state(c, state_column) for c in cells))

    lines, separator = read_rows(path)
    # In so narrow a table a title can be as wide as the header, which its words give away.
    top = takewhile(lambda row: not is_data(row.cells), lines[:20])
    start = next((at for at, row in enumerate(top) if is_header(row.cells)), 0)
    table = find_table(path.name, lines[start:], separator, is_data)
    frame = table.to_frame()
    if len(table.header) == 2 and all(table.header) and is_data(table.header):
        frame = pd.DataFrame([table.header, *frame.to_numpy()], columns=["sample", "state"])
    return frame


def _as_in_r(name: str) -> str:
    """A name as R's make.names leaves it, which is how read.csv spells a header."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X" + name)
