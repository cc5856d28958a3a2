% What a transition says of numeric effects, on top of shifts.lp and verdicts.lp.

% A slot with a computed argument that no state mentions is as open as its stand-in.
may_have(after(S), Slot) :- stand_in(S, Slot, Other), may_have(after(S), Other).

% The number afterwards decides. The slot must have a reading, unless what fills it is unknown.
fit(S, Rule, Binding, Site, @fits(Site, Target, New)) :-
    target(S, Rule, Binding, Site, Slot, Target), reading(after(S), Slot, New).
fit(S, Rule, Binding, Site, 0) :-
    target(S, Rule, Binding, Site, Slot, _), filled(after(S), Slot), not reading(after(S), Slot, _).
fit(S, Rule, Binding, Site, 0) :-
    target(S, Rule, Binding, Site, Slot, _), not may_have(after(S), Slot).

wrong(S, Rule, Binding) :- fit(S, Rule, Binding, _, 0).
unobserved(S, Rule, Binding) :- shift(S, Rule, Binding, Site, _), not fit(S, Rule, Binding, Site, 1).

% A number that does not belie the effect is no surprise, and neither is the end of the old one.
allowed(S, Rule, Slot) :-
    shift(S, Rule, Binding, Site, Slot), fit(S, Rule, Binding, Site, Fit), Fit != 0.
foresaw(S, Rule, 1, Fact) :-
    allowed(S, Rule, Slot), has(after(S), Slot, _, Fact), not possible(S, Fact).
foresaw(S, Rule, 0, Fact) :-
    allowed(S, Rule, Slot), has(S, Slot, _, Fact), not possible(after(S), Fact).

#show mistake_shift(S, Rule, Site, Target, Slot) :
    fit(S, Rule, Binding, Site, 0), target(S, Rule, Binding, Site, Slot, Target).
