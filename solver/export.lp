% Three-valued states. A fact is known true if true/1 holds, known false if possible/1 does not,
% and unknown in between. _any also stands for every value that the state does not mention.

#defined action/1. #defined holds/1. #defined false/1. #defined unknown/1. #defined complete/1.
#defined covered/1. #defined says/3. #defined matches/2.
#defined violates/1. #defined reached/1. #defined inexact/1.

true(Fact) :- holds(Fact).
possible(Fact) :- holds(Fact).

% An unlisted fact is open if an unknown pattern covers it. The rules above make it possible,
% unless a listing is complete or a single-valued fluent has another value.
open(Fact) :- covered(Fact), not false(Fact).

% Unknown facts range over the values in sight.
mentioned(Fact) :- holds(Fact).
mentioned(Fact) :- false(Fact).
mentioned(Fact) :- unknown(Fact).
value(_any).
fits((Value; _any), Value) :- value(Value).

% What the rules, taken together, expect. Where they conflict, nothing is expected.
said(Claim) :- says(_, _, Claim).
add(Fact) :- said(add(Fact)), not said(remove(Fact)), not cleared(Fact).
remove(Fact) :- said(remove(Fact)), not said(add(Fact)).
remove(Fact) :- cleared(Fact), not said(add(Fact)).
ok(true) :- said(succeeds), not said(fails).
ok(false) :- said(fails), not said(succeeds).
rule(Name) :- says(Name, _, _).

% A wildcard removes each match that holds or is added, except what the same binding adds.
in_view(Fact) :- true(Fact).
in_view(Fact) :- said(add(Fact)).
wipes(Name, Fact) :-
    says(Name, Binding, clear(Pattern)), matches(Pattern, Fact), not says(Name, Binding, add(Fact)).
cleared(Fact) :- wipes(_, Fact).

% The kind of a failure is given in the first rule's words, if all the rules agree on it.
named(Place, Kind, Words) :- said(error(Words, Kind, Place)).
error(Words) :- ok(false), named(Place, Kind, Words),
    Place <= Later : named(Later, _, _); Kind = Other : named(_, Other, _).

#show ok/1.
#show error/1.
#show add/1.
#show remove/1.
#show rule/1.
#show violates/1.
#show reached/1.
#show inexact/1.
