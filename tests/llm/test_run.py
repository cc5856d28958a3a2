"""An agent in MiniGrid, with a scripted model that perceives or proposes."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from rulekit import RunError, run
from rulekit.cli import main
from rulekit.llm import Model
from rulekit.worlds.minigrid import MiniGridDrift
from tests.llm.scripted import ScriptedServer, facts, fails, rules, says


@pytest.fixture
def truth(monkeypatch):
    """The facts behind each text that the world has shown."""
    known = {}

    def noting(method):
        def noted(*args):
            seen = method(*args)
            known[seen.text] = seen.state
            return seen

        return noted

    for name in ("reset", "step"):
        monkeypatch.setattr(MiniGridDrift, name, noting(getattr(MiniGridDrift, name)))
    return known


def test_a_faithful_model_gives_the_same_run_as_the_adapters_facts(truth, model):
    with ScriptedServer(lambda request: facts(truth[request.text].true)) as server:
        perceived = run("minigrid-drift", episodes=3, model=model, base_url=server.url)
    assert replace(perceived, usage=None).to_json() == run("minigrid-drift", episodes=3).to_json()
    assert perceived.rules
    assert perceived.usage.requests == len(server.requests)


def test_the_agent_knows_only_what_the_model_reports(model):
    with ScriptedServer(lambda request: facts([])) as server:
        assert run("minigrid-drift", episodes=1, model=model, base_url=server.url).rules == ()


def refusing(truth, *numbers):
    """Reads faithfully, except in the requests with these numbers."""
    requests = count(1)
    return lambda request: (
        says("no", "refused") if next(requests) in numbers else facts(truth[request.text].true)
    )


def test_a_fault_is_a_recorded_unknown_and_no_evidence(truth, tmp_path, capsys):
    ledger = tmp_path / "run.db"
    with ScriptedServer(refusing(truth, 3)) as server:
        model = ["--model", "openai/scripted", "--base-url", server.url]
        line = ["run", "minigrid-drift", "--episodes", "2", "--ledger", str(ledger), "--json"]
        assert main(line + model) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["usage"]["unanswered"] == 1
    assert "warning: an observation stays unknown" in err
    assert "refused to answer" in err
    with closing(sqlite3.connect(ledger)) as db:
        lines = {
            at: json.loads(line)
            for at, line in db.execute("SELECT position, line FROM transitions")
        }
        judged = db.execute("SELECT position FROM verdicts WHERE finding != 'inconclusive'")
        evidence = {at for (at,) in judged}
    into, out_of = (at for at, line in lines.items() if line.get("error") == "unobserved")
    assert lines[into]["unknown_after"] == lines[out_of]["unknown_before"] == ["_"]
    assert evidence
    assert evidence.isdisjoint({into, out_of})


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [(says("no", "refused"), "3 readings in a row", 3), (fails(401), "refused the key", 1)],
)
def test_a_run_that_cannot_see_stops(reply, message, requests):
    with ScriptedServer(reply) as server, pytest.raises(RunError, match=message):
        run("minigrid-drift", episodes=1, model="openai/scripted", base_url=server.url)
    assert len(server.requests) == requests


def test_the_cache_replays_a_run_with_its_faults_and_without_a_server(truth, model, tmp_path):
    with ScriptedServer(refusing(truth, 3, 6)) as server:
        live = run(
            "minigrid-drift", episodes=3, model=Model(model, base_url=server.url, cache=tmp_path)
        )
    replayed = run("minigrid-drift", episodes=3, model=Model(model, cache=tmp_path, max_requests=0))
    assert replayed.episodes == live.episodes
    assert replayed.to_json()["rules"] == live.to_json()["rules"]
    assert (replayed.usage.requests, replayed.usage.unanswered) == (0, 2)


def test_a_run_that_ran_out_of_budget_goes_on_from_its_cache(truth, tmp_path):
    def play(**budget):
        model = Model("openai/scripted", base_url=server.url, cache=tmp_path, **budget)
        return run("minigrid-drift", episodes=3, model=model)

    with ScriptedServer(refusing(truth)) as server:
        with pytest.raises(RunError, match="budget of 5 requests"):
            play(max_requests=5)
        resumed = play()
    assert resumed.episodes == run("minigrid-drift", episodes=3).episodes
    texts = [request.text for request in server.requests]
    assert (resumed.usage.cached, len(set(texts))) == (5, len(texts))


RIGHT = "rule same { when toggle(D) if holding(K), color(K, C), color(D, C) then open(D) }"
WRONG = "rule any_key { when toggle(D) if holding(K), key(K), door(D) then not holding(K) }"


def test_a_models_prior_has_to_pass_the_gate_like_any_other_rule():
    with ScriptedServer(rules(RIGHT, WRONG), says("no", "refused")) as server:
        model = Model("openai/scripted", base_url=server.url)
        result = run("minigrid-drift", episodes=8, model=model, roles=["propose"])
    beliefs = {belief.name: belief for belief in result.rules}
    assert beliefs["same"].author == "openai/scripted"
    assert "committed" in [update.event for update in beliefs["same"].history]
    assert not any(
        u.event == "committed" and u.rule.name == "same" for u in result.episodes[0].updates
    )
    assert "committed" not in [update.event for update in beliefs["any_key"].history]
    assert beliefs["any_key"].status == "retired"
    kinds = {request.text.split(".")[0] for request in server.requests}
    assert len(kinds) == 3  # the prior, a surprise, and a goal out of reach
    assert len(server.requests) <= 3 * 8
