"""report.html in Chromium: it shows the networks' own numbers, offline, and names stay text."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import romgl_mini as rm

GENE, STATE = "</script><img src=x>$title", '<b>T</b> & "co"'
LINEAGE = nx.DiGraph([("root", "stem"), ("stem", "B"), ("stem", STATE)])
DRAWN = (
    """drawing.cy.edges().map((e) => [e.source(), e.target()].map((n) => genes[n.data("gene")]))"""
)
PLACES = """Object.fromEntries(drawing.cy.nodes().map((n) => [n.id(), n.renderedPosition()]))"""


@pytest.fixture(scope="module")
def study():
    graphs = rm.evolve(rm.hub_graph(40, 40, 0, hubs=2), LINEAGE, 12, 0)
    study = rm.simulate_study(graphs, {"stem": 40, "B": 500, STATE: 600}, LINEAGE, 0)
    named = study.expression.rename(columns=lambda u: f"g{u}" if u else GENE)
    return study.with_expression(named).noting("Simulated <i>here</i>.")


@pytest.fixture(scope="module")
def networks(study):
    widths = {"stem": 2, "B": None, STATE: None}
    return rm.analyse(study, edges=70, bandwidth=widths, compare=["B", STATE], quiet=True)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Write and open a report. A script error or a request for anything else fails the test."""
    monkeypatch.setattr(rm.plot, "overview", lambda networks: Figure((0.1, 0.1)))
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda r: r.url.endswith("report.html") or faults.append(r.url))

    def visit(networks, width=1200, **options):
        page.set_viewport_size({"width": width, "height": 800})
        if isinstance(networks, str):
            page.set_content(networks)
        else:
            page.goto(rm.write_results(networks, tmp_path, overwrite=True, **options)[0].as_uri())
        return page

    yield visit
    page.close()
    assert not faults


def rows(page, section):
    cells = "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    return page.locator(f"#{section} tbody tr").evaluate_all(cells)


def drawn(page):
    return set(map(frozenset, page.evaluate(DRAWN)))


def test_it_opens_with_the_answer_and_names_stay_text(visit, networks, study):
    page, edges = visit(networks, study=study), networks.to_frame()
    passing = edges[edges.q_value <= 0.1].groupby("state").size()
    assert f"support {passing.sum()} of the {len(edges)} fitted" in page.inner_text("h1")
    assert "Simulated <i>here</i>." in page.inner_text("header")
    shared = edges[edges.shared_q_value <= 0.1].groupby("state").size()
    for row, (z, net) in zip(rows(page, "states"), networks.items(), strict=True):
        assert row[:3] == [z, f"{passing[z]} of {net.n_edges}", f"{shared[z]} of {net.n_edges}"]
        assert row[3:5] == [f"{net.own_share:.0%}", str(study.sample_counts[z])]
    assert rows(page, "differences")[0][:2] == networks.differences.iloc[0, :2].tolist()
    assert [row[0] for row in rows(page, "hubs")] == [*rm.hubs(networks.only_supported(), 12).index]
    first, second, seen, control = rows(page, "similarity")[0]
    assert float(seen) == pytest.approx(rm.jaccard(networks[first], networks[second]), abs=0.006)
    wanted = rm.shuffled_similarity(networks, study).loc[first, second]
    assert float(control) == pytest.approx(wanted, abs=0.006)
    assert "bandwidth of 2" in page.inner_text("#methods") and not page.locator("img").count()


def test_states_share_a_layout_and_supported_edges_come_first(visit, networks):
    page, sure, places = visit(networks), networks.only_supported(), {}
    for state in networks:
        page.locator("#lineage").get_by_role("button", name=state, exact=True).click()
        assert drawn(page) == rm.edge_set(sure[state])
        for gene, place in page.evaluate(PLACES).items():
            assert places.setdefault(gene, place) == place
    gene, place = next(iter(page.evaluate(PLACES).items()))
    page.click("#drawing", position=place)
    assert page.input_value("#gene") == networks[STATE].genes[int(gene[1:])]
    page.check("#rest")
    assert drawn(page) == rm.edge_set(networks[STATE]) > rm.edge_set(sure[STATE])
    page.get_by_role("button", name="Module 1", exact=True).click()
    module = rm.modules(sure).query("module == 1 and state == @STATE")
    lit = page.evaluate('drawing.cy.nodes().not(".far").map((n) => genes[n.data("gene")])')
    assert set(lit) == set(module["gene"])


def test_a_phone_and_a_keyboard_are_enough(visit, networks, study):
    page = visit(networks, 360, study=study)
    page.focus("#state")
    page.keyboard.press("Home")
    assert page.inner_text("#caption").startswith("stem:")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{GENE.upper()}\n")
    wanted = rm.neighbours(networks.only_supported(), GENE)
    assert len(listed := rows(page, "neighbours")) == min(len(wanted), 12) > 0
    for gene, *cells in listed:
        values = [float(cell.replace("−", "-") or "nan") for cell in cells]
        np.testing.assert_allclose(values, wanted.loc[gene], atol=0.006)
    zoom = page.evaluate("drawing.cy.zoom()")
    page.press("#drawing", "+")
    assert page.evaluate("drawing.cy.zoom()") > zoom
    for order in ["40", "500", "600"], ["600", "500", "40"]:
        page.get_by_role("button", name="Samples", exact=True).press("Enter")
        assert [row[4] for row in rows(page, "states")] == order
    page.fill("#gene", "nothing")
    page.press("#gene", "Enter")
    assert "not among the 40 genes" in page.inner_text("#caption")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_results_with_only_the_shared_claim_say_so_and_draw_it(visit):
    old = rm.read_results(Path(__file__).parent / "format_2" / "results")
    page = visit(old)
    assert "version 0.2.0" in page.inner_text("header")
    assert "With its relatives" in page.inner_text("#states thead")
    assert "Supported" not in page.inner_text("#states thead")
    page.select_option("#state", label="stem")
    assert len(drawn(page)) == old.only_supported(shared=True)["stem"].n_edges > 0
    assert len(rows(page, "differences")) == len(old.differences) > 0


def test_it_says_when_nothing_is_supported_tested_or_controlled(visit, study):
    noise = rm.Study(np.random.default_rng(0).normal(size=(40, 30)), ["B", "T"] * 20)
    page = visit(rm.analyse(noise, quiet=True))
    assert "support none" in page.inner_text("h1") and not drawn(page)
    assert "no modules" in page.inner_text("#modules")
    assert "No pair" in page.inner_text("#differences")
    page = visit(rm.fit_states(study, edges=20, bandwidth=2))
    assert "not been tested" in page.inner_text("h1") and len(drawn(page)) >= 19
    assert "needs the study" in page.inner_text("#similarity") and not rows(page, "similarity")
    page = visit(rm.fit_states(noise, "mb-naive", penalty=99))
    assert "0 edges" in page.inner_text("#caption")


def test_a_dense_network_is_drawn_in_part_but_searched_in_full(visit):
    upper = np.triu(np.random.default_rng(0).normal(0, 0.1, (320, 320)), 1)
    rho, genes = sparse.csr_array(upper + upper.T), [f"g{u}" for u in range(320)]
    network = rm.Network("ROMGL", genes, rho, rho, np.ones(320), 0.1, 9.0, 0, 500, [], [], [])
    page = visit(rm.view(network).html)
    strongest = network.to_frame().head(2000)
    assert drawn(page) == set(map(frozenset, zip(strongest.gene1, strongest.gene2)))
    assert "Of the 51,040, the first 2,000 are drawn" in page.inner_text("#caption")
    page.fill("#gene", "g7")
    page.press("#gene", "Enter")
    assert sum("g7" in edge for edge in drawn(page)) == 319


def test_the_notebook_view_works_in_its_frame(visit, networks):
    frame = visit(rm.view(networks)._repr_html_()).frame_locator("iframe")
    frame.locator("#gene").fill(GENE)
    frame.locator("#gene").press("Enter")
    assert frame.locator("#neighbours h3").inner_text().startswith(f"{GENE} has")
    assert not frame.locator("header").is_visible()
