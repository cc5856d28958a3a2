% Rules that state a chance, on top of expectations.lp. The outcome counts as a fact called `ok`.

#defined denies/3.  % a rule's effect `not fact`, without a wildcard
#defined rank/2.    % a rule and its rank: the likelier, the higher
#defined place/2.   % a rule and its place in a row that starts with the likeliest

says(S, Rule, 1, Fact) :- adds(S, Rule, _, Fact), speaks(S, Rule).
says(S, Rule, 0, Fact) :- removes(S, Rule, _, Fact), speaks(S, Rule).
says(S, Rule, Ok, ok) :- outcome(S, Rule, _, Ok), trusted(Rule).

% In a conflict, a claim prevails if it is likelier than every claim against it.
strength(S, Truth, Fact, Rank) :-
    says(S, Rule, Truth, Fact), says(S, _, 1 - Truth, Fact), rank(Rule, Rank).
matched(S, Truth, Fact, Rank) :-
    strength(S, Truth, Fact, Rank), strength(S, 1 - Truth, Fact, Theirs), Theirs >= Rank.
prevails(S, Truth, Fact) :- strength(S, Truth, Fact, Rank), not matched(S, Truth, Fact, Rank).

% What prevails is expected. A wildcard still removes only what holds.
expected_outcome(S, Ok) :- prevails(S, Ok, ok).
expected(S, 1, Fact) :- prevails(S, 1, Fact), Fact != ok.
expected(S, 0, Fact) :- prevails(S, 0, Fact), true(S, Fact).
expected(S, 0, Fact) :- prevails(S, 0, Fact), denies(S, Rule, Fact), speaks(S, Rule).

% Each expectation is borne by the likeliest rule that says it.
stands(S, Truth, Fact) :- expected(S, Truth, Fact).
stands(S, Ok, ok) :- expected_outcome(S, Ok).
seconds(S, Rule, Truth, Fact) :-
    says(S, Rule, Truth, Fact), says(S, Other, Truth, Fact),
    place(Rule, Place), place(Other, Theirs), Theirs < Place.
bears(S, Rule, Truth, Fact) :-
    says(S, Rule, Truth, Fact), stands(S, Truth, Fact), not seconds(S, Rule, Truth, Fact).
