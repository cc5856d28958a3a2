% What the trusted rules, taken together, expect of the action in a situation.

#defined trusted/1.

said(S, 1, Fact) :- adds(S, Rule, _, Fact), trusted(Rule).
said(S, 0, Fact) :- removes(S, Rule, _, Fact), trusted(Rule).
said_outcome(S, Ok) :- outcome(S, Rule, _, Ok), trusted(Rule).

% Where they conflict, nothing is expected.
expected(S, Truth, Fact) :- said(S, Truth, Fact), not said(S, 1 - Truth, Fact).
expected_outcome(S, Ok) :- said_outcome(S, Ok), not said_outcome(S, 1 - Ok).

% One rule's wildcard can conflict with a fact that another rule adds.
in_view(S, Fact) :- said(S, 1, Fact).

speaks(S, Rule) :- applies(S, Rule, _), trusted(Rule).
