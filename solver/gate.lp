% The best case that a rule's surviving support can make before the count gate.

#defined support/3.       % a support, numbered from 0 in order, with its episode and its binding
#defined independent/1.
#defined wanted/1.

% Fill as many seats as the gate wants, from the first on. Reasoning about a few seats, and not
% about sets of supports, is what lets the solver see quickly that one must stay empty.
seat(1..Wanted) :- wanted(Wanted).
{ sits(Seat, Support) : support(Support, _, _) } 1 :- seat(Seat).
filled(Seat) :- sits(Seat, _).
:- filled(Seat), Seat > 1, not filled(Seat - 1).

% No two seats share an episode, and no two share a binding.
claims(Seat, episode(Episode)) :- sits(Seat, Support), support(Support, Episode, _).
claims(Seat, binding(Binding)) :- sits(Seat, Support), support(Support, _, Binding).
:- claims(Seat, Same), claims(Other, Same), Seat < Other.

% Independent witnesses sit first.
impartial(Seat) :- sits(Seat, Support), independent(Support).
:- impartial(Seat), Seat > 1, not impartial(Seat - 1).

% A case has to wait for every support up to its last witness.
witness(Support) :- sits(_, Support).
awaited(Support) :- witness(Support).
awaited(Support - 1) :- awaited(Support), Support > 0.

% As many as possible; among those, as many independent as possible; among those, the soonest.
#maximize { 1@3, Seat : filled(Seat) }.
#maximize { 1@2, Seat : impartial(Seat) }.
#minimize { 1@1, Support : awaited(Support) }.

#show witness/1.
