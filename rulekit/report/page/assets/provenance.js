// The provenance graph around one rule: rule → decision → transition. It is laid out as a grid in
// which the rule spans every row, so that no two edges cross and each node is ordinary text.

const EXHIBITS_DRAWN = 2; // of each kind, beside those that the gate counts

function provenance(rule) {
  const exhibits = drawnExhibits(rule);
  const [birth] = rule.history.early;
  const origin = birth.place ? placeLink(birth.place) : "All evidence counts.";
  const decisions = sum(rule.shaped.map(([, times]) => times));
  const purposes = few(rule.shaped, ([purpose, times]) => [named(purpose), ` ${number(times)}`], 6);
  const versions = rule.versions.length > 1 && h("small", count(rule.versions.length, "version"));
  return [
    note(
      "A path from the rule means that it helped to bring that transition about, so the support is not independent. ",
      decisions
        ? [`It shaped ${count(decisions, "decision")} (`, purposes, ")."]
        : "It shaped no decision.",
    ),
    h(
      "div.graph",
      { role: "group", "aria-label": `Provenance of ${rule.name}` },
      h(
        "div.kin.before",
        h(
          "div.node",
          h("small", "proposed by ", named(rule.author), birth.place && " after"),
          origin,
        ),
        rule.predecessors.length > 0 &&
          h("div.node", h("small", "takes the place of"), few(rule.predecessors, ruleLink)),
      ),
      h(
        "div.paths",
        h("div.node.subject", h("span.name", rule.name), statusOf(rule.status), versions),
        h(
          "ul",
          exhibits.length
            ? exhibits.map((exhibit) => path(rule, exhibit))
            : h("li", note("No evidence to draw.")),
        ),
      ),
      rule.successor &&
        h("div.kin.after", h("div.node", h("small", "succeeded by"), ruleLink(rule.successor))),
    ),
    exhibits.length < evidenceTotal(rule) &&
      note(
        `${number(exhibits.length)} of ${count(evidenceTotal(rule), "transition")} in evidence are drawn.`,
      ),
  ];
}

const evidenceTotal = ({ counts }) => counts.supports + counts.spent + counts.counterexamples;

function drawnExhibits({ evidence }) {
  const kindOf = (exhibit) =>
    exhibit.kind === "counterexample" ? exhibit.kind : Boolean(exhibit.use);
  const ends = ["counterexample", true, false].flatMap((kind) => {
    const alike = evidence.filter((exhibit) => !exhibit.isWitness && kindOf(exhibit) === kind);
    return alike.length > EXHIBITS_DRAWN ? [alike[0], alike.at(-1)] : alike;
  });
  return evidence.filter((exhibit) => exhibit.isWitness || ends.includes(exhibit));
}

function path(rule, exhibit) {
  const { use } = exhibit;
  const step = steps.get(exhibit.position);
  const decision = use && [
    h("span.edge", { role: "img", "aria-label": "shaped" }),
    h(
      "div.node.decision",
      h("small", `decision, step\u00a0${use.step}`),
      named(use.purpose),
      use.action && [" ", code(use.action)],
    ),
    h("span.edge", { role: "img", "aria-label": "led to" }),
  ];
  return h(
    "li",
    decision ?? h("span.gap", "no path"),
    h(
      `div.node.${exhibit.kind}`,
      h("small", exhibitTold(exhibit)),
      placeLink(placeOf(step), rule.name),
    ),
  );
}

function exhibitTold({ kind, isIndependent, isWitness }) {
  if (kind === "counterexample") return "✕ counterexample";
  const words = [
    kind === "spent" ? "superseded support" : "✓ support",
    isIndependent && "independent",
  ];
  return [...words, isWitness && "counted"].filter(Boolean).join(", ");
}
