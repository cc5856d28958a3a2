// One transition: what was decided, estimated and observed, and what it did to the rules.

const RESULTS = {
  right: ["✓ right", "good"],
  wrong: ["✕ wrong", "bad"],
  surprise: ["unforeseen", "warn"],
  open: ["undecided"],
  "held already": ["held already"],
  "not seen": ["not seen"],
};
const FINDINGS = { counterexample: "bad", support: "good", inconclusive: "plain" };
const SMALL_STATE = 24; // facts, which are all shown at once

/** With the name of a rule, its verdict on the transition comes first. */
function stepView(position, name) {
  const step = steps.get(Number(position));
  if (!step) return missing("This page does not hold that transition.");
  const rule = rules.get(name);
  return stepper(episodes.get(step.episode), step, [
    h("p.action", code(step.action), " ", step.outcome && outcomeOf(step)),
    step.struck &&
      banner(
        "Struck by ",
        named(step.struck.author),
        ": ",
        h("q", named(step.struck.reason)),
        ". It counts for no rule and against none.",
      ),
    !step.isEvidence &&
      banner("This error says nothing about the world, so the step is no evidence."),
    step.forbiddenBy.length > 0 &&
      banner("The policies now in force forbid this: ", joined(step.forbiddenBy.map(code)), "."),
    rule && verdictOn(rule, step) && spotlight(rule, step),
    step.decisions.items.length > 0 &&
      section("Decisions and vetoes", decisionList(step.decisions)),
    section("Estimate and observation", step.remarks && remarksOf(step.remarks), estimateOf(step)),
    section("Belief change", beliefChange(step)),
    section("Situation before", stateOf(step.before)),
  ]);
}

function endingView(number) {
  const episode = episodes.get(Number(number));
  if (!episode || stopsOf(episode).at(-1).step)
    return missing("This page does not hold that episode's end.");
  const decisions = section(
    "Decisions and vetoes",
    note("No transition followed these."),
    decisionList(episode.closing),
  );
  return stepper(
    episode,
    undefined,
    episode.closing.items.length ? decisions : note("It had no steps."),
  );
}

const banner = (...words) => h("p.banner", words);
const outcomeOf = (step) => tag(named(step.outcome), step.ok === false ? "bad" : "plain");

function spotlight(rule, step) {
  const verdict = verdictOn(rule, step);
  const exhibit = rule.evidence.find((each) => each.position === step.position);
  const version = rule.versions.length > 1 && `, version ${verdict.version}`;
  const relation = {
    counterexample: "Counterexample to ",
    support: "Support for ",
    inconclusive: "Inconclusive for ",
  };
  return h(
    "section.spotlight",
    h(
      "h2",
      relation[verdict.finding],
      ruleLink(rule.name),
      version,
      " ",
      exhibit?.kind === "spent" && tag("superseded"),
    ),
    plainListing(textOf(rule.versions[verdict.version - 1])),
    verdictDetail(verdict),
  );
}

function verdictDetail(verdict) {
  const isExplained = verdict.lines.items.some(([, , result]) => result === "wrong");
  return [
    verdict.bindings.length > 0 && note("With ", joined(verdict.bindings.map(code), "; or ")),
    verdict.lines.items.length > 0 && comparison(`What ${verdict.rule} predicted`, verdict.lines),
    verdict.mistakes.length > 0 &&
      !isExplained &&
      h("p", "It did not bear out ", joined(verdict.mistakes.map(code)), "."),
    verdict.finding === "inconclusive" &&
      !verdict.lines.items.length &&
      note("Unknown facts leave open whether it applies, or it risked nothing."),
  ];
}

function comparison(label, { items, more }) {
  const side = (text) => h("td", text ? code(text) : h("span.note", "nothing"));
  const row = ([predicted, observed, result]) =>
    h("tr", side(predicted), side(observed), h("td", tag(...RESULTS[result])));
  const head = h(
    "tr",
    ["Predicted", "Observed", "Result"].map((name) => h("th", { scope: "col" }, name)),
  );
  const body = h("tbody");
  const button = paged(body, items, row, 12);
  return [
    h("table.comparison", { "aria-label": label }, h("thead", head), body),
    button,
    leftOut(more, "line"),
  ];
}

function decisionList({ items, more }) {
  const item = ({ purpose, isVeto, action, rules: names }) =>
    h(
      "li",
      tag(named(purpose), isVeto ? "warn" : "plain"),
      action && [" ", code(action)],
      names.items.length > 0 && h("span.note", isVeto ? " by " : " shaped by "),
      joined(texts(names).map(ruleLink)),
      leftOut(names.more, "rule"),
    );
  return [h("ul.plain", items.map(item)), leftOut(more, "decision")];
}

function remarksOf({ thought, verification, belief, estimate }) {
  const statements = (list) => joined(list.map(code), "; ");
  const said = [
    verification && ["On its last estimate", named(verification)],
    belief.length > 0 && ["It believed", statements(belief)],
    thought && ["It thought", named(thought)],
    estimate.length > 0 && ["It estimated", statements(estimate)],
  ];
  return h(
    "div.remarks",
    note("What the model said. None of it is evidence."),
    terms(said.filter(Boolean)),
  );
}

function estimateOf({ estimate, revealed }) {
  const { rules: names, stopped, lines } = estimate;
  const source = names.length
    ? ["Predicted by the rules that were committed at the time: ", joined(names.map(ruleLink)), "."]
    : "No rule that was committed at the time applied.";
  return [
    note(
      source,
      stopped.length > 0 && [" Too costly to work out: ", joined(stopped.map(ruleLink)), "."],
    ),
    lines.items.length
      ? comparison("Estimate and observation", lines)
      : h("p", "No known fact changed."),
    folded("Became known", revealed.items, revealed.more, revealed.items.length <= SMALL_STATE / 2),
  ];
}

function beliefChange(step) {
  const turns = turnsAt.get(step.position) ?? [];
  const later = h("span.note", " (judged later)");
  const turnLine = (turn) =>
    h(
      "li",
      ruleLink(turn.rule),
      " ",
      eventOf(turn.event),
      ": ",
      prose(turn.reason),
      turn.hasHindsight && later.cloneNode(true),
    );
  const order = Object.keys(FINDINGS);
  const verdicts = step.verdicts.toSorted(
    (a, b) => order.indexOf(a.finding) - order.indexOf(b.finding),
  );
  if (!turns.length && !verdicts.length) return note("This step tested no rule, and changed none.");
  const list = h("div.verdicts");
  return [
    turns.length > 0 && h("ul.plain", turns.map(turnLine)),
    list,
    paged(list, verdicts, verdictItem, 20),
  ];
}

function verdictItem(verdict) {
  const remarks = [
    verdict.status ? `${verdict.status} at the time` : "judged later",
    verdict.isIndependent && "independent",
  ];
  return h(
    "details",
    h(
      "summary",
      tag(verdict.finding, FINDINGS[verdict.finding]),
      " ",
      h("span.name", verdict.rule),
      " ",
      h("span.note", remarks.filter(Boolean).join(", ")),
    ),
    verdictDetail(verdict),
    h("p", h("a", { href: address.rule(verdict.rule) }, "Open the rule")),
  );
}

const factList = (facts) =>
  h(
    "ul.facts",
    facts.map((fact) => h("li", code(fact))),
  );

function folded(title, facts, more, open = false) {
  const size = facts.length + more;
  const summary = h("summary", `${title} (${number(size)})`);
  return size > 0 && h("details", { open }, summary, factList(facts), leftOut(more, "fact"));
}

function stateOf({ facts, about, unknown, complete }) {
  const isSplit = about > 0 && facts.items.length > SMALL_STATE;
  const near = isSplit ? texts(facts).slice(0, about) : texts(facts);
  const nearLeftOut = isSplit ? about - near.length : facts.more;
  return [
    near.length ? factList(near) : note("No fact was listed."),
    leftOut(nearLeftOut, "fact"),
    folded("Facts about other things", texts(facts).slice(near.length), facts.more - nearLeftOut),
    folded("Unknown, unless listed", texts(unknown), unknown.more),
    folded("Known in full", texts(complete), complete.more),
  ];
}
