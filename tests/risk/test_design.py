"""Which experiment is chosen."""

import math
from random import Random

import pytest

from rulekit import Beliefs, Fact, Gate, Observation, State, Transition, parse_rules
from rulekit.beliefs.intake import take_on_trust
from rulekit.loop.actor import Actor
from rulekit.loop.choices import Habits
from rulekit.loop.risk.budget import Budget, Limits
from rulekit.loop.risk.design import Design
from rulekit.loop.risk.information import about, gain

GOALS = parse_rules("goal far { if never(_) }").goals


def knowing(trusted="", doubted="", *, tried=(), idle=50, gate=None):
    """`tried` are actions, each with the facts that held. No rule is withheld."""
    beliefs = Beliefs(learn=False, gate=gate or Gate(independent=0))
    program = parse_rules(trusted)
    with beliefs.store.writing() as knowledge:
        take_on_trust(knowledge, program, {rule.name: "a test" for rule in program.rules}, "a test")
    steps = [*tried, *[("idle",)] * idle]
    beliefs.record(
        Transition("old", n, State.of(facts), Fact.parse(action), State.of(facts))
        for n, (action, *facts) in enumerate(steps)
    )
    beliefs.propose(doubted, author="a test")
    return beliefs


def choice(beliefs, actions, facts=(), budget=100, irreversible=(), **costs):
    limits, knowledge = Limits.of(budget, costs, irreversible), beliefs.store.knowledge
    seen = Observation(State.of(facts), tuple(map(Fact.parse, actions.split())))
    design = Design(knowledge, Budget(beliefs.store, limits))
    *_, chosen = Actor(knowledge, GOALS, seen, Habits(), Random(0), design=design).choose(seen)
    return str(chosen.action), chosen.purpose, set(chosen.rules)


@pytest.mark.parametrize(("held", "missed"), [(0, 0), (1, 0), (3, 2), (20, 1)])
def test_the_gain_is_the_mutual_information(held, missed):
    def entropy(p):
        return -p * math.log2(p) - (1 - p) * math.log2(1 - p)

    rates = [(n + 0.5) / 5000 for n in range(5000)]
    weights = {p: p**held * (1 - p) ** missed for p in rates}
    left = sum(w * entropy(p) for p, w in weights.items()) / sum(weights.values())
    expected = entropy((held + 1) / (held + missed + 2)) - left
    assert gain(held, missed) == pytest.approx(expected, abs=1e-3)


def test_a_rule_on_trial_is_measured_by_its_trials():
    beliefs = knowing(doubted="rule r { when ship(X) then succeeds }", gate=Gate(noise=0), idle=0)
    beliefs.record(Transition(n, 0, State(), Fact("ship", (n,)), State(), n != 1) for n in range(4))
    assert about(beliefs) == gain(3, 1)


def test_exploring_goes_for_the_least_risk_and_then_the_least_tried():
    actions, facts = "idle burn(a) ship(a) ship(b) pay(a)", ["heavy(b)"]
    beliefs = knowing(tried=[("ship(c)",)] * 3)
    assert choice(beliefs, actions, facts, irreversible=["burn"], ship=2, pay=1)[0] == "pay(a)"
    assert choice(beliefs, actions, facts, irreversible=["burn"], ship=1, pay=5)[0] == "ship(b)"


def test_a_stale_experiment_waits_but_not_for_ever():
    for idle, expected in [(10, "idle"), (200, "ship(a)")]:
        beliefs = knowing(tried=[("ship(c)",)] * 3, idle=idle)
        assert choice(beliefs, "idle ship(a)", ship=1)[0] == expected


def test_known_steps_lead_to_a_new_setting_and_are_recorded():
    beliefs = knowing("rule wraps { when wrap(X) then wrapped(X) }", tried=[("ship(c)",)] * 3)
    assert choice(beliefs, "idle wrap(a) ship(a)", ship=1) == ("wrap(a)", "explore", {"wraps"})


def test_a_test_that_tries_two_rules_beats_one_that_tries_one():
    doubted = """
        rule ships { when ship(X) then gone(X) }
        rule dents { when ship(X) if heavy(X) then dented(X) }
        rule pays { when pay(X) then paid(X) }
    """
    arguments = knowing(doubted=doubted), "pay(a) ship(a) ship(b)", ["heavy(b)"]
    assert choice(*arguments, ship=1, pay=1) == ("ship(b)", "experiment", {"ships", "dents"})
    assert choice(*arguments, ship=9, pay=1) == ("pay(a)", "experiment", {"pays"})
    assert choice(*arguments, ship=1)[0] == "pay(a)"


def test_every_step_of_the_way_to_a_test_counts():
    trusted = """
        rule flies { when fly then there }
        rule packs { when pack then packed }
        rule walks { when walk if packed then there }
    """
    beliefs = knowing(trusted, "rule knocks { when knock if there then open }")
    assert choice(beliefs, "fly pack walk knock", fly=5)[0] == "pack"
    assert choice(beliefs, "idle fly knock", budget=6, fly=5, knock=1)[:2] == ("fly", "experiment")
    assert choice(beliefs, "idle fly knock", budget=5, fly=5, knock=1)[1] == "explore"
