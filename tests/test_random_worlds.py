"""The examiner is examined: its worlds repeat, are hard to guess, and obey their own rules."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from benchmarks.random_worlds import RandomWorld
from rulekit.language.facts import Fact
from rulekit.language.loader import parse_rules
from rulekit.language.states import Transition


@cache
def world_of(seed: int, drifted: bool) -> RandomWorld:
    return world_of(seed, False).drifted(seed) if drifted else RandomWorld.generate(seed)


@pytest.fixture(params=[(seed, drifted) for seed in range(3) for drifted in (False, True)], ids=str)
def world(request) -> RandomWorld:
    return world_of(*request.param)


def literals(rule: str, keyword: str) -> list[tuple[bool, str, list[str]]]:
    line = "".join(re.findall(rf"^  {keyword} +(.*)", rule, re.MULTILINE))
    found = re.findall(r"(not )?(\w+)(?:\((.*?)\))?", line)
    return [(not negated, name, re.findall(r"\w+", terms)) for negated, name, terms in found]


def solve(body, facts, binding):
    """Every binding under which the literals hold, found the slow and obvious way."""
    if not body:
        return [binding]
    (positive, name, terms), *rest = sorted(body, key=lambda literal: not literal[0])
    matches = []
    for args in (fact.args for fact in facts if fact.name == name):
        pairs = list(zip(terms, args, strict=True))
        longer = {term: value for term, value in pairs if term[0].isupper()} | binding
        if all(term == "_" or longer.get(term, term) == value for term, value in pairs):
            matches.append(longer)
    if not positive:
        matches = [] if matches else [binding]
    return [solution for match in matches for solution in solve(rest, facts, match)]


def predictions(text: str, step: Transition) -> set[tuple[bool, Fact]]:
    predicted = set()
    for rule in text.split("\n\n"):
        unless = literals(rule, "unless")
        for arguments in solve(literals(rule, "when"), [step.action], {}):
            for binding in solve(literals(rule, "if"), step.before.true, arguments):
                if not (unless and solve(unless, step.before.true, binding)):
                    predicted |= {
                        (positive, Fact(name, tuple(binding[term] for term in terms)))
                        for positive, name, terms in literals(rule, "then")
                    }
    return predicted


def test_another_process_makes_the_same_world_and_log():
    script = (
        "import json; from benchmarks.random_worlds import RandomWorld;"
        "world = RandomWorld.generate(1).drifted(1);"
        "print(json.dumps([world.rules_text(), world.log(50, 2, 'a')]))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"PYTHONHASHSEED": "123"},
    )
    world = world_of(1, True)
    assert json.loads(printed) == [world.rules_text(), world.log(50, 2, "a")]


def test_seeds_and_drifts_make_a_difference():
    texts = {world_of(seed, drifted).rules_text() for seed in range(3) for drifted in (False, True)}
    assert len(texts) == 6
    assert world_of(0, False).log(20, 1, "a") != world_of(0, False).log(20, 2, "a")


def test_the_true_rules_parse_and_cover_every_action(world):
    program = parse_rules(world.rules_text())
    actions = {row["action"].partition("(")[0] for row in world.log(100, 0, "a")}
    assert {rule.name.partition("_")[0] for rule in program.rules} == actions
    assert len(program.rules) > 2 * len(actions) > 2


def test_the_true_rules_predict_every_next_state_and_outcome(world):
    text = world.rules_text()
    for step in map(Transition.from_json, world.log(200, 0, "a")):
        predicted = predictions(text, step)
        added = {fact for positive, fact in predicted if positive}
        removed = {fact for positive, fact in predicted if not positive}
        outcome = Fact("succeeds" if step.ok else "fails")
        assert not added & removed
        assert (step.before.true | added) - removed == step.after.true | {outcome}


def test_predicting_no_change_scores_low(world):
    log = world.log(600, 0, "a")
    assert len(log) == 600
    assert sum(row["before"] == row["after"] for row in log) < 0.7 * len(log)


def test_a_failed_action_changes_nothing(world):
    failures = [row for row in world.log(600, 0, "a") if not row["ok"]]
    assert len(failures) >= 20
    assert all(row["before"] == row["after"] for row in failures)


def test_a_log_is_a_chain_of_many_episodes_with_fresh_entities(world):
    latest, owners = {}, {}
    for row in world.log(300, 0, "train"):
        step = Transition.from_json(row)
        assert step.to_json() == row
        assert step.episode.startswith("train")
        assert latest.get(step.episode, step.before) == step.before
        latest[step.episode] = step.after
        for entity in step.action.args:
            assert entity.startswith("train")
            assert owners.setdefault(entity, step.episode) == step.episode
    assert len(latest) >= 25


def test_a_prefix_must_be_able_to_begin_a_name():
    with pytest.raises(ValueError, match="prefix"):
        world_of(0, False).log(1, 0, "Train")
