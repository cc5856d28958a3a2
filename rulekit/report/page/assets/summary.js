// The few sentences that lead the page.

function summary() {
  const findings = [
    ...driftFindings(),
    ...editFindings(),
    demotionFinding(),
    trustFinding(),
    vetoFinding(),
    isAbridged && finding("Abridged", "plain", abridgement()),
  ].filter(Boolean);
  return h(
    "section.summary",
    heading(headline()),
    h("p.lead", joined([otherStatuses(), record()].filter(Boolean), " ")),
    findings.length > 0 && h("dl.findings", findings),
  );
}

const finding = (label, tone, ...words) => h("div", h("dt", tag(label, tone)), h("dd", words));

function headline() {
  const [total, committed] = [data.rules.length, withStatus("committed").length];
  if (!total) return "This ledger has no rules";
  if (!committed)
    return total === 1
      ? "Its one rule is not committed"
      : `None of ${count(total, "rule")} is committed`;
  return `${number(committed)} of ${count(total, "rule")} ${committed === 1 ? "is" : "are"} committed`;
}

function otherStatuses() {
  if (!data.rules.length) return null;
  const told = STATUSES.slice(1).flatMap((status) => {
    const size = withStatus(status).length;
    const state = status !== "candidate" ? status : size === 1 ? "a candidate" : "candidates";
    return size ? [`${number(size)} ${size === 1 ? "is" : "are"} ${state}`] : [];
  });
  if (!told.length) return "Only a committed rule may predict, plan or veto.";
  const subject = withStatus("committed").length ? "No other rule" : "So no rule";
  return `${subject} may predict, plan or veto (${new Intl.ListFormat("en").format(told)}).`;
}

function record() {
  const [transitions, played] = [data.coverage.transitions[1], data.coverage.episodes[1]];
  if (!transitions) return "Nothing has been observed.";
  const size = `The evidence is ${count(transitions, "transition")} in ${count(played, "episode")}`;
  const [curve] = data.curves;
  const [hits, trials] = curve ? totals(curve.bins) : [];
  if (curve?.measure === "won") {
    return `${size}, and the agent won ${number(hits)}${trials === played ? "" : ` of the ${number(trials)} that it finished`}.`;
  }
  if (curve?.measure !== "accepted") return `${size}.`;
  return `${size}, and the environment accepted ${number(hits)} of ${count(trials, "action")}.`;
}

function driftFindings() {
  const strongest = data.drifts.toSorted((a, b) => b.falls[0].held - a.falls[0].held).slice(0, 2);
  const others = data.drifts.length - strongest.length;
  return data.drifts
    .filter((drift) => strongest.includes(drift))
    .map((drift, i) => {
      const rest =
        others > 0 &&
        i === strongest.length - 1 &&
        ` The timeline shows ${count(others, "other drift")}.`;
      return finding("Possible drift", "warn", driftTold(drift), rest);
    });
}

function driftTold({ place, falls: [fall, ...others] }) {
  const { recovery } = fall;
  const companions = [...new Set(others.map((other) => other.rule))].filter(
    (name) => name !== fall.rule,
  );
  return [
    place.position < fall.place.position && ["Misses began at ", placeLink(place, fall.rule), ". "],
    [ruleLink(fall.rule), " was demoted at ", placeLink(fall.place, fall.rule)],
    `, despite ${count(fall.held, "earlier support")}. `,
    companions.length > 0 && ["With it fell ", few(companions, ruleLink), ". "],
    recovery &&
      (recovery.rule === fall.rule
        ? "It was committed again"
        : [ruleLink(recovery.rule), " took over"]),
    recovery
      ? [" at ", placeLink(recovery.place, recovery.rule), "."]
      : "Nothing has taken its place.",
  ];
}

function editFindings() {
  const corrections = data.edits.filter((edit) => edit.did !== "added");
  if (!corrections.length) return [];
  const earlier = corrections.length - 1;
  const rest =
    earlier > 0 &&
    ` ${capital(count(earlier, "earlier correction"))} ${earlier === 1 ? "is" : "are"} listed below.`;
  return [finding("Corrected", "edit", editTold(corrections.at(-1)), ".", rest)];
}

function demotionFinding() {
  const demoted = withStatus("demoted").map((rule) => rule.name);
  const words = [few(demoted, ruleLink), " had authority, and lost it to counterexamples."];
  return demoted.length > 0 && finding("Demoted", "warn", words);
}

function trustFinding() {
  const trusted = data.rules.filter((rule) => rule.isOnTrust).map((rule) => rule.name);
  const verb = trusted.length === 1 ? "has" : "have";
  const words = [
    few(trusted, ruleLink),
    ` ${verb} authority from a pack, not yet from evidence here.`,
  ];
  return trusted.length > 0 && finding("On trust", "warn", words);
}

function vetoFinding() {
  const vetoes = data.coverage.vetoes[1];
  const link = h("a", { href: "#/episodes?with=vetoes" }, count(vetoes, "veto", "vetoes"));
  return vetoes > 0 && finding("Vetoes", "plain", "Rules and policies gave ", link, ".");
}

function abridgement() {
  const [kept, total] = data.coverage.transitions;
  const what =
    kept < total
      ? `The page holds ${number(kept)} of the transitions.`
      : "Some long lists are cut.";
  return [
    `${what} Counts and charts cover the whole ledger. `,
    h("a", { href: "#/about" }, "What is left out"),
  ];
}
