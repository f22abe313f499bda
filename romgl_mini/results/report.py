"""report.html, and its network view in a notebook. The page itself is in page/."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path, PurePath
from string import Template
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..analysis.compare import hubs, require_same_genes, similarity
from ..analysis.layouts import shared_layout
from ..analysis.modules import modules
from ..checks import counted, names
from ..network import Networks, as_several
from ..studies.study import Study
from . import wording
from .completion import completed
from .storage import plain

PAGE = Path(__file__).parent / "page"
SCRIPTS = "cytoscape.min.js", "elements.js", "drawing.js", "explorer.js", "report.js"
HUBS, MOST_DIFFERENCES = 100, 5000
UNIT = 20  # pixels between genes before any zoom


@dataclass(frozen=True, repr=False)
class View:
    """A page that a notebook shows in a frame of its own."""

    html: str

    def __repr__(self) -> str:
        return "An interactive view of the networks, for a notebook"

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Interactive gene networks" sandbox="allow-scripts" '
            f'style="width:100%;height:1000px;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


def view(networks: Any, study: Study | None = None) -> View:
    """Show the report's interactive networks in a notebook, as the last line of a cell.

    It needs no kernel once it is shown, and no connection. It adds over half a megabyte to the
    notebook, which must be trusted for it to run.

    Args:
        networks: Networks by state, or one network.
        study: As in `write_results`. The results of `analyse` and `read_results` do not need it.

    Example:
        >>> rm.view(rm.fit_romgl(rm.datasets.pbmc().expression, 5))
        An interactive view of the networks, for a notebook
    """
    networks = as_several(networks)
    networks = networks if study is None else completed(networks, study)
    return View(as_page(networks, modules(networks.trusted()), "embedded"))


def as_page(networks: Networks, groups: pd.DataFrame, kind: str = "report") -> str:
    """One self-contained page of some networks and their modules."""
    require_same_genes(networks.values())
    answer, *notes = wording.findings(networks)
    data, origin = _data(networks, groups), networks.origin
    files = [f"{name}: SHA-256 {digest}" for name, digest in origin.files.items()]
    return Template(_read("report.html")).substitute(
        kind=kind,
        title=f"Networks of {counted(len(data['genes']), 'gene')} in "
        + counted(len(networks), "state"),
        answer=escape(answer),
        notes=_each("p", notes),
        history=_each("li", origin.history or ["No record of this came with the networks."]),
        methods=escape(" ".join(wording.methods(networks))),
        inputs=_each("li", files or ["No input files were recorded."]),
        settings=escape(json.dumps(plain(_without_folders(networks.settings)), ensure_ascii=False)),
        style=_read("report.css"),
        data=json.dumps(plain(data), separators=(",", ":")).replace("<", r"\u003c"),
        scripts="\n".join(f"<script>{_read(name)}</script>" for name in SCRIPTS),
    )


def _read(name: str) -> str:
    return (PAGE / name).read_text("utf-8")


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _data(networks: Networks, groups: pd.DataFrame) -> dict[str, Any]:
    """What the scripts need. Genes and states go by position; an unknown number is "nan"."""
    genes, states = names(next(iter(networks.values())).genes), names(networks)
    sure, origin, differences = networks.trusted(), networks.origin, networks.differences
    layouts = {"all": shared_layout(networks)}
    if networks.tested:
        layouts["supported"] = shared_layout(sure)
    best = hubs(sure, HUBS)
    best = best[best.any(axis=1)]
    members = groups.assign(gene=genes.get_indexer(groups["gene"]))
    members["state"] = states.get_indexer(members["state"])
    return {
        "genes": list(map(str, genes)),
        "fdr": networks.settings["fdr"] if networks.tested else None,
        "onlyShared": networks.only_shared,
        "states": [_state(networks, state, genes) for state in networks],
        "layouts": {name: list(map(_place, xy)) for name, xy in layouts.items()},
        "lineage": origin.lineage and _lineage(origin.lineage, states),
        "members": members[["module", "state", "gene"]].to_numpy(int),
        "hubs": np.column_stack([genes.get_indexer(best.index), best]),
        "similarity": similarity(networks).to_numpy().round(3),
        "shuffled": origin.shuffled_similarity,
        "differences": None
        if differences is None
        else {
            "sides": wording.sides(networks),
            "count": len(differences),
            **_pairs(differences.head(MOST_DIFFERENCES), genes),
        },
    }


def _place(xy: np.ndarray) -> Any:
    return (UNIT * xy).round().astype(int) if np.isfinite(xy).all() else None


def _state(networks: Networks, state: Any, genes: pd.Index) -> dict[str, Any]:
    network, samples = networks[state], networks.origin.samples
    passing = networks.shared if networks.only_shared else networks.supported
    edges = network.to_frame()
    passes = shared = np.zeros(len(edges), bool)
    if networks.tested:
        shared = edges["shared_q_value"] <= networks.settings["fdr"]
        passes = shared if networks.only_shared else edges["q_value"] <= networks.settings["fdr"]
    return {
        "name": str(state),
        "samples": samples and samples.get(state, 0),
        "size": network.sample_size,
        "own": network.own_share,
        "pooled": network.bandwidth == np.inf,
        "supported": int(passes.sum()),
        "shared": int(shared.sum()),
        "passing": None if passing is None else int(passing["state"].isin([state]).sum()),
        "aside": genes.get_indexer(names(network.genes_set_aside)),
        "edges": _pairs(pd.concat([edges[passes], edges[~passes]]), genes),
    }


def _pairs(table: pd.DataFrame, genes: pd.Index) -> dict[str, Any]:
    """A table's columns, with genes as positions and numbers to three significant figures."""
    ends = {end: genes.get_indexer(table[end]) for end in ("gene1", "gene2")}
    words = {"within": table["within"].astype(str).tolist()} if "within" in table else {}
    numbers = table.drop(columns=[*ends, *words]).items()
    rounded = {name: np.array([float(f"{x:.3g}") for x in values]) for name, values in numbers}
    return ends | words | rounded


def _lineage(lineage: nx.Graph, fitted: pd.Index) -> dict[str, Any]:
    """An outline of the lineage: each state's row, depth first, and how far it is indented."""
    order, graph, rows = names(lineage), nx.Graph(lineage), {}  # type: Any, Any, Any
    roots = [z for z, parents in lineage.in_degree if not parents] if lineage.is_directed() else []
    for root in [*roots, *lineage]:
        if root not in rows:
            tree = nx.bfs_tree(graph, root)
            depths = nx.shortest_path_length(tree, root)
            rows |= {z: (order.get_loc(z), depths[z]) for z in nx.dfs_preorder_nodes(tree, root)}
    return {
        "names": list(map(str, order)),
        "states": fitted.get_indexer(order),
        "rows": list(rows.values()),
        "links": [[order.get_loc(a), order.get_loc(b)] for a, b in graph.edges],
    }


def _without_folders(settings: dict[str, Any]) -> dict[str, Any]:
    """A report is sent to others, who need the inputs' names and not where they were kept."""
    paths = ("expression", "samples", "lineage", "annotation")
    return settings | {
        key: PurePath(settings[key]).name for key in paths if isinstance(settings.get(key), str)
    }
