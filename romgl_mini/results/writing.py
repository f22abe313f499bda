"""What goes in a results folder."""

import json
from collections.abc import Mapping
from copy import copy
from io import BytesIO
from pathlib import Path
from typing import Any

from ..analysis.modules import modules
from ..analysis.stability import Stability
from ..checks import warn
from ..network import Networks, as_several
from ..studies.study import Study
from ..version import __version__
from .completion import completed
from .folder import FORMAT_VERSION, NETWORKS, SETTINGS, check_folder, graph_names, install
from .graphml import as_graphml
from .report import as_page
from .spreadsheets import MAX_ROWS, as_tsv, as_xlsx
from .storage import TABLES, pack, plain


def write_results(
    networks: Networks,
    folder: str | Path,
    *,
    study: Study | None = None,
    stability: Stability | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write the folder that `romgl fit` writes, and return its files.

    They are a report, an overview figure, tables of the edges, states and modules, GraphML for
    Cytoscape, and what `read_results` needs. If writing fails or is interrupted, the folder is
    left as it was.

    Args:
        networks: The result of `analyse`, `fit_states` or `read_results`; or one network.
        folder: Where to write. It is made if need be, and may hold other files.
        study: The study that was fitted. It gives the report its history, sample counts, lineage
            and `shuffled_similarity`. Edges with no q-values are tested on it, unless that would
            take more than a few seconds; `analyse` tests a study of any size.
        stability: If given, each edge gets its stability.
        settings: More choices to record in settings.json, beside `networks.settings`.
        overwrite: Whether to replace the files of an earlier run. No others are ever replaced.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> study = rm.most_variable(rm.datasets.pbmc(), 20)
        >>> networks = rm.fit_states(study, edges=10, states=["Dendritic"])
        >>> with TemporaryDirectory() as folder:
        ...     [path.name for path in rm.write_results(networks, folder)][:4]
        ['report.html', 'overview.png', 'edges.tsv', 'edges.xlsx']
    """
    from ..plot import overview  # matplotlib is slow to import

    networks, folder = copy(as_several(networks)), Path(folder).expanduser().resolve()
    check_folder(folder, overwrite, networks)
    # The networks' own rate stands, since their tables of tests were cut at it.
    rate = {"fdr": networks.settings["fdr"]} if networks.tested else {}
    networks.settings = networks.settings | dict(settings or {}) | rate
    if study is not None:
        networks = completed(networks, study)
    if stability is not None:
        networks = networks.with_evidence(stability.to_frame(networks), "stability")
    groups = modules(networks.trusted())
    contents = {"report.html": as_page(networks, groups).encode()}
    overview(networks).savefig(picture := BytesIO(), format="png")
    contents["overview.png"] = picture.getvalue()
    contents |= _tables(networks) | {"modules.tsv": as_tsv(groups)}
    for name, (state, network) in zip(graph_names(networks), networks.items()):
        contents[name] = as_graphml(state, network)
    contents[NETWORKS] = json.dumps(pack(networks), separators=(",", ":")).encode() + b"\n"
    header = {
        "format_version": FORMAT_VERSION,
        "romgl_mini": __version__,
        "method": networks.method,
        "settings": networks.settings,
        "inputs": networks.origin.files,
        "history": networks.origin.history,
        "files": list(contents),
    }
    contents[SETTINGS] = json.dumps(plain(header), indent=2).encode() + b"\n"
    install(contents, folder, check_folder(folder, overwrite, networks))
    return [folder / name for name in contents]


def _tables(networks: Networks) -> dict[str, bytes]:
    edges = networks.to_frame()
    contents = {"edges.tsv": as_tsv(edges)}
    if len(edges) <= MAX_ROWS:
        contents["edges.xlsx"] = as_xlsx(edges)
    else:
        warn(f"{len(edges):,} edges are more than a worksheet holds, so there is no edges.xlsx.")
    for name in TABLES:
        table = getattr(networks, name)
        if table is not None:
            contents[f"{name}.tsv"] = as_tsv(table)
    summary = networks.summary().rename(columns={"sample_size": "effective_sample_size"})
    if samples := networks.origin.samples:
        summary.insert(0, "samples", [samples.get(state, 0) for state in networks])
    summary["budget"] = [network.budget for network in networks.values()]
    summary["graphml"] = graph_names(networks)
    return contents | {"summary.tsv": as_tsv(summary.reset_index())}
