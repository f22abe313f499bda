"""The `romgl` command, as a user meets it."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import romgl_mini as rm
from romgl_mini.cli import main


@pytest.fixture
def romgl(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


@pytest.fixture
def save(monkeypatch):
    monkeypatch.setattr(rm.plot, "overview", lambda networks: Figure((0.1, 0.1)))

    def save(n=12, p=10):
        names = [f"s{i}" for i in range(2 * n)]
        values = np.random.default_rng(0).normal(size=(p, 2 * n))
        pd.DataFrame(values, [f"g{i}" for i in range(p)], names).to_csv("x.csv")
        sheet = {"state": ["B"] * n + ["T"] * n, "run": ["x", "y"] * n}
        pd.DataFrame(sheet, names).to_csv("s.csv")
        Path("l.csv").write_text("parent,child\nB,T\n")

    return save


@pytest.mark.parametrize("name", ["", "paul"])
def test_example_matches_the_package(romgl, name):
    status, out, _ = romgl(f"fit --example {name} --genes 40 --out a/b")
    study = rm.prepare(getattr(rm.datasets, name or "pbmc")(), genes=40)
    wanted = rm.fit_states(study, edges=40, bandwidth="auto").to_frame()
    edges = pd.read_csv("a/b/edges.tsv", sep="\t")
    pd.testing.assert_frame_equal(edges[list(wanted)], wanted, check_dtype=False, atol=1e-4)
    passing = (edges[["q_value", "shared_q_value"]] <= 0.1).groupby(edges["state"]).sum()
    lines = " ".join(out.split()).split(". ")
    for state, own, shared in passing.itertuples():
        (line,) = [line for line in lines if f"{state}: its own samples support" in line]
        assert f"support {own or 'none'} of" in line
        assert "relatives" not in line or f"relatives', {shared or 'none'} (" in line
    assert status == 0 and pd.read_csv("a/b/summary.tsv", sep="\t").samples.sum() == len(
        study.states
    )


def test_noise_is_said_to_support_nothing_however_stable(romgl, save):
    save(30, 60)
    status, out, _ = romgl("fit x.csv s.csv --stability 5 --out out")
    edges = pd.read_csv("out/edges.tsv", sep="\t")
    assert status == 0 and "support none of" in out and "in no pair" in out
    assert (edges["q_value"] <= 0.1).sum() <= 1 < 10 < (edges["stability"] >= 0.8).sum()


def test_the_report_does_not_say_where_the_files_were_kept(romgl, save, tmp_path):
    save()
    assert romgl(f"fit {tmp_path}/x.csv {tmp_path}/s.csv --out out")[0] == 0
    report = Path("out/report.html").read_text("utf-8")
    assert "x.csv" in report and tmp_path.name not in report


def test_a_comparison_is_written(romgl):
    sides = "cd3_cd28+u0126 cd3_cd28,cd3_cd28+aktinhib"
    assert romgl(f"fit --example sachs --compare {sides} --out out")[0] == 0
    study = rm.prepare(rm.datasets.sachs())
    wanted = rm.differential_edges(study, "cd3_cd28+u0126", ["cd3_cd28", "cd3_cd28+aktinhib"])
    found = pd.read_csv("out/differences.tsv", sep="\t")
    assert len(found) > 1
    pd.testing.assert_frame_equal(found[list(wanted)], wanted, check_dtype=False)


def test_a_time_course_is_pointed_to_and_works(romgl, save):
    save()
    Path("s.csv").write_text("sample,state\n" + "".join(f"s{i},t{i}\n" for i in range(24)))
    assert "--time-column" in romgl("fit x.csv s.csv --out out")[2]
    assert romgl("fit x.csv s.csv --time-column state --bandwidth 9 --out out")[0] == 0
    assert pd.read_csv("out/edges.tsv", sep="\t")["state"].nunique() == 24


def test_three_replicates_are_too_few_unless_the_user_insists(romgl, save):
    save(3, 8)
    assert "too few to support" in romgl("fit x.csv s.csv --out few")[1]
    save(3, 30)
    assert "Too few samples" in romgl("fit x.csv s.csv --out out")[2]
    assert romgl("fit x.csv s.csv --skip small-states --out out")[0] == 0


@pytest.mark.parametrize(("n", "p"), [(4, 2), (4, 3), (4, 40), (5, 300), (30, 3)])
def test_defaults_suit_tiny_and_thin_data(romgl, save, n, p):
    save(n, p)
    assert romgl("fit x.csv s.csv --stability 3 --out out")[0] == 0
    assert set(pd.read_csv("out/edges.tsv", sep="\t")["state"]) == {"B", "T"}


def test_every_option_is_used_and_recorded(romgl, save):
    save()
    options = "--budget 1 --bandwidth 2 --genes 6 --batch-column run --rank-gaussian --stability 3"
    assert romgl(f"fit x.csv s.csv --lineage l.csv {options} --states T --out out")[0] == 0
    study = rm.remove_batch_means(rm.read_study("x.csv", "s.csv", "l.csv"), "run")
    wanted = rm.fit_states(
        rm.rank_gaussian(rm.most_variable(study, 6, ["T"])), budget=1, bandwidth=2
    )
    edges = pd.read_csv("out/edges.tsv", sep="\t")
    np.testing.assert_allclose(edges.iloc[:, 3], wanted["T"].to_frame()["partial_correlation"])
    graph = nx.read_graphml("out/1_T.graphml")
    shares = [graph.edges[pair]["stability"] for pair in zip(edges["gene1"], edges["gene2"])]
    np.testing.assert_allclose(shares, edges["stability"])
    settings = json.loads(Path("out/settings.json").read_text())["settings"]
    assert settings.items() >= {"budget": 1, "genes": 6, "expression": "x.csv"}.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "--example"),
        ("x.csv --example", "--example"),
        ("nothing.csv", "does not exist"),
        ("x.csv s.csv --state-column kind", "'state', 'run'"),
        ("x.csv s.csv --edges 0", "--edges"),
        ("x.csv s.csv --edges 999", "edges=999"),
        ("x.csv s.csv --budget nan", "--budget"),
        ("x.csv s.csv --bandwidth 2", "--lineage"),
        ("x.csv s.csv --states NK", "'NK'"),
        ("x.csv s.csv --compare B NK", "'NK'"),
        ("x.csv s.csv --covariates age", "'age'"),
        ("x.csv s.csv --layer raw", ".h5ad"),
        ("x.csv s.csv --fdr 5", "--fdr"),
        ("nothing.csv --out x.csv/out", "not a folder"),
    ],
)
def test_errors_are_one_plain_line(romgl, save, arguments, message):
    save()
    status, _, error = romgl(f"fit --out out {arguments}")
    assert status == 1 and error.startswith("romgl: error: ") and error.count("\n") == 1
    assert message in error and not Path("out").exists()


def test_warnings_are_plain_lines(romgl, save):
    save()
    Path("s.csv").write_text(Path("s.csv").read_text() + "lost,B,x\n")
    status, _, error = romgl("fit x.csv s.csv --out out")
    assert status == 0
    assert error == "romgl: warning: The samples 'lost' are not in x.csv, and were left out.\n"


def test_earlier_results_and_inputs_are_safe(romgl, save, monkeypatch):
    save()
    assert romgl("fit x.csv s.csv --out .")[0] == 0
    status, out, error = romgl("fit x.csv s.csv --out .")
    assert status == 1 and "--overwrite" in error and not out
    assert "replace the input" in romgl("fit x.csv summary.tsv --out . --overwrite")[2]
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", lambda *_: signal.raise_signal(signal.SIGTERM))
        assert romgl("fit x.csv s.csv --edges 3 --out . --overwrite")[0] == 130
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert romgl("fit x.csv s.csv --edges 3 --out . --overwrite")[0] == 0
    assert set(Path().iterdir()) == set(before)


def test_chapters_reports_what_it_left(romgl, monkeypatch):
    def write_chapters(folder, solutions):
        assert (folder, solutions) == (Path("mine"), True)
        return [folder / "a.ipynb"], [folder / "b.ipynb"]

    monkeypatch.setattr("romgl_mini.lesson.chapters.write_chapters", write_chapters)
    status, out, _ = romgl("chapters mine --solutions")
    assert status == 0 and "Wrote 1" in out and "'b.ipynb'" in out


def test_runs_as_a_module():
    command = [sys.executable, "-m", "romgl_mini", "--version"]
    assert subprocess.check_output(command, text=True).strip() == f"romgl {rm.__version__}"


def test_rare_genes_can_be_left_out(tmp_path, capsys, pbmc):
    command = ["fit", "--example", "--out", str(tmp_path), "--min-cells", "40"]
    assert main(command) == 1 and "--min-cells" in capsys.readouterr().err
    assert main([*command, "--states", "CD19+ B"]) == 0
    edges = pd.read_csv(tmp_path / "edges.tsv", sep="\t")
    seen = (pbmc.expression[pbmc.states == "CD19+ B"] > 0).sum()
    assert seen[[*edges.gene1, *edges.gene2]].min() == 40


def test_columns_and_genes_are_set_aside_or_kept_by_the_command(tmp_path):
    rng = np.random.default_rng(0)
    samples = [f"LFQ {i}" for i in range(20)]
    genes = ["RPL3", "RPS6", "A", "B", "C", "GATA1"]
    table = pd.DataFrame(rng.normal(size=(6, 20)) * [[9], [8], [7], [6], [5], [1]], genes, samples)
    table.assign(Peptides=range(6)).rename_axis("gene").to_csv(tmp_path / "x.csv")
    pd.Series("T", samples, name="state").to_csv(tmp_path / "s.csv")
    files = [str(tmp_path / "x.csv"), str(tmp_path / "s.csv")]
    choice = ["--genes", "2", "--keep-genes", "GATA1", "--drop-genes", "RP*"]
    for given in [*files, "--only-listed"], [files[0], "--ignore-columns", "Pep*"]:
        assert main(["fit", *given, *choice, "--out", str(tmp_path / "out"), "--overwrite"]) == 0
        (network,) = rm.read_results(tmp_path / "out").values()
        assert network.genes == ["A", "B", "GATA1"] and network.sample_size == 20
