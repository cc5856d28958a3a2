// Small pieces that several views share.

const code = (text) => h("code", text);
const named = (text) => h("bdi", text);
const note = (...children) => h("p.note", children);
const heading = (...children) => h("h1", { tabindex: "-1" }, children);
const section = (title, ...children) => h("section", h("h2", title), children);
const tag = (text, tone = "plain") => h(`span.tag.${tone}`, text);

/** The sign is drawn, and has a shape of its own for each status. */
const statusOf = (status) => h(`span.status.${status}`, status);

/** The engine's words, in which backticks mark code. */
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, i) => (i % 2 ? code(part) : part)) : text;
}

function ruleLink(name) {
  return rules.has(name) ? h("a.name", { href: address.rule(name) }, name) : code(name);
}

/** A link, if the page has that transition. `rule` is the one to put first there. */
function placeLink(place, rule) {
  const words = ["episode ", named(place.episode), `, step\u00a0${place.step}`];
  if (!steps.has(place.position)) return h("span", { title: "Left out of this page" }, words);
  return h("a", { href: address.step(place.position, rule) }, words);
}

/** The first few, and how many others there are. */
function few(items, show, most = 3) {
  if (items.length <= most + 1) return joined(items.map(show));
  return [joined(items.slice(0, most).map(show)), ` and ${number(items.length - most)} more`];
}

function leftOut(more, noun, plural) {
  return (
    more > 0 && note(`${count(more, noun, plural)} left out. `, h("a", { href: "#/about" }, "Why"))
  );
}

/** Fills `list` a page at a time, and returns the button that adds the next. */
function paged(list, items, show, size) {
  let shown = 0;
  const button = h("button.more", { type: "button", onclick: () => focusWithin(extend()) });
  function extend() {
    const rows = items.slice(shown, (shown += size)).map(show);
    const left = items.length - shown;
    list.append(...rows);
    button.hidden = left <= 0;
    button.textContent = left > size ? `Show ${size} more of ${number(left)}` : `Show ${left} more`;
    return rows[0];
  }
  extend();
  return button;
}

function focusWithin(element) {
  const target = element.querySelector("a") ?? Object.assign(element, { tabIndex: -1 });
  target.focus();
}

/** `columns` are names; one that starts with # holds numbers. A narrow screen stacks the cells. */
function table(label, columns, items, cellsOf, size = 50) {
  const kind = (column) => (column.startsWith("#") ? ".number" : "");
  const name = (column) => column.replace("#", "");
  const cell = (content, i) =>
    h(`td${kind(columns[i])}`, { "data-label": name(columns[i]) }, content);
  const body = h("tbody");
  const more = paged(body, items, (item) => h("tr", cellsOf(item).map(cell)), size);
  const head = h(
    "tr",
    columns.map((c) => h(`th${kind(c)}`, { scope: "col" }, name(c))),
  );
  return [h("table.stacking", { "aria-label": label }, h("thead", head), body), more];
}

/** Radio buttons that look like tabs. `options` are pairs of a value and its label. */
function choice(label, options, chosen, choose) {
  const option = ([value, text]) => {
    const input = { type: "radio", name: label, checked: value === chosen };
    return h("label", h("input", { ...input, onchange: () => choose(value) }), h("span", text));
  };
  return h("div.choice", { role: "radiogroup", "aria-label": label }, options.map(option));
}

function searchBox(label, value, search) {
  const oninput = (event) => search(event.target.value);
  return h("input", { type: "search", "aria-label": label, placeholder: label, value, oninput });
}

function matches(text, query) {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/** Rule text. Each line is a pair of a sign, as in a diff, and its text. */
function listing(lines) {
  const line = ([sign, text]) => {
    const [, indent, keyword, rest] = text.match(/^(\s*)(\w*)(.*)$/s);
    const element = { "+": "ins", "-": "del", " ": "span" }[sign];
    return h(`${element}.line`, indent, h("span.keyword", keyword), rest, "\n");
  };
  return h("pre.listing", lines.map(line));
}

const plainListing = (lines) => listing(lines.map((line) => [" ", line]));
const textOf = (version) => version.diff.filter(([sign]) => sign !== "-").map(([, line]) => line);

function editTold(edit) {
  const what = edit.places.length
    ? few(edit.places, (place) => placeLink(place))
    : few(edit.names, ruleLink);
  const verb = edit.did === "withdrawn" ? "withdrew" : edit.did;
  const subject = edit.places.length || edit.names.length ? what : "definitions";
  return [named(edit.author), ` ${verb} `, subject, ": ", h("q", named(edit.reason))];
}
