"""Rules that would explode are stopped, honest ones are not, and the bounds hold."""

from dataclasses import replace
from itertools import pairwise, product
from random import Random

import pytest

from rulekit.engine import compiler
from rulekit.engine.costs import MAX_STEPS, Costs
from rulekit.engine.stages import StagedBodies
from rulekit.engine.verdicts import judge
from rulekit.language.facts import Fact
from rulekit.language.loader import parse_rules
from rulekit.language.states import State
from tests.engine import generators

GO = Fact("go", ("n0",))
HONEST = "rule honest { when go(X) if item(X) then succeeds }"


def state(unknown=(), **tables):
    rows = ((name, row) for name, table in tables.items() for row in table)
    facts = (Fact(name, row if isinstance(row, tuple) else (row,)) for name, row in rows)
    return replace(State.of([], unknown), true=frozenset(facts))


def nodes(count):
    return [f"n{i}" for i in range(count)]


def cost(text, before, *, judged=True):
    program = parse_rules(text + HONEST)
    return Costs(program, program.rules).of(before, GO, before if judged else None)


def rule(conditions, then="fails"):
    return f"rule r {{ when go(X) if {conditions} then {then} }}"


ITEMS = state(item=nodes(300), weight=zip(nodes(300), range(300), strict=True))
CLIQUE = state(item=["n0"], edge=product(nodes(40), repeat=2))
CLOSURE = "derive path(A, B) { if edge(A, B) } derive path(A, C) { if edge(A, B), path(B, C) }"

EXPLOSIVE = {
    "cross product": (rule("item(A), item(B), item(C), item(D)"), ITEMS, "conditions"),
    "ends small": (
        rule("edge(X, A), edge(A, B), edge(B, C), edge(C, D), edge(D, E), edge(E, F), gone(F, G)"),
        CLIQUE,
        "conditions",
    ),
    "arithmetic": (rule("weight(_, A), weight(_, B), A * A + B * B = -1"), ITEMS, "conditions"),
    "unless": (
        rule("item(X) unless item(A), item(B), item(C), item(D)"),
        ITEMS,
        "conditions",
    ),
    "aggregate": (rule("count(item(A), item(B), item(C)) > 2"), ITEMS, "conditions"),
    "derived": (
        "derive trio(A, B, C) { if item(A), item(B), item(C) }" + rule("trio(X, X, X)"),
        ITEMS,
        "derived predicate `trio`",
    ),
    "recursive": (
        "derive walk(A, B) { if edge(A, B) }"
        "derive walk(A, D) { if walk(A, B), walk(B, C), walk(C, E), edge(E, D) }"
        + rule("walk(X, X)"),
        CLIQUE,
        "derived predicate `walk`",
    ),
    "wildcard": (rule("edge(A, B)", "not edge(_, _)"), CLIQUE, "effects"),
    "unknown join": (
        rule("item(X), near(A, B), item(A), near(B, C), item(C), near(C, D), item(D)"),
        state(["near(_, _)"], item=nodes(60)),
        "conditions",
    ),
    "unknown pattern": (
        rule("item(A), cube(A, A, A, A)"),
        state(["cube(_, _, _, _)"], item=nodes(60)),
        "unknown pattern",
    ),
}


@pytest.mark.parametrize("name", EXPLOSIVE)
def test_an_explosive_rule_is_stopped_and_its_neighbour_is_not(name):
    text, before, part = EXPLOSIVE[name]
    found = cost(text, before)
    assert list(found.stopped) == ["r"]
    assert part in found.stopped["r"]
    assert not found.crowded
    assert found.steps < 1000


MANY = nodes(3000)
LARGE = {
    "selective joins": (
        rule("owner(C, D), owner(B, C), owner(A, B), owner(X, A), not item(D)"),
        state(owner=pairwise(MANY), item=MANY[:2]),
    ),
    "closure": (CLOSURE + rule("path(X, A), path(A, n299)"), state(edge=pairwise(nodes(300)))),
    "few pass a negation": (
        "derive top(A) { if item(A), not on(_, A) }" + rule("top(A), top(B), top(C), top(D)"),
        state(item=MANY, on=pairwise(MANY)),
    ),
    "few pass a comparison": (
        "derive big(A) { if weight(A, W), W * 2 > 590 }" + rule("big(A), big(B), big(C), big(D)"),
        ITEMS,
    ),
    "one is the greatest": (
        "derive most(A) { if weight(A, W), W = max(V for weight(_, V)) }"
        + rule("most(A), most(B), most(C), most(D)"),
        ITEMS,
    ),
    "a long sum": (
        rule("sum(W for weight(_, W)) > 0"),
        state(weight=zip(MANY, range(3000), strict=True)),
    ),
    "the narrowest fact is written last": (
        rule("weight(P, W), W > 100, wanted(P)"),
        state(["_"], weight=zip(MANY, range(300), strict=False), wanted=["n200"]),
    ),
    "wildcards bind nothing": (rule("item(_), weight(_, _), item(_), item(A)"), ITEMS),
}


@pytest.mark.parametrize("name", LARGE)
def test_an_honest_rule_runs_on_a_large_state(name):
    found = cost(*LARGE[name])
    assert not found.stopped
    assert found.steps <= MAX_STEPS


def test_a_small_state_is_not_counted(monkeypatch):
    monkeypatch.setattr(Costs, "_count", None)
    found = cost(rule("item(A), item(B), A != B"), state(item=nodes(10)))
    assert (found.staged, found.stopped) == (False, {})


def test_in_a_prediction_a_wildcard_meets_what_is_added():
    text = rule("item(A), item(B)", "not edge(_, _), edge(A, B)")
    assert not cost(text, state(item=nodes(50))).stopped
    assert "effects" in cost(text, state(item=nodes(50)), judged=False).stopped["r"]


def test_a_neighbour_that_widens_the_unknown_stops_no_rule():
    text = (
        rule("p(A), q(B), s(C)")
        + "rule wide { when go(X) if item(T), p(T), q(T), s(T) then fails }"
    )
    found = cost(text, state(["p(_)", "q(_)", "s(_)"], item=nodes(300)))
    assert (found.stopped, list(found.crowded)) == ({}, ["r"])


def generated(seed):
    random, numbers = Random(seed), [1, 2, 3]
    yield generators.scenario(random, ["a", "b", 3], size=3)
    yield generators.gamble(random, numbers, size=2)
    program, log, hidden = generators.reckoning(random, numbers, assigns=True, knows=True, size=2)
    yield program, log + hidden


@pytest.mark.parametrize("seed", range(8))
def test_the_ceiling_is_above_the_count(seed):
    for program, log in generated(seed):
        for each, step in product(program.rules, log):
            if each.action.signature == step.action.signature:
                costs, case = Costs(program, [each]), (step.before, step.action, step.after)
                assert 0 <= costs._count(*case)[0] <= costs.ceiling(*case)


@pytest.mark.parametrize("seed", range(8))
def test_stages_change_no_verdict(seed, monkeypatch):
    cases = list(generated(seed))
    plain = [judge(program, program.rules, log) for program, log in cases]
    monkeypatch.setattr(compiler, "Bodies", StagedBodies)
    assert [judge(program, program.rules, log) for program, log in cases] == plain
