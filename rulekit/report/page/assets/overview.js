// The first view: the summary, the timeline, the rules, and what people ordered or corrected.

function overview(query) {
  const { policies } = data.definitions;
  const hasPast = data.axis.length > 0 && data.rules.length + data.curves.length > 0;
  return {
    tab: "#/",
    content: [
      summary(),
      hasPast && section("Timeline", timeline()),
      data.rules.length > 0 && section("Rules", rulesTable(query)),
      policies.length > 0 && section("Policies", policyList(policies)),
      data.edits.length > 0 && section("Edits by people", editsTable()),
    ],
  };
}

function editsTable() {
  const cells = (edit) => [
    editTold(edit),
    named(edit.time),
    `after ${count(edit.length, "transition")}`,
  ];
  return table(
    "Edits by people",
    ["Edit", "Time", "In the ledger"],
    data.edits.toReversed(),
    cells,
    20,
  );
}
