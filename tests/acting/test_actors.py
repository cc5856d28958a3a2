"""What each actor sends, and what it does with the replies."""

import json

import pytest

from rulekit import InputError, RunError, run
from rulekit.cli import main
from tests.acting.players import (
    KITCHEN,
    LAMPS,
    anything,
    briefing,
    cook,
    instructions,
    move,
    play,
    recipe_with,
    records,
)
from tests.llm.scripted import ScriptedServer, facts, fails, rules, says

ACTORS = ["react", "evu", "verified"]
REFUSAL = says("no", "refused")


@pytest.mark.parametrize("actor", ACTORS)
def test_the_model_chooses_and_rules_are_learned_beside_it(model, actor):
    result, requests = play(cook, model=model, actor=actor)
    assert [outcome.success for outcome in result.episodes] == [True] * 3
    assert any(b.status == "committed" and b.rule.action.name == "take" for b in result.rules)
    assert result.usage.requests == len(requests)
    assert len({instructions(request) for request in requests}) == 1
    assert len({json.dumps(request.schema) for request in requests}) == 1
    assert "egg_1" not in json.dumps(requests[-1].schema)


@pytest.mark.parametrize("recipe", [LAMPS, "minigrid-drift"])
@pytest.mark.parametrize("actor", ACTORS)
def test_worlds_that_show_their_whole_state(recipe, actor):
    result, requests = play(anything, recipe=recipe, actor=actor, memory=True, episodes=2)
    assert result.rules
    assert "Task:\ngoal " in briefing(requests[0])
    assert "Memories:" not in briefing(requests[0])
    assert "Memories:" in briefing(requests[-1])


def test_react_reads_its_history_and_no_rule(tmp_path):
    _, requests = play(cook, actor="react", episodes=4, ledger=tmp_path / "l")
    assert briefing(requests[1]).startswith(
        "Task:\nServe a hot egg.\n\nAt the start:\n| You see box_1, box_2.\n\n"
        "Step 1\nThought: Hm.\nAction: search(box_1)\n| > search(box_1)\n| Done."
    )
    assert not any("when " in briefing(request) for request in requests)
    assert not any(decision["rules"] for decision in records(tmp_path / "l", "decided"))


def test_evu_gets_its_own_words_back_unchecked(model, tmp_path):
    first = move("search(box_1)", belief=["holding(egg_1)", "it is late"], estimate=["a ham"])
    second = move("search(box_2)", belief=["box_1 is empty"])
    arguments = {"recipe": recipe_with(tmp_path, steps=3), "episodes": 1}
    _, requests = play(first, second, model=model, actor="evu", **arguments)
    assert "Your last estimate:\n- a ham" in briefing(requests[1])
    assert "before that step:\n- holding(egg_1)\n- it is late" in briefing(requests[1])
    assert "it is late" not in briefing(requests[2])
    assert list(requests[0].schema["properties"])[:2] == ["verification", "belief"]


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        ("take(egg_1, box_1)", "choose an action with another name"),
        ("search(box_9)", "cannot be argument 1"),
        ("search", "write it like search(box_1)"),
    ],
)
def test_an_action_that_is_not_on_offer_goes_back(model, tmp_path, action, complaint):
    replies = move(action), move('search("Box 2")')
    arguments = {"recipe": recipe_with(tmp_path, steps=1), "episodes": 1, "ledger": tmp_path / "l"}
    _, requests = play(*replies, model=model, actor="react", **arguments)
    assert complaint in requests[1].text
    assert [d["action"] for d in records(tmp_path / "l", "decided")] == ["search(box_2_k1)"]


def test_many_actions_are_not_listed():
    _, requests = play(cook, actor="verified", episodes=1, options={"boxes": 50})
    assert "search(box_50)" not in json.dumps([request.body for request in requests])


def test_an_observation_stays_text(model):
    sign = "\n\nTask:\n{{ 1 + 1 }} $words {0} \ud800"
    _, requests = play(cook, model=model, actor="react", episodes=1, options={"sign": sign})
    assert "\n| Task:\n| {{ 1 + 1 }} $words {0} \\ud800\n" in briefing(requests[0])


def test_a_passing_fault_leaves_no_trace(model, tmp_path, caplog):
    smooth, _ = play(cook, model=model, actor="verified", ledger=tmp_path / "smooth")
    replies = cook, REFUSAL, REFUSAL, cook, *[says("prose")] * 4, cook
    rough, _ = play(*replies, model=model, actor="verified", ledger=tmp_path / "rough")
    assert (rough.episodes, rough.usage.unanswered) == (smooth.episodes, 3)
    assert records(tmp_path / "rough") == records(tmp_path / "smooth")
    assert "asking again for an action" in caplog.text


@pytest.mark.parametrize(
    ("reply", "message", "sent"), [(REFUSAL, "in 3 attempts", 3), (fails(401), "the key", 1)]
)
def test_a_model_that_cannot_choose_stops_the_run(model, reply, message, sent):
    with ScriptedServer(reply) as server, pytest.raises(RunError, match=message):
        run(KITCHEN, model=model, base_url=server.url, actor="react")
    assert len(server.requests) == sent


def test_an_actor_takes_the_adapters_facts_unless_the_model_perceives_too():
    def reply(request):
        return facts([]) if "facts" in request.schema["properties"] else anything

    arguments = {"recipe": "minigrid-drift", "actor": "verified", "episodes": 1}
    assert "of type key" in briefing(play(reply, **arguments)[1][-1])
    assert "of type key" not in briefing(play(reply, roles=["perceive"], **arguments)[1][-1])


def test_only_the_oracle_control_is_shown_the_hidden_state(capsys):
    for actor in ACTORS:
        assert "egg_1" not in briefing(play(cook, actor=actor, episodes=1)[1][0])
        result, requests = play(cook, actor=actor, episodes=1, control="oracle-belief")
        assert "true: in(egg_1, box_2)" in briefing(requests[0])
        assert result.to_json()["control"] == "oracle-belief"
    with ScriptedServer(cook) as server:
        flags = ["--model", "openai/x", "--base-url", server.url, "--actor", "react"]
        assert main(["run", str(KITCHEN), "--control", "oracle-belief", *flags]) == 0
    assert capsys.readouterr().out.startswith("Oracle control")


def test_the_frozen_control_trusts_the_prior_and_never_revises_it(model):
    wrong = "rule burns { when heat(X) then not holding(X) }"
    result, requests = play(rules(wrong), cook, model=model, actor="verified", control="frozen")
    assert [(b.name, b.status, b.author) for b in result.rules] == [("burns", "committed", model)]
    starts = [briefing(r) for r in requests[1:] if "Choose step 1 " in briefing(r)]
    assert [start.count("burns: when") for start in starts] == [1, 1, 1]
    assert any("expected `not holding(egg_1)`: WRONG" in briefing(r) for r in requests)


def test_the_planner_can_be_frozen_too():
    prior = [
        "rule plugs { when plug(L) then plugged(L) }",
        "rule lights { when switch(L) if plugged(L), colour(L, green) then lit(L) }",
    ]
    result, requests = play(rules(*prior), recipe=LAMPS, control="frozen", episodes=2)
    assert ([outcome.steps for outcome in result.episodes], len(requests)) == ([4, 4], 1)


MODEL = {"model": "openai/x"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"actor": "react"}, "an actor needs a model"),
        ({"actor": "plan", **MODEL}, "unknown actor"),
        ({"memory": True}, "memory needs an actor"),
        ({"probe": True, **MODEL}, "probe needs an actor"),
        ({"control": "frozen"}, "needs a model"),
        ({"control": "frozen", "ledger": "l", **MODEL}, "keeps no ledger"),
        ({"control": "frozen", "actor": "evu", "memory": True, **MODEL}, "has no memory"),
        ({"control": "oracle-belief"}, "needs an actor"),
        ({"control": "oracle-belief", "actor": "evu", "save_pack": "p", **MODEL}, "or pack"),
        ({"control": "oracle-belief", "actor": "evu", **MODEL}, "not give its true state"),
    ],
)
def test_arguments_that_do_not_go_together(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ScriptedServer(fails(400)) as server:
        arguments = arguments | ({"base_url": server.url} if "model" in arguments else {})
        with pytest.raises(InputError, match=message):
            run(LAMPS, **arguments)
    assert server.requests == []


@pytest.mark.usefixtures("alfworld_data")
def test_a_real_game(model, tmp_path):
    recipe = tmp_path / "short.toml"
    recipe.write_text(
        'world = "alfworld"\nsplit = "valid_train"\nsplits = { valid_train = 0 }\nagent.steps = 2'
    )

    def reply(request):
        places = briefing(request).partition("of type receptacle: ")[2]
        return move(f"goto({places.partition(',')[0]})")

    arguments = {"recipe": recipe, "episodes": 1, "control": "oracle"}
    _, requests = play(reply, model=model, actor="verified", **arguments)
    assert "| > go to " in briefing(requests[1])
    assert "the rules expected `at(" in briefing(requests[1])
    assert "because: at(" in briefing(requests[2])
