"""Why a rule applies or does not: in examples, and against the engine on generated rules."""

from itertools import product
from random import Random

import pytest

from rulekit.engine.policies import violations
from rulekit.engine.prediction import predict
from rulekit.engine.verdicts import judge
from rulekit.language.facts import Fact
from rulekit.language.loader import parse_rules
from rulekit.language.rules import Policy, Variable
from rulekit.language.states import State
from rulekit.report.checks import Mark
from rulekit.report.obstacles import explain
from tests.engine import generators

KEYS = """rule opens {
  when toggle(Door) if holding(Key), color(Key, C), color(Door, C), locked(Door)
  unless jammed(Door) then open(Door) }"""
COLOURS = ["color(k1, red)", "color(k2, blue)", "color(d, red)", "locked(d)"]


def explained(text, facts, action, unknown=()):
    program = parse_rules(text)
    block = (*program.rules, *program.policies)[0]
    return explain(block, program, State.of(facts, unknown), Fact.parse(action))


def test_a_rule_that_applies_has_its_binding():
    found = explained(KEYS, [*COLOURS, "holding(k1)"], "toggle(d)")
    assert found.applies
    assert str(found) == "it applies with Door = d, Key = k1, C = red"
    assert {check.mark for check in found.attempt.checks} == {Mark.MET}


@pytest.mark.parametrize("action", ["kick(d)", "toggle(d, d)", "toggle"])
def test_another_action(action):
    found = explained(KEYS, COLOURS, action)
    assert (found.applies, str(found), found.lines()) == (False, "it is about `toggle(Door)`", [])


def test_the_nearest_miss_says_what_holds_instead():
    found = explained(KEYS, [*COLOURS, "holding(k2)"], "toggle(d)")
    assert found.lines() == [
        "met    holding(k2)",
        "met    color(k2, blue)",
        "unmet  color(d, blue); instead color(d, red)",
        "met    locked(d)",
        "met    unless jammed(d)",
    ]
    assert str(found) == "`color(d, blue)` is not met; instead color(d, red)"


def test_the_nearest_miss_may_fail_at_the_first_condition():
    found = explained(KEYS, COLOURS, "toggle(d)")
    assert list(map(str, found.attempt.obstacles)) == ["holding(k1)"]


def test_the_binding_that_meets_most_is_not_the_first_found():
    rule = "rule r { when go if at(X), lit(X), warm(X), dry(X) then fails }"
    found = explained(rule, ["at(a)", "lit(b)", "warm(b)", "dry(b)"], "go")
    assert str(found) == "`at(b)` is not met; instead at(a)"


def test_an_unknown_fact_is_shown_under_a_binding_that_could_apply():
    found = explained(KEYS, [*COLOURS, "holding(k2)"], "toggle(d)", ["holding(_)"])
    assert (found.applies, str(found)) == (None, "`holding(k1)` is unknown")


def test_facts_that_are_possible_apart_and_not_together():
    rule = "rule r { when go if hot(X), wet(X) then fails }"
    found = explained(rule, [], "go", ["hot(a)", "wet(b)"])
    assert (found.applies, found.lines()) == (False, ["unknown  hot(X)", "unmet    wet(X)"])


def test_a_comparison_without_its_number_is_untested():
    rule = "rule r { when pay(Card, N) if balance(Card, Left), N > Left then fails }"
    assert explained(rule, [], "pay(c, 5)").lines() == [
        "unmet     balance(c, Left)",
        "untested  5 > Left",
    ]
    assert str(explained(rule, ["balance(c, 7)"], "pay(c, 5)")) == "`5 > 7` is not met"


def test_the_numbers_of_a_computed_comparison():
    rule = "rule r { when book(B) if 2 * count(guest(B, _)) > 5 then fails }"
    assert explained(
        rule, ["guest(b, ann)", "guest(b, bo)", "guest(c, cy)"], "book(b)"
    ).lines() == [
        "unmet  2 * count(guest(b, _)) > 5; count(guest(b, _)) is 2; "
        "2 * count(guest(b, _)) is 4; found guest(b, ann), guest(b, bo)"
    ]


def test_what_matched_an_exception():
    rule = "rule r { when lift(B) if not on(_, B) unless in(B, Box), shut(Box) then up(B) }"
    assert explained(rule, ["on(a, b)", "in(b, x)", "shut(x)"], "lift(b)").lines() == [
        "unmet  not on(_, b); found on(a, b)",
        "unmet  unless in(b, Box), shut(Box)",
        "         met  in(b, x)",
        "         met  shut(x)",
    ]


def test_it_looks_into_each_way_to_derive_a_fact():
    rules = """derive free(B) { if cabin(B, business) }  derive free(B) { if age(B, H), H < 24 }
               rule r { when cancel(B) if free(B) then succeeds }"""
    assert explained(rules, ["cabin(b, economy)", "age(b, 30)"], "cancel(b)").lines() == [
        "unmet  free(b)",
        "         unmet  cabin(b, business); instead cabin(b, economy)",
        "         or",
        "         met    age(b, 30)",
        "         unmet  30 < 24",
    ]


def test_a_false_requirement_makes_a_rule_apply_as_a_veto():
    rule = "rule r { when unlock(D) requires holding(K), fits(K, D) then open(D) }"
    found = explained(rule, ["holding(k)", "fits(k, other)"], "unlock(d)")
    assert (found.applies, found.clause.outcome) == (True, False)
    assert found.lines()[-1].strip() == "unmet  fits(k, d); instead fits(k, other)"


def test_a_rule_that_is_too_costly_says_so():
    rule = "rule r { when go if p(A), p(B), p(C), p(D), p(E) then fails }"
    found = explained(rule, [f"p({n})" for n in range(100)], "go")
    assert found.applies is None
    assert str(found).startswith("it is too costly to check")


def generated(seed):
    random, values = Random(seed), [1, 2, "a"]
    if seed % 2:
        return generators.scenario(random, values, size=2)
    program, _, log = generators.reckoning(random, values, assigns=True, knows=True, size=2)
    return program, log


def attempts_in(attempt):
    yield attempt
    for check in attempt.checks:
        for beneath in check.beneath:
            yield from attempts_in(beneath)


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_the_engine(seed):
    program, log = generated(seed)
    for step, rule in product(log, program.rules):
        found = explain(rule, program, step.before, step.action)
        applies = rule.name in predict(program, step.before, step.action).rules
        concerned = rule.name in judge(program, [rule], [step])[0]
        assert found.applies is (True if applies else None if concerned else False)
        for attempt in attempts_in(found.attempt) if found.attempt else ():
            marks = {check.mark for check in attempt.checks}
            assert (marks <= {Mark.MET}) == (attempt.truth is True)
            assert (Mark.UNMET in marks) == (attempt.truth is False)

        policy = Policy(rule.name, rule.action, rule.conditions, rule.requires)
        orders = type(program)((), program.derivations, (), program.vocabulary, (policy,))
        (broken,) = violations(orders, [(step.before, step.action)])
        found = explain(policy, program, step.before, step.action)
        assert set(found.bindings) == {violation.binding for violation in broken}


@pytest.mark.parametrize("seed", range(20))
def test_no_binding_meets_more_facts_than_the_nearest_miss(seed):
    random, values = Random(seed), ["a", "b", "c"]
    author = generators.Author(random, values)
    atoms = {author.atom(generators.FLUENTS, "XYZ", False) for _ in range(5)}
    program = parse_rules(f"rule r {{ when act(X) if {', '.join(sorted(atoms))} then fails }}")
    (rule,), state = program.rules, generators.known_state(random, values)

    def met(binding):
        return sum(
            Fact(c.name, tuple(binding.get(t, t) for t in c.args)) in state.true
            for c in rule.conditions
        )

    bindings = (
        dict(zip(map(Variable, "XYZ"), ("a", *rest), strict=True))
        for rest in product(values, repeat=2)
    )
    checks = explain(rule, program, state, Fact("act", ("a",))).attempt.checks
    assert sum(check.mark is Mark.MET for check in checks) == max(map(met, bindings))
