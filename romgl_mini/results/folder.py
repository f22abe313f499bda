"""Which files in a folder are ours, and how to put new ones there whole or not at all."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from ..checks import listed

FORMAT_VERSION = 3
SETTINGS, NETWORKS = "settings.json", "networks.json"
TABLES = ("edges.tsv", "edges.xlsx", "supported.tsv", "shared.tsv", "differences.tsv")
FILES = (*TABLES, "summary.tsv", "modules.tsv", "report.html", "overview.png", NETWORKS, SETTINGS)
GRAPH = re.compile(r"\d+_[A-Za-z0-9_+-]*\.graphml")


def check_folder(folder: Path, overwrite: bool, states: Iterable[Any] = ()) -> list[str]:
    """Refuse a folder that results cannot go in, and return the earlier run's files there."""
    nearest = next(path for path in [folder, *folder.absolute().parents] if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"{nearest} is not a folder that you can write in. Choose another.")
    earlier = _earlier_files(folder)
    taken = [name for name in [*FILES, *graph_names(states)] if os.path.lexists(folder / name)]
    if foreign := [name for name in taken if name not in earlier]:
        raise ValueError(
            f"{folder} holds {listed(foreign)}, which no earlier run is known to have written. "
            "Move them away, or choose another folder."
        )
    if earlier and not overwrite:
        raise ValueError(
            f"{folder} holds earlier results. Choose another folder, or replace them with "
            "--overwrite (in Python, overwrite=True)."
        )
    return earlier


def read_header(folder: Path) -> dict[str, Any] | None:
    """A folder's settings.json, or None if it has none of ours. A later format is refused."""
    try:
        header = json.loads((folder / SETTINGS).read_bytes())
        version, writer = header["format_version"], header["romgl_mini"]
        if version <= FORMAT_VERSION:
            return header if version >= 1 else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
    raise ValueError(
        f"{folder} holds results in format {version}, from romgl-mini {writer}; this version knows "
        f"formats up to {FORMAT_VERSION}. Upgrade romgl-mini, or choose another folder."
    )


def _earlier_files(folder: Path) -> list[str]:
    """The files that a folder's settings.json lists, so far as they could be ours."""
    header: Any = read_header(folder)
    try:
        names = [name for name in header["files"] if name in FILES or GRAPH.fullmatch(name)]
    except (KeyError, TypeError):
        return []
    return [name for name in dict.fromkeys([SETTINGS, *names]) if (folder / name).is_file()]


def graph_names(states: Iterable[Any]) -> list[str]:
    """File names that any system accepts; their numbers keep them apart."""
    stems = [re.sub(r"[^A-Za-z0-9+-]+", "_", str(state))[:60].strip("_") for state in states]
    digits = len(str(len(stems)))
    return [f"{number:0{digits}}_{stem}.graphml" for number, stem in enumerate(stems, 1)]


def install(contents: dict[str, bytes], folder: Path, earlier: list[str]) -> None:
    """Write the files out of sight, then rename them into place."""
    is_new = not folder.exists()
    folder.parent.mkdir(parents=True, exist_ok=True)
    stage = Path(mkdtemp(prefix=".romgl-", dir=folder.parent if is_new else folder))
    new, old = stage / "new", stage / "old"
    # settings.json is the first to leave and the last to arrive: it marks a whole set.
    moves = [(folder / name, old / name) for name in earlier]
    moves += [(new, folder)] if is_new else [(new / name, folder / name) for name in contents]
    begun = []
    try:
        new.mkdir()
        old.mkdir()
        for name, data in contents.items():
            (new / name).write_bytes(data)
        for source, target in moves:
            begun.append((source, target))
            os.replace(source, target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                os.replace(target, source)
        shutil.rmtree(stage, ignore_errors=True)  # not reached unless the old files are back
        raise
    shutil.rmtree(stage, ignore_errors=True)
