// Policies, derived predicates and the vocabulary.

function definitionsView() {
  const { policies, derivations, vocabulary } = data.definitions;
  const isEmpty = !(policies.length || derivations.length || vocabulary.length);
  return {
    title: "Definitions",
    tab: "#/definitions",
    content: [
      heading("Definitions"),
      isEmpty && h("p.lead", "This ledger has no policies, derived predicates or vocabulary."),
      policies.length > 0 && section("Policies", policyList(policies)),
      derivations.length > 0 &&
        section("Derived predicates", h("div.blocks", derivations.map(plainListing))),
      vocabulary.length > 0 && section("Vocabulary", plainListing(vocabulary)),
    ],
  };
}

function policyList(policies) {
  return [
    note("A policy is a person's order. It needs no evidence, and none can refute it."),
    h("div.blocks", policies.map(plainListing)),
  ];
}
