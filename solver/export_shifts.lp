% Numeric effects. A slot is a fact with _any in place of its number, and entry/3 gives each fact
% in view that would fill it, with its value.

% A stated amount puts its number in the slot, and ousts every other.
says(Name, Binding, add(Fact)) :- says(Name, Binding, put(_, Fact)).
wipes(Name, Other) :- says(Name, _, put(Slot, Fact)), entry(Slot, _, Other), Other != Fact.

% A direction ousts what a rule would add at its limit or beyond, and what is no number.
offered(Slot, Value, Fact) :- entry(Slot, Value, Fact), said(add(Fact)).
contrary(Name, Way, Slot, Fact) :-
    says(Name, _, limit(Way, Slot, _)), offered(Slot, Value, Fact), Value > 2147483647.
contrary(Name, rises, Slot, Fact) :-
    says(Name, _, limit(rises, Slot, Limit)), offered(Slot, Value, Fact), Value <= Limit.
contrary(Name, falls, Slot, Fact) :-
    says(Name, _, limit(falls, Slot, Limit)), offered(Slot, Value, Fact), Value >= Limit.
wipes(Name, Fact) :- contrary(Name, _, _, Fact).

% A direction is expected if its rule outranks each rule that goes against it.
rival(Name, Way, Slot, Other) :-
    says(Name, _, trend(Way, Slot)), says(Other, _, trend(Back, Slot)), Way != Back.
rival(Name, Way, Slot, Other) :- contrary(Name, Way, Slot, Fact), says(Other, _, add(Fact)).
opposed(Name, Way, Slot) :-
    rival(Name, Way, Slot, Other), rank(Name, Rank), rank(Other, Theirs), Theirs >= Rank.
rises(Slot) :- says(Name, _, trend(rises, Slot)), not opposed(Name, rises, Slot).
falls(Slot) :- says(Name, _, trend(falls, Slot)), not opposed(Name, falls, Slot).

#show rises/1.
#show falls/1.
