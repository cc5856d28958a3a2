"""The checks on a reading, which need no model."""

from decimal import Decimal

import pytest

from rulekit.language.facts import Fact
from rulekit.language.loader import parse_rules
from rulekit.llm.faults import faults, mentions
from rulekit.llm.forms import forms_of

VOCABULARY = parse_rules("""
    type thing
    type key is thing
    type door is thing
    type colour is text
    type weight is number
    type size = big | small
    fluent color(thing, one colour)
    fluent holding(one key)
    fluent near(thing, thing)
""").vocabulary


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("You see key_3_1.", "key_3_1", True),
        ("You see key_3_1.", "key_3", False),
        ("You see key_12.", "key_1", False),
        ("a tired man", "red", False),
        ("Drawer 4 is open", "drawer_4", True),
        ("a red key", "Red", False),
        ("order #W1 (a+b)", "#W1", True),
        ("axb", "a.b", False),
        ("红色的钥匙", "钥匙", True),
        ("a, b", "", False),
        ("$1,200.50", Decimal("1200.5"), True),
        ("$1,200.50", 50, False),
        ("it weighs 12kg", 12, True),
        ("it weighs 12kg", 1, False),
        ("key_3", 3, False),
        ("it is -4 outside", -4, True),
        ("it is -4 outside", 4, False),
        ("a debt of -$4", -4, True),
        ("pages 3-4", 4, True),
        ("1e3 of them", 1000, True),
        ("9007199254740993", 9007199254740992, False),
    ],
)
def test_mentions(text, value, expected):
    assert mentions(text, value) is expected


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        (["color(a, red)", "key(a)", "holding(a)", "holding(a)", "color(b, red)"], []),
        (["key(red)", "color(red, red)"], []),
        (["holding(a)", "holding(b)"], ["holding(a) and holding(b) cannot both hold"]),
        (["near(a, b)", "door(a)", "holding(a)"], ["a is of type door, but holding(a) needs key"]),
        (["thing(a)"], ["thing(a) is not among the facts to report"]),
        (["near(a)"], ["near(a) is not among the facts to report"]),
        (["key(1)"], ["in key(1), 1 is not of type key"]),
        (["key(c)", "color(c, red)"], ["the text never mentions c"]),
    ],
)
def test_faults(listed, expected):
    assert faults([Fact.parse(fact) for fact in listed], "a b red", VOCABULARY) == expected


def test_supertypes_and_value_types_are_not_asked_for():
    assert list(forms_of(VOCABULARY)) == ["key", "door", "color", "holding", "near"]


def test_no_argument_takes_the_key_of_another_or_of_the_tag():
    forms = forms_of(parse_rules("type fact fluent told(fact) fluent p(text, text)").vocabulary)
    assert forms["told"].write(["x"]) == {"fact": "told", "fact_1": "x"}
    assert forms["p"].write(["x", "y"]) == {"fact": "p", "text_1": "x", "text_2": "y"}
