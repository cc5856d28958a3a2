% What each transition says about each rule. Transition S leads from state S to state after(S).

#defined ok/2.
#defined error/2.   % the kind of failure, if the log gives one

state(after(S)) :- situation(S).
unknown_after(S, Fact) :- possible(after(S), Fact), not true(after(S), Fact).
unknown_after(S, Fact) :- stand_in(S, Fact, Other), unknown_after(S, Other).

% Wildcards range over the facts of both states.
in_view(S, Fact) :- situation(S), possible(S, Fact).
in_view(S, Fact) :- situation(S), possible(after(S), Fact).

% A prediction is mistaken when the opposite is observed: 1 for a fact that should hold, 0 for one
% that should not, and 2 for one that should be known.
mistaken(S, Rule, Binding, 1, Fact) :-
    adds(S, Rule, Binding, Fact), not true(after(S), Fact), not unknown_after(S, Fact).
mistaken(S, Rule, Binding, 0, Fact) :- removes(S, Rule, Binding, Fact), true(after(S), Fact).
mistaken(S, Rule, Binding, 2, Fact) :- reveals(S, Rule, Binding, Fact), unknown_after(S, Fact).
mistaken_outcome(S, Rule, Binding, Ok) :- outcome(S, Rule, Binding, Ok), ok(S, 1 - Ok).

wrong(S, Rule, Binding) :- mistaken(S, Rule, Binding, _, _).
wrong(S, Rule, Binding) :- mistaken_outcome(S, Rule, Binding, _).

% It is unobserved when the log does not say.
unobserved(S, Rule, Binding) :- adds(S, Rule, Binding, Fact), unknown_after(S, Fact).
unobserved(S, Rule, Binding) :- removes(S, Rule, Binding, Fact), unknown_after(S, Fact).
unobserved(S, Rule, Binding) :- outcome(S, Rule, Binding, _), not ok(S, _).

% A call can be wrong in two ways and be told of one, so another kind of failure settles nothing.
unobserved(S, Rule, Binding) :- fails_with(S, Rule, Binding, Kind), not error(S, Kind).
other_kind(S, Rule, Binding) :- fails_with(S, Rule, Binding, Kind), error(S, Other), Kind != Other.

% One wrong binding makes a counterexample.
refuted(S, Rule) :- wrong(S, Rule, _).

% Otherwise, a binding supports the rule if it risked something and all of it was seen to be right.
right(S, Rule, Binding) :-
    at_risk(S, Rule, Binding), not unobserved(S, Rule, Binding), not refuted(S, Rule).

% Without either, a rule that applies or might apply is inconclusive.
concerned(S, Rule) :- applies(S, Rule, _).
concerned(S, Rule) :- might_apply(S, Rule).

% The changes that a rule foresaw are no surprise.
foresaw(S, Rule, 1, Fact) :- adds(S, Rule, _, Fact), not possible(S, Fact), true(after(S), Fact).
foresaw(S, Rule, 0, Fact) :- removes(S, Rule, _, Fact), true(S, Fact), not possible(after(S), Fact).
foresaw_outcome(S, Rule, Ok) :-
    outcome(S, Rule, Binding, Ok), ok(S, Ok), not other_kind(S, Rule, Binding).

#show wrong/3.
#show right/3.
#show concerned/2.
#show foresaw/4.
#show foresaw_outcome/3.
#show mistake(S, Rule, Kind, Fact) : mistaken(S, Rule, _, Kind, Fact).
#show mistake_outcome(S, Rule, Ok) : mistaken_outcome(S, Rule, _, Ok).
