"""Rules from what the cases of a result have in common."""

import pytest

from rulekit import Fact, Transition, parse_rules
from rulekit.engine.claims import Claim, discoveries
from rulekit.engine.generalisation import generalise
from rulekit.language.rules import Does
from rulekit.language.subsumption import equivalent
from tests.engine.shorthand import state
from tests.loop.workshop import Workshop

VOCABULARY = Workshop.program.vocabulary
SHARPENS = Claim(Does.ADD, "sharp", (0,))
READY = "gripped(T); beside(S)"


def rub(tool, station, standing=READY, works=True, episode=0):
    things = f"tool(T); station(S); model(T, {tool}); model(S, {station}); {standing}"
    before = things.replace("T", f"{tool}_1").replace("S", f"{station}_1")
    after = f"{before}; sharp({tool}_1)" if works else before
    action = Fact("rub", (f"{tool}_1", f"{station}_1"))
    return Transition(episode, 0, state(before), action, state(after), works)


def assert_rule(history, conditions, claim=SHARPENS, then="sharp(T)", breaks=()):
    [found] = generalise(VOCABULARY, history, [claim], breaks)
    [expected] = parse_rules(f"rule r {{ when rub(T, S) {conditions} then {then} }}").rules
    assert equivalent(found, expected), found


def test_one_case_keeps_how_things_stood_and_the_kind_of_the_last():
    history = [rub("axe", "wheel", f"{READY}; shut(S)")]
    assert_rule(history, "if gripped(T), beside(S), shut(S), model(S, wheel)")


def test_another_case_drops_what_the_two_do_not_share():
    history = [rub("axe", "wheel", f"{READY}; shut(S)"), rub("saw", "strop")]
    assert_rule(history, "if gripped(T), beside(S)")


def test_a_failure_brings_in_a_negation():
    history = [rub("axe", "wheel"), rub("axe", "wheel", f"{READY}; shut(S)", False)]
    history.append(rub("saw", "strop"))
    assert_rule(history, "if gripped(T), beside(S), not shut(S)")


def test_a_failure_that_only_kinds_explain_is_an_exception():
    history = [rub("axe", "wheel"), rub("rope", "wheel", works=False), rub("saw", "wheel")]
    assert_rule(history, "if gripped(T), beside(S), model(S, wheel) unless model(T, rope)")


def test_a_hidden_fact_is_a_condition_only_where_nothing_else_tells_the_cases_apart():
    oiled, usual = (
        rub("axe", "wheel", f"{READY}; oiled(T)"),
        "gripped(T), beside(S), model(S, wheel)",
    )
    assert_rule([rub("axe", "wheel", works=False), oiled], f"if {usual}, oiled(T)")
    assert_rule([rub("rope", "wheel", works=False), oiled], f"if {usual} unless model(T, rope)")


def test_many_failures_keep_a_rule_narrow():
    failures = [rub("axe", station, works=False) for station in ("bench", "rack", "bin", "sill")]
    history = [*failures, rub("axe", "wheel"), rub("saw", "strop")]
    assert_rule(history, "if gripped(T), beside(S), model(S, strop)")


def test_like_situations_with_unlike_results_get_no_rule_unless_the_world_changed():
    history = [rub("axe", "wheel", works=False), rub("axe", "wheel")]
    assert generalise(VOCABULARY, history, [SHARPENS]) == []
    assert_rule(history, "if gripped(T), beside(S), model(S, wheel)", breaks=[1])


@pytest.mark.parametrize(
    ("failure", "conditions"),
    [
        (rub("axe", "wheel", "gripped(T)", False), "if not beside(S)"),
        (rub("axe", "wheel", f"{READY}; shut(S)", False), "if shut(S)"),
        (rub("axe", "bench", works=False), "unless model(S, wheel)"),
    ],
)
def test_a_refusal_is_blamed_on_what_set_it_apart_from_three_episodes(failure, conditions):
    successes = [rub(tool, "wheel", episode=tool) for tool in ("axe", "saw", "awl")]
    assert_rule([*successes, failure], conditions, claim=False, then="fails")
    assert generalise(VOCABULARY, [*successes[:2], failure], [False]) == []


def test_a_refusal_may_be_blamed_on_a_thing_that_is_not_there():
    def walk(station, exists=True):
        before = state(f"station({station}); model({station}, {station})" if exists else "tool(t)")
        return Transition(station, 0, before, Fact("walk", (station,)), before, exists)

    history = [*map(walk, ("bench", "rack", "bin")), walk("moon", exists=False)]
    [failure] = generalise(VOCABULARY, history, [False])
    [success] = generalise(VOCABULARY, [*history, walk("sill")], [True])
    assert list(map(str, failure.conditions)) == ["not station(Station)"]
    assert list(map(str, success.conditions)) == ["station(Station)"]


@pytest.mark.parametrize(
    ("action", "shown", "expected"),
    [
        ("study(t)", "sharp(t); not oiled(t)", ["reveals sharp", "reveals oiled"]),
        ("study(t)", "sharp(t)", ["sharp"]),
        ("rub(t, s)", "sharp(t); not oiled(t)", ["sharp"]),
        ("walk(s)", "not shut(s)", ["reveals shut"]),
        ("walk(s)", "", []),
    ],
)
def test_only_a_whole_description_reveals_a_hidden_fact(action, shown, expected):
    before = "tool(t); station(s); ?sharp(_); ?oiled(_); ?shut(_)"
    step = Transition(1, 0, state(before), Fact.parse(action), state(f"{before}; {shown}"), True)
    claims = discoveries(VOCABULARY, step, may_be_a_look=True)
    assert [f"{claim.does.value}{claim.name}" for claim in claims] == expected
