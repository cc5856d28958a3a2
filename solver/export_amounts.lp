% Order, arithmetic and aggregates. An expression is a value, an aggregate or (Left, "+", Right).
% It comes to a value, to _none if it has no value, to _any if that is unknown, or to at_least(N).

#defined compares/1. #defined needs/1. #defined sure/3. #defined maybe/2. #defined doubt/1.

needs((Left; Right)) :- compares((Left, _, Right)).
needs((Left; Right)) :- needs((Left, _, Right)).
needs(Term) :- sure(_, _, Term).

% clingo puts numbers before names, names before strings, and strings before compound terms.
amount(Value, Value) :- needs(Value), Value < (#inf,).
amount(at_least(N), at_least(N)) :- needs(at_least(N)).
sort(A, number) :- amount(_, A), A < _any.
sort(A, name) :- amount(_, A), a <= A < "".
sort(A, string) :- amount(_, A), "" <= A < (#inf,).
text(A) :- sort(A, (name; string)).
exact(A) :- sort(A, _).
vague(_any).
vague(at_least(N)) :- amount(_, at_least(N)).

% Arithmetic on text has no value. A result that could pass 32 bits is unknown.
operands((L, Op, R), A, Op, B) :- needs((L, Op, R)), amount(L, A), amount(R, B).
numeric(E, A, Op, B) :- operands(E, A, Op, B), sort(A, number), sort(B, number).
room(E, 2147483647 - |B|) :- numeric(E, _, ("+"; "-"), B).
room(E, 2147483647 / |B|) :- numeric(E, _, "*", B), B != 0.
too_big(E) :- numeric(E, A, _, _), room(E, Most), |A| > Most.
amount(E, A + B) :- numeric(E, A, "+", B), not too_big(E).
amount(E, A - B) :- numeric(E, A, "-", B), not too_big(E).
amount(E, A * B) :- numeric(E, A, "*", B), not too_big(E).
amount(E, _any) :- too_big(E).
amount(E, _any) :- operands(E, A, _, B), vague(A), summable(B).
amount(E, _any) :- operands(E, A, _, B), summable(A), vague(B).
amount(E, _none) :- operands(E, A, _, _), unsummable(A).
amount(E, _none) :- operands(E, _, _, B), unsummable(B).
summable(A) :- sort(A, number).
summable(A) :- vague(A).
unsummable(A) :- text(A).
unsummable(_none).
inexact(E) :- too_big(E).

% An aggregate is in doubt if unknown facts could add a match. A count still has a lower bound.
doubt(G) :- maybe(G, Match), not sure(G, Match, _).
counted(count(I, Key), N) :- needs(count(I, Key)), N = #count { M : sure(count(I, Key), M, _) }.
amount(G, N) :- counted(G, N), not doubt(G).
amount(G, at_least(N)) :- counted(G, N), doubt(G).

fold(sum(I, Key), sum) :- needs(sum(I, Key)).
fold(min(I, Key), min) :- needs(min(I, Key)).
fold(max(I, Key), max) :- needs(max(I, Key)).
term(G, Match, A) :- sure(G, Match, Term), amount(Term, A).
term_sort(G, Sort) :- term(G, _, A), sort(A, Sort).

% Some terms leave the whole without a value, and some leave it unknown.
void(G) :- term(G, _, _none).
void(G) :- fold(G, sum), term_sort(G, (name; string)).
void(G) :- term_sort(G, number), term_sort(G, (name; string)).
void(G) :- fold(G, (min; max)), not sure(G, _, _).
inexact(G) :- fold(G, (min; max)), term_sort(G, name), term_sort(G, string).
inexact(G) :- fold(G, sum), #sum { |A| / 1024 + 1, M : term(G, M, A), sort(A, number) } >= 2097152.
unclear(G) :- fold(G, _), inexact(G).
unclear(G) :- term(G, _, A), vague(A).

amount(G, _any) :- fold(G, _), doubt(G).
amount(G, _none) :- void(G), not doubt(G).
amount(G, _any) :- unclear(G), not void(G).
clear(G, Function) :- fold(G, Function), not doubt(G), not void(G), not unclear(G).
amount(G, N) :- clear(G, sum), N = #sum { A, M : term(G, M, A), sort(A, number) }.
amount(G, A) :- clear(G, min), term(G, _, A), A <= B : term(G, _, B).
amount(G, A) :- clear(G, max), term(G, _, A), A >= B : term(G, _, B).

% How the left side of a comparison may stand to the right: below, level, above or apart.
sides((L, Op, R), A, B) :- compares((L, Op, R)), amount(L, A), amount(R, B).
may_be(C, level) :- sides(C, A, A), exact(A).
may_be(C, below) :- sides(C, A, B), sort(A, Sort), sort(B, Sort), A < B.
may_be(C, above) :- sides(C, A, B), sort(A, Sort), sort(B, Sort), A > B.
may_be(C, apart) :- sides(C, A, B), sort(A, number), text(B).
may_be(C, apart) :- sides(C, A, B), text(A), sort(B, number).

% clingo cannot order a name and a string.
mixed(C) :- sides(C, A, B), text(A), text(B), sort(A, Sort), not sort(B, Sort).
may_be(C, (below; above)) :- mixed(C).
inexact((L, Op, R)) :- mixed((L, Op, R)), Op != "=", Op != "!=".

% An unknown side may stand anywhere, unless a lower bound settles it.
bounded(C, N, B, above, below) :- sides(C, at_least(N), B), sort(B, number).
bounded(C, N, A, below, above) :- sides(C, A, at_least(N)), sort(A, number).
may_be(C, Far) :- bounded(C, _, _, Far, _).
may_be(C, level) :- bounded(C, N, Other, _, _), N <= Other.
may_be(C, Near) :- bounded(C, N, Other, _, Near), N < Other.
unsettled(C) :- sides(C, A, B), vague(A), B != _none, not bounded(C, _, _, _, _).
unsettled(C) :- sides(C, A, B), vague(B), A != _none, not bounded(C, _, _, _, _).
may_be(C, (below; level; above; apart)) :- unsettled(C).

meets(("<"; "<="; "!="), below).
meets(("="; "<="; ">="), level).
meets((">"; ">="; "!="), above).
meets("!=", apart).
possibly((L, Op, R)) :- may_be((L, Op, R), Way), meets(Op, Way).
doubted((L, Op, R)) :- may_be((L, Op, R), Way), not meets(Op, Way).
surely(C) :- possibly(C), not doubted(C).
