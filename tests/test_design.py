"""Preparation sees a study's design: its groupings, mixtures, donors and conditions."""

import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import romgl_mini as rm
from benchmarks import designs, held_out, scenarios, worlds
from benchmarks.scenarios import tally
from romgl_mini.cli import main
from romgl_mini.preparation.design import categories
from romgl_mini.studies.conditions import split_by_condition


def prepared(study, **options):
    return rm.prepare(study, quiet=True, **options)


def said(study, **options):
    return " ".join(prepared(study, **options).history)


@pytest.mark.parametrize(
    "world, step, words",
    [
        (designs.grouped, "groupings", "6 groups in 'plate'"),
        (partial(designs.grouped, states=2, name="orig.ident"), "groupings", "'orig.ident'"),
        (partial(designs.grouped, states=2, name="batch"), "batch", "6 batches"),
        (partial(designs.grouped, groups=120), "groupings", "groups in 'plate'"),
        (designs.mixed, "mixtures", "apart 180 samples"),
        (partial(designs.mixed, shares=(0.95, 0.05)), "mixtures", "apart 30 samples"),
        (partial(designs.mixed, shares=(0.4, 0.3, 0.3)), "mixtures", "apart 180 samples"),
    ],
)
def test_a_design_is_found_named_and_allowed_for(world, step, words):
    drawn = [world(600, seed) for seed in range(4)]
    found = [tally(rm.supported_edges(prepared(s), states=[0]), truth) for s, truth in drawn]
    true, false = np.mean(found, axis=0)
    assert true > 130 and false <= 0.12
    assert words in said(drawn[0][0])
    assert not prepared(drawn[0][0], **{"mixtures": False, step: False}).is_adjusted


@pytest.mark.parametrize("n", [8, 30, 50, 400])
@pytest.mark.parametrize(
    "world",
    [
        partial(scenarios.one_network, graph="hubs"),
        partial(scenarios.one_network, noise="heavy tails"),
        partial(worlds.dependent, kind="a hidden factor"),
        worlds.chain,
        worlds.counts,
        worlds.panel,
        partial(held_out.one_state, graph="pathways", model="bursts"),
    ],
)
def test_a_clean_study_is_neither_split_nor_adjusted(world, n):
    for seed in range(7, 10):
        study, rng = world(n, seed)[0], np.random.default_rng(seed)
        columns = {k: rng.integers(k, size=len(study.states)) for k in (2, 3, 6, 20)}
        study.sample_info = pd.DataFrame(columns, study.states.index)
        ready = prepared(study)
        assert not ready.is_adjusted and ready.donors is None
        assert ready.states.equals(study.states)


def test_the_shipped_mixtures_are_found_with_their_markers():
    blood, marrow = said(rm.datasets.pbmc()), said(rm.datasets.paul())
    assert "30 samples of 'CD19+ B'" in blood and "MZB1" in blood
    assert "samples of 'Dendritic'" in blood and "FCGR3A" in blood
    assert marrow.count("apart") == 1 and "22 samples of 'Neutrophils'" in marrow


@pytest.mark.parametrize("name", ["batch", "donor", "plate"])
def test_a_blank_label_does_not_switch_a_grouping_off(name):
    study, truth = designs.grouped(600, 0, name=name)
    info = study.sample_info.copy()
    info.loc[7, name] = ""
    ready = prepared(rm.Study(study.expression, study.states, sample_info=info))
    assert f"'7' have no '{name}'" in ready.history[0]
    assert tally(rm.supported_edges(ready), truth)[0] > 140


def test_batches_that_are_mostly_blank_are_refused():
    study = designs.grouped(600, 0, name="batch")[0]
    study.sample_info = study.sample_info[~study.sample_info.duplicated()].reindex(range(600))
    with pytest.raises(ValueError, match="Most samples have no 'batch', as when merged cells"):
        prepared(study)


def test_rare_states_leave_the_donors_means_removed():
    study, truth = designs.grouped(800, 0, groups=20, name="donor")
    states = np.r_[np.zeros(500, int), 1 + np.arange(300) // 5]
    ready = prepared(rm.Study(study.expression, states, sample_info=study.sample_info), states=[0])
    assert tally(rm.supported_edges(ready, states=[0]), truth)[0] > 140


def test_replicates_are_units_and_keep_their_means():
    study = worlds.dependent(200, 0, "run twice", "random")[0]
    study.sample_info = pd.DataFrame({"tube": [f"t{i // 2}" for i in range(400)]})
    ready = prepared(study)
    assert not ready.is_adjusted and ready.donors.nunique() == 200


def test_a_thousand_batches_need_no_column_each():
    study = designs.grouped(20_000, 0, groups=1000, name="batch", states=4)[0]
    tracemalloc.start()
    ready = prepared(study)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 1000 * 8
    cells = [study.states, study.sample_info["batch"]]
    wanted = study.expression - study.expression.groupby(cells).transform("mean")
    np.testing.assert_allclose(ready.deviations(), wanted, atol=1e-9)
    assert ready.freedom().sum() == pytest.approx(20_000 - wanted.groupby(cells).ngroups)


def test_small_states_share_their_shifts():
    rng = np.random.default_rng(0)
    X, state, batch = rng.normal(size=(60, 5)), np.arange(60) // 6, rng.integers(3, size=60)
    design = np.hstack([np.eye(10)[state], np.eye(3)[batch]])
    adjusted = rm.adjust(rm.Study(X, state), batches=batch)
    np.testing.assert_allclose(adjusted.deviations(), X - design @ np.linalg.lstsq(design, X)[0])


def within(study, **options):
    return rm.differential_edges(prepared(study), "ill", "well", within="cell_type", **options)


def test_case_against_control_is_one_family_of_tests():
    study, truth = designs.cohort(0, moved=10, variation=0)
    found = within(study)
    assert list(found)[:3] == ["within", "gene1", "gene2"]
    assert tally(found[found["within"] == "type 0"], truth)[0] >= max(8, 0.8 * len(found))
    every = within(study, fdr=1)
    alone = study.select(samples=study.sample_info["cell_type"] == "type 0")
    assert len(every) == 3 * 60 * 59 / 2
    assert every.q_value[0] > 2 * within(alone).q_value[0]


def test_donors_who_differ_are_not_a_difference():
    studies = [designs.cohort(seed, variation=0.8, cells=150)[0] for seed in range(6)]
    assert sum(len(within(study)) > 0 for study in studies) <= 1
    assert "12 groups in 'orig.ident' as one unit" in said(studies[0])


def test_one_command_compares_within_types(tmp_path, capsys):
    study = designs.cohort(0, moved=10, variation=0)[0]
    info = study.sample_info.add_prefix("c", axis=0)
    info.loc[["c0", "c1"], "cell_type"] = "rare"
    study.expression.add_prefix("g").set_axis(info.index).to_csv(tmp_path / "cells.csv")
    info.to_csv(tmp_path / "info.csv")
    files = [str(tmp_path / name) for name in ("cells.csv", "info.csv")]
    command = ["fit", *files, "--out", str(tmp_path / "out"), "--within", "cell_type"]
    assert main([*command, "--compare", "ill", "healthy"]) == 1
    assert "No column holds" in capsys.readouterr().err
    assert main([*command, "--compare", "ill", "well"]) == 0
    assert "as one unit" in " ".join(capsys.readouterr().out.split())
    networks = rm.read_results(tmp_path / "out")
    assert list(networks)[:2] == ["type 0 (ill)", "type 0 (well)"] and len(networks) == 6
    assert networks.differences["within"].mode()[0] == "type 0"

    ready = prepared(study)
    networks = rm.analyse(ready, compare=["ill", "well"], within="cell_type", quiet=True)
    rm.write_results(networks, tmp_path / "python", study=ready)
    assert rm.read_results(tmp_path / "python").origin.samples["type 1 (ill)"] == 360


def test_asking_for_one_state_does_not_change_its_network():
    lineage = nx.path_graph(5)
    graphs = rm.evolve(rm.random_graph(40, 40, seed=0), lineage, 12, seed=0)
    study = rm.simulate_study(graphs, dict(enumerate([6, 80, 5, 60, 7])), lineage, seed=0)
    every = rm.fit_states(study, edges=30, bandwidth="auto")
    for state in 0, 2, 4:
        alone = rm.fit_states(study, edges=30, bandwidth="auto", states=[state])[state]
        assert alone.bandwidth == every[state].bandwidth and alone.edges == every[state].edges


@pytest.mark.parametrize("name", ["orig.ident", "mouse line", "batch"])
def test_donors_are_the_unit_whatever_else_groups_the_cells(name):
    study = designs.cohort(0, donors=8, name=name)[0]
    high = study.expression.iloc[:, :20].mean(axis=1).groupby(study.sample_info.cell_type).rank()
    study.sample_info["leiden"] = study.sample_info.cell_type + (high // 100).astype(str)
    split = split_by_condition(study, [["ill"], ["well"]], "cell_type")
    for ready in prepared(study), prepared(split), prepared(split, covariates=[name]):
        assert ready.donors.tolist() == study.sample_info[name].tolist()


def test_conditions_are_matched_as_text_and_never_guessed():
    study = designs.cohort(0, moved=10, variation=0)[0]
    info = study.sample_info.assign(disease=(study.states == "ill").astype(int))
    typed = prepared(rm.Study(study.expression, "cell_type", sample_info=info))
    assert len(rm.differential_edges(typed, "1", "0", within="cell_type")) >= 5
    typed.sample_info["cluster"] = np.resize(["0", "1"], len(info))
    with pytest.raises(ValueError, match="'disease', 'cluster' all hold"):
        rm.differential_edges(typed, 1, 0, within="cell_type")


def test_numbers_are_categories_if_they_recur_or_are_said_to_be():
    study = designs.grouped(600, 0, groups=30)[0]
    numbers = 1000 + 7 * pd.factorize(study.sample_info["plate"])[0]
    age = np.random.default_rng(0).poisson(300, 600)
    study.sample_info = pd.DataFrame({"run": numbers, "age": age})
    assert list(categories(study)) == ["run"] and "30 groups in 'run'" in said(study)
    study.sample_info = study.sample_info.astype("category")
    assert rm.adjust(study, ["run"]).freedom().sum() == pytest.approx(570)


@pytest.mark.parametrize("name", ["donor", "who"])
def test_donors_of_a_few_samples_make_no_edges_along_a_strong_chain(name):
    found = []
    for seed in range(4):
        study, truth = worlds.dependent(90, seed, "ten donors", "chain", 100)
        info = pd.DataFrame({name: np.arange(180) % 10 + 10 * study.codes})
        ready = prepared(rm.Study(study.expression, study.states, sample_info=info))
        found.append(tally(rm.supported_edges(ready, states=[0]), truth))
    true, false = np.mean(found, axis=0)
    assert true > 90 and false <= 0.12
