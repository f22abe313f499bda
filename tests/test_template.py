"""Chapter 10's template, run as a reader would: with other settings and on files of their own."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from mutants import globals_of

import romgl_mini as rm

CHAPTER = Path(__file__).parents[1] / "book" / "chapters" / "10-your-own-data.ipynb"
CODE = [cell for cell in nbformat.read(CHAPTER, 4).cells if cell.cell_type == "code"]
TEMPLATE = [cell for cell in CODE if "template" in cell.metadata.get("tags", [])]
OWN_FILES = {"EXPRESSION": "values.csv", "SAMPLES": "samples.csv", "STATES": None}


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().canvas.draw())
    with plt.rc_context(), np.printoptions():  # the template sets the book's look
        yield
    plt.close("all")


def run(**changes):
    settings, *steps = TEMPLATE
    exec(settings.source, names := {})
    assert set(changes) <= set(names)
    names |= changes
    for cell in steps:
        exec(cell.source, names)
    return names


def write_study(sizes, gene="G{}"):
    """Simulated files in which genes 0 and 1 are joined in the first state alone."""
    states = np.repeat(list(sizes), list(sizes.values()))
    X = np.random.default_rng(0).normal(8, 0.5, (len(states), 12))
    X[:, 1] += 2 * (X[:, 0] - 8) * (states == states[0])
    samples = pd.Index([f"s{i}" for i in range(len(X))], name="sample")
    pd.DataFrame(X, samples, map(gene.format, range(12))).T.to_csv("values.csv")
    pd.DataFrame({"state": states}, samples).to_csv("samples.csv")


def saved_edges(folder):
    return rm.read_results(folder).to_frame()


def test_it_finds_saves_and_compares_a_planted_edge(capsys):
    write_study({"joined": 80, "apart": 80})
    run(**OWN_FILES)
    supported = saved_edges("my-results/run-1").query("q_value < 0.01")
    assert supported[["state", "gene1", "gene2"]].to_numpy().tolist() == [["joined", "G0", "G1"]]
    assert capsys.readouterr().out.split("barely_expressed")[1].split()[:2] == ["G0", "G1"]


@pytest.mark.parametrize(
    ("states", "message"),
    [(["apart"], "No states were compared"), (["apart", "too"], "No pair passes")],
)
def test_it_says_why_no_difference_is_listed(states, message, capsys):
    write_study({"joined": 10, "apart": 40, "too": 40})
    run(**OWN_FILES | {"STATES": states})
    assert message in capsys.readouterr().out


def test_a_rerun_keeps_the_earlier_results():
    write_study({"only": 30})
    run(**OWN_FILES, OUT="deep/folder", EDGES=3)
    before = {file: file.read_bytes() for file in Path("deep/folder/run-1").iterdir()}
    run(**OWN_FILES, OUT="deep/folder", EDGES=9)
    assert before == {file: file.read_bytes() for file in before}
    assert len(saved_edges("deep/folder/run-2")) > len(saved_edges("deep/folder/run-1"))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"STATES": ["jonied"]}, "no samples of the states 'jonied'; it has .*'joined'"),
        ({"SAMPLES": "smaples.csv"}, "smaples.csv does not exist"),
        ({"STATE_COLUMN": "kind"}, "'kind'"),
        ({"OUT": "values.csv"}, "values.csv"),
    ],
)
def test_a_mistake_is_named_before_any_work(mistake, message, monkeypatch):
    write_study({"joined": 10, "apart": 10})
    monkeypatch.delattr(rm, "prepare")
    with pytest.raises((ValueError, OSError), match=message):
        run(**OWN_FILES | mistake)
    assert not Path("my-results").exists()


@pytest.mark.parametrize("lineage", [None, "lineage.csv"])
def test_three_against_three_runs_and_supports_nothing(lineage):
    write_study({"treated": 3, "control": 3})
    Path("lineage.csv").write_text("parent,child\ncontrol,treated\n")
    run(**OWN_FILES, LINEAGE=lineage)
    edges = saved_edges("my-results/run-1")
    assert set(edges["state"]) == {"treated", "control"} and not any(edges["q_value"] <= 0.1)


def test_long_names_stay_distinct_and_inside_the_figure():
    states = {f"cells from the $^{{ marrow of a patient, sorted on day {i}": 20 for i in range(5)}
    write_study(states, "ENSG00000{0} a $_$ very long description of the gene number {0}")
    figure = run(**OWN_FILES)["fig"]
    for ax in figure.axes:
        labels = ax.get_yticklabels()
        boxes = [text.get_window_extent() for text in [*labels, ax.title]]
        assert len({label.get_text() for label in labels}) == 10
        assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
        assert ax.get_position().width > 0.3


def test_the_lessons_read_nothing_that_the_template_made():
    assert CODE[: len(TEMPLATE)] == TEMPLATE
    template, lessons = (
        compile("\n".join(cell.source for cell in cells), "<cells>", "exec")
        for cells in (TEMPLATE, CODE[len(TEMPLATE) :])
    )
    made, (read, _) = globals_of(template)[1], globals_of(lessons)
    assert "STATES" in made and not made & read
