// Each rule's life as a lane, above the curve and on its axis. Places along it run from 0 to 1.

const LANES = 12; // until all are asked for

function timeline(shown = data.rules) {
  const isAlone = shown !== data.rules;
  const drifts = data.drifts.filter(
    (d) => !isAlone || d.falls.some((fall) => fall.rule === shown[0].name),
  );
  const edits = data.edits.filter((edit) => edit.did !== "added");
  const [lanes, curve, caption] = [h("div.lanes"), h("div.row.curve"), h("div")];
  const draw = (some) =>
    refill(
      lanes,
      byAction(some).map((rule) => lane(rule, isAlone)),
    );
  const plot = (chosen) => {
    refill(curve, h("span.label", MEASURES[chosen.measure].name), curvePlot(chosen));
    refill(caption, curveCaption(chosen));
  };
  const measures = isAlone ? [] : data.curves;
  draw(mostEventful(shown));
  if (measures.length) plot(measures[0]);

  const options = measures.map((each) => [each, MEASURES[each.measure].name]);
  return h(
    "figure.timeline",
    {
      style: {
        "--letters": isAlone
          ? 0
          : shown.reduce((most, rule) => Math.max(most, rule.name.length), 0),
      },
    },
    h(
      "div.chart",
      h(
        "div.overlay",
        drifts.map(band),
        edits.map((edit) => h("span.edited", { style: { left: along(edit.at) } })),
      ),
      drifts.length > 0 &&
        h("div.row", h("span.label"), h("div.track.flags", drifts.map(driftFlag))),
      lanes,
      shown.length > LANES && laneSwitch(shown, draw),
      measures.length > 0 && curve,
      h(
        "div.row.axis",
        { "aria-hidden": "true" },
        h("span.label", capital(unit)),
        h("div.track", ticks()),
      ),
    ),
    h(
      "figcaption",
      legend(shown, drifts, edits),
      options.length > 1 && choice("Curve", options, measures[0], plot),
      caption,
    ),
  );
}

function mostEventful(all) {
  const fallen = new Set(
    data.drifts.flatMap((d) => d.falls).flatMap((f) => [f.rule, f.recovery?.rule]),
  );
  const weight = ({ name, lane, counts }) =>
    100 * fallen.has(name) +
    10 * lane.spans.some(([, status]) => status === "committed") +
    Math.min(lane.spans.length + lane.marks.length + 2 * (lane.misses.length > 0), 8) +
    Math.log10(1 + counts.supports) / 10;
  const chosen = new Set(all.toSorted((a, b) => weight(b) - weight(a)).slice(0, LANES));
  return all.filter((rule) => chosen.has(rule));
}

/** Rules about one action lie together, so that a successor is seen to take over. */
function byAction(some) {
  const action = (rule) => rule.claim[0][1].split("(")[0];
  const order = [...new Set(some.map(action))];
  return some.toSorted((a, b) => order.indexOf(action(a)) - order.indexOf(action(b)));
}

function laneSwitch(all, draw) {
  let isFull = false;
  const label = () =>
    isFull ? `Show only the ${LANES} most eventful` : `Show all ${count(all.length, "rule")}`;
  const onclick = () => {
    isFull = !isFull;
    draw(isFull ? all : mostEventful(all));
    button.textContent = label();
    button.scrollIntoView({ block: "nearest" });
  };
  const button = h("button.more", { type: "button", onclick }, label());
  return button;
}

function lane(rule, isAlone) {
  const { spans, marks, misses } = rule.lane;
  const span = ([start, status], i) => {
    const width = status === "retired" ? null : along((spans[i + 1]?.[0] ?? 1) - start);
    return h(`span.span.${status}`, { style: { left: along(start), width }, title: status });
  };
  const mark = ([at, event]) =>
    h(`span.mark.${event}`, { style: { left: along(at) }, title: event });
  const path = svg("path", { d: misses.map((at) => `M${at} 0v1`).join("") });
  const told = spans
    .slice(-8)
    .map(([, status]) => status)
    .join(", then ");
  return h(
    "div.row.lane",
    h("span.label", { title: rule.name }, isAlone ? "Status" : ruleLink(rule.name)),
    h(
      "div.track",
      { role: "img", "aria-label": `${rule.name}: ${told}` },
      svg("svg.misses", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, path),
      spans.map(span),
      marks.map(mark),
    ),
  );
}

function band(drift) {
  return h("span.band", {
    style: { left: along(drift.from), width: along(drift.to - drift.from) },
  });
}

/** It has words only where they cannot run into another's. */
function driftFlag(drift, i, all) {
  const [fall] = drift.falls;
  const middle = (drift.from + drift.to) / 2;
  const hasRoom = all.every((other) => other === drift || Math.abs(other.from - drift.from) > 0.4);
  const label = `Possible drift: ${fall.rule} was demoted at episode ${fall.place.episode}, step ${fall.place.step}`;
  const href = steps.has(fall.place.position)
    ? address.step(fall.place.position, fall.rule)
    : address.rule(fall.rule);
  const attributes = { href, "aria-label": label, title: label, style: { left: along(middle) } };
  return h(
    middle > 0.6 ? "a.flag.late" : "a.flag",
    attributes,
    hasRoom && h("span", "possible drift"),
  );
}

function ticks() {
  const { length } = data.axis;
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(length / 5, 1)));
  const gap = [1, 2, 5, 10].map((n) => n * magnitude).find((n) => length / n <= 5);
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
  const values = Array.from({ length: Math.floor(length / gap) }, (_, i) => (i + 1) * gap);
  // The nth episode or transition takes up the stretch from n - 1 to n.
  const tick = (n) =>
    h("span.tick", { style: { left: along((n - 0.5) / length) } }, short.format(n));
  return [...new Set([1, ...values])].map(tick);
}

function legend(shown, drifts, edits) {
  const lanes = shown.map((rule) => rule.lane);
  const seen = new Set(
    lanes.flatMap((lane) => [...lane.spans, ...lane.marks]).map(([, name]) => name),
  );
  const key = (selector, text) => h("li", h("span.key", h(selector)), text);
  return h(
    "ul.legend",
    { "aria-label": "Legend" },
    ["candidate", "committed", "demoted", "retired"].map(
      (s) => seen.has(s) && key(`span.span.${s}`, s),
    ),
    ["narrowed", "reheard"].map((event) => seen.has(event) && key(`span.mark.${event}`, event)),
    lanes.some((lane) => lane.misses.length) && key("span.miss", "counterexample"),
    drifts.length > 0 && key("span.band", "possible drift"),
    edits.length > 0 && key("span.edited", "a person's correction"),
  );
}
