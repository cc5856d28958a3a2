// What the page holds and leaves out, and how to read it.

const KINDS = {
  transitions: "Transitions",
  episodes: "Episodes, in whole or in part",
  whole_episodes: "Episodes in whole",
  witnesses: "Supports that the gate counts",
  counterexamples: "Counterexamples",
  supports: "Surviving supports",
  superseded: "Superseded supports",
  struck: "Struck transitions",
  vetoes: "Vetoes",
  history: "Entries in rules' histories",
  details: "Facts and other details of the steps here",
};

function aboutView() {
  const rows = Object.entries(data.coverage).filter(
    ([kind, [, total]]) => total || kind === "transitions",
  );
  const cells = ([kind, [kept, total]]) => [
    KINDS[kind],
    number(total),
    number(kept),
    number(total - kept),
  ];
  return {
    title: "About",
    tab: "#/about",
    content: [
      heading("About this report"),
      section(
        "What it holds",
        h("p", isAbridged ? howChosen() : "Nothing is left out."),
        h(
          "div.narrow",
          table("Coverage", ["Kind", "#In the ledger", "#Here", "#Left out"], rows, cells),
        ),
      ),
      section("The ledger", ledgerFacts()),
      section("How to read it", terms(glossary())),
    ],
  };
}

const terms = (pairs) =>
  h(
    "dl.terms",
    pairs.map(([term, meaning]) => h("div", h("dt", term), h("dd", meaning))),
  );

function howChosen() {
  return [
    "Counts and charts cover the whole ledger, but only some of it can be opened. First come the ",
    "supports that the gate counts and struck transitions, then changes of status, counterexamples, ",
    "other supports, vetoes and whole episodes. For more, write the report again with ",
    [code("--transitions N"), ", ", code("--episode NAME"), " or ", code("--all"), "."],
  ];
}

function ledgerFacts() {
  const { records, head, pack } = data.ledger;
  const check = [
    "Verdicts are shown as they were recorded. ",
    code("rulekit ledger verify LEDGER --head HASH"),
    " judges them again.",
  ];
  return terms(
    [
      ["Records", number(records)],
      head && ["Last hash", [code(head), note(check)]],
      ["Gate", gateTold()],
      pack && ["Began with a pack", named(pack)],
    ].filter(Boolean),
  );
}

function gateTold() {
  const { supports, independent, noise, alpha, floor } = data.ledger.gate;
  if (!supports) return "The gate is switched off.";
  const counts = `${count(supports, "support")} that differ in both episode and binding, ${independent} of them independent`;
  if (noise === null) return `The count gate: a rule needs ${counts}.`;
  const test = `must be shown to hold more than ${percent(floor)} of the time, or as often as it states`;
  return `The statistical gate, at noise ${noise} and alpha ${alpha}: a rule ${test}. It also needs ${counts}.`;
}

function glossary() {
  const { established } = data.ledger;
  return [
    ["Support", "A transition in which the rule applied, risked a prediction and was right."],
    [
      "Independent",
      "The rule had shaped no decision in that episode yet, so it did not pick its own test.",
    ],
    [
      "Superseded",
      "Support from before a counterexample that no condition explains. It never counts again.",
    ],
    [
      "Narrowed",
      "The rule gained a condition that excludes a counterexample, and with it a new version.",
    ],
    [
      "Reheard",
      "A person struck or reinstated a transition, and the rule lived through the ledger again.",
    ],
    [
      "Possible drift",
      `A committed rule with ${established} or more supports had them superseded. That is an inference: ` +
        "the world may have changed, or the rule may always have had a rare exception.",
    ],
    ["Keys", "Tab reaches everything. Left and right arrows step through an episode."],
  ];
}
