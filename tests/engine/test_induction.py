"""One search at a time, on histories that a known law produced."""

from random import Random

import pytest

from rulekit import Fact, Program, State, Transition, parse_rules
from rulekit.engine.induction import induce
from rulekit.engine.prediction import predict_each
from rulekit.engine.verdicts import results
from rulekit.language.subsumption import equivalent

LAWS = [
    "when zap(X) then wug(X)",
    "when zap(X) if dax(X), fep(X) then not wug(X)",
    "when zap(X) if dax(X), not fep(X) then wug(X)",
    "when zap(X) if hue(X, red) then wug(X)",
    "when zap(X) if lit, dax(X) then wug(X)",
    "when zap(X) if near(X, Y), dax(Y) then wug(X)",
    "when zap(X) if near(Y, X), not fep(Y) then wug(Y)",
    "when zap(X) if near(X, Y), near(Y, Z), dax(Z) then wug(Z)",
    "when zap(X) if near(X, Y), hue(X, C), hue(Y, C) then wug(Y)",
    "when zap(X) if dax(Y), hue(X, C), hue(Y, C) then wug(Y)",
    "when zap(X) unless near(X, Y), dax(Y) then wug(X)",
    "when zap(X, Y) if size(X, A), size(Y, B), A < B then wug(X)",
    "when zap(X) if near(X, Y) then not near(X, Y)",
    "when zap(X) if near(X, Y), fep(Y) then fails",
]


def rule(body, name="law"):
    return parse_rules(f"rule {name} {{ {body} }}").rules[0]


def history(*laws, length=150, seed=0):
    """Uses of an action in random states, up to the last one in which the first law has effect."""
    random, situations = Random(seed), []
    for episode in range(length):
        things = [f"t{seed}_{episode}_{n}" for n in range(4)]
        facts = {Fact("lit", ())} if random.random() < 0.5 else set()
        for thing in things:
            facts |= {
                Fact(name, (thing,)) for name in ("dax", "fep", "wug") if random.random() < 0.5
            }
            facts.add(Fact("hue", (thing, random.choice(["red", "green", "blue"]))))
            facts.add(Fact("size", (thing, random.randrange(1000))))
            facts.add(Fact("near", (thing, random.choice([t for t in things if t != thing]))))
        action = Fact("zap", tuple(things[: len(laws[0].action.args)]))
        situations.append((State(frozenset(facts)), action))
    steps = []
    for episode, prediction in enumerate(predict_each(Program(rules=laws), situations)):
        before, action = situations[episode]
        failed = prediction.ok is False
        after = before if failed else State(before.true - prediction.remove | prediction.add)
        ok = not failed if any(law.can_veto for law in laws) else None
        steps.append(Transition(f"{seed}-{episode}", 0, before, action, after, ok))
    while not (steps[-1].ok is False if laws[0].can_veto else steps[-1].changes()):
        steps.pop()
    return steps


def explained(steps, program=None, **options):
    return induce(program or Program(), steps, results(steps[-1])[0], **options)


def is_about_another(step):
    return step.changes() and step.changes()[0].fact.args != step.action.args


@pytest.mark.parametrize("law", LAWS)
def test_a_law_is_recovered(law):
    steps = history(rule(law))
    # One search cannot tell two variables apart where they have one value.
    while "wug(Y)" in law and not is_about_another(steps[-1]):
        steps.pop()
    found = explained(steps)
    assert equivalent(found, rule(law)), found
    assert parse_rules(str(found)).rules == (found,)


def test_after_a_break_only_the_new_law_is_fitted():
    old, new = (rule(f"when zap(X) if hue(X, {hue}) then wug(X)") for hue in ("red", "blue"))
    before = history(old, seed=1)
    steps = before + history(new, length=60)
    assert equivalent(
        explained(steps, breaks={len(before): sum(bool(step.changes()) for step in before)}), new
    )


def test_a_known_failure_becomes_a_condition_of_the_effects():
    refusal = rule("when zap(X) if near(X, Y), hue(Y, red), lit then fails", "refusal")
    steps = history(rule("when zap(X) if dax(X) then wug(X)"), refusal)
    law = "when zap(X) if dax(X) unless near(X, Y), hue(Y, red), lit then wug(X)"
    assert equivalent(explained(steps, trusted=[refusal]), rule(law))


def test_a_rare_effect_joins_the_trusted_rule_that_it_belongs_to():
    conditions = "when zap(X) if hue(X, red), not dax(X), lit then"
    steps = history(rule(f"{conditions} not fep(X)"), length=60)
    found = explained(steps, trusted=[rule(f"{conditions} glows(X)")])
    assert equivalent(found, rule(f"{conditions} not fep(X), glows(X)")), found


def test_a_derived_predicate_can_be_a_condition():
    program = parse_rules("derive odd(X) { if dax(X), not fep(X), hue(X, red) }")
    steps = history(rule("when zap(X) if dax(X), not fep(X), hue(X, red) then wug(X)"))
    assert equivalent(explained(steps, program), rule("when zap(X) if odd(X) then wug(X)"))


def test_a_demanding_search_finds_nothing_in_coin_flips():
    coin = Random(0)
    steps = [
        Transition(t.episode, 0, t.before, t.action, t.before, ok=coin.random() < 0.5)
        for t in history(rule(LAWS[0]))
    ]
    assert explained(steps, demanding=True) is None
