% Three-valued states. A fact is known true if true/2 holds, known false if possible/2 does not,
% and unknown in between. Compiled derivations add to both.
%
% Compiled rules read these two and action/2, and give for each rule and binding:
%
%   applies(S, Rule, Binding)            every condition is known true in situation S
%   might_apply(S, Rule)                 no condition is known false
%   adds(S, Rule, Binding, Fact)         an effect `fact`
%   removes(S, Rule, Binding, Fact)      an effect `not fact`
%   clears(S, Rule, Binding, Fact)       an effect `not fact(_)`, for each match that is in_view/2
%   reveals(S, Rule, Binding, Fact)      an effect `reveals fact(_)`, likewise
%   outcome(S, Rule, Binding, Ok)        1 for `succeeds`, 0 for `fails`
%   fails_with(S, Rule, Binding, Kind)   the kind in `fails "kind"`
%   stand_in(S, Fact, Other)             an effect's fact has a computed value that the state does
%                                        not mention, so it is unknown if the other is

#defined situation/1.   % a state in which conditions are evaluated
#defined action/2.
#defined listed/2.
#defined unknown/2.
#defined domain/2.      % a number for the values that the unknown facts of a state range over

#defined applies/3.
#defined might_apply/2.
#defined adds/4.
#defined clears/4.
#defined reveals/4.
#defined outcome/4.
#defined fails_with/4.
#defined stand_in/3.

% Effects are looked for in states, and each situation is one.
state(S) :- situation(S).

% A listed fact is true.
true(S, Fact) :- listed(S, Fact).

% A fact is possible if it is listed or unknown.
possible(S, Fact) :- listed(S, Fact).
possible(S, Fact) :- unknown(S, Fact).

% Only where something is unknown can a rule fail to apply and still be possible.
uncertain(S) :- unknown(S, _).

% A wildcard removes all that it matches, except what the same binding adds: `not at(_), at(New)`.
removes(S, Rule, Binding, Fact) :- clears(S, Rule, Binding, Fact), not adds(S, Rule, Binding, Fact).
