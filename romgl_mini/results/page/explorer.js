// The explorer: a state, perhaps a gene or a module, and whether to show unsupported edges.
"use strict";

const MOST_DRAWN = 2000; // more make a hairball, and a slow one
const chosen = { state: 0, gene: null, module: null, rest: false };

// Each state's edges come with the supported first, and then by strength.
for (const state of states) {
  const { gene1, gene2, partial_correlation, q_value, shared_q_value, stability } = state.edges;
  state.hasStability = Boolean(stability);
  state.edges = gene1.map((u, i) => ({
    u, v: gene2[i], rho: partial_correlation[i], q: +q_value?.[i], sharedQ: +shared_q_value?.[i], stability: +stability?.[i],
    weak: tested && i >= state.supported }));
  state.modules = new Map();
}
for (const [module, z, gene] of data.members) states[z].modules.set(gene, module);

const shownEdges = (state) => (tested && !chosen.rest ? state.edges.slice(0, state.supported) : state.edges);
const touches = (gene) => (edge) => edge.u === gene || edge.v === gene;
const ends = (edges) => new Set(edges.flatMap(({ u, v }) => [u, v]));

function choose(change, reframe = false) {
  Object.assign(chosen, change);
  find("#state").value = chosen.state;
  find("#rest").checked = chosen.rest;
  find("#faint").hidden = !chosen.rest;
  if ("gene" in change) find("#gene").value = genes[chosen.gene] ?? "";
  for (const button of document.querySelectorAll("#lineage button"))
    button.setAttribute("aria-pressed", +button.value === chosen.state);
  const [lineage, row] = [find("#lineage"), find('#lineage [aria-pressed="true"]')?.offsetTop ?? 0];
  lineage.scrollTop = Math.min(Math.max(lineage.scrollTop, row + 56 - lineage.clientHeight), row);
  draw(reframe);
  listNeighbours();
  listEdges();
}

function goTo(change) {
  choose(change, "gene" in change);
  find(".explorer").scrollIntoView();
  find("#drawing").focus({ preventScroll: true });
}

// Go to a gene, in the state where it has most edges if it has none in this one.
function goToGene(gene, go = goTo) {
  const degrees = states.map((state) => shownEdges(state).filter(touches(gene)).length);
  const state = degrees[chosen.state] || !degrees.some(Boolean) ? chosen.state : degrees.indexOf(Math.max(...degrees));
  go({ gene, state, module: null }, true);
}

const geneLink = (gene) => link(genes[gene], () => goToGene(gene));
const geneColumn = (title, gene) => ({ title, value: (row) => genes[gene(row)], show: (row) => geneLink(gene(row)) });

function draw(reframe) {
  const state = states[chosen.state];
  const all = shownEdges(state);
  const inModule = (gene) => state.modules.get(gene) === chosen.module;
  const focused = chosen.gene !== null || chosen.module !== null;
  const isNear = chosen.gene !== null ? touches(chosen.gene) : (edge) => inModule(edge.u) && inModule(edge.v);
  const near = focused ? all.filter(isNear).slice(0, MOST_DRAWN) : [];
  const edges = [...new Set([...all.slice(0, MOST_DRAWN), ...near])];
  const nearGenes = ends(near);
  const degrees = new Map(chosen.gene === null ? [] : [[chosen.gene, 0]]);
  for (const { u, v, weak } of edges) for (const gene of [u, v]) degrees.set(gene, (degrees.get(gene) ?? 0) + !weak);

  const layout = data.layouts[tested && !chosen.rest ? "supported" : "all"];
  const nodes = [...degrees].filter(([gene]) => layout[gene]);
  drawing.show(
    layout,
    nodes.map(([gene, degree]) => ({
      gene, size: Math.min(5 + 3.5 * Math.sqrt(degree), 20), colour: moduleColour(state.modules.get(gene)),
      rank: gene === chosen.gene ? 1e6 : degree,
      classes: gene === chosen.gene ? "chosen" : near.length && !nearGenes.has(gene) ? "far" : "" })),
    edges.map((edge) => ({
      u: edge.u, v: edge.v, width: Math.min(1.2 + 9 * Math.abs(edge.rho), 5), colour: edge.rho > 0 ? POSITIVE : NEGATIVE,
      classes: [edge.rho < 0 && "negative", edge.weak && "weak", near.length && (isNear(edge) ? "near" : "far")].filter(Boolean) })),
    reframe && (focused ? [...ends(states.flatMap((state) => shownEdges(state).filter(isNear)))] : []),
  );

  find("#drawing").dataset.empty = edges.length ? "" : state.edges.length ? "No edge is supported here. Tick the box above to see those that were fitted." : "No edges.";
  const fitted = counted(state.edges.length, "edge");
  const whose = data.onlyShared ? "its samples and any that it borrows" : "its own samples";
  const said = [tested ? `${whose} support ${some(state.supported)} of its ${fitted}.` : `${fitted}, untested.`];
  if (tested && !data.onlyShared && state.own < 1) said.push(`Together with its relatives', ${some(state.shared)}.`);
  if (state.own < 1) said.push(`Its own samples hold ${percent(state.own)} of the fit's weight.`);
  if (edges.length < all.length)
    said.push(`Of the ${whole(all.length)}, the first ${whole(MOST_DRAWN)} are drawn (supported, then strongest), with those of any gene that you pick. The table has them all.`);
  if (chosen.gene !== null) {
    const why = state.aside.includes(chosen.gene) ? ": it is constant, rare or a copy of another gene" : "";
    said.push(`${genes[chosen.gene]} has ${counted(near.length, tested && !chosen.rest ? "supported edge" : "edge")} here${why}.`);
  } else if (focused) said.push(`Module ${chosen.module} ${near.length ? "is picked out" : "is not found here"}.`);
  const clear = focused ? [" ", link("Clear", () => goTo({ gene: null, module: null }))] : [];
  find("#caption").replaceChildren(make("b", {}, `${state.name}: `), said.join(" "), ...clear);
}

function listNeighbours() {
  const [heading, place] = find("#neighbours").children;
  place.replaceChildren();
  heading.textContent = "";
  if (chosen.gene === null) return place.append(paragraph("Search for a gene, or pick one, to see its neighbours in every state."));
  const found = new Map();
  states.forEach((state, z) => {
    for (const edge of shownEdges(state).filter(touches(chosen.gene))) {
      const gene = edge.u + edge.v - chosen.gene;
      if (!found.has(gene)) found.set(gene, { gene, edges: [], score: 0 });
      found.get(gene).edges[z] = edge;
      found.get(gene).score += Math.abs(edge.rho) + (edge.weak ? 0.1 : 10);
    }
  });
  heading.textContent = `${genes[chosen.gene]} has ${counted(found.size, tested && !chosen.rest ? "supported neighbour" : "neighbour")} across the states`;
  if (!found.size) return;
  const columns = stateColumns((row, z) => {
    const { rho, weak } = row.edges[z] ?? {};
    const colour = weak ? "" : tint(rho > 0 ? POSITIVE : NEGATIVE, 3 * Math.abs(rho));
    return rho && { value: rho, text: weak ? `(${decimal(rho)})` : decimal(rho), colour };
  });
  place.append(
    paragraph(`Fitted partial correlations, which the fit shrinks towards zero${chosen.rest ? "; the unsupported are in brackets" : ""}. A gap is no evidence that a state lacks the edge.`),
    table("Neighbours", [geneColumn("Neighbour", (row) => row.gene), ...columns], [...found.values()].sort((a, b) => b.score - a.score)),
  );
}

function listEdges() {
  if (!find("#edges").open) return;
  const state = states[chosen.state];
  const columns = [
    geneColumn("Gene", (edge) => edge.u),
    geneColumn("Gene", (edge) => edge.v),
    number("Partial correlation", (edge) => edge.rho, decimal),
    tested && !data.onlyShared && number("q-value", (edge) => edge.q, small),
    tested && (data.onlyShared || state.own < 1) && number("Shared q-value", (edge) => edge.sharedQ, small),
    state.hasStability && number("Stability", (edge) => edge.stability, decimal),
  ];
  find("#edges div").replaceChildren(table("Edges", columns.filter(Boolean), shownEdges(state), 20));
}

// The lineage as an outline, a state to a row, so that any name fits and any tree can be tabbed.
function drawLineage({ names, states: fitted, rows, links }) {
  const step = Math.min(16, 110 / Math.max(1, ...rows.map(([, depth]) => depth)));
  const at = [];
  const entries = rows.map(([i, depth], row) => {
    at[i] = { x: 10 + step * depth, y: 14 + 28 * row };
    const style = `margin-left:${step * depth}px;width:calc(100% - ${step * depth}px)`;
    const parts = [dot(), make("span", {}, names[i])];
    if (fitted[i] < 0) return make("div", { className: "state", style, title: `${names[i]} has no network` }, ...parts);
    const onclick = () => choose({ state: fitted[i] });
    return make("button", { className: "state", style, title: names[i], value: fitted[i], onclick }, ...parts);
  });
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  const elbows = links.map((link) => link.map((i) => at[i]).sort((a, b) => a.y - b.y));
  path.setAttribute("d", elbows.map(([a, b]) => `M${a.x} ${a.y}V${b.y}H${b.x}`).join(""));
  svg.append(path);
  find("#lineage").append(make("div", {}, svg, ...entries));
}

function search(event) {
  event.preventDefault();
  const text = find("#gene").value.trim();
  const lower = genes.map((gene) => gene.toLowerCase());
  const wanted = text.toLowerCase();
  const gene = [genes.indexOf(text), lower.indexOf(wanted)].find((i) => i >= 0);
  if (text && gene !== undefined) return goToGene(gene, choose);
  choose({ gene: null, module: null }, true);
  if (!text) return;
  find("#gene").value = text;
  const like = range(genes.length).filter((i) => lower[i].includes(wanted)).slice(0, 8);
  const offers = like.flatMap((i) => [" ", geneLink(i)]);
  find("#caption").replaceChildren(`“${text}” is not among the ${counted(genes.length, "gene")}.`, like.length ? " Try:" : "", ...offers);
}

states.forEach((state, z) => find("#state").append(new Option(state.name, z)));
genes.forEach((gene) => find("#genes").append(new Option("", gene)));
if (data.lineage) drawLineage(data.lineage);
find("#lineage").hidden = !data.lineage;
find(".switch").hidden = !tested;
find("#state").onchange = ({ target }) => choose({ state: +target.value });
find("#rest").onchange = ({ target }) => choose({ rest: target.checked }, true);
find("#edges").ontoggle = listEdges;
// A notebook's sandbox forbids forms to submit; Enter still clicks the button.
find("#search button").onclick = search;
find("#gene").oninput = (event) => [undefined, "insertReplacementText"].includes(event.inputType) && search(event);
drawing.onPick((gene) => choose({ gene, module: null }));
drawing.cy.resize();

// Open on the state with the most evidence of its own.
const evidence = states.map((state) => (+state.own || 0.01) * (tested ? state.supported : state.size));
choose({ state: evidence.indexOf(Math.max(...evidence)) }, true);
