"""The error rate on counts, strong links, repeats and relatives, through the default steps."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag

import romgl_mini as rm
from benchmarks import scenarios, worlds
from benchmarks.scenarios import tally

WIDE = "means of 0.1 to 100"


def edges(study, state=0, **options):
    ready = rm.prepare(study, quiet=True)
    return rm.supported_edges(ready, states=[state], **options)


def differences(study):
    return rm.differential_edges(rm.prepare(study, quiet=True), 0, 1)


@pytest.mark.parametrize(
    "world, test, seeds, power",
    [
        (partial(worlds.counts, 1000), edges, 6, 40),
        (partial(worlds.counts, 5000, means=WIDE), edges, 2, 190),
        (partial(worlds.chain, 100), edges, 6, 95),
        (partial(worlds.dependent, 300, kind="run twice", graph="random"), edges, 6, 150),
        (partial(worlds.dependent, 300, kind="a hidden factor", graph="random"), edges, 4, 230),
        (partial(worlds.child, 30, moved=0.25), partial(edges, state=1, bandwidth=2), 8, 60),
        (partial(worlds.child, 30, moved=0.5), partial(edges, state=1, bandwidth=2), 8, 20),
        (partial(worlds.cut_chain, 2000), differences, 10, 9),
        (partial(worlds.two_counts, 3000, means=WIDE), differences, 3, 15),
        (partial(worlds.mice, moved=20, variation=0), differences, 3, 30),
    ],
)
def test_the_false_share_is_kept_with_power(world, test, seeds, power):
    drawn = map(world, range(seeds))
    true, false = np.mean([tally(test(study), truth) for study, truth in drawn], axis=0)
    assert false <= 0.12 and true >= power


@pytest.mark.parametrize(
    "world, test",
    [
        (partial(worlds.two_counts, 1000, moved=0), differences),
        (partial(worlds.panel, 1000), edges),
        (partial(worlds.panel, 3000, genes=12), edges),
        (partial(worlds.dependent, 30, kind="run twice"), differences),
        (partial(worlds.dependent, 60, kind="run twice"), edges),
        (partial(worlds.dependent, 12, kind="three sub-groups"), differences),
        (partial(worlds.dependent, 90, kind="three sub-groups"), edges),
        (partial(worlds.mice, moved=0, variation=0.5), differences),
    ],
)
def test_nothing_is_seldom_found_to_be_something(world, test):
    # At one run in ten, more than 3 of 10 has a chance of 1%.
    assert sum(len(test(world(seed)[0])) > 0 for seed in range(10)) <= 3


@pytest.mark.parametrize("change", ["thinned", "levels changed"])
def test_real_cells_measured_less_well_do_not_differ(change):
    Y = scenarios.molecules(rm.datasets.paul(), "Monocytes")
    assert sum(len(differences(worlds.halves(Y, seed, change)[0])) > 0 for seed in range(10)) <= 3


def test_analyse_runs_these_same_tests():
    study = rm.prepare(worlds.child(40, 0, 0.25)[0], quiet=True)
    networks = rm.analyse(study, quiet=True)
    test = partial(rm.supported_edges, study, bandwidth="auto")
    pd.testing.assert_frame_equal(networks.supported, test(), rtol=0.05)
    assert networks.shared.iloc[:, :3].equals(test(shared=True).iloc[:, :3])
    pd.testing.assert_frame_equal(networks.differences, differences(study))


def test_relatives_ask_but_never_answer():
    study, truth = worlds.child(30, 0, 0.5)
    alone, borrowing = (edges(study, 1, fdr=1, bandwidth=h) for h in (None, 2))
    both = alone.merge(borrowing, on=["gene1", "gene2"])
    assert len(both) == 4950 and both.partial_correlation_x.equals(both.partial_correlation_y)
    assert tally(edges(study, 1, bandwidth=2, shared=True), truth)[1] > 0.4
    shuffles = (scenarios.shuffled(study, seed, [1]) for seed in range(10))
    assert sum(len(edges(noise, 1, bandwidth=2)) > 0 for noise in shuffles) <= 3


def test_a_time_course_has_only_the_shared_claim(capsys):
    truth = rm.random_graph(20, 20, seed=0)
    study = rm.time_course(rm.simulate_study({0: truth}, {0: 90}, seed=0), np.arange(90.0))
    networks = rm.analyse(study, bandwidth=np.inf, states=study.profiled()[:2])
    assert "too few samples of its own" in capsys.readouterr().out
    assert networks.to_frame().q_value.isna().all() and networks.supported.empty
    assert networks.only_supported(shared=True).edge_counts.min() > 5
    for refused in networks.only_supported, partial(rm.supported_edges, study, bandwidth=np.inf):
        with pytest.raises(ValueError, match="shared=True"):
            refused()


def test_near_copies_are_reported_as_they_are():
    X = np.random.default_rng(0).normal(size=(200, 8))
    X[:, 1] = X[:, 0] + 0.05 * X[:, 1]
    X[:, 2] = X[:, 0] + 0.05 * X[:, 2]
    found = rm.supported_edges(rm.Study(X, [0] * 200), pairs=[(0, 1), (1, 2)])
    wanted = rm.partial_correlations(np.linalg.inv(np.cov(X.T)))[found.gene1, found.gene2]
    np.testing.assert_allclose(found.partial_correlation, wanted, atol=0.05)
    assert tally(found[found.q_value <= 0.1], nx.Graph([(0, 1), (0, 2)])) == (2, 0)


def test_a_change_does_not_pass_through_a_gene_that_one_side_hardly_counts():
    """Ten chains u–w–v. On the second side w is scarce, and its link to v is turned round."""
    false = 0
    for seed in range(3):
        rng, sides = np.random.default_rng(seed), []
        for link, level in (0.4, 2), (-0.4, 0.04):
            chain = np.eye(3) - [[0, 0.4, 0], [0.4, 0, link], [0, link, 0]]
            Z = worlds.standard(block_diag(*[chain] * 10, np.eye(70)), 4000, rng)
            means = np.r_[[10, level, 10] * 10, [10] * 70]
            sides.append(worlds.poisson(Z, means, np.full(100, 0.6), rng))
        found = differences(worlds.two_states(*sides))
        false += ((found["gene1"] % 3 == 0) & (found["gene2"] - found["gene1"] == 2)).sum()
    assert false <= 6  # of 30; the sides must pool what they know of the neighbours
