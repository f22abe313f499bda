"""The results folder: what it holds, and that it is written whole or not at all."""

import itertools
import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure

import romgl_mini as rm

GENES = ["SEPT7", "HLA-A", "=A1", "+x", "-x", "@x", "a<&>b", "001", "{=A1}", "http://a.b"]
STATES = ["../T/B", "../t?b", "=CON", "細胞"]


@pytest.fixture(scope="module")
def networks():
    values = np.random.default_rng(0).normal(size=(120, len(GENES)))
    return rm.fit_states(rm.Study(pd.DataFrame(values, columns=GENES), STATES * 30), edges=12)


@pytest.fixture(autouse=True)
def quick_figure(monkeypatch):
    monkeypatch.setattr(rm.plot, "overview", lambda networks: Figure((0.1, 0.1)))


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_names_survive_every_format(networks, tmp_path):
    rm.write_results(networks, tmp_path, settings={"genes": np.int64(8)})
    wanted, names = networks.to_frame(), ["state", "gene1", "gene2"]
    edges = pd.read_csv(tmp_path / "edges.tsv", sep="\t")
    assert not edges[names].stack().str.match("[-=+@]").any()
    assert {"SEPT7", "HLA-A"} <= set(edges["gene1"])
    edges[names] = edges[names].map(lambda name: name.removeprefix("'"))
    pd.testing.assert_frame_equal(edges, wanted, check_dtype=False)

    rows = list(openpyxl.load_workbook(tmp_path / "edges.xlsx").active.iter_rows(min_row=2))
    assert [[cell.value for cell in row[:3]] for row in rows] == wanted[names].to_numpy().tolist()
    assert {tuple(cell.data_type for cell in row) for row in rows} == {("s", "s", "s", "n")}

    files = pd.read_csv(tmp_path / "summary.tsv", sep="\t")["graphml"]
    assert files.str.lower().is_unique
    for name, (state, network) in zip(files, networks.items()):
        graph = nx.read_graphml(tmp_path / name)
        assert graph.name == state and nx.utils.edges_equal(graph.edges, network.edges)
    record = json.loads((tmp_path / "settings.json").read_text())
    assert record["format_version"] == 3
    assert record["settings"].items() >= {"edges": 12, "passes": 3, "genes": 8}.items()


def test_graphml_is_in_the_order_that_cytoscape_reads(networks, tmp_path):
    rm.write_results(networks, tmp_path)
    *keys, graph = ElementTree.parse(tmp_path / "3_CON.graphml").getroot()
    assert len({key.get("id") for key in keys}) == len(keys)
    assert graph.get("id") == graph[0].text == "=CON"
    tags = [tag for tag, _ in itertools.groupby(part.tag.split("}")[1] for part in graph)]
    assert tags == ["data", "node", "edge"]


@pytest.mark.parametrize("choice", [{"edges": 12}, {"method": "mb-scaled", "penalty": 2}])
def test_edges_are_tested_only_on_the_study_that_was_fitted(tmp_path, choice):
    lineage, truth = nx.path_graph("BT"), rm.random_graph(20, 15, seed=0)
    study = rm.simulate_study({"B": truth, "T": truth}, {"B": 80, "T": 40}, lineage, seed=0)
    networks = rm.fit_states(study, bandwidth=2, **choice)
    rm.write_results(networks, tmp_path / "a", study=study)
    both = rm.read_results(tmp_path / "a").to_frame()
    both = both.merge(rm.supported_edges(study, fdr=1, bandwidth=2), on=["state", "gene1", "gene2"])
    assert len(both) == networks.edge_counts.sum() and both.q_value_x.equals(both.q_value_y)
    assert not networks.tested and networks.origin.samples is None

    other = study.with_values(study.expression.to_numpy()[:, ::-1])
    with pytest.warns(rm.DataWarning, match="not the one that they were fitted to"):
        rm.write_results(networks, tmp_path / "b", study=other)
    assert not rm.read_results(tmp_path / "b").tested


def test_a_large_study_is_not_copied(tmp_path):
    values = np.random.default_rng(0).normal(size=(60_000, 100))
    study = rm.Study(values, ["B", "T"] * 30_000, nx.path_graph("BT")).as_is()
    networks = rm.fit_states(study, budget=0.2, bandwidth=2)
    rm.write_results(networks, tmp_path)  # so that imports do not count
    tracemalloc.start()
    rm.write_results(networks, tmp_path, study=study, overwrite=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes * 0.75
    assert rm.read_results(tmp_path).origin.shuffled_similarity[0, 1] > 0.3


def test_importing_the_package_leaves_matplotlib_alone():
    code = "import sys, romgl_mini; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_overwrite_replaces_only_earlier_results(networks, tmp_path):
    (tmp_path / "9_mine.graphml").write_text("mine")
    rm.write_results(networks, tmp_path)
    with pytest.raises(ValueError, match="--overwrite"):
        rm.write_results(networks, tmp_path)
    record = json.loads((tmp_path / "settings.json").read_text())
    (tmp_path / "notes.txt").write_text("mine")
    record["files"].append("notes.txt")
    (tmp_path / "settings.json").write_text(json.dumps(record))
    fewer = type(networks)({"=CON": networks["=CON"]}, "romgl")
    files = rm.write_results(fewer, tmp_path, overwrite=True)
    assert set(tmp_path.iterdir()) == {*files, tmp_path / "notes.txt", tmp_path / "9_mine.graphml"}


@pytest.mark.parametrize("name", ["edges.tsv", "settings.json", "3_CON.graphml"])
def test_a_users_file_of_the_same_name_is_kept(networks, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match=name):
        rm.write_results(networks, tmp_path, overwrite=True)
    assert snapshot(tmp_path) == {tmp_path / name: b"{}"}


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize(
    ("owner", "name", "error"), [(Path, "write_bytes", OSError), (os, "replace", KeyboardInterrupt)]
)
def test_failure_at_any_step_changes_nothing(
    networks, tmp_path, monkeypatch, earlier, owner, name, error
):
    networks = type(networks)({"T": networks["=CON"]}, "romgl")
    if earlier:
        rm.write_results(networks, tmp_path / "out", settings={"run": 1})
    before, real = snapshot(tmp_path), getattr(owner, name)
    for step in itertools.count():
        calls = itertools.count()

        def failing(*arguments, calls=calls, step=step):
            real(*arguments)
            if next(calls) == step:
                raise error

        monkeypatch.setattr(owner, name, failing)
        try:
            rm.write_results(networks, tmp_path / "out", overwrite=True)
            break
        except error:
            assert snapshot(tmp_path) == before
    assert step > 0 and snapshot(tmp_path) != before
