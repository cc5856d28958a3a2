"""Rules that hold by chance: which of them predicts, and which plan is preferred."""

from dataclasses import replace

import pytest

from rulekit import Fact, State, Transition, parse_rules, predict
from rulekit.engine.planning import Planner
from rulekit.engine.verdicts import judge
from tests.engine.shorthand import state


def rules(*bodies):
    """`open @ 0.8` is a rule with that result and that chance."""
    texts = (body.replace("@", "chance >=") for body in bodies)
    return parse_rules("\n".join(f"rule r{i} {{ when {text} }}" for i, text in enumerate(texts)))


@pytest.mark.parametrize(
    ("results", "expected", "chance"),
    [
        (["p"], "p", None),
        (["p @ 0.8"], "p", 0.8),
        (["p @ 0.4, about 0.7"], "p", 0.7),
        (["p @ 0.5"], "", None),
        (["fails @ 0.3", "p"], "p", None),
        (["p, q @ 0.8", "p @ 0.8"], "p q", 0.8),
        (["p @ 0.8", "q @ 0.9"], "p q", 0.72),
        (["p @ 0.8", "p @ 0.9"], "p", 0.9),
        (["p @ 0.8", "p"], "p", 1),
        (["p @ 0.8", "not p @ 0.7"], "p", 0.8),
        (["p @ 0.8", "not p"], "-p", 1),
        (["p @ 0.8", "not p @ 0.8"], "", None),
        (["p @ 1", "not p"], "", None),
        (['fails "full" @ 0.6', "succeeds @ 0.9"], "True", 0.9),
        (['fails "full" @ 0.9', "succeeds @ 0.6"], "False full", 0.9),
        (["not at(_), at(b) @ 0.9", "not at(_), at(c) @ 0.6"], "at(b) -at(a)", 0.9),
        (["n(_) rises @ 0.7", "p @ 0.9"], "p", 0.63),
    ],
)
def test_predictions(results, expected, chance):
    found = predict(rules(*(f"act then {result}" for result in results)), ["at(a)"], "act")
    said = [*sorted(map(str, found.add)), *(f"-{fact}" for fact in found.remove)]
    said += (str(part) for part in (found.ok, found.error) if part is not None)
    assert (" ".join(said), found.chance) == (expected, chance)


def test_a_chance_changes_no_verdict():
    program = rules("act then p", "act then p @ 0.1")
    log = [Transition("e", 0, State(), Fact("act"), state(after)) for after in ("p", "")]
    assert all(found["r0"] == found["r1"] for found in judge(program, program.rules, log))


def planner(*bodies, facts=""):
    program = rules(*bodies)
    return Planner(program, state(facts), [Fact(rule.action.name) for rule in program.rules])


GOAL = parse_rules("goal g { if done }").goals[0]
WALK = ["walk then near", "enter if near then done"]


@pytest.mark.parametrize(
    ("bodies", "expected", "chance"),
    [
        (["jump then done @ 0.6"], "jump", 0.6),
        (["jump then done @ 0.9", *WALK], "walk enter", None),
        (["jump then done @ 0.99", *WALK], "jump", 0.99),
        (["jump then done @ 0.97", WALK[0], WALK[1] + " @ 0.98"], "jump", 0.97),
        (["jump then done @ 0.6", *(f"{w} @ 0.9" for w in WALK)], "walk enter", 0.81),
        (["jump then done @ 0.7", *(f"{w} @ 0.8" for w in WALK)], "jump", 0.7),
        (["jump then done", "jump then dusty @ 0.6", *WALK], "jump", None),
        (["jump then done", "jump then done @ 0.6", *WALK], "jump", None),
        (["jump then done", "jump then succeeds @ 0.6", *WALK], "walk enter", None),
        (["jump then done", "jump then succeeds @ 0.3"], "jump", 0.3),
        (["jump then done", "jump then fails @ 0.3"], "jump", 0.7),
        (["jump then done", "jump then fails @ 0.3", *WALK], "walk enter", None),
        (["jump then done", "jump then fails @ 0.6"], None, None),
        (["jump then done", "jump then fails @ 0.6", "jump then succeeds @ 0.9"], "jump", 0.9),
        (["roll then done @ 0.2"], "roll", 0.2),
        (["roll then done @ 1e-300"], "roll", 1e-300),
        (["roll then done, succeeds @ 0.2"], "roll", 0.2),
        (["roll then done @ 0.2", "roll then not done @ 0.8"], "roll", 0.2),
        (["roll then done @ 0.2", "roll then not done"], None, None),
        (["walk then not near @ 0.2", *WALK], "walk enter", None),
        (["walk then hurt @ 0.8", "enter if hurt then fails", *WALK], None, None),
        (["jump if N = 1 + 1 then done @ 0.6", *WALK], "walk enter", None),
        (["roll then n(_) becomes 6 @ 0.2", "win if n(N), N > 5 then done"], "roll win", 0.2),
    ],
)
def test_plans(bodies, expected, chance):
    plan = planner(*bodies).reach(GOAL)
    assert (plan and " ".join(map(str, plan.actions)), plan and plan.chance) == (expected, chance)


def test_a_plan_names_the_long_shot_that_it_hopes_for():
    assert planner("roll then done @ 0.2", "roll then hurt @ 0.2").reach(GOAL).rules == ("r0",)


def test_the_likelier_look_is_taken():
    looks = ["peek then reveals gem @ 0.4", "search then reveals gem @ 0.8"]
    plan = planner(*looks, facts="?gem").look()
    assert (plan.actions, plan.chance) == ((Fact("search"),), 0.8)


def test_a_test_counts_the_way_there_and_not_the_rule_under_test():
    doubt = replace(rules("enter if near then done @ 0.6").rules[0], name="doubt")
    assert planner("walk then near @ 0.9", "enter then tired").test(doubt).chance == 0.9


def test_an_impatient_search_still_finds_a_plan_if_there_is_one(monkeypatch):
    monkeypatch.setattr("rulekit.engine.planning.PATIENCE", 1)
    program = rules("go(To) if at(From), door(From, To) then not at(_), at(To) @ 0.9")
    doors = (f"door({i}, {(i + step) % 12})" for i in range(12) for step in (1, -1))
    start, moves = State.of(["at(0)", *doors]), [Fact("go", (i,)) for i in range(12)]
    far = parse_rules("goal g { if at(6) }").goals[0]
    assert Planner(program, start, moves, horizon=6).reach(far).chance == pytest.approx(0.9**6)
    assert Planner(program, start, moves, horizon=5).reach(far) is None
