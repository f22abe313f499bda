"""From a results folder of any format back to its networks."""

import json
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from ..checks import warn
from ..network import Network, Networks, Origin
from .folder import GRAPH, NETWORKS, SETTINGS, read_header
from .storage import restored, unpack
from .wording import earlier_tests


def read_results(folder: str | Path) -> Networks:
    """Open a folder that `romgl fit` or `write_results` wrote, and return its networks.

    They have their settings, q-values, stability, tests and `origin`, and can be compared, plotted
    and written again. Format 1 did not store everything: from it, names come back as text,
    `coefficients` and `sigma` are NaN, and each constant or duplicate gene is listed as None.
    Format 2 has the q-values of earlier tests, which come back as shared_q_value and, for
    differences, permutation_q_value.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> study = rm.most_variable(rm.datasets.pbmc(), 20)
        >>> networks = rm.fit_states(study, edges=10, states=["Dendritic"])
        >>> with TemporaryDirectory() as folder:
        ...     files = rm.write_results(networks, folder)
        ...     rm.read_results(folder).to_frame().equals(networks.to_frame())
        True
    """
    folder = Path(folder).expanduser()
    if (header := read_header(folder)) is None:
        raise ValueError(
            f"{folder} is not a results folder: it has no {SETTINGS} of romgl's. Give the folder "
            "that was --out."
        )
    try:
        header["settings"] = restored(header["settings"])
        if header["format_version"] == 1:
            return _format_1(folder, header)
        record = json.loads((folder / NETWORKS).read_bytes())
        if header["format_version"] == 2:
            _upgrade_format_2(record, header)
        return unpack(record, header)
    except (OSError, ValueError, LookupError, TypeError, ParseError, nx.NetworkXError) as error:
        raise ValueError(
            f"A file in {folder} is missing or has been changed ({type(error).__name__}: {error}). "
            "Copy the whole folder again, or repeat the fit."
        ) from error


def _upgrade_format_2(record: dict[str, Any], header: dict[str, Any]) -> None:
    """Rename its q-values, in place: they tested the weighted samples, and by earlier tests."""
    for network in record["networks"]:
        evidence = network["evidence"]
        if "q_value" in evidence:
            evidence["shared_q_value"] = evidence["q_value"]
            evidence["q_value"] = [np.nan] * len(evidence["q_value"])
            header["settings"]["tested_by"] = header["romgl_mini"]
    record["shared"] = _renamed(record["supported"], "shared_")
    record["supported"] = None
    record["differences"] = _renamed(record["differences"], "permutation_")
    if "tested_by" in header["settings"]:
        warn(
            "These results have shared_q_value and no q_value. " + earlier_tests(header["settings"])
        )


def _renamed(table: dict[str, Any] | None, prefix: str) -> dict[str, Any] | None:
    statistics = "partial_correlation", "p_value", "q_value"
    return table and {prefix * (name in statistics) + name: table[name] for name in table}


def _format_1(folder: Path, header: dict[str, Any]) -> Networks:
    """Its GraphML files hold every gene, and every name as it was; its tables hold neither."""
    summary = pd.read_csv(folder / "summary.tsv", sep="\t", float_precision="round_trip")
    fits, samples, method = {}, {}, header["method"]
    width = header["settings"].get("bandwidth")
    for row in summary.to_dict("records"):
        if not GRAPH.fullmatch(row["graphml"]):
            raise ValueError(f"summary.tsv names the file {row['graphml']!r}")
        graph = nx.read_graphml(folder / row["graphml"])
        rho = sparse.csr_array(nx.to_scipy_sparse_array(graph, None, float, "partial_correlation"))
        size, own = float(row["effective_sample_size"]), row.get("samples", np.nan)
        network = Network(
            method=method.split("-")[0].upper(),
            genes=list(graph),
            partial_correlations=rho,
            coefficients=rho * np.nan,
            sigma=np.full(len(graph), np.nan),
            penalty=float(row["penalty"]),
            budget=None if pd.isna(row["budget"]) else float(row["budget"]),
            violation=float(row["violation"]),
            sample_size=size,
            constant_genes=[None] * row["constant_genes"],
            duplicate_genes=[None] * row["duplicate_genes"],
            rare_genes=[],
            bandwidth=width and float(width),
            own_share=own / size,
        )
        edges = nx.to_pandas_edgelist(graph, "gene1", "gene2")
        if "stability" in edges:
            network = network.with_evidence(edges, "stability")
        fits[graph.name], samples[graph.name] = network, own
    networks = Networks(fits, method, header["settings"])
    networks.origin = Origin(samples=samples if "samples" in summary else None)
    return networks
