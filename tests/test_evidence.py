"""The tests' promises, over a few seeds each; `make bench` measures them over many."""

import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import romgl_mini as rm
from benchmarks import scenarios
from benchmarks.scenarios import one_network, tally, two_networks, with_donors
from romgl_mini.evidence.estimate import estimate
from romgl_mini.evidence.observations import Observations

SEEDS = range(20)
RARELY = 5  # runs of 20 with a call; at one run in ten, more has a chance of 1%


@pytest.fixture(scope="module")
def paul():
    return rm.prepare(rm.datasets.paul(), quiet=True)


def runs_with_a_call(tables):
    return sum(len(table) > 0 for table in tables)


@pytest.mark.parametrize(
    "n, options, power",
    [
        (80, {}, 42),
        (300, {"graph": "hubs"}, 125),
        (300, {"noise": "heavy tails"}, 160),
        (300, {"noise": "log counts"}, 140),
        (300, {"smoothed": True}, 140),
    ],
)
def test_edges_keep_the_false_share_and_have_power(n, options, power):
    width = 2.5 if "smoothed" in options else None
    drawn = (one_network(n, seed, **options) for seed in SEEDS)
    test = partial(rm.supported_edges, bandwidth=width, states=[2], shared=bool(width))
    found = [tally(test(study), truth) for study, truth in drawn]
    true, false = np.mean(found, axis=0)
    assert false <= 0.12 and true >= power


@pytest.mark.parametrize("noise", ["Gaussian", "heavy tails", "sparse counts"])
@pytest.mark.parametrize("n", [10, 100])
def test_noise_seldom_gives_an_edge(n, noise):
    studies = (one_network(n, seed, "empty", noise)[0] for seed in SEEDS)
    assert runs_with_a_call(map(rm.supported_edges, studies)) <= RARELY


def test_a_few_skewed_genes_are_not_joined_by_their_skew():
    draws = (np.random.default_rng(seed).exponential(size=(4000, 5)) for seed in SEEDS)
    assert (
        runs_with_a_call(rm.supported_edges(rm.Study(X, [0] * 4000).as_is()) for X in draws)
        <= RARELY
    )


def test_q_values_are_benjamini_and_hochbergs_over_all_pairs(monkeypatch):
    study = one_network(60, 0, genes=40)[0]
    every = rm.supported_edges(study, fdr=1)
    assert len(every) == 780 == len(set(zip(every.gene1, every.gene2)))
    np.testing.assert_allclose(every.q_value, stats.false_discovery_control(every.p_value))
    pd.testing.assert_frame_equal(rm.supported_edges(study), every[every.q_value <= 0.1])
    weak = every.iloc[500]
    asked = rm.supported_edges(study, pairs=[(int(weak.gene2), int(weak.gene1))])
    assert asked.iloc[-1].q_value == weak.q_value
    monkeypatch.setattr("romgl_mini.evidence.screen.STRIP", 7)
    monkeypatch.setattr("romgl_mini.studies.samples.TABLE_ENTRIES", 0)
    in_strips = every.merge(rm.supported_edges(study, fdr=1), on=["gene1", "gene2"])
    np.testing.assert_allclose(in_strips.q_value_x, in_strips.q_value_y, rtol=0.01)


def test_two_genes_get_the_classical_p_value():
    X = np.random.default_rng(0).uniform(size=(50, 2)) @ [[1, 0.4], [0, 1]]
    (pair,) = rm.supported_edges(rm.Study(X, [0] * 50), fdr=1).itertuples()
    classical = stats.pearsonr(*X.T)
    assert pair.partial_correlation == pytest.approx(classical.statistic, abs=0.02)
    assert classical.pvalue <= pair.p_value < 1.5 * classical.pvalue


def partial_correlation(X, u, v, given):
    others = np.column_stack([np.ones(len(X)), X[:, sorted(set(given) - {u, v})]])
    left = X[:, [u, v]] - others @ np.linalg.lstsq(others, X[:, [u, v]])[0]
    return np.corrcoef(left.T)[0, 1]


@pytest.mark.parametrize("noise", [0, 0.7])
def test_the_estimate_is_least_squares_given_both_neighbourhoods(noise):
    """With noise, it is what the same genes give once that much noise is really added."""
    X = one_network(20_000 if noise else 60, 0, genes=12)[0].expression.to_numpy()
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    ones = np.ones(12)
    observed = Observations(X.T / np.sqrt(len(X)), len(X) - 1, ones == 0, ones, 0 * ones, None)
    graph = nx.gnm_random_graph(12, 20, seed=0)
    u, v = np.triu_indices(12, 1)
    lower = 1 / (1 + noise**2)
    found = estimate(observed, nx.to_scipy_sparse_array(graph), u, v, 0 * u + 59, lower)
    X = X + noise * np.random.default_rng(0).normal(size=X.shape)
    wanted = [partial_correlation(X, a, b, [*graph[a], *graph[b]]) for a, b in zip(u, v)]
    np.testing.assert_allclose(found.r, wanted, atol=0.02 if noise else 1e-3)


def test_the_shrinkage_is_undone():
    study, truth = one_network(300, 0)
    edges = rm.supported_edges(study, fdr=1)  # the pairs that pass are also the lucky ones
    rho = rm.partial_correlations(rm.precision_matrix(truth))
    wanted = rho[edges.gene1, edges.gene2]
    assert np.polyfit(wanted, edges.partial_correlation, 1)[0] == pytest.approx(1, abs=0.07)


def test_a_smoothed_state_reports_its_own_share():
    study = one_network(200, 0, smoothed=True)[0]
    edges = rm.supported_edges(study, bandwidth=2, states=[0, 2])
    assert edges.groupby("state").own_share.first().tolist() == pytest.approx([1 / 1.75, 1 / 2.5])


def test_many_genes_need_no_genes_by_genes_matrix():
    study = rm.Study(np.random.default_rng(0).normal(size=(20, 9000)), [0] * 20)
    tracemalloc.start()
    rm.supported_edges(study)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 9000**2 * 4 / 3


@pytest.mark.parametrize("each", [3, 30])
def test_donors_alone_make_no_edges_and_no_differences(each):
    donors = np.arange(240) // each
    noise = [with_donors(one_network(240, seed, "empty")[0], donors, 1, seed) for seed in SEEDS]
    assert runs_with_a_call(map(rm.supported_edges, noise)) <= RARELY
    same = [with_donors(two_networks((120, 120), s, 0)[0], donors, 1, s) for s in range(10)]
    assert runs_with_a_call(rm.differential_edges(study, 0, 1) for study in same) <= 3


def test_replicates_do_not_count_as_more_samples():
    study, truth = one_network(80, 0)
    X = np.repeat(study.expression.to_numpy(), 4, axis=0)
    X += 0.05 * X.std() * np.random.default_rng(0).normal(size=X.shape)
    for donors in np.arange(320) // 4, None:
        true, false = tally(rm.supported_edges(rm.Study(X, [0] * 320, donors=donors)), truth)
        assert false <= 0.15 and true >= 30


def test_donors_who_gave_both_states_leave_differences_to_be_found():
    study, changed = two_networks((600, 600), 0)
    paired = rm.Study(study.expression, study.states, donors=np.arange(1200) % 3)
    true, false = tally(rm.differential_edges(paired, 0, 1), changed)
    assert true >= 25 and false <= 0.2


def test_one_donor_a_side_cannot_show_a_difference():
    study = two_networks((600, 600), 0)[0]
    with pytest.warns(rm.DataWarning, match="1 donors against 1"):
        found = rm.differential_edges(
            rm.Study(study.expression, study.states, donors=study.states), 0, 1
        )
    assert found.empty


def test_the_tests_allow_for_what_adjustment_used():
    def adjusted(seed):
        covariates = pd.DataFrame(np.random.default_rng(seed + 99).normal(size=(40, 18)))
        return rm.adjust(one_network(40, seed, "empty", genes=12)[0], covariates)

    assert adjusted(0).freedom().sum() == pytest.approx(40 - 1 - 18)
    p_values = pd.concat(rm.supported_edges(adjusted(seed), fdr=1) for seed in SEEDS).p_value
    assert 0.02 < (p_values < 0.05).mean() < 0.07


def test_differences_keep_the_false_share_and_have_power():
    drawn = (two_networks((300, 300), seed) for seed in range(12))
    true, false = np.mean([tally(rm.differential_edges(s, 0, 1), t) for s, t in drawn], axis=0)
    assert false <= 0.12 and true >= 14


def test_each_sides_partial_correlation_is_near_its_truth():
    graphs = rm.evolve(rm.random_graph(50, 100, seed=0), nx.path_graph(2), 10, seed=0)
    found = rm.differential_edges(rm.simulate_study(graphs, {0: 900, 1: 1500}, seed=0), 0, 1)
    for side, graph in zip(["first", "second"], graphs.values()):
        rho = rm.partial_correlations(rm.precision_matrix(graph))[found.gene1, found.gene2]
        assert len(found) > 15 and np.abs(found[side] - rho).mean() < 0.04


def test_unequal_sizes_and_units_do_not_pose_as_rewiring():
    studies = (two_networks((25, 400), seed, swaps=0)[0] for seed in SEEDS)
    assert runs_with_a_call(rm.differential_edges(study, 0, 1) for study in studies) <= RARELY


def test_a_side_may_be_several_states_in_other_units():
    study, changed = two_networks((600, 600), 1)
    labels = np.repeat(list("abcd"), 300)
    X = study.expression * np.where(labels == "b", 100, 1)[:, None] + 9 * (labels == "c")[:, None]
    found = rm.differential_edges(rm.Study(X, labels).as_is(), ["a", "b"], ["c", "d"])
    true, false = tally(found, changed)
    assert true >= 25 and false <= 0.2


def test_real_cells_shuffled_or_split_give_nothing(paul):
    shuffles = (scenarios.shuffled(paul, seed) for seed in SEEDS)
    assert runs_with_a_call(rm.supported_edges(s, states=["GMP"]) for s in shuffles) <= RARELY
    splits = (scenarios.split(paul, "GMP", 0.3, seed) for seed in range(10))
    assert runs_with_a_call(rm.differential_edges(part, True, False) for part in splits) <= 3


def test_zeros_that_coincide_in_a_few_cells_are_not_edges(pbmc):
    small = pbmc.select(samples=pbmc.states.map(pbmc.sample_counts) < 20)
    shuffles = (scenarios.shuffled(small, seed) for seed in range(10))
    assert runs_with_a_call(map(rm.supported_edges, shuffles)) <= 3


def test_erythroid_edges_keep_their_sign_in_other_cells(paul):
    products = []
    for seed in range(4):
        halves = scenarios.split(paul, "Erythrocyte", 0.5, seed)
        found = rm.supported_edges(halves, states=[True])
        again = rm.supported_edges(halves, states=[False], pairs=zip(found.gene1, found.gene2))
        both = found.merge(again, on=["gene1", "gene2"])
        products += list(both.partial_correlation_x * both.partial_correlation_y)
    assert len(products) > 8 and np.mean(np.array(products) > 0) >= 0.85


def test_erythroid_and_monocyte_progenitors_hardly_differ_once_noise_is_allowed_for(paul):
    every = rm.differential_edges(paul, "Erythrocyte", "Monocytes", fdr=1)
    assert (every.q_value <= 0.1).sum() <= 2
    seen = (paul.expression > 0).groupby(paul.states).mean().loc[["Erythrocyte", "Monocytes"]].min()
    off = np.minimum(seen[every.gene1].to_numpy(), seen[every.gene2].to_numpy()) < 0.1
    assert every.barely_expressed.tolist() == off.tolist() and 0 < off.mean() < 1


def test_erk_and_akt_part_under_the_mek_inhibitor():
    study = rm.prepare(rm.datasets.sachs(), quiet=True)
    found = rm.differential_edges(study, "cd3_cd28", "cd3_cd28+u0126")
    pair = found.set_index(["gene1", "gene2"]).loc[("erk", "akt")]
    assert pair["first"] > 0.7 and abs(pair["second"]) < 0.15 and pair["q_value"] < 1e-20
    ax = rm.plot.differences(found, top=5)
    assert list(ax.lines[1].get_xdata()) == list(found["first"][:5])


def test_known_pairs_are_counted_against_random_pairs():
    study, truth = one_network(200, 0, genes=30)
    network, known = rm.fit_states(study, edges=40)[2], list(truth.edges)[::2]
    listing = pd.DataFrame([*known, *(pair[::-1] for pair in known), (3, 3), (1, "other")])
    (score,) = rm.score_known(network, listing).itertuples()
    assert score.known == sum(nx.Graph(known).has_edge(*edge) for edge in network.edges)
    random = (nx.gnm_random_graph(30, network.n_edges, seed) for seed in range(500))
    by_chance = np.mean([sum(graph.has_edge(*pair) for pair in known) for graph in random])
    assert score.chance == pytest.approx(by_chance, rel=0.1) and score.p_value < 1e-6


def test_known_pairs_choose_a_budget_near_the_truth_unless_they_are_unrelated():
    study, truth = one_network(400, 0)
    choice = rm.budget_from_known(study, list(truth.edges)[::3])
    assert 100 < choice.table.edges[choice.budget] < 300
    with pytest.warns(rm.DataWarning, match="chance"):
        rm.budget_from_known(study, rm.random_graph(100, 300, seed=5))


@pytest.mark.parametrize(
    "call, named",
    [
        (lambda s: rm.supported_edges(s, fdr=10), "fdr"),
        (lambda s: rm.supported_edges(s, states=[0], pairs=[(0, "x")]), "no genes 'x'"),
        (lambda s: rm.supported_edges(s.expression), "must be a Study"),
        (lambda s: rm.differential_edges(s, 0, [0, 1]), "share the states '0'"),
        (lambda s: rm.differential_edges(s, 0, "T"), "no samples of the states 'T'"),
        (lambda s: rm.differential_edges(s, 0, 1), "Too few samples of '1'"),
        (lambda s: rm.score_known(rm.fit_romgl(s.expression, 1), [("a", "b")]), "Name the genes"),
    ],
)
def test_errors_name_the_cause(call, named):
    with pytest.raises(ValueError, match=named):
        call(two_networks((30, 2), 0)[0])
