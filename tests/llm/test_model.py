"""Usage, budgets and the cache."""

import json

import pytest

from rulekit import InputError, RunError
from rulekit.cli import main
from rulekit.llm import Model, Perceiver, Usage
from tests.llm.scripted import ScriptedServer, facts, fails, says

TEXT = "You see key_1."
KEY = facts(["key(key_1)"])


def read(server, model="openai/scripted", text=TEXT, **options):
    model = Model(model, base_url=server and server.url, **options)
    return Perceiver.for_world("minigrid", model).read(text).listing(), model.usage


def test_usage_counts_every_request_once(model):
    with ScriptedServer(fails(429), says("prose"), says("{", "truncated"), KEY) as server:
        _, usage = read(server, model)
    assert usage == Usage(requests=4, input_tokens=3, output_tokens=3)
    assert str(usage) == "4 requests, 3 tokens in and 3 out"


@pytest.mark.parametrize(
    ("budget", "sent", "message"),
    [
        ({"max_requests": 0}, 0, "budget of 0 requests"),
        ({"max_requests": 2}, 2, "budget of 2 requests"),
        ({"max_tokens": 3}, 2, "budget of 3 tokens"),
    ],
)
def test_a_budget_stops_retries_too(model, budget, sent, message):
    with ScriptedServer(says("prose")) as server, pytest.raises(RunError, match=message):
        read(server, model, **budget)
    assert len(server.requests) == sent


@pytest.mark.parametrize("limit", [-1, 1.5, "3"])
def test_a_senseless_budget_is_refused(limit):
    with pytest.raises(InputError, match="whole number"):
        Model("openai/scripted", max_tokens=limit)


def test_a_cached_answer_needs_no_key_and_reports_no_tokens(model, tmp_path):
    with ScriptedServer(KEY) as server:
        first, _ = read(server, model, cache=tmp_path / "new" / "cache")
    again = read(None, model, cache=tmp_path / "new" / "cache", max_requests=0)
    assert again == (first, Usage(cached=1))


def test_another_text_or_model_is_another_question(tmp_path):
    with ScriptedServer(KEY) as server:
        read(server, cache=tmp_path)
        read(server, text="There is key_1.", cache=tmp_path)
        read(server, "openai/other", cache=tmp_path)
    assert len(server.requests) == len(list(tmp_path.iterdir())) == 3


def test_a_fault_that_ended_the_work_is_not_replayed(tmp_path):
    with ScriptedServer(says("no", "refused"), KEY) as server:
        with pytest.raises(RunError):
            read(server, cache=tmp_path)
        assert read(server, cache=tmp_path)[0] == ["key(key_1)"]


def test_the_cache_holds_no_key(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    with ScriptedServer(*[fails(500, "bad sk-secret")] * 3, KEY) as server:
        model = Model("openai/scripted", base_url=server.url, cache=tmp_path)
        perceiver = Perceiver.for_world("minigrid", model)
        with pytest.raises(RunError):
            perceiver.read(TEXT)
        perceiver.read(TEXT)
    [file] = tmp_path.iterdir()
    assert "HTTP 500" in file.read_text()
    assert "secret" not in file.read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "damaged"),
        ('{"format": 2}', "later release"),
        (json.dumps({"format": 1, "faults": [], "reply": "[]"}), "not valid"),
    ],
)
def test_a_bad_cache_file_is_named_and_kept(tmp_path, content, message):
    with ScriptedServer(KEY) as server:
        read(server, cache=tmp_path)
        [file] = tmp_path.iterdir()
        file.write_text(content)
        with pytest.raises(InputError, match=f"{file.name}: .*{message}"):
            read(server, cache=tmp_path)
    assert file.read_text() == content


@pytest.mark.parametrize("flag", ["--cache=answers", "--max-tokens=5", "--role=propose"])
def test_a_models_option_needs_a_model(flag, capsys):
    assert main(["run", "minigrid-drift", flag]) == 2
    assert "needs a model" in capsys.readouterr().err
