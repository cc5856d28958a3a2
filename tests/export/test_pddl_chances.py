"""Chances and numeric effects in an exported domain."""

from itertools import combinations

import pytest

from rulekit import Fact, State, parse_rules, predict
from tests.export.test_pddl import exported

FACTS = ["lit(a)", "wet(a)", "old(a)"]
STATES = [State.of(facts) for size in range(4) for facts in combinations(FACTS, size)]


@pytest.mark.parametrize(("lighting", "dousing"), [(0.9, 0.7), (0.7, 0.9), (0.8, 0.8), (0.9, 0.3)])
def test_the_likelier_effect_wins_as_it_does_in_a_prediction(lighting, dousing):
    text = f"""
        rule lights {{ when strike(X) then lit(X) chance >= {lighting} }}
        rule douses {{ when strike(X) if wet(X) then not lit(X) chance >= {dousing} }}
        rule gutters {{ when strike(X) if old(X), lit(X) then not lit(X) chance >= {dousing} }}
    """
    _, domain = exported(text)
    for state in STATES:
        expected = predict(parse_rules(text), state, "strike(a)")
        before = {(f.name, *f.args) for f in state.true}
        after = domain.successor({"a": "object"}, before, "strike", ("a",))
        assert {Fact(name, tuple(args)) for name, *args in after} == (
            state.true - expected.remove | expected.add
        )


def test_a_likelier_success_lifts_a_veto():
    _, domain = exported("""
        rule lights { when strike(X) then lit(X) }
        rule damp { when strike(X) if wet(X) then fails chance >= 0.7 }
        rule seasoned { when strike(X) if old(X) then succeeds chance >= 0.9 }
    """)
    assert domain.successor({"a": "object"}, {("wet", "a")}, "strike", ("a",)) is None
    assert domain.successor({"a": "object"}, {("wet", "a"), ("old", "a")}, "strike", ("a",))


def test_a_chance_is_noted_and_a_long_shot_is_left_out():
    result, _ = exported("""
        rule lights { when strike(X) then lit(X) chance >= 0.8 }
        rule snaps { when strike(X) then broken(X) chance >= 0.1 }
    """)
    assert "; rule lights has a chance >= 0.8, and is taken to hold every time." in result.text
    assert [(o.item, o.part) for o in result.omissions] == [("rule snaps", None)]
    assert "(broken ?x)))" not in result.text


def test_a_number_that_is_set_is_exported_and_arithmetic_is_reported():
    result, domain = exported("""
        rule sets { when dial(Oven, N) then heat(Oven, _) becomes N, bill(Oven, _) rises by 2 }
        rule cools { when vent(Oven) then heat(Oven, _) falls }
        rule drifts { when wait(Oven) then heat(Oven, _) becomes 20 within 2 }
    """)
    objects = dict.fromkeys(["oven", "n1", "n2"], "object")
    after = domain.successor(objects, {("heat", "oven", "n1")}, "dial", ("oven", "n2"))
    assert after == {("heat", "oven", "n2")}
    assert [(o.item, o.part) for o in result.omissions] == [
        ("rule sets", "`bill(Oven, _) rises by 2`"),
        ("rule cools", None),
        ("rule drifts", None),
    ]
