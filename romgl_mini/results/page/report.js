// The report's tables.
"use strict";

const trusted = tested ? "supported" : "fitted (and untested)";
const stateColumn = (title, state) => ({
  title,
  value: (row) => states[state(row)].name,
  show: (row) => link(states[state(row)].name, () => goTo({ state: state(row) })),
});
const countCell = (value, most) => (value ? { value, text: whole(value), colour: tint("#0072b2", value / most) } : null);

function statesSection() {
  const unfitted = (z) => states[z].passing - states[z].supported;
  const anyUnfitted = range(states.length).some((z) => unfitted(z) > 0);
  const support = (title, claim, colour) => ({
    title,
    value: (z) => states[z][claim],
    show: (z) => bar(states[z][claim] / states[z].edges.length, colour, `${some(states[z][claim])} of ${whole(states[z].edges.length)}`),
  });
  const share = ({ own, pooled }) => bar(own, "#566070", percent(own) + (pooled && own < 1 ? ", pooled" : ""));
  const columns = [
    stateColumn("State", (z) => z),
    !tested && number("Edges, untested", (z) => states[z].edges.length),
    tested && !data.onlyShared && support("Supported edges", "supported", "#0072b2"),
    tested && (data.onlyShared || smoothed) && support("With its relatives", "shared", "#56b4e9"),
    { title: "Own share", value: (z) => +states[z].own, show: (z) => share(states[z]) },
    states[0].samples !== null && number("Samples", (z) => states[z].samples),
    number("With those borrowed", (z) => states[z].size),
    anyUnfitted && number("Pass, but not fitted†", unfitted),
  ];
  const note = `† Every pair of genes is tested. These pass, though the fit left them out; ${data.onlyShared ? "shared" : "supported"}.tsv lists them.`;
  return [table("States", columns.filter(Boolean), range(states.length), 60), anyUnfitted ? make("small", {}, note) : ""];
}

function differencesSection() {
  const found = data.differences;
  if (!found)
    return [paragraph("No states were compared. Two fits of one network differ in most of their weak edges, so an edge that is drawn in one state alone is not yet a difference. To test two states, add --compare A B.")];
  const between = `between ${found.sides.join(" and ")}`;
  if (!found.count) return [paragraph(`No pair of genes differs ${between} at this false discovery rate. Differences take many samples to show, so the networks may still differ.`)];
  const side = (title, values) => ({
    ...number(title, (i) => values[i], decimal),
    colour: (i) => tint(values[i] > 0 ? POSITIVE : NEGATIVE, 2 * Math.abs(values[i])),
  });
  const columns = [
    ...(found.within ? [{ title: "Within", value: (i) => found.within[i] }] : []),
    geneColumn("Gene", (i) => found.gene1[i]),
    geneColumn("Gene", (i) => found.gene2[i]),
    side(found.sides[0], found.first),
    side(found.sides[1], found.second),
    number("q-value", (i) => (found.q_value ?? found.permutation_q_value)[i], small),
    { title: "Caution", value: (i) => (found.barely_expressed[i] ? "barely expressed" : "") },
  ];
  const cut = found.count > found.first.length ? ` The surest ${whole(found.first.length)} are here, and all in differences.tsv.` : "";
  return [
    paragraph(`The partial correlation differs ${between} in ${counted(found.count, "pair")}, judged on their own samples alone. Where a gene is barely expressed on one side, the difference may be one of expression and not of wiring.${cut}`),
    table("Differences", columns, range(found.first.length)),
  ];
}

function hubsSection() {
  if (!data.hubs.length) return [paragraph(`There are no ${trusted} edges, and so no hubs.`)];
  const most = Math.max(...data.hubs[0].slice(1));
  const columns = [geneColumn("Gene", (row) => row[0]), ...stateColumns((row, z) => countCell(row[z + 1], most))];
  const caution = tested ? " A state with more samples has more power, and so higher counts." : "";
  return [paragraph(`The genes with the most ${trusted} edges in any one state.${caution}`), table("Hubs", columns, data.hubs)];
}

function modulesSection() {
  const modules = [];
  for (const [module, z, gene] of data.members) {
    const row = (modules[module - 1] ??= { module, sizes: states.map(() => 0), counts: new Map() });
    row.sizes[z] += 1;
    row.counts.set(gene, (row.counts.get(gene) ?? 0) + 1);
  }
  if (!modules.length) return [paragraph(`No three genes are joined by ${trusted} edges, so there are no modules.`)];
  const most = modules.reduce((most, row) => Math.max(most, ...row.sizes), 1);
  const open = ({ module, sizes }) => {
    const state = () => (sizes[chosen.state] ? chosen.state : sizes.indexOf(Math.max(...sizes)));
    return make("span", { className: "bar" }, link(`Module ${module}`, () => goTo({ module, state: state(), gene: null })), dot(moduleColour(module)));
  };
  const members = ({ counts }) => {
    const all = [...counts].sort((a, b) => b[1] - a[1]).map(([gene]) => gene);
    const links = (some) => some.flatMap((gene) => [geneLink(gene), " "]);
    const rest = link(`and ${whole(all.length - 8)} more`, () => {
      const others = links(all.slice(8));
      rest.replaceWith(...others);
      others[0].focus();
    });
    return make("span", {}, ...links(all.slice(0, 8)), all.length > 8 ? rest : "");
  };
  const columns = [
    { title: "Module", value: (row) => row.module, show: open },
    { title: "Genes, the most constant first", kind: "members", value: (row) => row.counts.size, show: members },
    ...stateColumns((row, z) => countCell(row.sizes[z], most)),
  ];
  const caution = smoothed ? " States that share samples will share modules." : "";
  return [
    paragraph(`Groups of genes that ${trusted} edges join mostly to one another, with their number of genes in each state. Groups that overlap from state to state count as one module. The grouping itself is not tested.${caution}`),
    table("Modules", columns, modules, 10),
  ];
}

function similaritySection() {
  const pairs = range(states.length).flatMap((b) => range(b).map((a) => ({ a, b, seen: +data.similarity[a][b], chance: +data.shuffled?.[a][b] })));
  if (!pairs.length) return [paragraph("There is only one state.")];
  const opening = "The fitted edges that two states have in common, as a share of the edges in either (the Jaccard similarity).";
  if (!data.shuffled && states.some((state) => state.own !== 1))
    return [paragraph("These states may share samples, which makes networks alike by itself. The control for that needs the study, so no similarity is shown. Pass study= to rm.write_results.")];
  const share = (title, key, colour) => ({ title, value: (pair) => pair[key], show: (pair) => bar(pair[key], colour, decimal(pair[key])) });
  const columns = [stateColumn("State", (pair) => pair.a), stateColumn("State", (pair) => pair.b), share("Similarity", "seen", "#0072b2")];
  if (data.shuffled) columns.push(share("From shared samples alone", "chance", "#566070"));
  const control = data.shuffled
    ? "States that borrow the same samples are alike for that reason alone. To show by how much, each gene was shuffled within each state, which leaves no true edge, and the networks were fitted again with the same weights and sizes. That is one shuffle, so a small gap means little."
    : "These states share no samples.";
  return [paragraph(`${opening} ${control}`), table("Similarity", columns, pairs.sort((p, q) => (q.seen || 0) - (p.seen || 0)), 10)];
}

const smoothed = states.some((state) => state.own < 1);
const sections = { states: statesSection, differences: differencesSection, hubs: hubsSection, modules: modulesSection, similarity: similaritySection };
for (const [id, build] of Object.entries(sections)) find(`#${id}`).append(...build());
