% Likelier plans, on top of chances.lp and planning.lp.

#defined long_shot/1.   % a rule that is right half of the time at most, and so is not trusted
#defined price/3.       % a rule with a chance, and what it costs to need it right (1) or wrong (0)
#defined step_price/1.
#defined needed/2.      % a fact that changes at some time, of a predicate that matters to the aim

% The plan may hope that a long shot comes true.
{ lucky(T, Rule) } :- applies(T, Rule, _), long_shot(Rule).
speaks(T, Rule) :- lucky(T, Rule).
said(T, 1, Fact) :- adds(T, Rule, _, Fact), lucky(T, Rule).
said(T, 0, Fact) :- removes(T, Rule, _, Fact), lucky(T, Rule).
seen(T, Fact) :- reveals(T, Rule, _, Fact), lucky(T, Rule), unknown(T, Fact).

% It bets on those, and on each rule that bears a change that matters or the success of a step.
bet(T, Rule, 1) :- lucky(T, Rule).
bet(T, Rule, 1) :- bears(T, Rule, 1, Fact), needed(T, Fact), not true(T, Fact), price(Rule, 1, _).
bet(T, Rule, 1) :- bears(T, Rule, 0, Fact), needed(T, Fact), possible(T, Fact), price(Rule, 1, _).
bet(T, Rule, 1) :- bears(T, Rule, 1, ok), price(Rule, 1, _).

% It bets on the likeliest rule that shows an unknown fact, if that matters or looking is the aim.
shows(T, Rule, Fact) :- reveals(T, Rule, _, Fact), speaks(T, Rule), unknown(T, Fact).
repeats(T, Rule, Fact) :-
    shows(T, Rule, Fact), shows(T, Other, Fact),
    place(Rule, Place), place(Other, Theirs), Theirs < Place.
needed(T, Fact) :- aim(look), last_action(T), seen(T, Fact).
bet(T, Rule, 1) :-
    shows(T, Rule, Fact), needed(T, Fact), not repeats(T, Rule, Fact), price(Rule, 1, _).

% Where only long shots speak of the outcome, it bets on each success and against each failure.
bet(T, Rule, Ok) :-
    outcome(T, Rule, _, Ok), long_shot(Rule), not lucky(T, Rule), not said_outcome(T, _).

% Prices are logarithms, so they add up. planning.lp has charged 1 for each step already.
#minimize { Price@1, T, Rule, Right : bet(T, Rule, Right), price(Rule, Right, Price) }.
#minimize { Price - 1@1, T, step : acts(T), step_price(Price) }.

#show bet/3.
