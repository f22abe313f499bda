"""A results folder of any format comes back whole."""

import json
import re
import shutil
from dataclasses import fields
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import romgl_mini as rm

OLD = Path(__file__).parent / "format_1" / "results"
GENES = ["NA", "001", "=A1", "'-x", "a<&>b", "$x^$", "基因", 'tab\t"quote"', "lonely", "flat"]
STATES = ["NA", "=T/B", "細胞 $1"]


@pytest.fixture(autouse=True)
def quick_figure(monkeypatch):
    monkeypatch.setattr(rm.plot, "overview", lambda networks: Figure((0.1, 0.1)))


def simulated(genes=GENES, states=STATES):
    values = np.random.default_rng(0).normal(size=(90, len(genes)))
    values[:, 1:8] += values[:, :7]
    values[:, -1] = 0
    return rm.Study(pd.DataFrame(values, columns=genes), states * 30, nx.path_graph(states))


def test_format_1_gives_what_a_new_fit_gives():
    old, study = rm.read_results(OLD), simulated()
    new = rm.fit_states(study, budget={z: net.budget for z, net in old.items()}, bandwidth=2)
    assert list(old) == STATES and old.settings == {"edges": 7, "bandwidth": 2}
    for state, network in old.items():
        assert network.genes == GENES and network.degrees["flat"] == 0
        assert abs(network.partial_correlations - new[state].partial_correlations).max() < 1e-3
    pd.testing.assert_frame_equal(old.summary(), new.summary(), atol=1e-3)
    table = pd.read_csv(OLD / "edges.tsv", sep="\t")
    assert old.to_frame()["stability"].tolist() == table["stability"].tolist()
    assert old.origin.samples == dict.fromkeys(STATES, 30) and not old.tested


def test_format_1_can_be_replaced_by_its_own_networks(tmp_path):
    folder = shutil.copytree(OLD, tmp_path / "old")
    old = rm.read_results(folder)
    (folder / "report.html").write_text("mine")
    with pytest.raises(ValueError, match="report.html"):
        rm.write_results(old, folder, overwrite=True)
    mine = (folder / "report.html").rename(folder / "mine.html")
    files = rm.write_results(rm.Networks({"NA": old["NA"]}, "romgl"), folder, overwrite=True)
    assert set(folder.iterdir()) == {*files, mine}
    assert rm.read_results(folder)["NA"].to_frame().equals(old["NA"].to_frame())


def test_format_2_opens_whole_and_its_q_values_keep_their_meaning(tmp_path):
    folder = OLD.parents[1] / "format_2" / "results"
    with pytest.warns(rm.DataWarning, match="version 0.2.0"):
        old = rm.read_results(folder)
    rm.write_results(old, tmp_path)
    for networks in old, rm.read_results(tmp_path):
        tables = {
            "edges": networks.to_frame().drop(columns="q_value"),
            "supported": networks.shared,
            "differences": networks.differences,
        }
        for name, table in tables.items():
            assert "q_value" not in table
            plain = table.rename(columns=lambda column: re.sub("shared_|permutation_", "", column))
            saved = pd.read_csv(folder / f"{name}.tsv", sep="\t")
            pd.testing.assert_frame_equal(plain, saved, check_dtype=False, check_like=True)
        assert networks.to_frame()["q_value"].isna().all() and networks.supported is None
        assert networks.settings["tested_by"] == "0.2.0"
        assert networks.only_supported(shared=True).edge_counts.tolist() == [8, 9, 8]
        with pytest.raises(ValueError, match="shared=True"):
            networks.only_supported()


@pytest.mark.parametrize(
    ("genes", "states"),
    [(GENES, STATES), (range(10), [0.5, 1.0, 2.0]), ([*GENES[:9], "\x01"], [("a", 1), 2, "2"])],
)
def test_todays_format_is_exact_and_writes_itself_again(tmp_path, genes, states):
    study, widths = simulated(genes, states).noting("Simulated."), [None, 2, np.inf]
    study.files = {"x.csv": "f00d"}
    choices = {"bandwidth": dict(zip(states, widths)), "compare": [states[:1], states[1:]]}
    networks = rm.analyse(study, edges=7, stability=3, fdr=0.5, quiet=True, **choices)
    files = rm.write_results(networks, tmp_path / "a", study=study)
    back = rm.read_results(tmp_path / "a")
    assert list(back) == states and list(back.settings["bandwidth"].values())[-1] == np.inf
    for state in states:
        for field in fields(rm.Network):
            pair = [getattr(fit[state], field.name) for fit in (back, networks)]
            np.testing.assert_equal(*(x.toarray() if sparse.issparse(x) else x for x in pair))
    pd.testing.assert_frame_equal(back.supported, networks.supported)
    pd.testing.assert_frame_equal(back.shared, networks.shared)
    pd.testing.assert_frame_equal(back.differences, networks.differences, check_dtype=False)
    assert back.origin.files == study.files and back.origin.history == ("Simulated.",)
    assert nx.utils.graphs_equal(back.origin.lineage, study.lineage)
    for first, second in zip(files, rm.write_results(back, tmp_path / "b"), strict=True):
        assert first.suffix == ".xlsx" or first.read_bytes() == second.read_bytes(), first.name
    assert len(nx.read_graphml(next((tmp_path / "b").glob("1_*.graphml")))) == 10


def test_a_later_format_is_neither_read_nor_replaced(tmp_path):
    header = json.dumps({"format_version": 4, "romgl_mini": "9.0", "files": []})
    (tmp_path / "settings.json").write_text(header)
    with pytest.raises(ValueError, match="format 4.*Upgrade"):
        rm.read_results(tmp_path)
    with pytest.raises(ValueError, match="format 4.*Upgrade"):
        rm.write_results(rm.read_results(OLD), tmp_path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [header]


def test_other_folders_are_refused_plainly(tmp_path):
    with pytest.raises(ValueError, match="not a results folder"):
        rm.read_results(tmp_path)
    rm.write_results(rm.read_results(OLD), tmp_path / "new")
    shutil.copytree(OLD, tmp_path / "old")
    for path in tmp_path / "new" / "networks.json", tmp_path / "old" / "1_NA.graphml":
        path.write_bytes(path.read_bytes()[:500])
        with pytest.raises(ValueError, match="missing or has been changed"):
            rm.read_results(path.parent)
