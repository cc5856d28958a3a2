% The best case that a rule's surviving support can make before the count gate.

#defined support/3.       % a support, its episode and its binding
#defined independent/1.
#defined wanted/1.

% Pick witnesses, no more than the gate wants.
{ witness(Support) : support(Support, _, _) } Wanted :- wanted(Wanted).

% No two share an episode, and no two share a binding.
:- support(_, Episode, _), #count { Support : witness(Support), support(Support, Episode, _) } > 1.
:- support(_, _, Binding), #count { Support : witness(Support), support(Support, _, Binding) } > 1.

% As many as possible; among those, as many independent as possible; among those, the earliest.
#maximize { 1@3, Support : witness(Support) }.
#maximize { 1@2, Support : witness(Support), independent(Support) }.
#minimize { Support@1 : witness(Support) }.

#show witness/1.
