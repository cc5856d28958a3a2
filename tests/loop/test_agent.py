"""Whole streams, in the example's lamp world and in MiniGrid."""

import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import mean

import pytest

from rulekit import Beliefs, InputError, Program, State, predict, run

LAMPS = Path(__file__).parents[2] / "examples" / "lamps.toml"


def believed(result):
    return Program(rules=tuple(b.rule for b in result.rules if b.status == "committed"))


def wins(result, first, last):
    return mean(outcome.success for outcome in result.episodes[first - 1 : last])


@pytest.fixture(scope="module")
def lamps(tmp_path_factory):
    ledger = tmp_path_factory.mktemp("lamps") / "ledger.db"
    return run(LAMPS, ledger=ledger), ledger


def test_rules_shorten_episodes(lamps):
    aimless = run(LAMPS, episodes=10, control="no-rules")
    assert aimless.rules == ()
    assert (
        mean(o.steps for o in lamps[0].episodes[-5:]) < 6 < mean(o.steps for o in aimless.episodes)
    )


@pytest.mark.parametrize(("colour", "ok"), [("red", True), ("green", True), ("blue", False)])
def test_a_veto_moves_when_the_world_changes(lamps, colour, ok):
    plugged = State.of([f"colour(x, {colour})", "plugged(x)"])
    prediction = predict(believed(lamps[0]), plugged, "switch(x)")
    assert (prediction.ok, bool(prediction.add)) == (ok, ok)


def test_only_rules_with_authority_planned_or_vetoed(lamps):
    query = """
        SELECT (
            SELECT status FROM status_changes
            WHERE name = used.key AND status_changes.id < decisions.id ORDER BY id DESC LIMIT 1
        ) FROM decisions, json_each(rules) AS used WHERE purpose IN ('plan', 'veto')
    """
    with closing(sqlite3.connect(lamps[1])) as db:
        assert set(db.execute(query)) == {("committed",)}


def test_a_stream_continued_from_its_ledger_is_the_same_stream(lamps, tmp_path):
    ledger = tmp_path / "ledger.db"
    first, second = (run(LAMPS, episodes=n, ledger=ledger) for n in (17, 13))
    assert first.episodes + second.episodes == lamps[0].episodes
    with Beliefs(ledger) as reopened:
        assert [belief.to_json() for belief in reopened] == lamps[0].to_json()["rules"]


def test_without_the_gate_a_proposal_has_authority_at_once():
    [outcome] = run(LAMPS, episodes=1, control="no-gate").episodes
    assert [update.event for update in outcome.updates[:2]] == ["proposed", "committed"]
    assert {belief.status for belief in run(LAMPS, episodes=1).rules} <= {"candidate", "retired"}


def test_a_world_that_keeps_its_rules_has_no_oracle():
    with pytest.raises(InputError, match="no oracle"):
        run(LAMPS, control="oracle")


@pytest.mark.parametrize("switch", ["master", "mat", "renamed"])
def test_the_agent_recovers_from_each_switch_in_minigrid(switch):
    result = run("minigrid-drift", split="dev", seed=1, options={"switch": switch})
    assert (wins(result, 11, 20), wins(result, 26, 40)) == (1, 1)
    before = [u for outcome in result.episodes[:20] for u in outcome.updates]
    *_, name = (u.rule.name for u in before if u.event == "committed" and "toggle" in u.rule.name)
    rules = {belief.name: belief for belief in result.rules}
    events = [update.event for update in rules[name].history]
    assert events[: events.index("demoted")].count("refuted") <= 2
    assert rules[name].status == "retired"
    assert rules[rules[name].successor].status == "committed"


def test_the_stale_control_stops_revising_and_pays_for_it():
    result = run("minigrid-drift", split="dev", seed=1, control="stale")
    assert not any(outcome.updates for outcome in result.episodes[20:])
    assert wins(result, 21, 40) < 0.8 < wins(result, 11, 20)


def test_the_oracle_wins_from_the_start_and_across_the_switch():
    result = run("minigrid-drift", episodes=4, control="oracle", options={"switch_after": 2})
    assert [(outcome.success, outcome.steps) for outcome in result.episodes] == [(True, 2)] * 4
