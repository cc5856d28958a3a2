"""A run that is interrupted and resumed writes the ledger of one that never was."""

import sqlite3
from contextlib import closing, contextmanager
from itertools import count
from types import SimpleNamespace

import pytest

from rulekit import Beliefs, Fact, RunError, State, Transition, run
from rulekit.beliefs.migrations import MIGRATIONS
from rulekit.cli import main
from rulekit.llm import Model
from rulekit.worlds import streams
from rulekit.worlds.guarded import Guarded
from tests.acting.players import KITCHEN, LAMPS, believes, cook, is_probe, play, records
from tests.llm.scripted import ScriptedServer, rules


@contextmanager
def interrupted(after):
    """Ctrl-C, once the world has taken this many steps."""
    steps, step = count(), Guarded.step

    def counted(world, action):
        if next(steps) == after:
            raise KeyboardInterrupt
        return step(world, action)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Guarded, "step", counted)
        with pytest.raises(KeyboardInterrupt):
            yield


def episodes_left(ledger, total):
    return total - len(records(ledger, "ended"))


@pytest.mark.parametrize("recipe", [LAMPS, KITCHEN, "minigrid-drift"])
def test_without_a_model(recipe, tmp_path):
    whole = run(recipe, episodes=5, ledger=tmp_path / "whole")
    steps = sum(outcome.steps for outcome in whole.episodes)
    for n, after in enumerate([1, steps // 2, steps - 1]):
        with interrupted(after):
            run(recipe, episodes=5, ledger=(ledger := tmp_path / f"{n}"))
        left = episodes_left(ledger, 5)
        assert run(recipe, episodes=left, ledger=ledger).episodes == whole.episodes[-left:]
        assert records(ledger) == records(tmp_path / "whole")


def answer(request):
    if "rules" in request.schema["properties"]:
        return rules("rule warms { when heat(X) if holding(X) then hot(X) }")
    return believes("holding(egg_1)") if is_probe(request) else cook


@pytest.mark.parametrize("actor", ["evu", "verified"])
def test_a_budget_that_is_spent_again_and_again(actor, model, tmp_path):
    arguments = {"actor": actor, "memory": True, "probe": True, "roles": ["propose"]}
    whole, asked = play(answer, model=model, episodes=4, ledger=tmp_path / "whole", **arguments)
    ledger, left = tmp_path / "parts", 4
    with ScriptedServer(answer) as server:
        for _ in asked:
            short = Model(model, base_url=server.url, max_requests=5, cache=tmp_path / "cache")
            try:
                last = run(KITCHEN, model=short, episodes=left, ledger=ledger, **arguments)
                break
            except RunError:
                left = episodes_left(ledger, 4)
    assert last.episodes == whole.episodes[-left:]
    assert records(ledger) == records(tmp_path / "whole")
    paid_once = list(dict.fromkeys(str(request.body) for request in asked))
    assert [str(request.body) for request in server.requests] == paid_once


def test_a_step_that_waits_for_a_look_is_kept_and_still_gets_it(tmp_path):
    ledger = tmp_path / "l"
    with Beliefs(ledger) as beliefs:
        beliefs.add("rule examining { when examine(Item) then reveals hot(Item) }")
    with interrupted(5):
        play(cook, actor="react", ledger=ledger)
    assert records(ledger, "acted")[-1]["choices"][-1]["action"] == "heat(egg_1)"
    _, requests = play(cook, actor="react", episodes=1, ledger=ledger)
    steps = [step["transition"] for step in records(ledger, "observed")]
    assert [step["step"] for step in steps] == list(range(7))
    assert "hot(egg_1_k1)" in steps[4]["after"]
    assert len(requests) == 2


def test_the_rules_that_shaped_an_episode_still_did_after_another_agent_takes_over(tmp_path):
    ledger = tmp_path / "l"
    play(cook, actor="verified", episodes=4, ledger=ledger)
    with interrupted(1):
        play(cook, actor="verified", ledger=ledger)
    shown, known = records(ledger, "decided")[-1]["rules"], len(records(ledger, "judged"))
    play(cook, actor="react", episodes=1, ledger=ledger)
    later = [v for v in records(ledger, "judged")[known:] if v["name"] in shown]
    assert {v["independent"] for v in later if v["finding"] == "support"} == {False}


@pytest.mark.parametrize(("change", "step"), [("boxes=3", 0), ("hands_free_after=0", 2)])
def test_another_world_is_refused_and_the_episode_can_be_given_up(tmp_path, capsys, change, step):
    ledger = tmp_path / "l"
    with interrupted(4):
        play(cook, actor="react", ledger=ledger)
    kept = records(ledger)
    line = ["run", str(KITCHEN), "--ledger", str(ledger), "--episodes", "1", "--set", change]
    assert main(line) == 2
    assert f"cannot be resumed: at step {step}," in capsys.readouterr().err
    assert records(ledger) == kept
    assert main([*line, "--no-resume"]) == 0
    assert "episodes 2-2" in capsys.readouterr().out
    assert records(ledger, "ended")[0] == {"episode": "test-0-1", "success": None, "steps": 4}


def test_a_ledger_of_the_first_format_opens_whole_and_goes_on(tmp_path):
    first = run(LAMPS, episodes=3, ledger=tmp_path / "new")
    with closing(sqlite3.connect(tmp_path / "old")) as db, db:
        db.executescript(";".join(MIGRATIONS[0]))
        db.executescript(
            f"PRAGMA application_id = {int.from_bytes(b'rkit')}; PRAGMA user_version = 1"
        )
        db.execute("ATTACH ? AS new", [str(tmp_path / "new")])
        db.execute("""
            INSERT INTO main.events (kind, body) SELECT kind, json_remove(body, '$.memories')
            FROM new.events WHERE kind NOT IN ('acted', 'ended') ORDER BY id
        """)
    connect = sqlite3.connect
    with pytest.MonkeyPatch.context() as patch:  # permissions would not stop root
        patch.setattr(
            sqlite3, "connect", lambda path, **k: connect(f"{path.as_uri()}?mode=ro", uri=True, **k)
        )
        with Beliefs(tmp_path / "old") as beliefs:
            assert [belief.to_json() for belief in beliefs] == first.to_json()["rules"]
    old, new = (run(LAMPS, episodes=2, ledger=tmp_path / name) for name in ("old", "new"))
    assert old.episodes == new.episodes
    assert [outcome.episode for outcome in old.episodes] == [4, 5]


class Unlisted(dict):
    def __iter__(self):
        raise AssertionError("every episode's name was read")


@pytest.mark.parametrize("played", [0, 1, 2, 7, 8, 1000])
def test_the_last_episode_is_found_without_reading_every_name(played):
    names = Unlisted.fromkeys(f"test-0-{number}" for number in range(1, played + 1))
    knowledge = SimpleNamespace(ended=names, unfinished={}, latest=Unlisted(), events=5000)
    assert streams._last_episode(knowledge, "test-0-", 40) == played


def test_a_run_goes_on_after_an_episode_that_is_named_like_its_own(tmp_path):
    run(LAMPS, episodes=2, ledger=tmp_path / "l")
    with Beliefs(tmp_path / "l") as beliefs:
        beliefs.record([Transition("test-0-5", 0, State(), Fact("wait"), State())])
    assert [o.episode for o in run(LAMPS, episodes=3, ledger=tmp_path / "l").episodes] == [6, 7, 8]
