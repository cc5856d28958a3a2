"""Readings that succeed, through both SDKs."""

import json
from decimal import Decimal

import pytest

from rulekit.errors import InputError
from rulekit.language.facts import Fact
from rulekit.language.loader import parse_rules
from rulekit.language.states import State
from rulekit.llm import Example, Perceiver
from tests.llm.scripted import ScriptedServer, facts, says

TEXT = "You see key_3_1, a red key. You see door_3, a wug door. It is locked."
FACTS = [
    "key(key_3_1)",
    "color(key_3_1, red)",
    "door(door_3)",
    "color(door_3, wug)",
    "locked(door_3)",
]
SHOP = parse_rules("""
    type card
    type tier = gold | "Basic Plus" | 3
    type json
    fluent balance(card, one number)
    fluent level(card, tier)
    fluent linked(card, card)
    fluent note(any)
    fluent copy(json)
    fluent closed
""").vocabulary


def minigrid(model, server):
    return Perceiver.for_world("minigrid", model, base_url=server.url)


def test_text_becomes_a_state_in_which_the_rest_is_false(model):
    with ScriptedServer(facts(FACTS)) as server:
        state = minigrid(model, server).read(TEXT)
    assert state == State.of(FACTS)
    assert state.truth(Fact.parse("open(door_3)")) is False
    [request] = server.requests
    assert request.path == ("/v1/messages" if "anthropic" in model else "/v1/chat/completions")


def test_a_name_may_hold_slashes(model):
    with ScriptedServer(facts([])) as server:
        assert minigrid(f"{model}/small:q8", server).read(TEXT) == State()
    assert server.requests[0].body["model"] == "scripted/small:q8"


def test_the_schema_asks_for_fluents_and_entity_types_only(model):
    with ScriptedServer(facts([])) as server:
        minigrid(model, server).read(TEXT)
    [request] = server.requests
    asked = {form["title"] for form in request.schema["$defs"].values()}
    assert asked == {"key", "door", "mat", "color", "holding", "locked", "open"}
    assert set(request.schema["properties"]["facts"]["items"]) == {"anyOf"}
    assert "tools" not in request.body


def test_only_a_local_openai_server_is_sent_a_temperature(model):
    with ScriptedServer(facts([])) as server:
        minigrid(model, server).read(TEXT)
    assert server.requests[0].body.get("temperature") == (0 if "openai" in model else None)


def test_a_repeated_text_costs_no_request(model):
    with ScriptedServer(facts(FACTS)) as server:
        perceiver = minigrid(model, server)
        assert perceiver.read(TEXT) == perceiver.read(TEXT)
    assert len(server.requests) == 1


def test_requests_differ_only_in_the_observation_even_after_a_correction(model):
    with ScriptedServer(says("Hello."), facts([])) as server:
        perceiver = minigrid(model, server)
        perceiver.read("One room.")
        perceiver.read("Another room.")
    first, _, last = (json.dumps(request.body) for request in server.requests)
    assert first.replace("One room.", "Another room.") == last


def test_an_observation_is_not_a_template(model):
    text = "A sign: {{ 1+1 }} {% if %} $forms {0} é 鍵"
    with ScriptedServer(facts([])) as server:
        minigrid(model, server).read(text)
    assert server.requests[0].text == text


def test_every_kind_of_argument_keeps_its_value(model):
    text = (
        "Card 1 (gold, Basic Plus, 3) has $12,345,678,901,234,567,890.10 and is linked to 007, "
        "which has -0.1. Notes: 42, Hi there. Copy report. Closed."
    )
    listed = [
        "balance(card_1, 12345678901234567890.1)",
        'balance("007", -0.1)',
        "level(card_1, gold)",
        'level(card_1, "Basic Plus")',
        "level(card_1, 3)",
        'linked(card_1, "007")',
        "note(42)",
        'note("Hi there")',
        "copy(report)",
        "closed",
    ]
    with ScriptedServer(facts(listed)) as server:
        assert Perceiver(SHOP, model, base_url=server.url).read(text) == State.of(listed)


def test_a_bare_json_number_is_exact_or_goes_back(model):
    bare = '{"facts": [{"fact": "balance", "card": "c", "number": %s}]}'
    long = "0.12345678901234567890123"
    replies = says(bare % "0.1"), says(bare % long), says(bare % f'"{long}"')
    with ScriptedServer(*replies) as server:
        perceiver = Perceiver(SHOP, model, base_url=server.url)
        assert perceiver.read("c has 0.1").true == {Fact("balance", ("c", Decimal("0.1")))}
        assert perceiver.read(f"c has {long}").listing() == [f"balance(c, {long})"]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("invalid", "complaint"),
    [
        (facts(["card(c9)"]), "the text never mentions c9"),
        (facts(["balance(c1, 7)"]), "the text never mentions 7"),
        (facts(["balance(c1, lots)"]), "lots is not of type number"),
        (facts(["balance(c1, 5)", "balance(c1, 6)"]), "cannot both hold"),
        (facts(["level(c1, lots)"]), "'gold'"),
        (facts(["card(c1)", "copy(c1)"]), "c1 is of type card, but copy(c1) needs json"),
        (says('{"facts": [{"fact": "stolen", "card": "c1"}]}'), "stolen"),
        (says('{"facts": [{"fact": "balance", "card": "c1"}]}'), "Field required"),
        (says('{"facts": [{"fact": "closed", "really": "no"}]}'), "Extra inputs"),
    ],
)
def test_an_invalid_reply_goes_back_with_the_reason(model, invalid, complaint):
    with ScriptedServer(invalid, facts(["card(c1)"])) as server:
        state = Perceiver(SHOP, model, base_url=server.url).read("c1 has lots: 5 or 6.")
    assert state.listing() == ["card(c1)"]
    assert complaint in server.requests[1].text


def test_a_vocabulary_of_one_fluent(model):
    with ScriptedServer(facts(["lit"])) as server:
        perceiver = Perceiver(parse_rules("fluent lit").vocabulary, model, base_url=server.url)
        assert perceiver.read("It is bright.").listing() == ["lit"]


def test_an_example_is_shown_as_a_reply_that_would_be_accepted(model):
    example = Example("c1 has 2.50", ["card(c1)", "balance(c1, 2.5)"])
    with ScriptedServer(lambda request: says(request.body["messages"][-2]["content"])) as server:
        perceiver = Perceiver(SHOP, model, base_url=server.url, examples=[example])
        assert perceiver.read(example.text) == State.of(example.facts)


@pytest.mark.parametrize(
    ("text", "message"),
    [(" \n", "empty"), ("x" * 100_001, "over the limit"), ("key\udcff", "not UTF-8")],
    ids=["blank", "long", "undecodable"],
)
def test_a_bad_observation_is_never_sent(text, message):
    with ScriptedServer(facts([])) as server, pytest.raises(InputError, match=message):
        minigrid("openai/scripted", server).read(text)
    assert not server.requests
