"""The agent in the real engine. Only the split that the pack was learned on is played."""

import json
import re
from importlib.resources import files

import pytest

import rulekit
from rulekit import InputError, run
from rulekit.cli import main
from rulekit.exchange.packs import Pack
from rulekit.llm.worlds import load_definitions
from rulekit.worlds.recipes import Recipe


def play(**arguments):
    return run("alfworld", split="valid_train", **arguments)


def committed(result, action):
    rules = (belief.rule for belief in result.rules if belief.status == "committed")
    return [str(rule) for rule in rules if rule.action.name == action and rule.effects]


def test_the_shipped_pack_is_the_inducers_own_work_in_the_shipped_words():
    recipe = Recipe.load("alfworld")
    pack = Pack.load(recipe.path.parent / recipe.pack)
    assert pack.origin == "alfworld, split valid_train, seed 0, 200 episodes"
    assert {record.author for record in pack.records.values()} == {"inducer"}
    assert pack.program.vocabulary == load_definitions("alfworld").vocabulary


@pytest.mark.parametrize("package", ["engine", "beliefs", "loop", "language"])
def test_no_word_of_the_world_is_a_string_in_the_code_that_learns(package):
    words = "goto|receptacle|microwave|fridge|sinkbasin|examine|holding|alfworld"
    sources = list((files(rulekit) / package).rglob("*.py"))
    assert sources
    assert [s.name for s in sources if re.search(f'"({words})"', s.read_text("utf-8"))] == []


def test_the_split_cannot_be_set_behind_its_label():
    with pytest.raises(InputError, match="--split"):
        play(options={"split": "valid_unseen"})


def test_the_pack_wins_games_from_the_command_line(alfworld_data, capsys):
    line = "run alfworld --split valid_train --seed 5 --episodes 8 --json"
    assert main(line.split()) == 0
    episodes = json.loads(capsys.readouterr().out)["episodes"]
    assert [episode["success"] for episode in episodes] == [True] * 8


def test_from_nothing_it_learns_to_fetch_and_place(alfworld_data):
    result = play(episodes=12, pack=False)
    assert all(outcome.success for outcome in result.episodes[-3:])
    assert any("then   holding(Item)" in rule for rule in committed(result, "take"))
    assert any("then   in(Item, Receptacle)" in rule for rule in committed(result, "put"))


def test_under_another_law_the_packs_rule_gives_way_to_a_new_one(alfworld_data):
    result = play(seed=1, episodes=10, options={"law": "binwash", "affected_only": True})
    [cleaning] = committed(result, "clean")
    assert "kind(Receptacle, garbagecan)" in cleaning
    assert all(outcome.success for outcome in result.episodes[-3:])
