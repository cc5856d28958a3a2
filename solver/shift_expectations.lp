% What numeric effects lead one to expect, on top of shifts.lp and expectations.lp. Compiled rules
% also give:
%
%   puts(S, Rule, Binding, Slot, Fact)   the fact that holds a stated target, if a fact can
%   entry(S, Slot, Value, Fact)          a fact that would fill the slot, and is in_view/2

#defined puts/5.
#defined rank/2.   % a rule that is not merely under test, and its rank: the likelier, the higher

% A stated amount puts its number in the slot, and ousts every other.
adds(S, Rule, Binding, Fact) :- puts(S, Rule, Binding, _, Fact), rank(Rule, _).
removes(S, Rule, Binding, Other) :-
    puts(S, Rule, Binding, Slot, Fact), rank(Rule, _), entry(S, Slot, _, Other), Other != Fact.

% A direction ousts only what a rule would add on the wrong side of the old number.
contrary(S, Rule, Binding, Site, Fact) :-
    target(S, Rule, Binding, Site, Slot, Old), heads(Site, _), trusted(Rule),
    entry(S, Slot, Value, Fact), said(S, 1, Fact), @fits(Site, Old, Value) = 0.
removes(S, Rule, Binding, Fact) :- contrary(S, Rule, Binding, _, Fact).
