"""A lineage from a table of parents and children."""

import re
from collections.abc import Collection
from pathlib import Path

import networkx as nx

from ..checks import listed, warn
from .tables import MISSING, UNNAMED, Table, body
from .text import read_rows

PARENT = re.compile(r"(?i)parents?([ _.]?(state|\d+))?|from|source|ancestor")
CHILD = re.compile(r"(?i)child(ren)?([ _.]?(state|\d+))?|to|target|descendant|state|cell[ _.]?type")


def read_lineage(path: Path, states: Collection[str]) -> nx.DiGraph:
    """Return the graph, parent to child. The header is optional, and a root may have no parent."""
    rows, separator = read_rows(path)
    header = next((row for row in rows[:20] if any(map(PARENT.fullmatch, row.cells))), None)
    rows = body(rows)[1] if header is None else body(rows[rows.index(header) :])[1]
    rows = [row for row in rows if row != header]
    names = header.cells if header else ["", ""]
    if header and rows and all(row.width == header.width + 1 for row in rows):
        names = ["", *names]  # R's header is a cell short
    elif not header and rows[1:] and all(row.cells[0].isdecimal() for row in rows[1:]):
        names = [""] * min(3, max(2, rows[-1].width))  # perhaps row numbers
    parent = next((at for at, name in enumerate(names) if PARENT.fullmatch(name)), len(names) - 2)
    others = [at for at, name in enumerate(names) if at != parent and not UNNAMED.fullmatch(name)]
    child = next((at for at in others if CHILD.fullmatch(names[at])), [*others, parent + 1][0])
    if child >= len(names) or (not header and any(row.width > len(names) for row in rows)):
        raise ValueError(f"{path.name} needs two columns, headed parent and child.")
    table = Table(path.name, separator, names, rows)
    pairs = list(zip(table.column(parent), table.column(child)))
    for at in others:  # a second child, or a second parent
        if at != child and re.search(r"(?i)(child|daughter|parent|mother).?\d+", names[at]):
            ends = (at, child) if re.match(r"(?i)parent|mother", names[at]) else (parent, at)
            pairs += zip(*map(table.column, ends))
    known = {*states, *(name for pair in pairs[1:] for name in pair if name)}
    if not header and known.isdisjoint(pairs[0]):
        del pairs[0]  # a header in other words
    graph = nx.DiGraph()
    for pair in pairs:
        nx.add_path(graph, [z for z in dict.fromkeys(pair) if z in states or not _is_none(z)])
    if not any(state in graph for state in states):
        raise ValueError(
            f"{path.name} has none of the study's states. It needs two columns, parent and "
            "child, that spell the states as the samples' labels do."
        )
    largest = max(nx.weakly_connected_components(graph), key=len)
    if apart := [state for state in graph if state in states and state not in largest]:
        warn(f"No path joins {listed(apart)} to the rest of the lineage. Check its spelling.")
    return graph


def _is_none(name: str) -> bool:
    return name.lower() in MISSING or name == "-"
