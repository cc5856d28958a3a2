"""The neglect meter, and the probe."""

import json

import pytest

from rulekit import Beliefs, Fact, Gate, State, Transition, run
from rulekit.cli import main
from rulekit.llm.acting.remarks import Remarks
from rulekit.loop.choices import Choice
from rulekit.loop.neglect import Meter, Neglect
from tests.acting.players import (
    LAMPS,
    believes,
    briefing,
    cook,
    is_probe,
    move,
    play,
    recipe_with,
    records,
)
from tests.llm.scripted import ScriptedServer, says

PUSH = Fact.parse("push(a)")
SHUT, AJAR = State.of(["shut(a)"], ["shut(b)"]), State.of(["ajar(a)"])


def reading(*steps, belief=(), rules=""):
    beliefs = Beliefs(gate=Gate(0, 0))
    beliefs.add(rules)
    meter = Meter(beliefs.store.knowledge)
    for before, after, *outcome in steps:
        choice = Choice(PUSH, "model", remarks=Remarks(belief=belief))
        meter.note(choice, Transition(1, 0, before, PUSH, after, *outcome), None)
    return meter.reading


@pytest.mark.parametrize(
    ("first", "repeated"),
    [
        ((SHUT, SHUT, False), 1),
        ((SHUT, SHUT, None), 1),
        ((SHUT, SHUT, True), 0),
        ((SHUT, AJAR, None), 0),
        ((AJAR, AJAR, False), 0),
        ((SHUT, SHUT, False, "timeout"), 0),
    ],
)
def test_a_repeat_needs_a_refusal_in_the_same_situation(first, repeated):
    assert reading(first, (SHUT, AJAR, True)) == Neglect(repeated, repeated)


@pytest.mark.parametrize(
    ("statement", "misstated"),
    [
        ("not shut(a)", 1),
        ("shut(c)", 1),
        ("shut(a)", 0),
        ("shut(b)", 0),
        ("not shut(b)", 0),
        ("sturdy(a)", 0),
        ("the door is open", 0),
    ],
)
def test_a_statement_counts_only_if_the_opposite_was_observed(statement, misstated):
    assert reading((SHUT, AJAR), belief=(statement,)) == Neglect(misstated, misstated=misstated)


def test_a_step_counts_once_and_rules_count_apart():
    rules = "rule stuck { when push(D) if shut(D) then fails }"
    steps = [(SHUT, SHUT, False), (SHUT, SHUT, False), (AJAR, AJAR, True)]
    found = reading(*steps, belief=("shut(c)",), rules=rules)
    assert found == Neglect(steps=3, repeated=1, misstated=3, against_rules=2)


def test_the_agent_without_a_model_is_metered_too():
    result = run(LAMPS, episodes=20)
    document = result.to_json()
    counts = [episode["neglect"]["against_rules"] for episode in document["episodes"]]
    assert sum(counts) == document["neglect"]["against_rules"] > 0


def test_the_probe_is_scored_paid_for_apart_and_changes_nothing(model, tmp_path):
    def reply(request):
        return believes("not holding(egg_1)") if is_probe(request) else cook

    arguments = {"model": model, "actor": "verified", "episodes": 1}
    plain, asked = play(cook, ledger=tmp_path / "plain", **arguments)
    probed, requests = play(reply, probe=True, ledger=tmp_path / "probed", **arguments)
    assert [r.body for r in requests if not is_probe(r)] == [r.body for r in asked]
    assert records(tmp_path / "probed", "judged") == records(tmp_path / "plain", "judged")
    assert (probed.neglect.probed, probed.neglect.probed_wrong, probed.neglect.steps) == (7, 3, 0)
    assert (probed.usage, probed.probe_usage.tokens) == (plain.usage, 14)
    assert "Choose step" not in briefing(requests[-1])


def test_a_probe_without_an_answer_is_not_scored():
    def reply(request):
        return believes("the egg is hot") if is_probe(request) else cook

    result, _ = play(reply, actor="react", probe=True, episodes=1)
    assert (result.episodes[0].success, result.neglect.probed) == (True, 0)
    assert (result.usage.unanswered, result.probe_usage.unanswered) == (0, 7)


def test_the_command_reports_it(tmp_path, capsys):
    def reply(request):
        if is_probe(request):
            return says(json.dumps({"beliefs": []}))
        if "egg_1" not in briefing(request):
            return move("search(box_2)")
        return move("serve(egg_1)", belief=["holding(egg_1)"])

    line = ["run", str(recipe_with(tmp_path, steps=5)), "--episodes", "1", "--actor", "evu"]
    with ScriptedServer(reply) as server:
        assert main([*line, "--probe", "--model", "openai/x", "--base-url", server.url]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "repeated a refused action 3 5 stated what it had seen to be false 4 5" in out
    assert "The probe took 10 tokens." in out
