"""A scripted loopback server that speaks the OpenAI and the Anthropic protocol. It is no model.

with ScriptedServer(facts(["key(key_1)"])) as server:
    Perceiver.for_world("minigrid", "openai/scripted", base_url=server.url).read("key_1")

with ScriptedServer(lambda request: facts(truth[request.text])) as server: ...
"""

import json
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from rulekit.language.facts import Fact, format_value
from rulekit.language.reports import Report


@dataclass(frozen=True)
class Request:
    """What an SDK sent. Header names are in lower case."""

    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def is_anthropic(self) -> bool:
        return self.path.endswith("/messages")

    @property
    def text(self) -> str:
        """The last message: the observation, or the complaint about an invalid reply."""
        return self.body["messages"][-1]["content"]

    @property
    def schema(self) -> dict[str, Any]:
        if self.is_anthropic:
            return self.body["output_config"]["format"]["schema"]
        return self.body["response_format"]["json_schema"]["schema"]


@dataclass(frozen=True)
class Response:
    """An HTTP response. A body of bytes is sent as it is, and anything else as JSON."""

    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


Reply = Response | Callable[[Request], "Reply"]
"""A response, or a function of the request that gives a reply."""


def says(content: str | None, ending: str = "done") -> Reply:
    """A model's message, in the request's protocol. It ends `done`, `truncated` or `refused`."""

    def reply(request: Request) -> Response:
        message = _anthropic_message if request.is_anthropic else _openai_message
        return Response({"id": "1", "model": request.body["model"]} | message(content, ending))

    return reply


def facts(listed: Iterable[str | Fact]) -> Reply:
    """A reply that states these facts, laid out as the request's own schema asks."""
    parsed = [Fact.parse(str(fact)) for fact in listed]

    def reply(request: Request) -> Reply:
        keys = {form["title"]: form["required"] for form in request.schema["$defs"].values()}
        entries = []
        for fact in parsed:
            args = [arg if isinstance(arg, str) else format_value(arg) for arg in fact.args]
            entries.append(dict(zip(keys[fact.name], [fact.name, *args], strict=True)))
        return says(json.dumps({"facts": entries}))

    return reply


def reports(report: Report) -> Reply:
    """A reply that gives this report, one entry for each fact, with the request's own keys."""

    def reply(request: Request) -> Reply:
        keys = {form["title"]: form["required"] for form in request.schema["$defs"].values()}
        true, false = (
            [
                dict(zip(keys[name], list(map(str, args)) or [None], strict=True))
                for name, args in sorted(stated, key=str)
            ]
            for stated in (report.true, report.false)
        )
        return says(json.dumps({"ok": report.ok, "true": true, "false": false}))

    return reply


def rules(*texts: str) -> Reply:
    """A reply that proposes these rules."""
    return says(json.dumps({"rules": texts}))


def fails(status: int, message: str = "no") -> Response:
    """An HTTP error, which asks for no pause before a retry."""
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return Response(body, status, {"Retry-After": "0"})


class ScriptedServer:
    """Gives the replies in order, and the last one from then on. `requests` is what it received."""

    def __init__(self, *replies: Reply) -> None:
        self.requests: list[Request] = []
        self._replies = replies
        self._crashes: list[Exception] = []

    def __enter__(self) -> Self:
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                headers = {name.lower(): value for name, value in self.headers.items()}
                _write(self, respond(Request(self.path, headers, body)))

            def log_message(self, *_: Any) -> None:
                """Keep standard error for the code under test."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.005,))
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()
        if self._crashes:  # or a broken script would pass for a failing server
            raise self._crashes[0]

    def _respond(self, request: Request) -> Response:
        reply = self._replies[min(len(self.requests), len(self._replies) - 1)]
        self.requests.append(request)
        try:
            while not isinstance(reply, Response):
                reply = reply(request)
        except Exception as crash:
            self._crashes.append(crash)
            return fails(400, "the script crashed")
        return reply


def _write(handler: BaseHTTPRequestHandler, response: Response) -> None:
    data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
    usual = {"Content-Type": "application/json", "Content-Length": str(len(data))}
    try:
        handler.send_response(response.status)
        for name, value in (usual | response.headers).items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(data)
    except ConnectionError:
        handler.close_connection = True  # the client gave up waiting


def _openai_message(content: str | None, ending: str) -> dict[str, Any]:
    said = {"content": None, "refusal": content} if ending == "refused" else {"content": content}
    reason = "length" if ending == "truncated" else "stop"
    return {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "finish_reason": reason, "message": {"role": "assistant"} | said}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def _anthropic_message(content: str | None, ending: str) -> dict[str, Any]:
    reasons = {"done": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
    return {
        "type": "message",
        "role": "assistant",
        "content": [] if content is None else [{"type": "text", "text": content}],
        "stop_reason": reasons[ending],
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
