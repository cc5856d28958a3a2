"""Which condition narrowing picks when several fit. `#` makes a name unique to its episode."""

import pytest

from rulekit import Fact, Program, Transition, parse_rules
from rulekit.engine.narrowing import narrow
from rulekit.language.subsumption import equivalent
from tests.engine.shorthand import state

SAME = "color(k#, {}); color(d#, {})"
CASES = {
    "a relation between the rule's own things": (
        ["fits(k#, d#)"] * 3,
        "",
        "if fits(K, D)",
    ),
    "a join to its own thing, not to anything": (
        ["in(d#, r#); dark(x#)"] * 3,
        "in(d#, r#); dark(r#)",
        "unless in(D, R), dark(R)",
    ),
    "a shared property, not that something has a certain one": (
        [SAME.format(c, c) + "; color(x#, pink)" for c in ("red", "blue", "red", "blue")],
        SAME.format("red", "blue") + "; color(x#, red)",
        "if color(K, C), color(D, C)",
    ),
    "a comparison of two properties": (
        [f"force(k#, {n + 5}); weight(d#, {n})" for n in (1, 20, 300)],
        "force(k#, 10); weight(d#, 25)",
        "unless force(K, F), weight(D, W), F < W",
    ),
    "an exception, where a demand would do as well": (
        ["oiled(d#)"] * 3,
        "rusty(d#)",
        "unless rusty(D)",
    ),
    "a new value of a recurring kind": (
        ["weather(sun)", "weather(cloud)"] * 2,
        "weather(rain)",
        "unless weather(rain)",
    ),
    "never the name of a thing that recurs": (
        ["near(rex); dog(rex); dog(fido)"] * 3,
        "near(fido); dog(rex); dog(fido)",
        None,
    ),
}


def rule(condition=""):
    text = f"rule opens {{ when turn(K, D) {condition} then succeeds }}"
    return parse_rules(text).rules[0]


def turn(n, facts, ok):
    before = state(facts.replace("#", str(n)))
    return Transition(n, 0, before, Fact("turn", (f"k{n}", f"d{n}")), before, ok)


@pytest.mark.parametrize(("supports", "counterexample", "added"), CASES.values(), ids=CASES)
def test_the_added_condition(supports, counterexample, added):
    log = [turn(n, facts, True) for n, facts in enumerate(supports)]
    found = narrow(Program(), rule(), log, turn(len(log), counterexample, False))
    if added:
        assert equivalent(found.rule, rule(added)), str(found.rule)
    else:
        assert found is None
