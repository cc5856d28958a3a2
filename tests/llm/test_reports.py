"""Partial texts read into reports, through both SDKs."""

import json

import pytest

from rulekit import InputError, Report
from rulekit.cli import main
from rulekit.language.loader import parse_rules
from rulekit.llm import Example, Model, Perceiver
from rulekit.llm.worlds import load_world
from rulekit.worlds.alfworld.reader import read
from tests.llm.scripted import ScriptedServer, facts, reports, says

TEXT = "> open safe 1\nYou open the safe 1. The safe 1 is open. In it, you see a cd 1, and a pen 2."
SEEN = Report.of(
    ["open(safe_1)", "in(cd_1, safe_1)", "in(pen_2, safe_1)", "not in(_, safe_1)"], ok=True
)
HOME = parse_rules("""
    type lamp
    type shade = warm | cold
    fluent tone(lamp, one shade)
    fluent watts(lamp, one number)
    fluent dark
""").vocabulary


def alfworld(model, server):
    return Perceiver.for_world("alfworld", model, base_url=server.url)


def reply(true=(), false=(), ok=True):
    return says(json.dumps({"ok": ok, "true": true, "false": false}))


def test_one_entry_carries_a_list_and_any_spelling_is_one_name(model):
    true = [{"open": "Safe 1"}, {"in": ["cd 1", "pen_2"], "receptacle": "safe 1"}]
    with ScriptedServer(reply(true, [{"in": "_", "receptacle": "safe_1"}])) as server:
        assert alfworld(model, server).report(TEXT) == SEEN


def test_the_schema_leaves_out_what_names_tell(model):
    with ScriptedServer(reply()) as server:
        alfworld(model, server).report(TEXT)
    [request] = server.requests
    asked = {form["title"] for form in request.schema["$defs"].values()}
    assert {"item", "in", "hot"} <= asked
    assert asked.isdisjoint({"kind", "thing"})
    assert set(request.schema["properties"]["false"]["items"]) == {"anyOf"}


def test_requests_differ_only_in_the_observation(model):
    with ScriptedServer(reply()) as server:
        perceiver = alfworld(model, server)
        perceiver.report("One room.")
        perceiver.report("Another room.")
    first, last = (json.dumps(request.body) for request in server.requests)
    assert first.replace("One room.", "Another room.") == last


@pytest.mark.parametrize(
    ("invalid", "complaint"),
    [
        (reply([{"holding": ["cd 1", "cd 2"]}]), "the text never mentions cd_2"),
        (reply([], [{"holding": "mug 1"}]), "the text never mentions mug_1"),
        (reply([{"holding": "_"}]), "belongs only in"),
        (reply([{"open": "safe 1"}], [{"open": "safe 1"}]), "both true and false"),
        (reply([{"at": ["safe 1", "cd 1"]}]), "cannot both hold"),
        (reply([{"open": "safe 1"}], [{"holding": "safe 1"}]), "needs item"),
        (reply([{"in": "cd 1"}]), "in and receptacle"),
        (reply([{"kind": "cd 1", "sort": "cd"}]), "sets of keys"),
        (reply(["open"]), "sets of keys"),
        (says('{"true": [], "false": []}'), "Field required"),
    ],
)
def test_an_invalid_report_goes_back_with_the_reason(model, invalid, complaint):
    with ScriptedServer(invalid, reports(SEEN)) as server:
        assert alfworld(model, server).report(TEXT) == SEEN
    assert complaint in server.requests[1].text


def test_every_kind_of_fact_survives_an_example_and_the_cache(model, tmp_path):
    listed = ["watts(lamp_1, 7.5)", "lamp(lamp_1)", "lamp(lamp_2)", "not tone(lamp_2, _)"]
    example = Example("Lamp 1 is warm at 7.5 W; Lamp 2.", [*listed, "tone(lamp_1, warm)", "dark"])

    def report(**where):
        reader = Model(model, cache=tmp_path, **where)
        return Perceiver(HOME, reader, examples=[example], partial=True).report(example.text)

    with ScriptedServer(lambda request: says(request.body["messages"][-2]["content"])) as server:
        assert report(base_url=server.url) == Report.of(example.facts)
    assert report(max_requests=0) == Report.of(example.facts)
    assert '{"lamp":["lamp 1","lamp 2"]}' in server.requests[0].body["messages"][-2]["content"]


def test_a_vocabulary_of_one_fluent(model):
    vocabulary = parse_rules("fluent lit").vocabulary
    with ScriptedServer(reply([], [{"lit": None}], ok=None)) as server:
        report = Perceiver(vocabulary, model, base_url=server.url).report("It is dark.")
    assert report == Report.of(["not lit"])


def test_the_shipped_examples_agree_with_the_model_free_reader():
    _, examples, partial = load_world("alfworld")
    assert partial
    assert [Report.of(e.facts, e.ok) for e in examples] == [read(e.text) for e in examples]


def test_the_nearest_of_many_examples_is_shown_again():
    with ScriptedServer(says('{"ok": true, "true": [], "false": []}')) as server:
        text = "> take cd 1 from desk 1\nYou pick up the cd 1 from the desk 1."
        alfworld("openai/scripted", server).report(text)
    *fixed, asked, answered, _ = server.requests[0].body["messages"]
    assert asked["content"].startswith("> take jar 3")
    assert fixed[fixed.index(asked) + 1] == answered


def test_examples_of_one_kind_of_text_are_not_used_for_the_other():
    with ScriptedServer(facts([])) as server:
        with pytest.raises(InputError, match="partial = false"):
            alfworld("openai/scripted", server).read(TEXT)
        with pytest.raises(InputError, match="partial = true"):
            Perceiver.for_world("minigrid", "openai/scripted", base_url=server.url).report(TEXT)
        for example in Example("Dark.", ["not dark"]), Example("Dark.", [], ok=True):
            with pytest.raises(InputError, match="partial = true"):
                Perceiver(HOME, "openai/scripted", base_url=server.url, examples=[example])
    assert not server.requests


def test_extract_shows_all_three_parts(model, capsys):
    seen = Report.of(["closed(safe_1)", "not open(safe_1)"])
    with ScriptedServer(reports(seen)) as server:
        line = ["extract", "--world", "alfworld", "--model", model, "--base-url", server.url]
        assert main([*line, "The safe 1 is closed.", "--json"]) == 0
        document = json.loads(capsys.readouterr().out)
        assert main([*line, "The safe 1 is closed."]) == 0
    assert document == {"facts": ["closed(safe_1)"], "false": ["open(safe_1)"], "ok": None}
    assert capsys.readouterr().out == "closed(safe_1)\nnot open(safe_1)\nok: null\n"
