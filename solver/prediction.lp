% A prediction for each situation, on top of expectations.lp.

% A wildcard is reported as the removal of those matches that are known to hold.
in_view(S, Fact) :- true(S, Fact).

#show expected/3.
#show expected_outcome/2.
#show said/3.
#show said_outcome/2.
#show speaks/2.
#show names_a_kind(S, Rule) : fails_with(S, Rule, _, _).
