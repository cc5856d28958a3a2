"""The engine against TextWorld's own environment, and what it must not do to the process."""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from rulekit.errors import InputError
from rulekit.worlds.alfworld import LAWS
from rulekit.worlds.alfworld.games import Script
from tests.worlds.alfworld.players import HEAT, LAMP, PLACE


@pytest.fixture
def start(alfworld_data):
    from rulekit.worlds.alfworld.engine import Engine

    return lambda script, law="usual": Engine(script, LAWS[law])


@pytest.fixture
def cache(alfworld_data, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "rulekit" / "alfworld"


@pytest.mark.parametrize(("family", "law"), [(LAMP, "usual"), (HEAT, "ajar")])
def test_the_text_is_that_of_textworlds_environment(start, sample, monkeypatch, family, law):
    from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
    from textworld.envs.pddl import PddlEnv

    monkeypatch.setattr(sys, "argv", sys.argv)
    script = Script.load(sample(family))
    stock = AlfredDemangler(PddlEnv())
    domain = LAWS[law].rewrite(script.domain)
    stock.load({"pddl_domain": domain, "pddl_problem": script.problem, "grammar": script.grammar})
    state, engine, random = stock.reset(), start(script, law), Random(0)
    assert engine.opening == state.feedback
    earlier = ["Look", "xyzzy", "", "go to", "look look"]
    for _ in range(60):
        admissible = state["admissible_commands"]
        verb = random.choice(sorted({command.split()[0] for command in admissible}))
        fitting = [command for command in admissible if command.startswith(verb)]
        command = random.choice(earlier if random.random() < 0.2 else fitting)
        earlier.append(command)
        state, _, won = stock.step(command)
        assert (engine.step(command), engine.is_won) == (state.feedback, won), command


def test_a_first_load_prints_nothing_and_keeps_the_arguments(start, sample, cache, capfd):
    arguments = list(sys.argv)
    start(Script.load(sample(PLACE))).step("look")
    assert sys.argv == arguments
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory map")
def test_more_games_map_no_more_copies_of_the_library(start, sample):
    counts = set()
    for _ in range(3):
        start(Script.load(sample(PLACE))).step("look")
        counts.add(Path("/proc/self/maps").read_text().count("libdownward"))
    assert len(counts) == 1
    assert counts != {0}


def test_a_game_is_translated_once_unless_the_cache_fails(start, sample, cache, monkeypatch):
    import fast_downward

    calls, translate = [], fast_downward.pddl2sas
    monkeypatch.setattr(fast_downward, "pddl2sas", lambda *a: calls.append(a) or translate(*a))
    script = Script.load(sample(PLACE))
    opening = start(script).opening
    assert (start(script).opening, len(calls)) == (opening, 1)
    (entry,) = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert (start(script).opening, len(calls)) == (opening, 2)
    monkeypatch.setenv("XDG_CACHE_HOME", str(entry))
    assert (start(script).opening, len(calls)) == (opening, 3)


@pytest.mark.parametrize(
    ("part", "law", "reason"),
    [
        ("problem", "usual", "its PDDL is invalid"),
        ("domain", "usual", "its PDDL is invalid"),
        ("domain", "swapped", "its domain has no action HeatObject"),
        ("grammar", "usual", "its grammar is invalid"),
    ],
)
def test_a_game_cut_short_is_named(start, sample, part, law, reason):
    script = Script.load(sample(PLACE))
    with pytest.raises(InputError, match=f"game.tw-pddl: the game is damaged: {reason}"):
        start(replace(script, **{part: getattr(script, part)[:2000]}), law)


def test_a_hopeless_game_is_named(start, sample):
    script = Script.load(sample(PLACE))
    problem = script.problem.replace("(pickupable ", "(moveable ")
    with pytest.raises(InputError, match=r"game\.tw-pddl: this game cannot be won"):
        start(replace(script, problem=problem))
