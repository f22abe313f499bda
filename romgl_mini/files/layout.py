"""Which columns of an expression table are names, which are labels, and which are values."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import pandas as pd

from ..checks import listed
from ..studies.labels import BATCH, DONOR
from .formats import read_expression
from .tables import NAMES, NOTES, NUMBER, STATISTICS, UNNAMED, mostly_numbers

STATE = re.compile(r"(?i)(cell[ _.]?)?state|cell[ _.]?type")
GROUPS = re.compile(r"(?i)(seurat.)?clusters?|louvain|leiden|sex|gender|day|dose|time(.?point)?")
NOT_STATES = re.compile(
    rf"(?i){BATCH.pattern[4:]}|{DONOR.pattern[4:]}|replicate|age|rin|depth|pseudotime"
    r"|n(Count|Feature)_\w+|(n_genes|n_counts|total_counts)\w*|(percent|pct)[._].+|(s|g2m)[._]score"
    r"|(\w*umap|\w*t.?sne|(x_)?pca|harmony|phate|diffmap)[._ -]?(\d+|[xy])|pc[._]\d+"
)
RIN = re.compile(r"(10|[1-9])([.,]\d\d?)?|NA|")
SAMPLE_WORD = re.compile(r"(?i)sample|cell|barcode|donor|patient|subject")
GENE_WORD = re.compile(r"(?i)gene|probe|feature|symbol|id_ref|transcript|protein|ensembl|entrez")


class Layout:
    """An expression table, all but its numbers, before it is known which way round it is.

    `key` is the column that holds the `names` of the rows, and `labels` are the columns with no
    values. `facts` is what the file says of its samples, if its format makes them the columns.
    """

    def __init__(self, path: Path, state_column: str | None) -> None:
        table, self.facts = read_expression(path)
        self.table, self.state_column = table, state_column
        self.moved: list[str] = []  # the rows that turned out to be facts
        if self.facts is None:
            self.labels = {*table.label_columns(), *self._states_in(table.header)}
            self.key = self._name_column()
            self._check_header()
        else:
            self.key, self.labels = 0, set(range(len(table.header) - len(self.facts)))
        numbers = [str(n + 1) for n in range(len(table.rows))]
        self.names = numbers if self.key is None else table.column(self.key)

    @property
    def columns(self) -> list[int]:
        """The columns of values."""
        return [at for at in self.table.filled() if at != self.key and at not in self.labels]

    @property
    def heads(self) -> list[str]:
        """The names of the columns of values."""
        return [self.table.header[at] for at in self.columns]

    @property
    def aside(self) -> dict[str, int]:
        """The other named columns."""
        header = self.table.header
        return {header[at]: at for at in sorted(self.labels) if at != self.key and header[at]}

    def described(self) -> pd.DataFrame:
        """What the labels say of each row."""
        index = pd.Index(self.names, name=self.table.header[self.key or 0])
        return pd.DataFrame({name: self.table.column(at) for name, at in self.aside.items()}, index)

    def by_row(self) -> bool | None:
        """Whether the headings show that the samples are rows; None if they show nothing."""
        corner, aside = self.table.header[self.key or 0], self.aside
        if self.facts is not None or self._states_in(self.names[:10]):
            return False
        if self.key is None or SAMPLE_WORD.match(corner) or self._states_in(aside):
            return True
        if any(GENE_WORD.match(name) or NOTES.fullmatch(name) for name in [corner, *aside]):
            return False
        has_groups = any(are_groups(self.table.column(at)) for at in self.labels)
        return has_groups or any(_is_fact(name, []) for name in self.heads) or None

    def take_columns(self, is_ignored: Callable[[str], bool]) -> pd.DataFrame:
        """Set aside and return the facts about the samples, where those are the rows."""
        # Statistics describe genes, so here these are symbols: `sd` is a gene of the fly.
        self.labels -= {at for name, at in self.aside.items() if name.lower() in ("sd", "stat")}
        for at, name in zip(self.columns, self.heads):
            if is_ignored(name) or _is_fact(name, (row.cells[at] for row in self.table.rows[:99])):
                self.labels.add(at)
        return self.described().rename_axis(None)

    def take_rows(self, samples: Collection[str]) -> pd.DataFrame:
        """Remove and return the facts about the samples, where those are the columns."""
        if self.key is None:
            raise ValueError(f"{self.table.file} has no column of gene names. Add one.")
        self.labels -= {at for name, at in self.aside.items() if name in samples}
        facts = pd.DataFrame(index=self.heads) if self.facts is None else self.facts
        columns, rows, names = self.columns, self.table.rows, self.names
        for at in reversed(range(len(rows))):
            cells = (rows[at].cells[column] for column in columns[:99])
            if _is_fact(names[at], cells) or is_state(names[at], self.state_column):
                self.moved.insert(0, names.pop(at))
                facts[self.moved[0]] = pd.Series(rows.pop(at).cells)[columns].tolist()
        return facts

    def _states_in(self, names: Iterable[str]) -> list[int]:
        return [at for at, name in enumerate(names) if is_state(name, self.state_column)]

    def _name_column(self) -> int | None:
        """The column that names the rows: the first that holds neither states nor row numbers."""
        header, first = self.table.header, self.table.filled()[0]
        found = sorted(self.labels.difference(self._states_in(header)))
        found = [at for at in found if not STATISTICS.fullmatch(header[at])]
        named = [at for at in found if NAMES.fullmatch(header[at])]
        cells = self.table.column(first)
        whole = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
        if whole and UNNAMED.fullmatch(header[first]):
            distinct = [at for at in found[1:2] if not are_groups(self.table.column(at), 0.9)]
            return [*named, *distinct, first][0]
        # Names may be numbers, or only some of them may be.
        unheaded = first not in self.labels and not named and (whole or not mostly_numbers(cells))
        return first if first in found or unheaded else next(iter(named + found), None)

    def _check_header(self) -> None:
        table, heads, corner = self.table, self.heads, self.table.header[self.key or 0]
        if len(heads) < 2:
            cells = [f"{name}: {cell}" for name, cell in zip(table.header, table.rows[0].cells)]
            raise ValueError(
                f"{table.file} has too few columns of numbers; its first row has {listed(cells)}. "
                "Give the expression table first, with plain numbers in it."
            )
        are_ids = all(map(str.isdecimal, heads)) and len(set(heads)) == len(heads)
        is_headed = NAMES.fullmatch(corner) or UNNAMED.fullmatch(corner)
        if all(map(NUMBER.fullmatch, heads)) and not are_ids and not is_headed:
            raise ValueError(f"{table.file} has no header. Add a first row that names the columns.")


def is_state(name: str, state_column: str | None) -> bool:
    """Whether a column's name marks it as the states."""
    return bool(STATE.fullmatch(name)) if state_column is None else name == state_column


def are_groups(labels: Collection[str], most: float = 0.5) -> bool:
    """Whether the labels repeat, as states do and names do not."""
    return len(set(labels)) <= most * len(labels)


def _is_fact(name: str, cells: Iterable[str]) -> bool:
    if name.lower() == "rin":  # also a gene, of flies and tomatoes, so its values must decide
        return all(map(RIN.fullmatch, cells))
    return bool(GROUPS.fullmatch(name) or NOT_STATES.fullmatch(name))
