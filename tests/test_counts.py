"""Counts: their depth, their noise, and getting them back from normalised values."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import romgl_mini as rm
from benchmarks import worlds
from romgl_mini.evidence.observations import Source
from romgl_mini.preparation.counts import counting_noise
from romgl_mini.preparation.scale import counts_of


@pytest.fixture(scope="module")
def Y():
    return worlds.counts(600, 0, "chain", "means of 0.1 to 100", genes=80)[0].expression.to_numpy()


def per(total, Y):
    return total * Y / Y.sum(axis=1, keepdims=True)


def held(values, storage="dense"):
    study = rm.Study(np.asarray(values), [0, 1] * (len(values) // 2))
    return study.with_values(sparse.csr_array(values)) if storage == "sparse" else study


@pytest.mark.parametrize("storage", ["dense", "sparse"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda Y: Y,
        lambda Y: np.log1p(per(1e4, Y)).astype(np.float32),
        lambda Y: np.log1p(per(1e4, Y)).round(3),
        lambda Y: np.log2(1 + per(500, Y)),
        lambda Y: per(1e6, Y),
    ],
)
def test_counts_give_one_result_however_they_were_saved(Y, saved, storage):
    wanted, ready = (rm.prepare(s, quiet=True) for s in (held(Y), held(saved(Y), storage)))
    np.testing.assert_allclose(ready.expression, wanted.expression, atol=0.01)
    found, expected = (rm.supported_edges(study, fdr=0.3) for study in (ready, wanted))
    assert len(expected) > 10
    assert {*found.iloc[:, :3].itertuples(False)} == {*expected.iloc[:, :3].itertuples(False)}


@pytest.mark.parametrize("decimals", [1, 2, 3, 8])
@pytest.mark.parametrize("scale", [np.log1p, np.asarray])
def test_rounded_measurements_are_not_taken_for_counts(decimals, scale):
    rng = np.random.default_rng(decimals)
    values = rng.lognormal(0, 2, (40, 3000)) * (rng.random((40, 3000)) < 0.7)
    assert not counts_of(held(scale(values).round(decimals)))


def test_the_blood_cells_are_counts_of_molecules(pbmc):
    Y = counts_of(pbmc).molecules
    unlogged = np.expm1(pbmc.expression.to_numpy())
    one = np.where(Y == 1, unlogged, 0).max(axis=1, keepdims=True)
    np.testing.assert_allclose(Y * one, unlogged, rtol=0.02)
    assert not counts_of(rm.prepare(pbmc, normalise=False))


def test_depth_does_not_follow_an_abundant_gene():
    rng = np.random.default_rng(0)
    depth, levels = rng.lognormal(0, 0.4, 500), rng.lognormal(0, 0.5, (500, 200))
    levels[:, 0] = 200 * rng.lognormal(0, 1, 500)
    Y = rng.poisson(depth[:, None] * levels)
    assert np.std(np.log(counts_of(held(Y)).depth / depth)) < 0.12
    assert np.std(np.log(Y.sum(axis=1) / depth)) > 0.4


def test_a_few_genes_keep_the_depth_that_they_were_scaled_by():
    Y = worlds.counts(600, 0, genes=80)[0].expression.to_numpy()
    depth = counts_of(held(np.log1p(per(1e4, Y))[:, Y.mean(axis=0).argsort()[-20:]])).depth
    assert np.corrcoef(np.log(depth), np.log(Y.sum(axis=1)))[0, 1] > 0.95


@pytest.mark.parametrize("mean", [0.05, 0.5, 1, 3, 20, 300])
def test_the_estimate_of_counting_noise_has_no_bias(mean):
    Y = np.arange(1000)
    chance = stats.poisson.pmf(Y, mean)
    variance = chance @ np.log1p(Y) ** 2 - (chance @ np.log1p(Y)) ** 2
    assert chance @ counting_noise(Y) == pytest.approx(variance, rel=0.005)


def test_reliability_is_the_squared_correlation_with_the_true_level():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(10_000, 100))
    Y = worlds.poisson(Z, np.geomspace(0.1, 100, 100), 0.6, rng)
    observed = Source(rm.prepare(rm.Study(Y, [0] * len(Y)))).observe(
        np.ones(len(Y)), np.arange(100)
    )
    wanted = [np.corrcoef(x, z)[0, 1] ** 2 for x, z in zip(observed.data, Z.T)]
    np.testing.assert_allclose(observed.reliability, wanted, atol=0.05)


def test_counts_follow_a_study_through_its_steps(Y):
    ready = rm.prepare(held(Y), covariates={"age": np.arange(600) % 7}, genes=30, ranks=True)
    some = ready.select(samples=pd.Index([5, 2, 9]), genes=ready.expression.columns[::-2])
    wanted = Y[np.ix_([5, 2, 9], some.expression.columns)]
    np.testing.assert_array_equal(counts_of(some).molecules, wanted)
    assert not counts_of(ready.with_expression(ready.expression + 1))
