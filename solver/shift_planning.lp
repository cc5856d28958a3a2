% Numbers that a plan loses track of, on top of shift_expectations.lp and planning.lp. The planner
% makes each fact that could fill a blurred slot unknown.

#defined wary/2.   % a veto or a policy that reads the kind of number that is lost at that time

% A slot is blurred if its number moves, and nothing says where to.
told(T, Slot) :- expected(T, 1, Fact), entry(T, Slot, _, Fact).
blurred(T, Slot) :- shift(T, Rule, _, _, Slot), speaks(T, Rule), not told(T, Slot).
expected(T, 0, Fact) :- blurred(T, Slot), has(T, Slot, _, Fact).
unnamed(Slot) :- blurred(_, Slot).

% Losing track of a number is no way around a veto or a policy.
lost(T + 1, Slot) :- blurred(T, Slot), filled(T, Slot).
lost(T + 1, Slot) :- lost(T, Slot), unknown(T + 1, Slot).
:- wary(T, Rule), might_apply(T, Rule).
