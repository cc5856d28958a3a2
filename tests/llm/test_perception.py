"""A scripted model's reports, added up over an episode."""

from dataclasses import replace

import pytest

from benchmarks.perception import Case, score
from benchmarks.templates import scripted_reader
from rulekit import Fact, Observation, Report, State, run
from rulekit.llm import Perceiver
from rulekit.loop.perception import Perception
from tests.llm.scripted import ScriptedServer, says

ROOM = "You are in the middle of a room. Looking quickly around you, you see a {} 1."
GO = Fact.parse("goto(desk_1)")
ARRIVAL = "> go to desk 1\nOn the desk 1, you see a cd 1."
READER = scripted_reader(0, 0)


def seen(text, actions=(), **rest):
    """The adapter's own facts are wrong, so that any use of them shows."""
    return Observation(State.of(["lit(x)"]), actions, text, is_partial=True, **rest)


def perception(server, model="openai/scripted"):
    return Perception(Perceiver.for_world("alfworld", model, base_url=server.url))


def truths(observation, *facts):
    return [observation.state.truth(Fact.parse(fact)) for fact in facts]


def test_reports_add_up_and_the_rest_is_the_worlds(model):
    with ScriptedServer(READER) as server:
        perceive = perception(server, model)
        start = perceive(seen(ROOM.format("desk")), None)
        given = seen(ARRIVAL, ok=False, error="slow", done=True, task="rest", scope="g1")
        after = perceive(given, GO)
    assert truths(start, "in(cd_1, desk_1)", "kind(desk_1, desk)") == [None, True]
    assert truths(after, "in(cd_1, desk_1)", "in(cd_2, desk_1)", "lit(x)") == [True, False, None]
    assert Fact.parse("take(cd_1, desk_1)") in set(after.actions) - set(start.actions)
    assert after == replace(given, state=after.state, actions=after.actions, ok=True)


def test_an_action_must_be_both_read_and_offered():
    with ScriptedServer(READER) as server:
        offered = (GO, Fact.parse("goto(sofa_1)"))
        assert perception(server)(seen(ROOM.format("desk"), offered), None).actions == (GO,)


def test_an_episode_starts_afresh_and_its_task_is_not_read():
    with ScriptedServer(READER) as server:
        perceive = perception(server)
        perceive(seen(ROOM.format("desk")), None)
        start = perceive(seen(ROOM.format("sofa") + "\n\nYour task: rest.", task="rest"), None)
    assert GO not in start.actions
    assert server.requests[-1].text == ROOM.format("sofa")


def test_after_a_missed_observation_only_the_things_are_known():
    with ScriptedServer(READER, READER, says("no", "refused"), READER) as server:
        perceive = perception(server)
        perceive(seen(ROOM.format("desk")), None)
        before = perceive(seen(ARRIVAL), GO)
        missed = perceive(seen("> look\nA blur.", ok=True), Fact("look"))
        later = [perceive(seen("> look\nNothing happens."), Fact("look")) for _ in range(2)]
    assert truths(missed, "in(cd_1, desk_1)", "item(cd_1)") == [None, True]
    assert (missed.actions, missed.ok) == (before.actions, None)
    assert [each.error for each in (missed, *later)] == ["unobserved", "unobserved", None]


@pytest.mark.usefixtures("alfworld_data")
def test_a_faithful_model_plays_alfworld_as_the_reader_does(tmp_path):
    def play(**model):
        return run("alfworld", episodes=2, control="oracle", **model)

    with ScriptedServer(READER) as server:
        model = {"model": "openai/scripted", "base_url": server.url, "templates": tmp_path / "t"}
        first, again = play(**model), play(**model)
    assert first.episodes == again.episodes == play().episodes
    assert again.usage.requests < first.usage.requests


def test_the_benchmark_counts_an_incomplete_list_against_the_model():
    text = "> go to desk 1\nOn the desk 1, you see a cd 1, and a cd 2."
    truth = State.of(["at(desk_1)", "in(cd_1, desk_1)", "in(cd_2, desk_1)"])
    report = Report.of(["in(cd_1, desk_1)", "hot(cd_1)", "not in(_, desk_1)", "not open(_)"], True)
    counts = score(report, Case("play", text, truth))
    assert [counts[key] for key in ("reported", "right", "stated", "found")] == [4, 2, 6, 3]
