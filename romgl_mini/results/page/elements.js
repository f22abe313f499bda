// The data, and the parts that the page is built of. A name only ever becomes a text node.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const { genes, states } = data;
const tested = data.fdr !== null;
const find = (selector) => document.querySelector(selector);

const MODULE_COLOURS = ["#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#d55e00", "#999933", "#882255",
  "#332288", "#66c61c", "#7a4b22", "#e41a4c", "#a66bff", "#115533", "#12c7c7", "#d8c200"];
const [POSITIVE, NEGATIVE, GREY] = ["#b35806", "#542788", "#8b95a3"];
const moduleColour = (module) => (module ? MODULE_COLOURS[(module - 1) % MODULE_COLOURS.length] : GREY);

const known = Number.isFinite;
const whole = (x) => (known(x) ? Math.round(x).toLocaleString("en-GB") : "–");
const some = (n) => (n ? whole(n) : "none");
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const decimal = (x) => (known(x) ? x.toFixed(2).replace(/^-(?=0.00)/, "").replace("-", "−") : "–");
const percent = (x) => (!known(x) ? "unknown" : x > 0 && x < 0.005 ? "<1%" : `${Math.round(100 * x)}%`);
const small = (x) => (!known(x) ? "–" : x < 0.001 ? "<0.001" : x.toFixed(3));
const range = (n) => Array.from({ length: n }, (_, i) => i);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const paragraph = (...text) => make("p", {}, ...text);
const link = (text, onclick) => make("button", { className: "link", onclick }, text);
const dot = (colour) => make("i", { className: "dot", style: colour ? `background:${colour}` : "" });

function bar(share, colour, text) {
  const style = `background:linear-gradient(90deg,${colour} ${100 * (+share || 0)}%,#e3e7ec 0)`;
  return make("span", { className: "bar" }, make("i", { style }), text);
}

// A cell's background, for a strength from 0 to 1. It stays pale enough for dark text.
const tint = (colour, strength) => colour + Math.round(16 + 110 * Math.min(strength, 1)).toString(16);

const number = (title, value, format = whole) => ({ title, value, show: (row) => format(value(row)), kind: "number" });

// A column for each state, from a function of a row and a state that gives {value, text, colour}.
const stateColumns = (cell) =>
  states.map((state, z) => ({
    title: state.name,
    kind: "heat",
    value: (row) => cell(row, z)?.value,
    show: (row) => cell(row, z)?.text ?? "",
    colour: (row) => cell(row, z)?.colour,
  }));

// A table that sorts, and shows its rows a few at a time. A column has a title and a value for
// each row, and perhaps what to show in its place, a kind and a colour.
function table(label, columns, rows, shown = 12) {
  const body = make("tbody");
  const more = make("button", { className: "more", onclick: () => fill((shown += 100)) });
  const heads = columns.map((column) => {
    const button = make("button", { onclick: () => sort(column, head) }, column.title);
    const head = make("th", { scope: "col", className: column.kind ?? "" }, button);
    return head;
  });

  function cell(row, { kind = "", value, show = value, colour }) {
    return make("td", { className: kind, style: `background-color:${colour?.(row) ?? ""}` }, show(row));
  }
  function fill() {
    body.replaceChildren(...rows.slice(0, shown).map((row) => make("tr", {}, ...columns.map((c) => cell(row, c)))));
    more.hidden = rows.length <= shown;
    more.textContent = `Show more (${whole(shown)} of ${whole(rows.length)} shown)`;
  }
  function sort({ value, kind }, head) {
    const descending = head.ariaSort ? head.ariaSort === "ascending" : kind === "heat";
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const collate = new Intl.Collator("en", { numeric: true }).compare;
    const order = (a, b) => (typeof a === "string" ? collate(a, b) : a - b) * (descending ? -1 : 1);
    const blank = (x) => x == null || Number.isNaN(x);
    const keyed = rows.map((row) => [value(row), row]);
    rows = keyed.sort(([a], [b]) => (blank(a) || blank(b) ? blank(a) - blank(b) : order(a, b))).map(([, row]) => row);
    fill();
  }

  fill();
  const className = states.length > innerWidth / 150 ? "many" : "";
  const grid = make("table", { className, ariaLabel: label }, make("thead", {}, make("tr", {}, ...heads)), body);
  return make("div", {}, make("div", { className: "scroll" }, grid), more);
}
