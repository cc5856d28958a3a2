"""Numeric effects: their verdicts, what they predict, and plans that use them."""

import pytest

from rulekit import Fact, State, Transition, parse_rules, predict
from rulekit.engine.planning import Planner
from rulekit.engine.verdicts import judge
from tests.engine.shorthand import state

SUPPORT, COUNTER, NEITHER = "support", "counterexample", "inconclusive"


def verdict(effect, before, after, action="act(a, 3)"):
    program = parse_rules(f"rule r {{ when act(X, N) {effect} }}")
    before, after = (state(s) if isinstance(s, str) else s for s in (before, after))
    step = Transition("e", 0, before, Fact.parse(action), after)
    return judge(program, program.rules, [step])[0]["r"]


@pytest.mark.parametrize(
    ("moves", "before", "after", "finding"),
    [
        ("rises", "n(a, 1)", "n(a, 1.001)", SUPPORT),
        ("rises", "n(a, 1)", "n(a, 1)", COUNTER),
        ("rises", "n(a, 1); n(b, 1)", "n(a, 0); n(b, 2)", COUNTER),
        ("falls", "n(a, 1)", "n(a, -1e40)", SUPPORT),
        ("falls", "n(a, 1)", "n(a, 2)", COUNTER),
        ("rises within 1", "n(a, 5)", "n(a, 6.5)", SUPPORT),
        ("rises within 1", "n(a, 5)", "n(a, 6)", NEITHER),
        ("rises within 1", "n(a, 5)", "n(a, 4.5)", NEITHER),
        ("rises within 1", "n(a, 5)", "n(a, 4)", COUNTER),
        ("falls by N", "n(a, 10)", "n(a, 7)", SUPPORT),
        ("falls by N", "n(a, 10)", "n(a, 7.01)", COUNTER),
        ("falls by -N", "n(a, 10)", "n(a, 13)", SUPPORT),
        ("rises by 0.2", "n(a, 0.1)", "n(a, 0.3)", SUPPORT),
        ("rises by N within 0.5", "n(a, 0)", "n(a, 3.5)", SUPPORT),
        ("rises by N within 0.5", "n(a, 0)", "n(a, 2.49)", COUNTER),
        ("rises by N - 3", "n(a, 1)", "n(a, 1)", NEITHER),
        ("rises by N - 3", "n(a, 1)", "n(a, 2)", COUNTER),
        ("rises by 1 within 1", "n(a, 1)", "n(a, 2)", NEITHER),
        ("rises by 1 / N within 0.01", "n(a, 0)", "n(a, 0.33)", SUPPORT),
        ("rises by 1 / N", "n(a, 0)", "n(a, 0.33)", COUNTER),
        ("rises by 1 / (N - 3)", "n(a, 0)", "n(a, 1)", NEITHER),
        ("rises by X", "n(a, 0)", "n(a, 1)", NEITHER),
        ("rises by 1", "n(a, 1e999999999)", "n(a, 5)", NEITHER),
        ("rises by sum(P for p(_, P))", "n(a, 0); p(x, 2); p(y, 2)", "n(a, 4)", SUPPORT),
        ("rises by sum(P for p(_, P))", "n(a, 0); ?p(_, _)", "n(a, 4)", NEITHER),
        ("rises", "", "n(a, 2)", NEITHER),
        ("rises", "?n(_, _)", "n(a, 2)", NEITHER),
        ("rises", "n(a, low)", "n(a, 2)", NEITHER),
        ("rises", "n(a, 0); n(a, 1)", "n(a, 2)", NEITHER),
        ("rises", "n(a, 1); ?n(_, _)", "n(a, 2); ?n(_, _)", SUPPORT),
        ("rises", "n(a, 1)", "?n(_, _)", NEITHER),
        ("rises", "n(a, 1)", "?n(b, _)", COUNTER),
        ("rises", "n(a, 1)", "n(a, high)", COUNTER),
        ("rises", "n(a, 1)", "n(a, 1); n(a, 2)", COUNTER),
        ("becomes N", "", "n(a, 3)", SUPPORT),
        ("becomes N", "?n(_, _)", "n(a, 3)", SUPPORT),
        ("becomes N", "n(a, 3)", "n(a, 3)", NEITHER),
        ("becomes N within 1", "n(a, 2)", "n(a, 3)", NEITHER),
        ("becomes N", "", "", COUNTER),
    ],
)
def test_verdicts(moves, before, after, finding):
    assert verdict(f"then n(X, _) {moves}", before, after).finding == finding


def test_a_number_that_cannot_be_checked_withholds_support_but_excuses_nothing():
    assert verdict("then n(X, _) rises, lit", "", "lit").finding == NEITHER
    assert verdict("then n(X, _) rises, lit", "", "").finding == COUNTER


def test_the_old_and_the_new_number_are_foreseen():
    found = verdict("then n(X, _) rises by N within 1", "n(a, 1); n(b, 1)", "n(a, 4.5); n(b, 2)")
    assert sorted(map(str, found.foreseen)) == ["n(a, 4.5)", "not n(a, 1)"]


@pytest.mark.parametrize(
    ("moves", "mistake"),
    [
        ("rises", "n(a, _) rises"),
        ("falls by N within 0.5", "n(a, _) becomes 7 within 0.5"),
        ("becomes 1 / N", "n(a, _) becomes 1 / 3"),
    ],
)
def test_a_mistake_has_its_values_filled_in(moves, mistake):
    found = verdict(f"then n(X, _) {moves}", "n(a, 10)", "n(a, 9)")
    assert (found.mistakes, found.foreseen) == ((mistake,), frozenset())


def test_a_slot_at_a_computed_place_is_open_where_the_rest_is():
    effect = "if Next = N + 1 then n(Next, _) becomes 0"
    assert verdict(effect, "", "?n(_, _)").finding == NEITHER
    assert verdict(effect, "", "").finding == COUNTER


def test_a_number_is_found_where_all_else_is_unknown():
    before, after = (
        State.of(["card(a, c)", "fee(c, 2)", f"n(c, {n})"], ["_"], ["_(a)", "fee(c, _)"])
        for n in (10, 8)
    )
    effect = "if card(X, C) then n(C, _) falls by sum(F for fee(C, F))"
    assert verdict(effect, before, after).finding == SUPPORT


@pytest.mark.parametrize(
    ("effects", "facts", "expected"),
    [
        (["n(X, _) falls by 3 within 1"], "n(a, 10); n(b, 1)", "n(a, 7); not n(a, 10)"),
        (["n(X, _) rises by 0"], "n(a, 10)", "n(a, 10)"),
        (["n(X, _) becomes 1"], "n(a, 2); n(a, x)", "n(a, 1); not n(a, 2); not n(a, x)"),
        (["n(X, _) rises by 1"], "?n(_, _)", ""),
        (["n(X, _) becomes 1 / 3"], "n(a, 10)", ""),
        (["n(X, _) rises"], "n(a, 10)", "n(a, _) rises"),
        (["n(X, _) rises by 1", "n(X, _) becomes 11"], "n(a, 10)", "n(a, 11); not n(a, 10)"),
        (["n(X, _) rises by 1", "n(X, _) rises by 2"], "n(a, 10)", "not n(a, 10)"),
        (["n(X, _) rises by 1, n(a, _) falls by 1"], "n(a, 10)", "not n(a, 10)"),
        (["n(X, _) rises", "n(X, _) falls"], "n(a, 10)", ""),
        (["n(X, _) rises", "n(X, _) falls by 1"], "n(a, 10)", "not n(a, 10)"),
        (["n(X, _) rises", "n(X, 12)"], "n(a, 10)", "n(a, 12); n(a, _) rises"),
        (["n(X, _) rises", "n(X, _) falls chance >= 0.9"], "n(a, 10)", "n(a, _) rises"),
        (["n(X, _) rises by 1", "n(X, _) falls chance >= 0.9"], "n(a, 1)", "n(a, 2); not n(a, 1)"),
        (["n(X, _) becomes 5 chance >= 0.6", "n(X, _) becomes 6"], "", "n(a, 6)"),
    ],
)
def test_predictions(effects, facts, expected):
    rules = (f"rule r{i} {{ when act(X) then {effect} }}" for i, effect in enumerate(effects))
    found = predict(parse_rules("\n".join(rules)), state(facts), "act(a)")
    said = [*map(str, (*found.add, *found.trends)), *(f"not {fact}" for fact in found.remove)]
    assert "; ".join(sorted(said)) == expected


HEATS = "rule heats { when heat(P) then temp(P, _) rises by 30 within 2 }"
WARMS = "rule warms { when heat(P) then temp(P, _) rises, lit }"
NEARS = "rule nears { when heat(P) if temp(P, T) then temp(P, _) rises by (200 - T) / 10 }"
SERVES = "rule serves { when serve(P) if lit then served }"
BURNS = "rule burns { when serve(P) if temp(P, T), T > 50 then fails }"
RESETS = "rule resets { when reset(P) then temp(P, _) becomes 20 }"


def planner(rules, facts="temp(pot, 20)"):
    actions = [Fact(name, ("pot",)) for name in ("heat", "serve", "reset")]
    return Planner(parse_rules(rules), state(facts), actions)


@pytest.mark.parametrize(
    ("rules", "aim", "expected"),
    [
        (HEATS, "temp(pot, T), T > 100", "heat heat heat"),
        (HEATS, "temp(pot, 20), temp(pot, 50)", None),
        (NEARS, "temp(pot, T), T > 120", "heat " * 7 + "heat"),
        (WARMS, "lit", "heat"),
        (WARMS, "lit, temp(pot, 20)", None),
        (WARMS, "lit, not temp(pot, _)", None),
        (WARMS, "lit, not temp(pot, 50)", None),
        (WARMS, "lit unless temp(pot, T), T > 50", None),
        (WARMS + RESETS, "lit unless temp(pot, T), T > 50", "heat reset"),
        (WARMS + SERVES, "served", "heat serve"),
        (WARMS + SERVES + BURNS, "served", None),
        (WARMS + SERVES + BURNS + RESETS, "served", "heat reset serve"),
        (WARMS + SERVES + "policy p { when serve(P) if temp(P, T), T > 50 }", "served", None),
    ],
)
def test_plans(rules, aim, expected):
    plan = planner(rules).reach(parse_rules(f"goal g {{ if {aim} }}").goals[0])
    assert (plan and " ".join(action.name for action in plan.actions)) == expected


def test_a_test_of_a_numeric_effect_needs_a_number_that_would_move():
    (resets,), (warms,) = parse_rules(RESETS).rules, parse_rules(WARMS.replace(", lit", "")).rules
    assert [a.name for a in planner(HEATS).test(resets).actions] == ["heat", "reset"]
    assert [a.name for a in planner(RESETS, "").test(warms).actions] == ["reset", "heat"]
