"""Inputs that once gave a traceback, or took time out of all proportion to their length.

Nothing is timed. Work is counted, or the input is so long that a relapse would stall the tests.
"""

import json

import pytest

from fuzz import checks, seeds
from rulekit import InputError, Pack, read_log
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.formats.tools import threads
from rulekit.exchange.formats.tools.holders import held_in
from rulekit.exchange.formats.transcripts import holders
from rulekit.language import contradictions, lint, safety
from rulekit.language.loader import check_text
from tests.exchange.talk import ask, chat, tell
from tests.language.test_limits import listed
from tests.packs.packing import written
from tests.transcripts.test_layouts import PLAIN


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "input"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return save


def counted(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: calls.append(args) or original(*args))
    return calls


@pytest.mark.parametrize(
    ("opening", "unit", "times", "error"),
    [
        ("", ".", 200_000, None),
        ("Error: ", "a", 100_000, "a" * 80),
        ("", "Error executing tool a:error:", 60, "x"),
    ],
)
def test_a_long_reply_is_read_in_one_pass(saved, opening, unit, times, error):
    [step] = read_log(saved({"messages": chat([("get_a", {}, f"{opening}{unit * times} x")])}))
    assert step.error == error


def test_a_long_blank_in_a_transcript_is_read_in_one_pass(saved):
    log = read_log(saved(f"{PLAIN}\n> look\nx{' ' * 300_000}y"))
    assert log[-1].error == "unobserved"


def test_a_table_of_conversations_is_not_copied_for_each():
    keys = [f"game {n}" for n in range(1_001)]
    talks = held_in({"task_id": "t", "runs": {key: {"messages": chat([])} for key in keys}})
    assert [set(held.fields) for held in talks] == [{"task_id", "runs", "messages"}] * 1_001
    texts = holders.held_in({"task_id": "t", "runs": dict.fromkeys(keys, "> look")}, bare=False)
    assert [(held.key, len(held.fields)) for held in texts] == [(key, 2) for key in keys]


def test_a_chain_of_responses_is_not_walked_again_for_each(saved, monkeypatch):
    def record(n):
        call = {"type": "function_call", "name": "a", "call_id": f"c{n}", "arguments": "{}"}
        request = {"input": "go", "previous_response_id": f"r{n - 1}"}
        return {"request": request, "response": {"id": f"r{n}", "output": [call]}}

    decodings = counted(monkeypatch, threads, "decoded")
    log = read_log(saved([record(n) for n in range(100)]))
    assert [step.step for step in log] == list(range(100))
    assert len(decodings) == 100


def test_a_result_finds_its_call_among_many_that_have_none(saved):
    messages = [*(ask((f"c{n}", f"W{n}")) for n in range(300)), tell("c7", "W7")]
    assert [step.step for step in read_log(saved({"messages": messages})) if step.ok] == [7]


def test_deep_json_within_a_string_is_refused(saved):
    path = saved({"messages": '[{"messages":' * 400 + "1" + "}]" * 400})
    with pytest.raises(InputError, match="input:1: "):
        read_log(path)
    with pytest.raises(InputError, match="input:1: the JSON in a string nests too deeply"):
        read_log(path, format="openai")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ids = " + "[" * 2_000, "brackets nest too deeply"),
        ("ids = " + "9" * 5_000, "a number has too many digits"),
        ("errors = 'a{99999999999}'", "is no regular expression"),
        ("errors = '(?a)(?u)x'", "is no regular expression"),
        (f"errors = '{'(' * 600}{')' * 600}'", "is no regular expression"),
    ],
    ids=["deep", "digits", "repeats", "flags", "groups"],
)
def test_a_mapping_that_breaks_a_library_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        Mapping.load(saved(text))


@pytest.mark.parametrize(
    "edit",
    [
        {"version": float("inf")},
        {"sightings": {"drawer": {"looks": float("inf"), "finds": {}}}},
        {"sightings": {"drawer": {"looks": -1, "finds": {}}}},
        {"sightings": {"drawer": {"looks": 1, "finds": {"pen": {}}}}},
        {"sightings": {"drawer": {"looks": 1, "finds": {"pen": 10**400}}}},
    ],
)
def test_a_pack_with_a_good_digest_and_bad_numbers_is_refused(saved, edit):
    with pytest.raises(InputError, match="this pack is damaged"):
        checks.pack(saved(written().to_json() | edit))


def test_a_step_of_lineage_without_packs_survives_saving(saved):
    lineage = {"steps": [{"kind": "follows", "packs": []}]}
    checks.pack(path := saved(json.loads(seeds.packs()[0]) | {"lineage": lineage}))
    assert [step.kind for step in Pack.load(path).lineage.steps] == ["follows"]


def test_a_step_of_lineage_without_a_kind_is_refused(saved):
    lineage = {"steps": [{"kind": "", "packs": []}]}
    with pytest.raises(InputError, match="this pack is damaged"):
        checks.pack(saved(json.loads(seeds.packs()[0]) | {"lineage": lineage}))


def test_a_wide_join_is_not_searched_for_a_test_that_is_not_there(monkeypatch):
    monkeypatch.setattr(lint, "MAX_EFFORT", 100)
    join, excluded = listed("p(X{0})", 50), listed("p(Z{0})", 48)
    assert not check_text(f"rule r {{ when a(Y) if {join} unless {excluded}, Z1 < Z2 then fails }}")


def test_comparing_numeric_effects_counts_as_effort(monkeypatch):
    monkeypatch.setattr(lint, "MAX_EFFORT", 3_000)
    effects = listed("level(_) rises", 20)
    comparisons = [counted(monkeypatch, module, "disagree") for module in (lint, contradictions)]
    [found] = check_text("\n".join(f"rule r{n} {{ when a(X) then {effects} }}" for n in range(9)))
    assert (found.code, sum(map(len, comparisons))) == ("limit", 190)


def test_a_derivation_has_its_assignments_ordered_once_however_often_it_recurs(monkeypatch):
    orderings = counted(monkeypatch, safety, "assignments")
    assert not check_text(f"derive d(X) {{ if Y = X + 1, {listed('d(X)', 50)} }}")
    assert len(orderings) == 2  # for safety, and for recursion
