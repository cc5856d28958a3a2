% A prediction is at risk if it was not known to hold already. Only then is it a test of its rule.

at_risk(S, Rule, Binding) :- adds(S, Rule, Binding, Fact), not true(S, Fact).
at_risk(S, Rule, Binding) :- removes(S, Rule, Binding, Fact), possible(S, Fact).
at_risk(S, Rule, Binding) :-
    removes(S, Rule, Binding, Fact), stand_in(S, Fact, Other), possible(S, Other).
at_risk(S, Rule, Binding) :- reveals(S, Rule, Binding, Fact), possible(S, Fact), not true(S, Fact).
at_risk(S, Rule, Binding) :- outcome(S, Rule, Binding, _).
