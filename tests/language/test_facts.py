from decimal import Decimal

import pytest

from rulekit.errors import InputError
from rulekit.language.facts import Fact, Pattern
from rulekit.language.rules import compare
from rulekit.language.states import UNOBSERVED, State, Transition


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        (' p ( "mug_1" ,\tb ) ', "p(mug_1, b)"),
        ("p()", "p"),
        ("p(1.0, +1, 1e0, 01, -0.0)", "p(1, 1, 1, 1, 0)"),
        ('p("1", "_", "Mug", "", not)', 'p("1", "_", "Mug", "", "not")'),
        ('p("a\tb\0\\"c,)")', 'p("a\\tb\\u0000\\"c,)")'),
        ('p("\\ud800", "\ud83d\\ude00")', 'p("\\ud800", "😀")'),
        ("p(1e999999999999, 0.10)", "p(1e999999999999, 0.1)"),
        pytest.param(f"p({'9' * 5000})", f"p({'9' * 5000})", id="5000 digits"),
    ],
)
def test_each_fact_has_one_spelling(text, spelling):
    assert str(Fact.parse(text)) == spelling
    assert {Fact.parse(text)} == {Fact.parse(spelling)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "write `name` or"),
        ("p(a", "write `name` or"),
        ("Open(a)", "starts with a small letter"),
        ("p(A)", "put it in double quotes"),
        ("p(a,)", "an argument is empty"),
        ("p(q(a))", "facts do not nest"),
        ('p("a)', "a quote is unmatched"),
        ('p("\\q")', "invalid escape"),
        ("p(_)", "belongs only in unknown patterns"),
        ("p(1e9999999999999999999)", "more than 18 digits"),
        ("p(" + "a, " * 64 + "a)", "limit of 64 arguments"),
    ],
)
def test_what_is_not_a_fact(text, cause):
    with pytest.raises(InputError, match=cause):
        Fact.parse(text)


@pytest.mark.parametrize(
    ("left", "relation", "right", "holds"),
    [
        (10**40, "<", Decimal(10**40 + 1), True),
        (1, "=", Decimal("1.0"), True),
        ("10", "<", "9", True),
        (1, "!=", "1", True),
        (1, "<", "a", False),
        (1, ">=", "a", False),
    ],
)
def test_comparison(left, relation, right, holds):
    assert compare(relation, left, right) is holds


def test_a_state_has_three_values():
    state = State.of(["hot(egg)", "not hot(ice)"], ["hot(_)"])
    facts = ["hot(egg)", "hot(ice)", "hot(pan)", "cold(pan)", "hot(a, b)"]
    assert [state.truth(Fact.parse(f)) for f in facts] == [True, False, None, False, False]
    assert UNOBSERVED.unknown == {Pattern.parse("_")}
    assert UNOBSERVED.truth(Fact("lit")) is None


def test_a_state_cannot_contradict_itself():
    with pytest.raises(InputError, match="`lit` is listed as both true and false"):
        State.of(["lit", "not lit"])


def test_becoming_known_is_no_change():
    before, after = State.of(["shut"], ["hot(_)"]), State.of(["open", "hot(egg)"])
    changes = Transition("e", 0, before, Fact("pull"), after).changes()
    assert list(map(str, changes)) == ["open", "not shut"]
