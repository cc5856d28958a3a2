"""Every fault of a model or a server ends in one line, after a bounded number of requests."""

import threading
import traceback

import pytest

from rulekit.errors import RunError
from rulekit.llm import Perceiver, client
from tests.llm.scripted import Response, ScriptedServer, facts, fails, says

KEY = "sk-made-up-for-this-test"
TEXT = "You see key_1."
GOOD = facts(["key(key_1)"])
PROSE = says("Sure! I can see a key.")
CUT = says('{"facts": [{"fa', "truncated")

FAULTS = {
    "bad key": ([fails(401, f"Incorrect key: {KEY[:12]}***")], 1, "refused the key"),
    "forbidden": ([fails(403)], 1, "refused the key"),
    "unknown model": ([fails(404, "no such model")], 1, "no such model`; check the model's name"),
    "echoed key": ([fails(400, f"bad\nheader \x1b[2J{KEY}")], 1, "HTTP 400"),
    "rate limit": ([fails(429)], 3, "rate limit"),
    "server error": ([fails(500)], 3, "the server failed"),
    "gateway page": ([Response(b"<html>\n" * 999, 502)], 3, "HTTP 502"),
    "redirect": ([Response(b"", 307, {"Location": "/again"})], 1, "HTTP 307"),
    "truncation": ([CUT], 2, "cut off"),
    "refusal": ([says("I cannot help.", "refused")], 1, "refused to answer"),
    "prose": ([PROSE], 4, "not JSON"),
    "silence": ([says(None)], 4, "no valid reply in 4 requests"),
    "wrong shape": ([says('{"facts": 3}')], 4, "facts: Input should be a valid"),
    "invention": ([facts(["key(key_2)"])], 4, "never mentions key_2"),
    "web page": ([Response(b"<html>", headers={"Content-Type": "text/html"})], 1, "protocol"),
    "broken json": ([Response(b"{")], 4, "protocol"),
    "other json": ([Response({"hello": 1})], 1, "protocol"),
    "busy, then invalid": ([fails(429), PROSE, fails(503), PROSE], 4, "not JSON"),
    "invalid, then busy": ([PROSE, PROSE, PROSE, fails(429)], 4, "rate limit"),
    "invalid, then cut": ([PROSE, PROSE, PROSE, CUT], 4, "cut off"),
    "invalid, then bad key": ([PROSE, fails(401)], 2, "refused the key"),
}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(client, "sleep", taken.append)
    return taken


def read(model, url):
    return Perceiver.for_world("minigrid", model, base_url=url).read(TEXT).listing()


@pytest.mark.parametrize(("replies", "requests", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_one_line_after_few_requests(model, monkeypatch, replies, requests, words):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with ScriptedServer(*replies) as server, pytest.raises(RunError) as caught:
        read(model, server.url)
    message = str(caught.value)
    assert words in message
    assert message.startswith(f"{model} at 127.0.0.1:")
    assert message.isprintable()
    assert len(message) < 400
    assert KEY[:12] not in "".join(traceback.format_exception(caught.value))
    assert len(server.requests) == requests


@pytest.mark.parametrize("setback", [fails(429), fails(529), PROSE, CUT])
def test_one_setback_is_survived(model, setback):
    with ScriptedServer(setback, GOOD) as server:
        assert read(model, server.url) == ["key(key_1)"]
    assert len(server.requests) == 2


def test_a_cut_reply_is_given_more_room(model):
    with ScriptedServer(CUT, GOOD) as server:
        read(model, server.url)
    assert [request.body["max_tokens"] for request in server.requests] == [2048, 8192]


def test_settings_that_a_reasoning_model_refuses_are_dropped():
    with ScriptedServer(fails(400, "Unsupported parameter: 'max_tokens'"), GOOD) as server:
        assert read("openai/scripted", server.url) == ["key(key_1)"]
    assert set(server.requests[1].body) == {
        "model",
        "messages",
        "response_format",
        "max_completion_tokens",
    }


def test_a_pause_that_the_server_asks_for_is_taken_up_to_a_limit(model, pauses):
    waits = (Response({}, 429, {"Retry-After": seconds}) for seconds in ("7", "86400"))
    with ScriptedServer(*waits, GOOD) as server:
        read(model, server.url)
    assert pauses == [7, client.MAX_PAUSE]


def test_a_server_that_has_stopped(model, pauses):
    with ScriptedServer(GOOD) as server:
        url = server.url.replace("//", "//user:secret@")
    with pytest.raises(RunError, match="cannot reach the server") as caught:
        read(model, url)
    assert "secret" not in str(caught.value)
    assert len(pauses) == 2


def test_a_server_that_never_answers(model, monkeypatch, pauses):
    monkeypatch.setenv("RULEKIT_MODEL_TIMEOUT", "0.1")
    given_up = threading.Event()
    with ScriptedServer(lambda _: given_up.wait() and GOOD) as server:
        try:
            with pytest.raises(RunError, match="no answer in time"):
                read(model, server.url)
        finally:
            given_up.set()
    assert not pauses


def test_a_failure_is_not_remembered(model):
    with ScriptedServer(fails(401), GOOD) as server:
        perceiver = Perceiver.for_world("minigrid", model, base_url=server.url)
        with pytest.raises(RunError):
            perceiver.read(TEXT)
        assert perceiver.read(TEXT).listing() == ["key(key_1)"]


def test_the_key_comes_from_the_environment(model, monkeypatch):
    prefix = model.partition("/")[0].upper()
    with ScriptedServer(GOOD) as server:
        monkeypatch.setenv(f"{prefix}_API_KEY", f"{KEY}\n")
        read(model, server.url)
    headers = server.requests[0].headers
    assert headers.get("x-api-key", headers.get("authorization")).endswith(KEY)
