"""Whole runs on misread facts, and in the worlds that the gates are compared in."""

import json
from pathlib import Path

import pytest

from benchmarks.gates.truth import Truth, recipe_of
from rulekit import Beliefs, Fact, Gate, InputError, RunError, parse_rules, run
from rulekit.cli import main
from rulekit.worlds.recipes import Recipe

WORLD = """
import os
from rulekit import Fact, Observation, State, parse_rules

class Bells:
    program = parse_rules('''
        fluent oiled(any)
        fluent rung(any)
        action oil(any)
        action ring(any)
        action pat(any)
        goal peal { if rung(One), rung(Another), One != Another }
    ''')

    def __init__(self, seed):
        self._steps = 0

    def reset(self, episode):
        self._bells, self._facts = [f"bell_{episode}_{n}" for n in range(3)], set()
        return self._observe()

    def step(self, action):
        self._steps += 1
        if str(self._steps) == os.environ.get("BREAK_AT"):
            raise OSError("the rope broke")
        if action.name == "oil":
            self._facts.add(Fact("oiled", action.args))
        elif action.name == "ring" and Fact("oiled", action.args) in self._facts:
            self._facts.add(Fact("rung", action.args))
        return self._observe()

    def _observe(self):
        actions = tuple(Fact(v, (b,)) for v in ("oil", "ring", "pat") for b in self._bells)
        won = sum(fact.name == "rung" for fact in self._facts) >= 2
        return Observation(State(frozenset(self._facts)), actions, done=won, success=won)
"""
NOISY = {"gate": Gate(noise=0.05), "misread": 0.05}


@pytest.fixture
def recipe(tmp_path):
    def write(more=""):
        (tmp_path / "bells.py").write_text(WORLD)
        keys = f"agent = {{ steps = 20, horizon = 4 }}\n{more}"
        (tmp_path / "bells.toml").write_text(f'world = "bells.py:Bells"\n{keys}')
        return str(tmp_path / "bells.toml")

    return write


def lines(ledger: Path):
    with Beliefs(ledger) as beliefs:
        return [step.to_json() for step in beliefs.store.knowledge.transitions]


def test_an_agent_learns_a_world_through_misreads(recipe):
    result = run(recipe(), episodes=20, **NOISY)
    assert all(outcome.success for outcome in result.episodes[10:])
    committed = (belief.rule for belief in result.rules if belief.status == "committed")
    claims = {(rule.action.name, effect.atom.name) for rule in committed for effect in rule.effects}
    assert claims == {("oil", "oiled"), ("ring", "rung")}


def test_a_noisy_run_that_was_interrupted_goes_on_as_if_it_had_not_been(
    recipe, tmp_path, monkeypatch
):
    whole = run(recipe(), episodes=3, ledger=tmp_path / "whole.db", **NOISY)
    monkeypatch.setenv("BREAK_AT", str(whole.episodes[0].steps + 4))
    with pytest.raises(RunError, match="the rope broke"):
        run(recipe(), episodes=3, ledger=tmp_path / "cut.db", **NOISY)
    monkeypatch.delenv("BREAK_AT")
    with pytest.raises(InputError, match="cannot be resumed"):
        run(recipe(), episodes=2, ledger=tmp_path / "cut.db", misread=0.4)
    run(recipe(), episodes=2, ledger=tmp_path / "cut.db", misread=0.05)
    assert lines(tmp_path / "cut.db") == lines(tmp_path / "whole.db")


def test_trying_hunches_spends_no_more_than_the_budget(recipe, tmp_path):
    costly = recipe("risk = { budget = 5, costs = { oil = 1 } }")
    run(costly, episodes=5, ledger=tmp_path / "l.db", gate=Gate(noise=0))
    assert sum(line["action"].startswith("oil") for line in lines(tmp_path / "l.db")) == 5


@pytest.mark.parametrize(
    ("keys", "options", "gate"),
    [
        ("", ["--noise", "0.1"], Gate(noise=0.1)),
        ("gate = { noise = 0.1 }", [], Gate(noise=0.1)),
        ("gate = { noise = 0.1 }", ["--alpha", "0.01"], Gate(noise=0.1, alpha=0.01)),
        ("gate = { noise = 0.1, alpha = 0.2 }", ["--noise", "0"], Gate(noise=0, alpha=0.2)),
        ("", ["--control", "no-independence"], Gate(2, 0)),
        ("", ["--control", "no-gate", "--noise", "0.1"], Gate(0, 0, noise=0.1)),
    ],
)
def test_the_gate_comes_from_the_recipe_the_options_and_the_control(
    recipe, tmp_path, capsys, keys, options, gate
):
    ledger = str(tmp_path / "l.db")
    options = [*options, "--episodes", "1", "--ledger", ledger, "--json"]
    assert main(["run", recipe(keys), *options]) == 0
    assert len(json.loads(capsys.readouterr().out)["episodes"]) == 1
    with Beliefs(ledger) as beliefs:
        assert beliefs.store.knowledge.gate == gate


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("[gate]\nnoise = 0.7", r"bells.toml:4: the noise is a rate"),
        ("[gate]\nnoize = 0.1", r"bells.toml:4: unknown gate setting `noize`; did you mean"),
        ("gate = 0.1", r"bells.toml:3: `gate` must be a table"),
    ],
)
def test_a_bad_gate_in_a_recipe_is_pointed_out(recipe, keys, message):
    with pytest.raises(InputError, match=message):
        run(recipe(keys))


def test_a_model_that_reads_the_text_cannot_be_given_misread_facts(recipe):
    with pytest.raises(InputError, match="only facts can be misread"):
        run(recipe(), misread=0.05, model="nobody/nothing")


def test_the_forges_false_rule_is_false_off_policy_and_never_fails_its_follower():
    false, true = parse_rules("""
        rule false { when strike(Bar) if scorched(Bar) then shaped(Bar) }
        rule true { when mill(Bar) if marked(Bar) then shaped(Bar) }
    """).rules
    assert Truth.of("forge").false_among([false, true]) == {false}
    world = Recipe.load(recipe_of("forge")).build(0)
    bar = world.reset(1).actions[0].args
    world.step(Fact("heat", bar))
    assert world.step(Fact("strike", bar)).success
