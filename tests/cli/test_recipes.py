"""`run` and `demo`, and the recipe files that they read."""

import re
from pathlib import Path

import pytest

WORLD = """
import sys
from rulekit import Fact, Observation, State, parse_rules

class Lamp:
    program = parse_rules("goal light { if lit(L) }")

    def __init__(self, seed, fault=None):
        self.fault = fault

    def reset(self, episode):
        print("the world is talking")
        return Observation(State(), (Fact("press", (f"lamp_{episode}",)),))

    def step(self, action):
        if self.fault == "raise":
            raise ValueError("no power")
        if self.fault == "exit":
            sys.exit(1)
        return Observation(State.of([Fact("lit", action.args)]), (), done=True, success=True)

class Wordy(Lamp):
    def reset(self, episode):
        return Observation(State(), ("press(lamp)",))

class Listed(Lamp):
    def reset(self, episode):
        return Observation(["dark"], ())

class Silent(Lamp):
    def reset(self, episode): ...

class Misspelt(Lamp):
    program = parse_rules("goal light { if lti(L) }")

def needy(seed, size): ...
"""
LAMP = 'world = "world.py:Lamp"\n'

REFUSED = {
    "": "r.toml: the key `world` is missing",
    LAMP + "episodes = ": "r.toml:2: not valid TOML at `episodes = `: invalid value",
    LAMP + "\nepisods = 3": "r.toml:3: unknown key `episods`; did you mean `episodes`?",
    LAMP + '# episodes = 3\nepisodes = "3"': "r.toml:3: `episodes` must be a whole number, not",
    LAMP + "episodes = 0": "r.toml:2: `episodes` must be at least 1",
    LAMP + 'split = "dev"': "r.toml:2: unknown split `dev`",
    LAMP + "splits = { test = 0.5 }": "r.toml:2: each of `splits` must be a whole number",
    LAMP + "[agent]\nsteps = -1": "r.toml:3: `steps` must be a whole number",
    LAMP + "agent = { stpes = 1 }": "r.toml:2: unknown agent setting `stpes`",
    LAMP + "[options]\nfalut = 1": "r.toml:3: unknown option `falut`; did you mean `fault`?",
    LAMP + "x = " + "[" * 5000: "r.toml: not valid TOML: brackets nest too deeply",
    LAMP + "#" * 100_000: "r.toml: longer than the limit of 100,000 characters",
    'world = "minigrid-drfit"': "r.toml:1: there is no world `minigrid-drfit`; did you mean",
    'world = "nope.py:Lamp"': "r.toml:1: there is no file nope.py",
    'world = "world.py:Lump"': "r.toml:1: there is no `Lump` in world.py",
    'world = "world.py:needy"': "missing a required argument: 'size'",
}


@pytest.fixture(autouse=True)
def _with_a_world(write, _beside_the_example):
    write("world.py", WORLD)


def test_run_has_the_keys_that_scripts_rely_on(rulekit):
    done = rulekit("run minigrid-drift --episodes 3 --json --ledger l")
    assert done.code == 0
    assert [(type(e["success"]), type(e["steps"])) for e in done.json["episodes"]] == [
        (bool, int)
    ] * 3
    keys = {"name", "status", "support", "counterexamples", "inconclusive", "text"}
    assert done.rules
    assert all(keys <= rule.keys() for rule in done.rules.values())
    assert rulekit("why l --json").rules == done.rules


def test_the_demo_shows_a_life_and_fits_a_terminal(rulekit):
    done = rulekit("demo --ledger l", columns=80)
    story = ["proposed", "committed", "the law of the door changes", "refuted", "retired"]
    assert done.code == 0
    assert re.search(".*?".join([*story, "succeeded by"]), done.out, re.DOTALL)
    assert max(map(len, done.out.splitlines())) <= 80
    assert rulekit(done.out.splitlines()[-1].removeprefix("  rulekit ")).code == 0


@pytest.mark.parametrize("name", ["r.toml", "R.TOML", "recipe.txt"])
def test_a_recipe_of_ones_own_whose_world_prints(rulekit, name):
    Path(name).write_text(LAMP + "episodes = 2\n", "utf-8-sig", newline="\r\n")
    done = rulekit(f"run {name} --json")
    assert [episode["success"] for episode in done.json["episodes"]] == [True, True]
    assert "the world is talking" in done.err


def test_run_marks_each_episode(rulekit, write):
    write("r.toml", LAMP)
    assert rulekit("run r.toml --episodes 12").out.splitlines()[:3] == [
        "episodes 1-10    + + + + + + + + + +   1.0 steps each",
        "episodes 11-12   + +                   1.0 steps each",
        "Won 12 of 12 episodes (+ is a win).",
    ]


@pytest.mark.parametrize(("fault", "cause"), [("raise", "no power"), ("exit", "SystemExit")])
def test_a_failing_world_is_exit_3(rulekit, write, fault, cause):
    write("r.toml", LAMP)
    done = rulekit(f"run r.toml --json --set fault={fault}")
    assert (done.code, done.out) == (3, "")
    assert re.search(f"error: the world failed: .*{cause}", done.err)


@pytest.mark.parametrize(("text", "message"), REFUSED.items(), ids=list(REFUSED.values()))
def test_a_bad_recipe_is_exit_2(rulekit, write, folder, text, message):
    write("r.toml", text)
    before = folder()
    done = rulekit("run r.toml --ledger l")
    assert (done.code, done.out, folder()) == (2, "", before)
    assert message in done.err


@pytest.mark.parametrize(
    ("world", "told"),
    [("Wordy", "Fact.parse(text)"), ("Listed", "State.of(facts)"), ("Silent", "not NoneType")],
)
def test_a_slip_in_an_observation_is_named(rulekit, write, world, told):
    write("r.toml", f'world = "world.py:{world}"')
    result = rulekit("run r.toml")
    assert (result.code, told in result.err, "a fault in rulekit" in result.err) == (3, True, False)


@pytest.mark.parametrize(("world", "is_noted"), [("Misspelt", True), ("Lamp", False)])
def test_a_goal_that_no_rule_bears_on_is_noted(rulekit, write, world, is_noted):
    write("r.toml", f'world = "world.py:{world}"')
    assert ("no rule changes what the goal" in rulekit("run r.toml").err) == is_noted


def test_rules_are_withheld_even_where_episodes_are_short(rulekit, write):
    write("r.toml", LAMP + "[agent]\nsteps = 4\nhorizon = 4")
    assert [rule["status"] for rule in rulekit("run r.toml --json").json["rules"]] == ["committed"]
