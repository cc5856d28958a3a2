"""Conversations in which a model calls tools: OpenAI chat and Responses, and Anthropic Messages."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Format, Reading, Transcript
from rulekit.exchange.formats.tools.dates import stamped_date
from rulekit.exchange.formats.tools.holders import (
    Held,
    held_in,
    lone_message,
    messages_of,
    refusing_depth,
)
from rulekit.exchange.formats.tools.messages import Said, dialect_of
from rulekit.exchange.formats.tools.threads import Requests, Thread, Turn, turns_of
from rulekit.exchange.formats.tools.timeline import steps_of
from rulekit.exchange.records import Record
from rulekit.language.facts import excerpt
from rulekit.language.words import count

_SESSIONS = (
    *("episode", "episode_id", "conversation_id", "session_id", "sessionId", "thread_id"),
    *("run_id", "trace_id"),
)
_TASKS = ("group", "task_id", "trial")
_SAME_PROMPT = 20  # characters at the start
_log = logging.getLogger("rulekit")


class Conversations(Format):
    """One reader takes all three forms, even mixed. The name only says which was recognized."""

    def __init__(self, name: str) -> None:
        self.name = name

    def recognizes_record(self, value: Any, reading: Reading) -> bool:
        return any(dialect_of(message) == self.name for message in _messages_in(value))

    def read_records(self, records: Iterable[Record], reading: Reading) -> Iterator[Transcript]:
        gathering = _Gathering()
        for record in records:
            with reading.at(record.place), refusing_depth():
                gathering.add(record)
        strays: list[str] = []
        for thread in gathering.threads:
            with reading.at(thread.place), refusing_depth():
                exchanges, unpaired = thread.exchanges()
                strays += [thread.place] * unpaired
                steps = steps_of(exchanges, reading.mapping)
                yield Transcript(thread.place, steps, thread.fields, mark=thread.mark())
        if strays:
            _log.warning("%s: left out %s without a call", strays[0], count(len(strays), "result"))


class Chats(Conversations):
    """The last resort: conversations of which the first few call no tool."""

    def recognizes_record(self, value: Any, reading: Reading) -> bool:
        return any("role" in message for message in _messages_in(value))


class _Gathering:
    """The conversations of one file, in the order in which they begin."""

    def __init__(self) -> None:
        self.threads: list[Thread] = []
        self._requests = Requests()
        self._sessions: dict[object, Thread] = {}
        self._latest: dict[int, object] = {}

    def add(self, record: Record) -> None:
        value = record.value
        if message := lone_message(value):
            self._add_message(record, Turn.of(message, stamped_date(value)))
        elif found := list(held_in(value)):
            for number, held in enumerate(found, 1):
                within = f": conversation {number}" if len(found) > 1 else ""
                self._add_held(record.place + within, held)
        elif not isinstance(value, dict):
            raise InputError("expected a message, or an object that holds messages")
        elif "type" not in value:  # an agent's own log has other events between its messages
            keys = ", ".join(map(excerpt, list(value)[:8])) or "no key"
            raise InputError(f"no list of messages is here; the record has {keys}")

    def _add_message(self, record: Record, turn: Turn) -> None:
        fields = {key: record.value[key] for key in (*_SESSIONS, *_TASKS) if key in record.value}
        # A message that names no session is in that of the one before it.
        session = (record.array, repr(fields)) if fields else self._latest.get(record.array)
        session = self._latest[record.array] = session or record.array
        thread = self._sessions.get(session)
        if thread is None or (session == 0 and _begins_again(thread, turn)):
            own = {k: v for k, v in record.value.items() if k not in ("id", "name", "content")}
            thread = self._sessions[session] = Thread(record.place, own)
            self.threads.append(thread)
        thread.turns.append(turn)

    def _add_held(self, place: str, held: Held) -> None:
        response = held.response or {}
        day = stamped_date(held.fields) or stamped_date(response)
        try:
            thread = Thread(place, held.fields, turns_of(held.messages, day))
            answer = turns_of(messages_of(response), day)
        except InputError as problem:
            raise InputError(f"{place}: {problem}") from None
        previous = held.fields.get("previous_response_id") or response.get("previous_response_id")
        id, previous = (each and str(each) for each in (response.get("id"), previous))
        if held.response is None or self._requests.add(thread, answer, id, previous):
            self.threads.append(thread)


def _begins_again(thread: Thread, turn: Turn) -> bool:
    """Among lines that name no session, the system prompt coming back starts a conversation."""
    match thread.turns[0].events, turn.events:
        case [Said("system", first)], [Said("system", again)]:
            return len(thread.turns) > 1 and first[:_SAME_PROMPT] == again[:_SAME_PROMPT]
    return False


def _messages_in(value: Any) -> list[dict[str, Any]]:
    """A record that is too deep to search says nothing of the format."""
    with suppress(RecursionError):
        if message := lone_message(value):
            return [message]
        found = (m for h in held_in(value) for m in (*h.messages, *messages_of(h.response or {})))
        return [message for message in found if isinstance(message, dict)]
    return []
