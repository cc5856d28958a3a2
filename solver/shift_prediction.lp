% The directions to report, on top of shift_expectations.lp.

trend(S, Rule, Up, Slot) :- shift(S, Rule, _, Site, Slot), heads(Site, Up).

% A direction is opposed by the other one, and by a number that goes against it.
rival(S, Rule, Up, Slot, Other) :- trend(S, Rule, Up, Slot), trend(S, Other, 1 - Up, Slot).
rival(S, Rule, Up, Slot, Other) :-
    contrary(S, Rule, Binding, Site, Fact), shift(S, Rule, Binding, Site, Slot), heads(Site, Up),
    adds(S, Other, _, Fact).

% It is expected if its rule is likelier than every rival.
opposed(S, Rule, Up, Slot) :-
    rival(S, Rule, Up, Slot, Other), rank(Rule, Rank), rank(Other, Theirs), Theirs >= Rank.
expected_trend(S, Rule, Up, Slot) :- trend(S, Rule, Up, Slot), not opposed(S, Rule, Up, Slot).

#show expected_trend/4.
