% Numeric effects, on top of states.lp. A slot is a fact with 0 in place of its number, and a site
% is one numeric effect as it is written. Compiled rules give:
%
%   shift(S, Rule, Binding, Site, Slot)            the effect applies
%   target(S, Rule, Binding, Site, Slot, Target)   the number to reach or, if the effect has no
%                                                  amount, to get past; absent if it is untold
%   heads(Site, Up)                                an effect without an amount: 1 rises, 0 falls
%   has(S, Slot, Value, Fact)                      a true fact that fills the slot
%   may_have(S, Slot)                              some possible fact does
%
% @fits(Site, Target, Number) is 1 if the number bears the effect out, 0 if it belies it, or else 2.

#defined heads/2.

% A slot has a reading if just one value is known to fill it, and that is a number.
filled(S, Slot) :- has(S, Slot, _, _).
crowded(S, Slot) :- filled(S, Slot), #count { Value : has(S, Slot, Value, _) } > 1.
reading(S, Slot, Value) :- has(S, Slot, Value, _), not crowded(S, Slot), @is_number(Value) = 1.

% An effect is at risk unless leaving the number alone would bear it out.
idle(S, Rule, Binding, Site) :-
    target(S, Rule, Binding, Site, Slot, Target), reading(S, Slot, Old),
    @fits(Site, Target, Old) = 1.
at_risk(S, Rule, Binding) :- target(S, Rule, Binding, Site, _, _), not idle(S, Rule, Binding, Site).
