% In a conflict, a claim prevails if its rule outranks every rule that claims the opposite.

claims(Name, true, fact(Fact)) :- says(Name, _, add(Fact)).
claims(Name, false, fact(Fact)) :- says(Name, _, remove(Fact)).
claims(Name, false, fact(Fact)) :- wipes(Name, Fact).
claims(Name, true, outcome) :- says(Name, _, succeeds).
claims(Name, false, outcome) :- says(Name, _, fails).

strength(Truth, Subject, Rank) :- claims(Name, Truth, Subject), rank(Name, Rank).
matched(Truth, Subject, Rank) :-
    strength(Truth, Subject, Rank), strength(Other, Subject, Theirs), Other != Truth, Theirs >= Rank.
prevails(Truth, Subject) :- strength(Truth, Subject, Rank), not matched(Truth, Subject, Rank).

% What prevails is expected. A wildcard still removes only what holds.
ok(Truth) :- prevails(Truth, outcome).
add(Fact) :- prevails(true, fact(Fact)).
remove(Fact) :- prevails(false, fact(Fact)), true(Fact).
remove(Fact) :- prevails(false, fact(Fact)), said(remove(Fact)).

#show chance(Name, Chance) : rule(Name), likelihood(Name, Chance).
