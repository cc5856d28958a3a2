"""Arithmetic, aggregates, `known` and `unknown`, case by case."""

from dataclasses import replace
from decimal import Decimal

import pytest

from rulekit import Fact, State, Transition, parse_rules, predict
from rulekit.engine.narrowing import narrow
from rulekit.engine.verdicts import judge
from tests.engine.shorthand import state

DERIVED = """
    derive warm(X) { if hot(X) }
    derive cost(X, Cost) { if price(X, P), Cost = P * 2 }
    derive leg_price(Leg, P) { if flight(Leg, F), offer(O), flight(O, F), price(O, P) }
"""


def step(before, after="", action="act(a)", ok=None, error=None):
    before = state(before) if isinstance(before, str) else before
    return Transition("e", 0, before, Fact.parse(action), state(after), ok, error)


def verdict(body, transition):
    program = parse_rules(f"{DERIVED} rule r {{ when act(X) {body} }}")
    return judge(program, program.rules, [transition])[0].get("r")


def truth(conditions, facts=""):
    found = verdict(f"if {conditions} then fails", step(facts, ok=False))
    return {"support": True, "inconclusive": None}[found.finding] if found else False


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ("1 + 2 * 3 = 7, (1 + 2) * 3 = 9, 8 - 2 - 1 = 5, 8 / 2 / 2 = 2", True),
        ("A = 2 + 3, A -1 = 4, A-1 = 4, A - -1 = 6, -A+1 = -4, 2*-A = -10, 1e1-1 = 9", True),
        ("0.1 + 0.2 = 0.3, 1 / 3 * 3 = 1, 1 / 3 + 1 / 6 = 0.5, 1 / -3 < -0.3333", True),
        ("1 / 3 = 0.3333333333333333333333333333333333333333", False),
        ("4294967296 * 4294967296 + 1 = 18446744073709551617", True),
        ("1e400 + 1 > 1e400, 1e999999999 * 2 = 2e999999999, 1e999999999 + 0 > 1", True),
        ("N = 1e-999999999 * 2, N > 0", True),
        ("N = 1 / 1024, N = 0.0009765625", True),
        ("1e999999999 + 1 > 0", None),
        ("1e999999999999999999 * 1e999999999999999999 > 0", None),
        ("1e-999999999999999999 / 1e999999999999999999 > 0", None),
        ("N = 1 / 3, N > 0", None),
        ("1 / (2 - 2) != 1", False),
        ("X + 1 != 1", False),
        ("X != 1 / 3", True),
        ("N = X * 0", False),
        ("C = B + 1, B = A * 2, 1 + 1 = A, C = 5", True),
        ('days("2024-02-28", "2024-03-01") = 2', True),
        ('days("2024-05-15T12:00:00", "2024-05-14") = -1.5', True),
        ('24 * days("2024-05-15T00:00+02:00", "2024-05-14T23:00Z") = 1', True),
        ('days(X, "2024-05-15") != 0', False),
    ],
)
def test_arithmetic(conditions, expected):
    assert truth(conditions) is expected


@pytest.mark.parametrize(
    ("conditions", "facts", "expected"),
    [
        ("count(in(_, X)) = 2", "in(k, a); in(m, a); in(n, b)", True),
        ("count(in(_, X)) = 0, sum(P for price(_, P)) = 0", "", True),
        ("min(P for price(_, P)) != 1", "", False),
        ("sum(P for price(_, P)) = 10.5", "price(k, 5); price(m, 5); price(n, 0.5)", True),
        ("sum(P / 3 for price(_, P), P > 0) = 1", "price(k, 1); price(m, 2); price(n, -9)", True),
        ("sum(P for price(_, P)) != 0", "price(k, 5); price(m, free)", False),
        ("max(P for price(_, P)) - min(P for price(_, P)) = 1", "price(k, 9); price(m, 10)", True),
        ("max(D for due(_, D)) = june", "due(k, april); due(m, june)", True),
        ("max(D for due(_, D)) != 0", "due(k, april); due(m, 3)", False),
        ("box(B), count(in(K, B), not hot(K)) = 1", "box(b); in(k, b); in(m, b); hot(k)", True),
        ("count(count(_, _)) = 1, count(k, 3), sum", "count(k, 3); sum", True),
        ("count(in(_, X)) = 1", "in(k, a); ?in(_, a)", None),
        ("count(in(_, X)) = 1", "in(k, a); ?in(_, b)", True),
        ("count(in(_, X)) > 1, 2 <= count(in(_, X))", "in(k, a); in(m, a); ?_", True),
        ("count(in(_, X)) = 1", "in(k, a); in(m, a); ?_", False),
        ("count(in(_, X)) > 2", "in(k, a); in(m, a); ?_", None),
        ("sum(P for price(_, P)) > 1", "price(k, 5); ?price(m, _)", None),
        ("known sum(P for price(_, P)) = 5, known count(hot(_)) = 0", "price(k, 5); ?_", True),
        ("sum(C for cost(_, C)) = 14", "price(k, 3); price(m, 4); ?hot(_)", True),
    ],
)
def test_aggregates(conditions, facts, expected):
    assert truth(conditions, facts) is expected


@pytest.mark.parametrize(
    ("fact", "facts", "is_known"),
    [
        ("hot(X)", "hot(a); ?_", True),
        ("hot(X)", "not hot(a); ?_", True),
        ("hot(X)", "", True),
        ("hot(X)", "?hot(_)", False),
        ("warm(X)", "?hot(a)", False),
        ("warm(X)", "?hot(b)", True),
        ("in(_, X)", "in(k, a); ?in(_, a)", False),
        ("in(K, X)", "in(k, a); ?in(_, b)", True),
        ("cost(X, _)", "price(a, 3); ?price(b, _)", True),
        ("cost(X, 8)", "?price(a, _)", False),
    ],
)
def test_known_and_unknown_are_opposites(fact, facts, is_known):
    assert truth(f"known {fact}", facts) is is_known
    assert truth(f"unknown {fact}", facts) is not is_known


@pytest.mark.parametrize(
    ("conditions", "facts", "expected"),
    [
        ("N = 8 + 9, not paid(N)", "", True),
        ("N = 8 + 9, not paid(N)", "?paid(_)", None),
        ("N = 8 + 9, not paid(N)", "not paid(17); ?paid(_)", True),
        ("N = 8 + 9, unknown paid(N)", "?paid(_)", True),
        ("paid(N), N = 8 + 9", "?paid(_)", None),
        ("cost(X, C), paid(C)", "price(a, 3); ?paid(_)", None),
        ("cost(X, C), paid(C), C > 6", "price(a, 3); ?paid(_)", False),
        ("cost(X, C), paid(D), C = D", "price(a, 3); ?paid(_)", None),
        ("not cost(X, 8)", "?price(a, _)", None),
        ("not cost(X, 8)", "price(a, 3); ?hot(_)", True),
    ],
)
def test_an_unknown_pattern_covers_a_value_that_no_state_mentions(conditions, facts, expected):
    assert truth(conditions, facts) is expected


def test_the_prices_of_legs_add_up_although_more_offers_may_exist():
    conditions = (
        "known sum(P for leg(X, L), leg_price(L, P)) = 70 * count(seat(X, _)) "
        "unless leg(X, L), known count(leg_price(L, _)) != 1"
    )
    call = "seat(a, s) leg(a, l1) leg(a, l2) flight(l1, f1) flight(l2, f2)".replace(") ", ")|")

    def searched(*offers):
        found = [
            fact
            for i, (flight, price) in enumerate(offers)
            for fact in (f"offer(o{i})", f"flight(o{i}, {flight})", f"price(o{i}, {price})")
        ]
        return State.of([*call.split("|"), *found], ["_"], ["_(a)"])

    offers = [("f1", 35), ("f1", 35), ("f2", 35), ("f3", 1)]
    assert truth(conditions, searched(*offers)) is True
    assert truth(conditions, searched(("f1", 70))) is False
    assert truth(conditions, replace(searched(*offers), complete=frozenset())) is None


PAYING = "if cash(Old), price(X, P), New = Old - P then not cash(_), cash(New)"


@pytest.mark.parametrize(
    ("after", "finding", "mistakes"),
    [
        ("cash(7.5)", "support", ()),
        ("cash(8)", "counterexample", ("cash(7.5)", "not cash(8)")),
        ("?cash(_)", "inconclusive", ()),
        ("not cash(7.5); ?cash(_)", "counterexample", ("cash(7.5)",)),
    ],
)
def test_a_computed_effect(after, finding, mistakes):
    found = verdict(PAYING, step("cash(10); price(a, 2.5)", after))
    assert (found.finding, found.mistakes) == (finding, mistakes)


def test_a_computed_value_is_predicted_and_bound():
    before, after = "cash(10); price(a, 2.5)", "cash(7.5)"
    expected = predict(parse_rules(f"rule r {{ when act(X) {PAYING} }}"), state(before), "act(a)")
    assert [str(fact) for fact in expected.add] == [after]
    assert dict(*verdict(PAYING, step(before, after)).bindings)["New"] == Decimal("7.5")


@pytest.mark.parametrize(
    ("facts", "ok"), [("price(a, 4)", True), ("price(a, 5)", False), ("", False)]
)
def test_what_is_computed_from_a_requirement_belongs_to_it(facts, ok):
    body = "if Total = P * 2 requires price(X, P), Total < 10 then succeeds"
    assert verdict(body, step(facts, ok=ok)).finding == "support"


@pytest.mark.parametrize(
    "body",
    [
        "if N = count(in(Other, X)), N > 0 then succeeds",
        "if N = P + 1 requires in(X, X), price(X, P), N > 0 then succeeds",
    ],
)
def test_a_rule_that_computes_can_be_narrowed(body):
    program = parse_rules(f"rule r {{ when act(X) {body} }}")

    def acting(x, more="", ok=True):
        return step(f"in({x}, {x}); price({x}, 1); {more}", action=f"act({x})", ok=ok)

    supports = [acting("a"), acting("b"), step("", ok=False)][: 2 + ("requires" in body)]
    found = narrow(program, program.rules[0], supports, acting("c", "jammed(c)", ok=False))
    assert list(map(str, found.added)) == ["unless jammed(X)"]
    assert all(found.verdicts)


@pytest.mark.parametrize(
    ("ok", "error", "finding", "foreseen"),
    [
        (False, "NO_SEATS.", "support", {False}),
        (False, "no seats left", "inconclusive", set()),
        (False, None, "inconclusive", {False}),
        (None, "no seats", "inconclusive", set()),
        (True, None, "counterexample", set()),
    ],
)
def test_a_kind_of_failure(ok, error, finding, foreseen):
    found = verdict('then fails "No seats"', step("", ok=ok, error=error))
    assert (found.finding, found.foreseen) == (finding, foreseen)
    assert found.mistakes == (('fails "No seats"',) if ok else ())


@pytest.mark.parametrize(
    ("outcomes", "ok", "error"),
    [
        (['fails "Full"', "fails", 'fails "full!"'], False, "Full"),
        (['fails "full"', 'fails "shut"'], False, None),
        (['fails "full"', "succeeds"], None, None),
        (["fails"], False, None),
    ],
)
def test_the_kind_that_is_predicted(outcomes, ok, error):
    text = "".join(f"rule r{i} {{ when act(X) then {then} }}" for i, then in enumerate(outcomes))
    expected = predict(parse_rules(text), [], "act(a)")
    assert (expected.ok, expected.error) == (ok, error)
