% One aggregate of one rule. Each gets a copy with its own number for `site`, so that the grounder
% can finish the aggregates one after another. Its compiled conditions give:
%
%   group(site, S, Key)                 the values of its outer variables for which it is wanted
%   sure(site, S, Key, Match, Term)     a match that is known true, and what it contributes
%   maybe(site, S, Key, Match)          a match that is not known false

% The result is in doubt if unknown facts could add a match.
doubt(site, S, Key) :- maybe(site, S, Key, Match), not sure(site, S, Key, Match, _).

% Terms are interned, so #sum cannot add them. Put the distinct ones in a row, after -1.
term(site, S, Key, Term) :- sure(site, S, Key, _, Term).

% Seeking each one's neighbour among all the others would take their square, so go by blocks of 64.
block(site, S, Key, -1, -1) :- group(site, S, Key).
block(site, S, Key, Term / 64, Term) :- term(site, S, Key, Term).
beside(site, S, Key, Block, Place, Next) :-
    block(site, S, Key, Block, Place),
    Next = #min { Term : block(site, S, Key, Block, Term), Term > Place }.
first(site, S, Key, Term) :-
    block(site, S, Key, Block, Term), not beside(site, S, Key, Block, _, Term).
next(site, S, Key, Place, Next) :- beside(site, S, Key, _, Place, Next), Next < #sup.
next(site, S, Key, Place, Next) :-
    beside(site, S, Key, _, Place, #sup), Next = #min { Term : first(site, S, Key, Term), Term > Place }.

times(site, S, Key, Term, Times) :-
    term(site, S, Key, Term), Times = #count { Match : sure(site, S, Key, Match, Term) }, Times > 0.

% Carry the result along the row, and let Python take in each term.
so_far(site, S, Key, -1, @start(site)) :- group(site, S, Key).
so_far(site, S, Key, Next, @fold(site, Result, Next, Times)) :-
    so_far(site, S, Key, Place, Result), next(site, S, Key, Place, Next),
    times(site, S, Key, Next, Times).
total(site, S, Key, Result) :- so_far(site, S, Key, Last, Result), next(site, S, Key, Last, #sup).

result(site, S, Key, Result) :- total(site, S, Key, Result), not doubt(site, S, Key).
result(site, S, Key, @doubted(site, Result)) :- total(site, S, Key, Result), doubt(site, S, Key).
