% The derived facts of each situation, for the searches that look for conditions.

#defined derived/2.

derived_true(S, Fact) :- derived(S, Fact), true(S, Fact).
derived_unknown(S, Fact) :- derived(S, Fact), not true(S, Fact).

#show derived_true/2.
#show derived_unknown/2.
