"""What a set of rules expects of an action."""

import pytest

from rulekit import Fact, InputError, Prediction, Program, parse_rules, predict
from rulekit.engine.prediction import predict_each
from tests.engine.shorthand import state

OPENS = "rule opens { when push(D) unless jammed(D) then open(D), not shut(D) }"
SLAMS = "rule slams { when push(D) if windy then not open(D), loud }"
WORKS = "rule works { when push(D) then succeeds }"
STICKS = "rule sticks { when push(D) if wet(D) then fails }"
WALKS = "rule walks { when go(R) then not at(_), at(R) }"
FALLS = "rule falls { when go(R) if hole(R) then at(cellar) }"
PAINTS = "fluent color(any, one any)  rule paints { when paint(X, C) then color(X, C) }"
SHIFTS = "rule shifts { when shift if on(X), next(X, Y) then on(Y), not on(X) }"
NEEDS = "rule needs { when unlock(D) requires has(K), fits(K, D) then open(D) }"
LOOKS = "rule looks { when look(B) then reveals in(_, B) }"
LIFTS = """
    derive covered(X) { if on(_, X) }
    rule lifts { when lift(X) if not covered(X) then up(X) }
"""

# Rules, state, action; then ok, the effects expected, and the rules that apply.
CASES = {
    "no rules": ("", "", "push(d)", None, "", ""),
    "no rule for the action": (OPENS, "", "kick(d)", None, "", ""),
    "effects say nothing of ok": (OPENS, "", "push(d)", None, "open(d); not shut(d)", "opens"),
    "held already": (OPENS, "open(d)", "push(d)", None, "open(d); not shut(d)", "opens"),
    "excepted": (OPENS, "jammed(d)", "push(d)", None, "", ""),
    "perhaps excepted": (OPENS, "?jammed(_)", "push(d)", None, "", ""),
    "succeeds": (WORKS + STICKS, "", "push(d)", True, "", "works"),
    "fails": (STICKS, "wet(d)", "push(d)", False, "", "sticks"),
    "outcomes conflict": (WORKS + STICKS, "wet(d)", "push(d)", None, "", "works sticks"),
    "effects conflict": (
        OPENS + SLAMS,
        "windy",
        "push(d)",
        None,
        "loud; not shut(d)",
        "opens slams",
    ),
    "failure says nothing of facts": (
        STICKS + OPENS,
        "wet(d)",
        "push(d)",
        False,
        "open(d); not shut(d)",
        "sticks opens",
    ),
    "bindings conflict": (
        SHIFTS,
        "on(1); on(2); next(1, 2); next(2, 3)",
        "shift",
        None,
        "on(3); not on(1)",
        "shifts",
    ),
    "wildcard": (WALKS, "at(a); at(b)", "go(b)", None, "at(b); not at(a)", "walks"),
    "wildcard over the unknown": (WALKS, "?at(_)", "go(b)", None, "at(b)", "walks"),
    "wildcard conflicts": (WALKS + FALLS, "hole(b)", "go(b)", None, "at(b)", "walks falls"),
    "one value": (
        PAINTS,
        "color(a, red); color(b, red)",
        "paint(a, blue)",
        None,
        "color(a, blue); not color(a, red)",
        "paints",
    ),
    "requirement met": (NEEDS, "has(k); fits(k, d)", "unlock(d)", None, "open(d)", "needs"),
    "requirement unmet": (NEEDS, "has(k)", "unlock(d)", False, "", "needs"),
    "requirement unknown": (NEEDS, "has(k); ?fits(_, _)", "unlock(d)", None, "", ""),
    "a look changes nothing": (LOOKS, "?in(_, _)", "look(b)", None, "", "looks"),
    "derived false": (LIFTS, "on(a, b)", "lift(a)", None, "up(a)", "lifts"),
    "derived unknown": (LIFTS, "?on(_, a)", "lift(a)", None, "", ""),
    "awkward value": (WALKS, "at(1e99)", r'go("\t\"")', None, r'at("\t\""); not at(1e99)', "walks"),
}


@pytest.mark.parametrize("case", CASES)
def test_prediction(case):
    rules, before, action, ok, effects, names = CASES[case]
    expected = Prediction(ok, state(effects).true, state(effects).false, tuple(names.split()))
    assert predict(parse_rules(rules), state(before), action) == expected


def test_many_cases_come_back_in_order():
    program = parse_rules(STICKS + NEEDS)
    actions = ["push(d)", "wait", "unlock(d)", "push(e)", "push(d)"]
    found = predict_each(program, [(state("wet(d)"), Fact.parse(action)) for action in actions])
    assert [prediction.ok for prediction in found] == [False, None, False, None, False]


def test_a_state_may_be_a_list_of_facts():
    assert predict(parse_rules(STICKS), ["wet(d)"], "push(d)").ok is False


@pytest.mark.parametrize(("facts", "action"), [("wet(d)", "push(d)"), ([], "Push"), ([3], "push")])
def test_what_is_no_state_or_action_is_refused(facts, action):
    with pytest.raises(InputError):
        predict(parse_rules(STICKS), facts, action)


def test_rules_of_one_name_from_two_files_both_have_a_say():
    rules = (*parse_rules(OPENS).rules, *parse_rules(STICKS.replace("sticks", "opens")).rules)
    expected = predict(Program(rules), ["wet(d)"], "push(d)")
    assert (expected.ok, expected.add) == (False, state("open(d)").true)
    assert expected.rules == ("opens", "opens")
