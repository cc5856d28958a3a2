// The table of rules, and the search in it.

function rulesTable(query) {
  const filter = { q: query.get("q") ?? "", status: query.get("status") ?? "" };
  const [results, tally] = [h("div.rules"), h("p.note", { role: "status" })];
  const ordered = STATUSES.flatMap(withStatus);
  const columns = ["Rule", "Status", "#Supports", "#Counterexamples", "Standing"];
  const show = () => {
    const found = ordered.filter(
      (r) => [r.status, ""].includes(filter.status) && matches(searchable(r), filter.q),
    );
    tally.textContent =
      found.length < ordered.length
        ? `${number(found.length)} of ${count(ordered.length, "rule")}`
        : "";
    refill(
      results,
      found.length ? table("Rules", columns, found, ruleCells) : note("No rule matches."),
    );
  };
  const change = (key) => (value) => {
    filter[key] = value;
    rememberQuery(filter);
    show();
  };
  const present = STATUSES.filter((status) => withStatus(status).length);
  const options = [
    ["", "All"],
    ...present.map((s) => [s, `${capital(s)} ${number(withStatus(s).length)}`]),
  ];
  show();
  return [
    h(
      "div.tools",
      searchBox("Search rules", filter.q, change("q")),
      choice("Status", options, filter.status, change("status")),
      tally,
    ),
    results,
  ];
}

function searchable(rule) {
  return [rule.name, rule.status, rule.description, rule.lacks, ...rule.claim.flat()].join(" ");
}

function ruleCells(rule) {
  const { supports, independent, counterexamples } = rule.counts;
  const clause = ([keyword, text]) => h("span", h("span.keyword", keyword), ` ${text}`);
  return [
    [
      ruleLink(rule.name),
      rule.description && h("p.description", named(rule.description)),
      h("code.claim", joined(rule.claim.map(clause), " ")),
    ],
    statusOf(rule.status),
    [
      number(supports),
      supports > 0 &&
        h("small", `${independent === supports ? "all" : number(independent)} independent`),
    ],
    number(counterexamples),
    standing(rule).map((words) => h("p", words)),
  ];
}

/** What the gate still lacks, or else how the rule came to stand as it does. */
function standing(rule) {
  const end = [...rule.history.early, ...rule.history.late].findLast(
    (turn) => turn.event === "retired",
  );
  const hasPassed = rule.status === "committed" && !rule.isOnTrust;
  return [
    rule.lacks && `Lacks ${rule.lacks}.`,
    rule.isOnTrust && "On trust: it has not passed the gate here.",
    hasPassed && (data.ledger.gate.supports ? "Passes the gate." : "The gate is switched off."),
    rule.status === "retired" && end && !rule.successor && [prose(capital(end.reason)), "."],
    rule.successor && ["Succeeded by ", ruleLink(rule.successor), "."],
    rule.trial && rule.status !== "retired" && `Chance ${chanceTold(rule.trial)}.`,
    rule.versions.length > 1 && rule.status !== "retired" && `Version ${rule.versions.length}.`,
  ].filter(Boolean);
}

function chanceTold({ chance, interval: [low, high] }) {
  const bound = (value, round) => (round(Math.round(1000 * value) / 10) / 100).toFixed(2);
  return `${chance.toFixed(2)} (${bound(low, Math.floor)} to ${bound(high, Math.ceil)})`;
}
