"""Whole streams in a world that is seen a part at a time."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean

import pytest

from rulekit import Beliefs, InputError, parse_rules, run, why
from rulekit.exchange.packs import Pack
from rulekit.language.rules import Does

CHANGE = 12


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop")
    world = json.dumps(f"{Path(__file__).with_name('workshop.py')}:Workshop")
    habits = "steps = 30\nhorizon = 8\nretries = 30"
    (folder / "workshop.toml").write_text(f"world = {world}\n[agent]\n{habits}\n")
    return folder


@pytest.fixture(scope="module")
def learned(home):
    return play(home, episodes=CHANGE, ledger=home / "ledger", save_pack=home / "pack.json")


@pytest.fixture
def pack(home, learned):
    return home / "pack.json"


def play(home, **arguments):
    return run(home / "workshop.toml", **arguments)


def sharpeners(result, status):
    rules = (belief.rule for belief in result.rules if belief.status == status)
    sharpening = [str(rule) for rule in rules if "sharp(Tool)" in map(str, rule.effects)]
    return {station for station in ("wheel", "strop") for rule in sharpening if station in rule}


def transitions(home):
    with Beliefs(home / "ledger") as beliefs:
        return beliefs.store.knowledge.transitions


def test_from_nothing_it_learns_to_win_in_few_steps(home, learned):
    latest = learned.episodes[-4:]
    assert all(outcome.success for outcome in latest)
    aimless = play(home, episodes=3, control="no-rules").episodes
    assert mean(o.steps for o in latest) < 12 < mean(o.steps for o in aimless)


def test_it_learns_what_shows_things(learned):
    rules = (belief.rule for belief in learned.rules if belief.status == "committed")
    looks = {
        (r.action.name, e.atom.name) for r in rules for e in r.effects if e.does is Does.REVEAL
    }
    assert {("walk", "shut"), ("unlatch", "rests"), ("study", "sharp")} <= looks
    assert not any(action == "rub" for action, _ in looks)


def test_an_effect_takes_its_support_from_the_look_that_follows_and_from_no_guess(home, learned):
    assert sharpeners(learned, "committed") == {"wheel"}
    steps = transitions(home)
    rubs = [(s, later) for s, later in pairwise(steps) if s.action.name == "rub"]
    credited = [
        (s, later)
        for s, later in rubs
        if any(f.name == "sharp" for f in s.after.true - later.before.true)
    ]
    assert credited
    assert {later.action.name for _, later in credited} == {"study"}


def test_the_ledger_tells_the_things_of_each_episode_apart(home, learned):
    steps = transitions(home)
    assert all(str(s.action.args[0]).endswith(f"_e{s.episode.split('-')[-1]}") for s in steps)


def test_meeting_a_thing_is_no_change(home, learned):
    changed = {change.fact.name for step in transitions(home) for change in step.changes()}
    assert "gripped" in changed
    assert changed.isdisjoint({"tool", "model"})


def test_only_rules_with_authority_planned_or_looked(home, learned):
    query = """
        SELECT (
            SELECT status FROM status_changes
            WHERE name = used.value AND status_changes.id < steps.id ORDER BY id DESC LIMIT 1
        ) FROM steps, json_each(choices) AS choice, json_each(choice.value, '$.rules') AS used
        WHERE json_extract(choice.value, '$.purpose') IN ('plan', 'look')
    """
    with closing(sqlite3.connect(home / "ledger")) as db:
        assert set(db.execute(query)) == {("committed",)}


def test_a_seed_gives_one_stream(home, learned):
    assert play(home, episodes=4).episodes == learned.episodes[:4]


def test_a_pack_brings_the_rules_and_the_search_order(home, pack):
    sightings = Pack.load(pack).sightings
    assert sightings.promise("chisel", "chest") > sightings.promise("chisel", "rack")
    outcomes = play(home, seed=1, episodes=4, pack=pack).episodes
    assert all(outcome.success and outcome.steps < 14 for outcome in outcomes)


def test_a_packs_rule_loses_its_authority_at_the_first_counterexample(home, pack):
    result = play(home, seed=1, episodes=8, pack=pack, options={"change_after": 0})
    events = [u.event for u in result.episodes[0].updates if "rub_makes_sharp" in u.rule.name]
    assert events[:2] == ["refuted", "demoted"]
    assert sharpeners(result, "committed") == {"strop"}
    assert all(outcome.success for outcome in result.episodes[-4:])


def test_the_stale_control_keeps_the_wrong_rule(home, pack):
    result = play(home, episodes=2, pack=pack, options={"change_after": 0}, control="stale")
    assert sharpeners(result, "committed") == {"wheel"}


def test_a_ledger_takes_a_pack_only_once(home, pack, tmp_path):
    first, second = (play(home, episodes=1, pack=pack, ledger=tmp_path / "l") for _ in range(2))
    assert [o.episode for o in first.episodes + second.episodes] == [1, 2]
    with Beliefs(tmp_path / "l") as beliefs:
        assert "It was taken from a pack (workshop" in str(why(beliefs, "rub_makes_sharp"))
    assert {belief.name for belief in first.rules} <= {belief.name for belief in second.rules}


def test_a_pack_is_written_back_unchanged(pack, tmp_path):
    Pack.load(pack).save(tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes() == pack.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: text.replace("wheel", "strop"), "changed after it was written"),
        (lambda text: text.replace('"rulekit_pack": 1', '"rulekit_pack": 2'), "upgrade rulekit"),
        (lambda text: text[:200], "not a rule pack"),
        (lambda text: "[]", "not a rule pack"),
        (lambda text: "rule r { when a then b }", "not a rule pack"),
    ],
)
def test_a_spoilt_pack_is_refused(home, pack, tmp_path, spoil, complaint):
    (tmp_path / "spoilt.json").write_text(spoil(pack.read_text()))
    with pytest.raises(InputError, match=complaint):
        play(home, pack=tmp_path / "spoilt.json")


def test_a_pack_survives_other_line_ends_and_encodings(pack, tmp_path):
    (tmp_path / "windows.json").write_bytes(pack.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert Pack.load(tmp_path / "windows.json") == Pack.load(pack)


def reworded(pack, old, new):
    shipped, path = Pack.load(pack), pack.with_name("reworded.json")
    replace(shipped, program=parse_rules(str(shipped.program).replace(old, new))).save(path)
    return path


def test_a_pack_in_other_words_is_refused_before_anything_is_written(home, pack, tmp_path):
    other = reworded(pack, "fluent shut(station)", "fluent shut(one station)")
    with pytest.raises(InputError, match=r"for another world.*fluent shut\(one station\)"):
        play(home, pack=other, ledger=tmp_path / "ledger")
    assert not (tmp_path / "ledger").exists()


def test_descriptions_do_not_make_a_pack_foreign(home, pack):
    other = reworded(pack, "fluent shut(station)", 'fluent shut(station) "Latched."')
    assert play(home, seed=1, episodes=1, pack=other).episodes[0].success


def test_a_ledger_goes_on_with_the_search_order_that_it_began_with(home, pack, tmp_path):
    def looks_after_two_runs(name, start):
        play(home, episodes=1, ledger=tmp_path / name, pack=start)
        play(home, episodes=1, ledger=tmp_path / name, save_pack=tmp_path / "saved.json")
        return Pack.load(tmp_path / "saved.json").sightings.looks.total()

    inherited = Pack.load(pack).sightings.looks.total()
    assert looks_after_two_runs("fresh", False) < inherited < looks_after_two_runs("heir", pack)
    with pytest.raises(InputError, match="did not begin with that pack"):
        play(home, episodes=1, ledger=tmp_path / "fresh", pack=pack)


def test_a_pack_is_never_written_over_the_recipe(home):
    with pytest.raises(InputError, match="would be overwritten"):
        play(home, save_pack=home / "workshop.toml")


def test_a_hidden_fact_is_found_to_be_a_new_condition(home, pack):
    result = play(home, seed=2, episodes=6, pack=pack, options={"needs_oil": True})
    live = (str(belief.rule) for belief in result.rules if belief.status != "retired")
    assert any(re.search(r"if .*oiled\(Tool\).*\n.*then +sharp", rule) for rule in live)
    assert all(outcome.success for outcome in result.episodes[-3:])


def test_a_goal_that_names_no_kind_is_searched_for_and_reached():
    result = run(Path(__file__).parents[1] / "acting" / "kitchen.toml", episodes=5)
    assert all(outcome.success for outcome in result.episodes)
    assert not any("heat_shows" in belief.name for belief in result.rules)
