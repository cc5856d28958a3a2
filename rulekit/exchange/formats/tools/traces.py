"""OpenTelemetry traces of an agent: the GenAI conventions, and the names that frameworks use."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.calls.call import Call, Reply, decoded
from rulekit.exchange.calls.envelopes import unblocked
from rulekit.exchange.calls.outcomes import kind_of_error
from rulekit.exchange.formats.base import Format, Reading, Transcript
from rulekit.exchange.formats.tools.dates import date_of, stated_date
from rulekit.exchange.formats.tools.holders import refusing_depth
from rulekit.exchange.formats.tools.messages import Asked, Said, Told, is_message, text_of
from rulekit.exchange.formats.tools.spans import Span, holds_spans, spans_in
from rulekit.exchange.formats.tools.threads import Requests, Thread, Turn, turns_of
from rulekit.exchange.formats.tools.timeline import Exchange, steps_of
from rulekit.exchange.records import Record
from rulekit.language.facts import excerpt
from rulekit.language.states import is_evidence

_KINDS = ("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind")
_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_IDS = ("gen_ai.tool.call.id", "tool_call.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.arguments", "gen_ai.tool.args"),
    *("gen_ai.tool.input", "tool_arguments", "gcp.vertex.agent.tool_call_args"),
    *("ai.toolCall.args", "traceloop.entity.input", "input.value"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", "gen_ai.tool.result", "gen_ai.tool.output", "gen_ai.output"),
    *("tool_response", "gcp.vertex.agent.tool_response", "ai.toolCall.result"),
    *("traceloop.entity.output", "output.value"),
)
_CONVERSATIONS = ("gen_ai.conversation.id", "session.id")
_log = logging.getLogger("rulekit")


class Traces(Format):
    name = "otel"

    def recognizes_record(self, value: Any, reading: Reading) -> bool:
        return holds_spans(value)

    def read_records(self, records: Iterable[Record], reading: Reading) -> Iterator[Transcript]:
        spans: list[Span] = []
        for record in records:
            with reading.at(record.place), refusing_depth():
                spans += list(spans_in(record.value, record.place))
        bare = []
        for name, own in _episodes(spans).items():
            with reading.at(own[0].place), refusing_depth():
                chats = _chats(own)
                tools = _tool_spans(own, reading)
                exchanges = _exchanges(tools, chats) if tools else _spoken(chats)
                if exchanges and all(each.call.arguments is None for each in exchanges):
                    bare.append(own[0].place)
                    _tell_apart(exchanges)
                fields = {k: v for span in reversed(own) for k, v in span.attributes.items()}
                steps = steps_of(exchanges, reading.mapping)
                yield Transcript(own[0].place, steps, fields, name)
        if bare:
            _log.warning("%s: no call's arguments were recorded; turn on content capture", bare[0])


def _episodes(spans: Sequence[Span]) -> dict[str, list[Span]]:
    """By conversation, which often only a trace's root names, or else by trace. In time order."""
    ordered = sorted(spans, key=lambda span: span.start or 0)
    named = {s.trace: name for s in reversed(ordered) if (name := s.get(*_CONVERSATIONS))}
    episodes = defaultdict(list)
    for span in ordered:
        episodes[str(named.get(span.trace, span.trace))].append(span)
    return episodes


def _tool_spans(spans: Sequence[Span], reading: Reading) -> list[Span]:
    """One for each call, although it may be exported twice, or traced by two nested layers."""
    tools = {(s.trace, s.id or n): s for n, s in enumerate(spans) if _is_tool(s)}
    kept = []
    for span in tools.values():
        with reading.at(span.place):
            outer = tools.get((span.trace, span.parent))
            if not _tool(span):
                raise InputError("a tool's span has no `gen_ai.tool.name`")
            if span.start is None:
                raise InputError(f"the span {excerpt(span.name)} has no start time")
            if outer is None or outer is span or not _repeats(span, outer):
                kept.append(span)
    return kept


def _repeats(inner: Span, outer: Span) -> bool:
    arguments = _arguments(inner.get(*_ARGUMENTS))
    return _tool(inner) == _tool(outer) and arguments in (None, _arguments(outer.get(*_ARGUMENTS)))


def _is_tool(span: Span) -> bool:
    if kinds := [str(kind).lower() for kind in map(span.get, _KINDS) if kind]:
        return "execute_tool" in kinds or "tool" in kinds
    return bool(span.get(*_NAMES)) or span.name.startswith("execute_tool ")


def _tool(span: Span) -> str:
    name = span.get(*_NAMES, "traceloop.entity.name") or span.name.removeprefix("execute_tool")
    return str(name).strip()


def _chats(spans: Sequence[Span]) -> list[Thread]:
    """What the model's own spans record of the conversation."""
    requests, threads = Requests(), []
    for span in spans:
        sent, received = (_turns(span, f"gen_ai.{side}.messages") for side in ("input", "output"))
        if system := text_of(decoded(span.get("gen_ai.system_instructions"))):
            sent.insert(0, Turn([Said("system", system)], None, False))
        if (sent or received) and (new := requests.add(Thread(span.place, {}, sent), received)):
            threads.append(new)
    return threads


def _turns(span: Span, key: str) -> list[Turn]:
    """Exporters cut long attributes short, and then these are no JSON."""
    messages = decoded(span.get(key))
    return turns_of(filter(is_message, messages), _day(span)) if isinstance(messages, list) else []


def _exchanges(tools: Sequence[Span], chats: Sequence[Thread]) -> list[Exchange]:
    """The model's messages supply what a tool's span leaves out."""
    events = [event for chat in chats for event in chat.events()]
    asked = {e.id: e.call.arguments for e in events if isinstance(e, Asked) and e.id}
    told = {e.id: e.reply.content for e in events if isinstance(e, Told) and e.id}
    prompts = (e.text for e in events if isinstance(e, Said) and e.role == "system")
    stated = next(filter(None, map(stated_date, prompts)), None)
    exchanges = []
    for span in tools:
        id, start = str(span.get(*_IDS)), span.start or 0
        arguments, result = span.get(*_ARGUMENTS), span.get(*_RESULTS)
        call = Call(_tool(span), _arguments(asked.get(id) if arguments is None else arguments))
        reply = _reply(span, told.get(id) if result is None else result)
        exchanges.append(Exchange(call, start, span.end or start, reply, stated or _day(span)))
    return exchanges


def _spoken(chats: Sequence[Thread]) -> list[Exchange]:
    """The calls of a trace in which only the model is instrumented."""
    turns = [turn for chat in chats for turn in chat.turns]
    return Thread("", {}, turns).exchanges()[0]


def _tell_apart(exchanges: Sequence[Exchange]) -> None:
    """Calls whose arguments nobody recorded must not pass for repeats of one call."""
    for number, exchange in enumerate(exchanges):
        exchange.call = Call(exchange.call.tool, {"unrecorded": f"{exchange.start}.{number}"})


def _arguments(recorded: Any) -> dict[str, Any] | None:
    """The tool ran, so what is no object is its one argument, and not a malformed call."""
    match decoded(recorded):
        case None | "":
            return None
        case {"args": list(positional), "kwargs": dict(named)}:
            return ({"args": positional} if positional else {}) | named
        case dict(named):
            return named
    return {"input": decoded(recorded)}


def _reply(span: Span, result: Any) -> Reply:
    content = unblocked(decoded(result))
    if span.failure is None and span.get("error.type") is None:
        return Reply(content)
    kind = span.get("error.type", "exception.type")
    if kind and not is_evidence(kind_of_error(str(kind))):
        return Reply(str(kind), True)
    return Reply(span.get("exception.message") or span.failure or content or kind or "", True)


def _day(span: Span) -> str | None:
    return date_of(str(span.start))
