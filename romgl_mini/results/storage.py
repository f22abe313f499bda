"""networks.json: all that a `Networks` holds besides its settings, exactly, in plain JSON."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import names
from ..network import Network, Networks, Origin

MATRICES = "partial_correlations", "coefficients"
TABLES = "supported", "shared", "differences"
LISTS = "genes", "constant_genes", "duplicate_genes", "rare_genes"
NUMBERS = "penalty", "budget", "violation", "sample_size", "bandwidth", "own_share"


def plain(value: Any) -> Any:
    """A value as JSON can hold it. What it cannot, such as infinity, becomes text."""
    if isinstance(value, Mapping | pd.Series):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "bif" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_number or value is None else str(value)


def pack(networks: Networks) -> dict[str, Any]:
    """The networks as JSON's lists and dicts. States go in lists, since its keys must be text."""
    genes, origin, stored = next(iter(networks.values())).genes, networks.origin, []
    for state, network in networks.items():
        entry = {field.name: getattr(network, field.name) for field in fields(network)}
        for name in MATRICES:
            matrix = entry[name].sorted_indices().tocoo()
            entry[name] = {"row": matrix.row, "column": matrix.col, "value": matrix.data}
        if entry["genes"] == genes:
            del entry["genes"]
        stored.append({"state": state, **entry})
    record: dict[str, Any] = {"genes": genes, "networks": stored}
    for name in TABLES:
        table = getattr(networks, name)
        record[name] = None if table is None else {c: table[c].to_numpy() for c in table}
    record["samples"] = origin.samples and list(origin.samples.items())
    record["lineage"] = (tree := origin.lineage) and {
        "directed": tree.is_directed(),
        "states": list(tree),
        "edges": list(tree.edges(data=True)),
    }
    return plain(record | {"shuffled_similarity": origin.shuffled_similarity})


def unpack(record: dict[str, Any], header: dict[str, Any]) -> Networks:
    """Undo `pack`, given also the contents of settings.json."""
    fits = {}
    for stored in record["networks"]:
        entry = {"genes": record["genes"]} | stored
        entry |= {name: list(map(_label, entry[name])) for name in LISTS}
        entry |= {name: float(entry[name]) for name in NUMBERS if entry[name] is not None}
        entry["sigma"] = np.array(entry["sigma"], float)
        entry["evidence"] = {name: np.array(v, float) for name, v in entry["evidence"].items()}
        for name in MATRICES:
            place = tuple(np.array(entry[name][axis], int) for axis in ("row", "column"))
            values, shape = np.array(entry[name]["value"], float), (len(entry["genes"]),) * 2
            entry[name] = sparse.csr_array((values, place), shape)
        state = _label(entry.pop("state"))
        fits[state] = Network(**entry)
    networks = Networks(fits, header["method"], header["settings"])
    for name in TABLES:
        if record[name] is not None:
            setattr(
                networks, name, pd.DataFrame({c: _column(c, v) for c, v in record[name].items()})
            )
    lineage, control = None, record["shuffled_similarity"]
    if tree := record["lineage"]:
        lineage = nx.DiGraph() if tree["directed"] else nx.Graph()
        lineage.add_nodes_from(map(_label, tree["states"]))
        lineage.add_edges_from(map(_label, tree["edges"]))
    samples = record["samples"] and dict(map(_label, record["samples"]))
    control = control and np.array(control, float)
    networks.origin = Origin(tuple(header["history"]), header["inputs"], samples, lineage, control)
    return networks


def restored(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings as they were before `plain`, where it matters: infinity, and tuples as states."""
    settings, widths = dict(settings), settings.get("bandwidth")
    if isinstance(widths, dict):
        settings["bandwidth"] = {z: np.inf if h == "inf" else h for z, h in widths.items()}
    elif widths == "inf":
        settings["bandwidth"] = np.inf
    if sides := settings.get("compare"):
        settings["compare"] = [[*map(_label, s)] if isinstance(s, list) else s for s in sides]
    return settings


def _label(name: Any) -> Any:
    return tuple(map(_label, name)) if isinstance(name, list) else name


def _column(name: str, values: list[Any]) -> Any:
    if name in ("state", "within", "gene1", "gene2"):
        return names(map(_label, values))
    return np.array(values, bool if name == "barely_expressed" else float)
