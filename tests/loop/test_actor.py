"""Single decisions, made with beliefs of a known standing."""

from dataclasses import replace
from random import Random

import pytest

from rulekit import Beliefs, Fact, InputError, Observation, Transition, parse_rules
from rulekit.language.states import as_fact
from rulekit.loop.actor import Actor
from rulekit.loop.choices import Habits
from tests.beliefs.doors import OPENS, lived, push, pushes
from tests.engine.shorthand import state

GOAL = parse_rules("goal out { if open(_) }").goals
STUCK = "rule stuck { when push(D) if painted(D) then fails }"
KICKS = "rule kicks { when kick(D) then open(D) }"


def seeing(facts, *actions, **tries):
    return Observation(state(facts), tuple(map(as_fact, actions)), tries=tries)


def actor(beliefs, seen, seed=0, **habits):
    return Actor(beliefs.store.knowledge, GOAL, seen, Habits(**habits), Random(seed))


def decisions(beliefs, seen, seed=0, **habits):
    choices = actor(beliefs, seen, seed, **habits).choose(seen)
    return [(choice.purpose, str(choice.action), choice.rules) for choice in choices]


def refusals(*doors):
    return [push(door, door, "painted(@)", opens=False, ok=False) for door in doors]


def test_a_committed_rule_plans():
    seen = seeing("", "wave", "push(x)")
    assert decisions(lived(pushes("++")), seen) == [("plan", "push(x)", ("opens",))]


def test_a_candidate_with_independent_support_is_tested_and_never_planned_with():
    seen = seeing("", "wave", "push(x)")
    assert decisions(lived(pushes("+")), seen) == [("experiment", "push(x)", ("opens",))]


@pytest.mark.parametrize("seed", range(5))
def test_a_withheld_candidate_makes_no_difference_to_the_choice(seed):
    seen = seeing("", "wave", "push(x)", "kick(x)", "knock(x)")
    assert decisions(lived([]), seen, seed) == decisions(Beliefs(), seen, seed)
    assert [(purpose, rules) for purpose, _, rules in decisions(lived([]), seen, seed)] == [
        ("explore", ())
    ]


def test_withholding_ends_with_the_agents_patience_or_the_last_try():
    tested = [("experiment", "push(x)", ("opens",))]
    assert decisions(lived([]), seeing("", "wave", "push(x)"), patience=0) == tested
    assert decisions(lived([]), seeing("", "wave", "push(x)", push=1)) == tested
    assert decisions(lived([]), seeing("", "wave", "push(x)", push=2)) != tested


def test_a_demoted_rule_is_retested():
    beliefs = lived(pushes("++-"))
    assert beliefs["opens"].status == "demoted"
    assert decisions(beliefs, seeing("", "wave", "push(x)")) == [("retest", "push(x)", ("opens",))]


@pytest.mark.parametrize("script", ["++----", "++-++-++-"])
def test_a_retired_rule_and_one_that_is_no_law_shape_nothing(script):
    [(purpose, _, rules)] = decisions(lived(pushes(script)), seeing("", "wave", "push(x)"))
    assert (purpose, rules) == ("explore", ())


def test_only_a_committed_rule_vetoes():
    seen = seeing("painted(x)", "push(x)")
    assert decisions(lived(refusals("a", "b"), STUCK), seen, retries=0) == [
        ("veto", "push(x)", ("stuck",))
    ]
    assert decisions(lived([], STUCK), seen, retries=0) == [("explore", "push(x)", ())]


def test_a_plan_goes_round_a_veto_and_owes_that_to_it():
    beliefs = lived([*pushes("++"), *refusals("a", "b")], f"{OPENS}\n{STUCK}")
    seen = seeing("painted(x)", "push(x)", "push(y)")
    assert decisions(beliefs, seen, retries=0) == [("plan", "push(y)", ("opens", "stuck"))]


def test_with_nothing_else_left_a_veto_is_retried_within_the_budget():
    seen = seeing("painted(x)", "push(x)")
    deciding = actor(lived(refusals("a", "b"), STUCK), seen, retries=2)
    assert [deciding.choose(seen)[-1].purpose for _ in range(3)] == ["retry", "retry", "veto"]


@pytest.mark.parametrize(
    ("facts", "purpose"),
    [("painted(x)", "explore"), ("painted(x); oiled(x)", "retry"), ("painted(x); day", "retry")],
)
def test_a_veto_is_retried_at_once_in_a_new_kind_of_situation(facts, purpose):
    seen = seeing(facts, "wave", "push(x)")
    assert decisions(lived(refusals("a", "b"), STUCK), seen, steps=10**6)[-1][0] == purpose


def test_other_retries_are_spread_over_the_episode():
    beliefs, seen = lived(refusals("a", "b"), STUCK), seeing("painted(x)", "wave", "push(x)")
    purposes = [decisions(beliefs, seen, seed, steps=20, retries=5)[-1][0] for seed in range(40)]
    assert 3 < purposes.count("retry") < 20


def test_a_counterexample_on_an_action_reopens_its_vetoes():
    rules = f"{STUCK}\nrule opens {{ when push(D) if ajar(D) then open(D) }}"
    seen = seeing("painted(x)", "wave", "push(x)")
    beliefs = lived(refusals("a", "b"), rules)
    assert decisions(beliefs, seen, steps=10**6)[-1] == ("explore", "wave", ())
    beliefs.record([push("c", "c", "ajar(@)", opens=False)])
    assert decisions(beliefs, seen, steps=10**6) == [("retry", "push(x)", ("stuck",))]


def test_an_experiment_takes_only_the_tries_that_the_plan_can_spare():
    beliefs = lived(pushes("++"), f"{OPENS}\nrule rings {{ when push(D) if bell(D) then rung }}")
    beliefs.record([replace(push("b", "b", "bell(@)"), after=state("bell(b); open(b); rung"))])
    doors = ("push(x)", "push(y)")
    assert decisions(beliefs, seeing("bell(y)", *doors, push=2))[0][:2] == ("experiment", "push(y)")
    assert decisions(beliefs, seeing("bell(y)", *doors, push=1))[0][0] == "plan"


def test_a_rule_that_let_the_agent_down_is_not_followed_again_in_that_episode():
    kicks = [replace(step, action=Fact("kick", step.action.args)) for step in pushes("++", 5)]
    beliefs = lived([*pushes("++"), *kicks], f"{OPENS}\n{KICKS}")
    seen = seeing("", "push(x)", "kick(x)")
    deciding = actor(beliefs, seen)
    [first] = deciding.choose(seen)
    deciding.observe(first, Transition("now", 0, seen.state, first.action, seen.state))
    [second] = deciding.choose(seen)
    assert (first.purpose, second.purpose) == ("plan", "plan")
    assert {first.action, second.action} == set(seen.actions)


def test_without_a_plan_the_agent_looks_at_what_is_unknown():
    looks = [
        Transition(box, 0, state(f"?in(_, {box})"), Fact("peek", (box,)), state(f"in(k, {box})"))
        for box in "ab"
    ]
    beliefs = lived(looks, "rule peeks { when peek(B) then reveals in(_, B) }")
    seen = seeing("?in(_, y)", "wave", "peek(x)", "peek(y)")
    assert decisions(beliefs, seen) == [("look", "peek(y)", ("peeks",))]


@pytest.mark.parametrize("habit", [{"steps": -1}, {"horizon": 2.5}, {"curiosity": 2}])
def test_a_senseless_habit_is_refused(habit):
    with pytest.raises(InputError, match=next(iter(habit))):
        Habits(**habit)
