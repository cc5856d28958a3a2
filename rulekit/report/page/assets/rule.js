// One rule: what it says, how it stands, and all that it rests on.

function ruleView(name) {
  const rule = rules.get(name);
  if (!rule) return missing("This ledger has no such rule.");
  const of = (kind) => rule.evidence.filter((exhibit) => exhibit.kind === kind);
  const { supports, spent, counterexamples } = rule.counts;
  return {
    title: rule.name,
    tab: "#/",
    content: [
      h("div.title", heading(h("span.name", rule.name)), statusOf(rule.status)),
      h("div.columns", plainListing(textOf(rule.versions.at(-1))), ruleFacts(rule)),
      data.axis.length > 0 && section("Life", timeline([rule])),
      h(
        "div.columns",
        section("History", ruleHistory(rule)),
        rule.versions.length > 1 && section("Versions", versionList(rule)),
      ),
      counterexamples > 0 &&
        section("Counterexamples", counterexampleTable(rule, of("counterexample"))),
      section(
        "Supports",
        supports ? supportTable(rule, of("support"), supports) : note("No support counts for it."),
      ),
      spent > 0 &&
        section(
          "Superseded supports",
          note(
            "These were superseded, or lost in narrowing. They stay on record and never count again.",
          ),
          h("div.spent", supportTable(rule, of("spent"), spent)),
        ),
      section("Provenance", provenance(rule)),
    ],
  };
}

function ruleFacts(rule) {
  const { supports, independent, spent, counterexamples } = rule.counts;
  const [right, wrong, neither] = rule.asWritten.map(number);
  const isRestated = rule.versions.length > 1 || rule.status === "retired" || rule.asWritten[2] > 0;
  return terms(
    [
      ["Standing", joined(standing({ ...rule, trial: null }), " ")],
      [
        "Supports",
        [
          number(supports),
          supports > 0 && `, of which ${number(independent)} independent`,
          spent > 0 && `; ${number(spent)} superseded`,
        ],
      ],
      ["Counterexamples", number(counterexamples)],
      isRestated && ["As first written", `${right} for, ${wrong} against, ${neither} inconclusive`],
      rule.trial && ["Chance", chanceGauge(rule.trial)],
      rule.advice && ["Hint", prose(rule.advice)],
    ].filter(Boolean),
  );
}

function chanceGauge(trial) {
  const [low, high] = trial.interval;
  const repeats = trial.repeats > 0 && ` That leaves out ${count(trial.repeats, "repeat")}.`;
  return [
    h(
      "div.gauge",
      { role: "img", "aria-label": `Chance ${chanceTold(trial)}; the bar is ${trial.bar}` },
      h("span.interval", { style: { left: along(low), width: along(high - low) } }),
      h("span.estimate", { style: { left: along(trial.chance) } }),
      h("span.bar", { style: { left: along(trial.bar) } }, h("span", `bar ${trial.bar}`)),
    ),
    `${chanceTold(trial)}, at ${trial.confidence} confidence. `,
    `It held in ${number(trial.held)} of ${count(trial.total, "trial")} since its test began.`,
    repeats,
  ];
}

function ruleHistory(rule) {
  const { early, more, late } = rule.history;
  const list = h("ol.history");
  const show = (turn) => (turn ? turnItem(rule, turn) : h("li", leftOut(more, "entry", "entries")));
  return [list, paged(list, more ? [...early, null, ...late] : early, show, 12)];
}

function turnItem(rule, turn) {
  const date = turn.length ? `after ${count(turn.length, "transition")}` : "at the start";
  const when = turn.place
    ? [placeLink(turn.place, rule.name), turn.hasHindsight && `, judged ${date}`]
    : date;
  const causes = joined(
    turn.causes.map((place) => placeLink(place, rule.name)),
    "; ",
  );
  return h(
    "li",
    h("p", eventOf(turn.event), " ", h("span.note", when)),
    h("p", prose(turn.reason)),
    causes.length > 0 &&
      note(
        "Also rests on ",
        causes,
        turn.moreCauses > 0 && `; and ${number(turn.moreCauses)} earlier`,
      ),
  );
}

const eventOf = (event) => (STATUSES.includes(event) ? statusOf(event) : h("strong", event));

function versionList(rule) {
  const list = h("ol.versions");
  const show = ([i, version]) =>
    h(
      "li",
      h("p", h("strong", `Version ${i + 1}`), " ", h("span.note", prose(version.reason))),
      listing(version.diff),
    );
  return [list, paged(list, [...rule.versions.entries()].reverse(), show, 3)];
}

/** The verdict that stands, which is the last if the rule was reheard. */
const verdictOn = (rule, step) => step.verdicts.findLast((verdict) => verdict.rule === rule.name);

function exhibitCells(rule, { position }) {
  const step = steps.get(position);
  return [placeLink(placeOf(step), rule.name), h("code.brief", step.action)];
}

function counterexampleTable(rule, exhibits) {
  const cells = (exhibit) => {
    const { lines, mistakes } = verdictOn(rule, steps.get(exhibit.position));
    const wrong = lines.items.filter(([, , result]) => result === "wrong");
    const predicted = wrong.length ? wrong.map(([claim]) => claim) : mistakes;
    const stack = (facts) => facts.slice(0, 5).map((text) => h("p", code(text)));
    return [...exhibitCells(rule, exhibit), stack(predicted), stack(wrong.map(([, seen]) => seen))];
  };
  return [
    exhibits.length > 0 &&
      table(
        "Counterexamples",
        ["Transition", "Action", "Predicted", "Observed"],
        exhibits,
        cells,
        10,
      ),
    leftOut(rule.counts.counterexamples - exhibits.length, "counterexample"),
  ];
}

/** Those that the gate counts come first. */
function supportTable(rule, exhibits, total) {
  const cells = (exhibit) => [
    ...exhibitCells(rule, exhibit),
    code(verdictOn(rule, steps.get(exhibit.position)).bindings[0]),
    [
      exhibit.isIndependent ? tag("independent", "good") : h("span.note", "shaped by the rule"),
      exhibit.isWitness && [" ", tag("counted by the gate")],
    ],
  ];
  const ordered = exhibits.toSorted((a, b) => b.isWitness - a.isWitness);
  return [
    exhibits.length > 0 &&
      table("Supports", ["Transition", "Action", "Binding", "Remarks"], ordered, cells, 10),
    leftOut(total - exhibits.length, "support"),
  ];
}
