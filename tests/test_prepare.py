"""Data as biologists have it gives the clean data's network, and clean data is left alone."""

import anndata
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import romgl_mini as rm

TRUTH = rm.random_graph(100, 100, seed=1)
Z = rm.sample_ggm(rm.precision_matrix(TRUTH), 200, seed=1)
Z /= Z.std(axis=0)
BATCHES = np.arange(200) % 3


def study_of(X, states="A", **info):
    X = pd.DataFrame(X).add_prefix("s", axis=0)
    return rm.Study(X, np.resize(states, len(X)), sample_info=pd.DataFrame(info, X.index))


def true_edges(study, state="A"):
    return sum(TRUTH.has_edge(*edge) for edge in rm.fit_states(study, edges=100)[state].edges)


def spoilt(kind, rng):
    X = 8 + Z
    if kind == "counts":
        depth = rng.lognormal(0, 0.6, (200, 1))
        return study_of(rng.poisson(depth * np.exp(rng.uniform(4, 7, 100) + 0.5 * Z)))
    if kind == "batches":
        return study_of(X + 2 * rng.normal(size=(3, 100))[BATCHES], batch=BATCHES)
    if kind == "intensities":
        return study_of(2**X)
    X[7] = {"noisy": 8 + 12 * rng.normal(size=100), "zero": 0, "unlogged": 2 ** X[7]}[kind]
    return study_of(X)


@pytest.mark.parametrize(
    "kind, refusal, said, step",
    [
        ("counts", "raw counts", "depth", "normalise"),
        ("intensities", "unlogged", "log2", "normalise"),
        ("batches", "'batch'", "3 batches", "batch"),
        ("noisy", "'s7'", "'s7'", "outliers"),
        ("zero", "'s7'", "'s7'", "outliers"),
        ("unlogged", "'s7'", "'s7'", "outliers"),
    ],
)
def test_spoilt_data_is_refused_or_mended(kind, refusal, said, step, capsys):
    study, clean = spoilt(kind, np.random.default_rng(0)), true_edges(study_of(Z))
    for relative in rm.cross_validate, rm.analyse, true_edges:
        with pytest.raises(ValueError, match=f"{refusal}.*rm.prepare.*as_is"):
            relative(study)
    prepared = rm.prepare(study)
    assert true_edges(prepared) >= clean - (8 if kind == "counts" else 2)
    assert len(prepared.history) == 1 and said in prepared.history[0]
    assert capsys.readouterr().out.split() == prepared.history[0].split()
    left = rm.prepare(study, mixtures=False, **{step: False, "outliers": False})
    pd.testing.assert_frame_equal(left.expression, study.expression)
    assert true_edges(left) == true_edges(study.as_is()) < true_edges(prepared)


def test_the_edge_test_bears_a_wild_sample_but_not_raw_counts():
    rng, clean = np.random.default_rng(0), rm.supported_edges(study_of(Z))
    for kind in "noisy", "zero":
        found = rm.supported_edges(spoilt(kind, rng))
        assert len(found.merge(clean, on=["gene1", "gene2"])) > 0.85 * max(len(found), len(clean))
    for kind, cause in ("counts", "raw counts"), ("unlogged", "'s7'"):
        with pytest.raises(ValueError, match=cause):
            rm.supported_edges(spoilt(kind, rng))


@pytest.mark.parametrize("n", [4, 6, 15, 60, 1500])
@pytest.mark.parametrize("p", [2, 5, 40, 600])
def test_clean_data_raises_no_false_alarm(n, p):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(2 * n, p)) * np.repeat([1, 1.5], n)[:, None]
        X = [X, 8 + X.round(1), 1000 + 50 * X, X * rng.lognormal(0, 2, p)][seed]
        study = study_of(X, np.repeat(["A", "B"], n))
        prepared = rm.prepare(study, quiet=True)
        assert prepared.history == () and prepared.expression.equals(study.expression)


def test_a_small_state_in_large_units_is_not_taken_for_unlogged_data():
    X = (8 + Z) * np.where(np.arange(200) < 170, 1, 9)[:, None]
    assert rm.prepare(study_of(X, ["A"] * 170 + ["B"] * 30)).history == ()


def test_real_data_that_is_ready_is_left_alone(dmap):
    assert rm.prepare(dmap, batch=False).expression.equals(dmap.expression)
    assert rm.prepare(dmap).history == ("Removed the shifts of 6 batches.",)


def test_preparing_twice_changes_nothing_more():
    once = rm.prepare(rm.datasets.paul())
    assert once.expression.shape == (2660, 240)
    assert rm.prepare(once).expression.equals(once.expression)


def test_negative_intensities_keep_their_order():
    X = 2 ** (8 + 2 * Z) + np.random.default_rng(0).normal(0, 30, Z.shape)
    logged = rm.prepare(study_of(X)).expression
    assert logged.rank().equals(study_of(X).expression.rank()) and logged.max(axis=None) < 20


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("fit", [rm.fit_mb, rm.fit_space, rm.fit_romgl])
def test_rare_genes_get_no_edges_and_are_named(fit, scaled):
    rng = np.random.default_rng(0)
    rare = np.zeros((200, 60))
    for gene in rare.T:
        gene[rng.choice(12, rng.integers(1, 6), replace=False)] = rng.uniform(1, 3)
    X = np.hstack([Z, rare])
    X = (X - X.mean(axis=0)) / X.std(axis=0) if scaled else X
    with pytest.warns(rm.DataWarning, match="handful.*'100'"):
        network = fit(X, 0.6)
    assert network.rare_genes == list(range(100, 160)) and network.edges == fit(Z, 0.6).edges
    assert fit(X, 0.6, keep_rare=True).degrees[100:].any()
    assert list(rm.common_genes(study_of(X), 10).expression) == list(range(100))
    adjusted = rm.adjust(study_of(X), batches=BATCHES).as_is()
    assert rm.fit_states(adjusted, budget=5)["A"].rare_genes == network.rare_genes


def test_a_gene_that_is_off_in_a_state_borrows_no_edges():
    X, states = pd.DataFrame(Z.copy()), ["A"] * 170 + ["B"] * 30
    hub = max(TRUTH, key=TRUTH.degree)
    X.loc[170:, hub] = 0
    networks = rm.fit_states(rm.Study(X, states, nx.path_graph("AB")), edges=100, bandwidth=3)
    assert networks["B"].rare_genes == [hub] and networks["A"].degrees[hub] > 2


def test_the_blood_cells_strongest_edges_rest_on_many_cells(pbmc):
    large = pbmc.sample_counts.index[pbmc.sample_counts > 50]
    for state, network in rm.fit_states(pbmc, edges=765, bandwidth=3, states=large).items():
        seen, top = pbmc.expression[pbmc.states == state] > 0, network.to_frame().head(20)
        both = (seen[top.gene1].to_numpy() & seen[top.gene2].to_numpy()).sum(axis=0)
        assert (both <= 2).sum() <= 4


def test_rounding_error_is_never_an_edge():
    for seed in range(10):
        X = np.random.default_rng(seed).normal(size=(3, 60))
        try:
            assert rm.fit_romgl(X, edges=15).to_frame().partial_correlation.abs().min() > 1e-7
        except rm.FitError as error:
            assert "samples" in str(error) or "tie" in str(error)
    assert rm.fit_romgl(Z, 1e-9).n_edges == 0


def test_a_tiny_state_is_left_out_and_shrinks_no_other():
    prepared = rm.prepare(study_of(Z, ["A"] * 192 + ["B"] * 3 + ["C"] * 5))
    assert "states 'B'" in prepared.history[0]
    counts = rm.analyse(prepared).edge_counts
    assert list(counts.index) == ["A", "C"] and counts["A"] >= 99 > counts["C"]
    with pytest.raises(ValueError, match="Too few samples"):
        rm.prepare(study_of(Z[:6], ["A", "B"]))


def test_genes_are_chosen_by_the_states_that_will_be_fitted():
    X = Z[:, :4] * np.where(np.arange(200)[:, None] % 2, [9, 9, 1, 1], [1, 1, 2, 2])
    assert list(rm.prepare(study_of(X, ["A", "B"]), genes=2).expression) == [0, 1]
    assert list(rm.prepare(study_of(X, ["A", "B"]), genes=2, states=["A"]).expression) == [2, 3]
    wide = study_of(np.random.default_rng(0).normal(size=(8, 2100)))
    assert [len(rm.prepare(wide, genes=g).table[2]) for g in (True, False)] == [2000, 2100]


def test_donors_are_found_and_their_means_removed():
    rng, donors = np.random.default_rng(0), np.arange(200) // 25
    study = study_of(Z + 2 * rng.normal(size=(8, 100))[donors], Patient_ID=donors)
    assert true_edges(rm.prepare(study)) >= true_edges(study_of(Z)) - 3
    assert rm.prepare(study, donors=False, mixtures=False).history == ()


def test_covariates_match_least_squares():
    rng = np.random.default_rng(0)
    age, sex, state = rng.uniform(20, 80, 200), rng.choice(list("FM"), 200), np.arange(200) // 120
    X = Z + np.outer(age, rng.normal(size=100))
    X[120:, 0] = 0
    study = study_of(X, state, age=age.astype(str), sex=sex, run=BATCHES)
    design = np.column_stack([age, np.eye(12)[6 * state + 3 * (sex == "F") + BATCHES]])
    left = X - design @ np.linalg.lstsq(design, X)[0]
    left[:, 0] = 0
    left[:120, 0] = X[:120, 0] - design[:120] @ np.linalg.lstsq(design[:120], X[:120, 0])[0]
    in_turn = rm.adjust(rm.adjust(study, batches="run"), ["sex", "age"])
    for adjusted in rm.adjust(study, ["age", "sex"], batches="run"), in_turn:
        np.testing.assert_allclose(adjusted.deviations(), left, atol=1e-8)
        assert adjusted.freedom().sum() == pytest.approx(200 - 13)


def test_hidden_factors_are_removed_on_request():
    rng = np.random.default_rng(0)
    study = study_of(Z + rng.normal(size=(200, 2)) @ rng.normal(size=(2, 100)))
    assert true_edges(rm.prepare(study, hidden=2)) > 70 > 30 > true_edges(rm.prepare(study))


def test_a_batch_for_each_sample_is_refused_if_asked_for_and_skipped_if_guessed():
    study = study_of(Z, age=np.arange(200) % 150, batch=np.arange(200))
    for column in "age", "batch":
        with pytest.raises(ValueError, match="covariates"):
            rm.prepare(study, batch=column)
    assert rm.prepare(study).expression.equals(study.expression)


def test_sparse_data_stays_sparse_until_genes_are_chosen(monkeypatch):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(-1, 1, 400) * rng.lognormal(0, 0.4, (300, 1)))
    counts[5] = 0
    dense = study_of(counts, ["A", "B"]).expression.add_prefix("g")
    obs = pd.DataFrame({"type": ["A", "B"] * 150}, dense.index)
    wanted = rm.prepare(rm.Study(dense, obs["type"]), genes=50, min_cells=5)
    cells = anndata.AnnData(sparse.csr_matrix(counts), obs, pd.DataFrame(index=dense.columns))
    monkeypatch.setattr("romgl_mini.studies.tables.MAX_VALUES", counts.size // 2)
    found = rm.prepare(rm.Study(cells, "type"), genes=50, min_cells=5)
    pd.testing.assert_frame_equal(found.expression, wanted.expression, rtol=1e-5)
    assert found.history == wanted.history


def test_a_correlation_matrix_and_a_whole_study_are_refused_by_name():
    with pytest.raises(ValueError, match="correlation or covariance matrix"):
        rm.fit_romgl(pd.DataFrame(Z[:, :20]).corr().round(3), 1)
    with pytest.raises(ValueError, match="AnnData.*rm.Study"):
        rm.fit_romgl(anndata.AnnData(Z), 1)


def test_a_sample_sheet_is_matched_by_its_column_of_names():
    X = study_of(Z[:9]).expression
    sheet = pd.DataFrame({"sample": X.index, "state": list("aaabbbccc")})
    shuffled = sheet.sample(frac=1, random_state=0).reset_index(drop=True)
    assert rm.Study(X, "state", sample_info=shuffled).states.tolist() == list("aaabbbccc")
    with pytest.raises(ValueError, match="'s3' are missing"):
        rm.Study(X, "state", sample_info=shuffled.replace("s3", "s_3"))


@pytest.mark.parametrize("labels", [(False, True), (("B", 1), ("B", 2)), (1.5, "x")])
def test_any_labels_serve_as_states(labels, tmp_path):
    study = rm.Study(Z[:, :20], [labels[0]] * 120 + [labels[1]] * 80, nx.path_graph(labels))
    assert study.sample_counts.tolist() == [120, 80]
    networks = rm.analyse(rm.prepare(study), edges=10, bandwidth=1, stability=2)
    assert networks[labels[1]].edges == rm.fit_romgl(Z[120:, :20], edges=10).edges
    assert networks.to_frame().state.unique().tolist() == list(labels)
    assert rm.write_results(networks, tmp_path, study=study)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, "nan", ""])
def test_a_missing_label_is_no_state(missing):
    with pytest.raises(ValueError, match="'9' have no state"):
        rm.Study(Z[:10], ["A"] * 9 + [missing])
