"""Preparation sees what kind of values it has, and which genes are worth keeping."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import romgl_mini as rm
from benchmarks import designs, worlds
from benchmarks.scenarios import tally


def prepared(X, **options):
    study = X if isinstance(X, rm.Study) else rm.Study(X, [0] * X.shape[0])
    return rm.prepare(study, quiet=True, **options)


@pytest.mark.parametrize("world, power", [(designs.fractional, 120), (designs.undetected, 80)])
def test_fractions_and_undetected_zeros_keep_the_network(world, power):
    drawn = (world(400, seed) for seed in range(20))
    true, false = np.mean([tally(rm.supported_edges(prepared(s)), t) for s, t in drawn], axis=0)
    assert true > power and false <= 0.12


def test_zeros_are_undetected_only_where_no_value_is_near_them():
    study = designs.undetected(60, 0, "empty")[0]
    logged = np.log2(study.expression.mask(study.expression == 0)).fillna(0)
    for values in study.expression, study.expression.round(), logged, logged * np.log10(2):
        assert "not detected" in prepared(values).history[0]
    assert "not detected" not in str(prepared(study, undetected=False).history)
    Y = worlds.counts(200, 0)[0].expression
    for values in Y, 1e6 * Y.div(Y.sum(axis=1), axis=0):
        assert "not detected" not in str(prepared(values).history)


@pytest.mark.parametrize("neighbours, rounds", [(5, 1), (30, 1), (15, 3)])
def test_values_imputed_from_neighbours_are_refused(neighbours, rounds):
    study = designs.imputed(600, 0, neighbours, rounds)[0]
    with pytest.raises(ValueError, match="imputed from neighbouring cells.*--skip imputed"):
        prepared(study)
    assert prepared(study, imputed=False).prepared


def test_scarce_genes_of_independent_samples_are_not_taken_for_imputed():
    rng = np.random.default_rng(0)
    levels = rng.lognormal(0, 2, 400) * rng.lognormal(0, 0.4, (300, 400))
    assert len(prepared(np.log10(1 + levels)).states) == 300


def test_cycle_thresholds_stay_and_skewed_proportions_are_logged():
    rng = np.random.default_rng(0)
    cycles = np.minimum(rng.uniform(18, 33, 60) + rng.gamma(3, 0.7, (80, 60)), 40)
    assert prepared(cycles).history == ()
    amounts = rng.lognormal(0, 2, 60) * rng.lognormal(0, 0.7, (80, 60))
    shares = amounts / amounts.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(prepared(shares).expression, np.log2(shares))
    for values in shares.round(4), (100 * shares).round(2):
        assert "Logged" in prepared(values).history[0]


def test_adjusting_counts_first_gives_the_same_study():
    study, batches = worlds.counts(200, 0)[0], np.arange(200) % 4
    first = prepared(rm.adjust(study, batches=batches))
    pd.testing.assert_frame_equal(first.expression, prepared(study, batch=batches).expression)
    assert prepared(first).expression.equals(first.expression)


@pytest.mark.parametrize("held", [np.asarray, sparse.csr_array])
def test_genes_are_chosen_by_more_than_counting_noise(held):
    rng = np.random.default_rng(0)
    means = np.repeat([2, 300, 300], 200)
    spreads = np.repeat([0.2, 0.25, 0.02], 200)
    Y = worlds.poisson(rng.normal(size=(20, 600)), means, spreads, rng)
    chosen = prepared(held(Y), genes=200).expression.columns
    assert np.isin(chosen, range(200, 400)).mean() > 0.95


def test_genes_are_kept_and_dropped_by_name_pattern_or_file(tmp_path):
    spreads = {"RPL3": 9, "RPS6": 8, "MT-CO1": 7, "A": 6, "B": 5, "C": 4, "GATA1": 0.1}
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(99, 7)), columns=list(spreads))
    X *= spreads
    (tmp_path / "genes.txt").write_text("\ufeffMT-CO1\r\nRP[LS]*\r\n")
    for drop in ["RP[LS]*", "MT-CO1"], tmp_path / "genes.txt", [str(tmp_path / "genes.txt")]:
        ready = prepared(X, genes=2, keep_genes="GATA*", drop_genes=drop)
        assert list(ready.expression) == ["A", "B", "GATA1"] and "'GATA1'" in ready.history[-1]
    assert "RPL3" in prepared(X, keep_genes=["RPL3"], drop_genes=["RP*"]).expression
    with pytest.raises(ValueError, match="No gene or file matches 'gata1'"):
        prepared(X, keep_genes=["gata1"])
    with pytest.warns(rm.DataWarning, match="'SPI1'"):
        prepared(X, keep_genes=["GATA1", "SPI1"])


def test_what_was_seen_follows_the_samples_through_adjusting():
    study = rm.datasets.paul()
    some = np.arange(len(study.states)) % 10 == 0
    genes = study.expression.columns[::-3]
    adjusted = rm.adjust(study, ["pseudotime"]).select(samples=some, genes=genes)
    pd.testing.assert_frame_equal(adjusted.seen(), study.select(samples=some, genes=genes).seen())


def test_times_in_years_keep_their_points():
    rng = np.random.default_rng(0)
    course = prepared(rng.normal(size=(200, 10)), times=rng.uniform(2020, 2022, 200))
    assert len(course.sample_counts) == 20


def test_a_state_that_an_outlier_makes_too_small_is_left_out():
    X = np.random.default_rng(0).normal(size=(44, 100))
    X[0] *= 30
    ready = prepared(rm.Study(X, ["A"] * 4 + ["B", "C"] * 20))
    assert "states 'A'" in ready.history[1] and list(rm.analyse(ready, quiet=True)) == ["B", "C"]
