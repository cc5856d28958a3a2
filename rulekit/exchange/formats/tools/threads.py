"""A conversation as a sequence of messages, and the pairing of its calls with their results."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulekit.errors import InputError
from rulekit.exchange.calls.call import decoded
from rulekit.exchange.formats.tools.dates import stamped_date, stated_date
from rulekit.exchange.formats.tools.messages import Asked, Event, Said, Told, events_in
from rulekit.exchange.formats.tools.timeline import Exchange


class Turn(NamedTuple):
    """A message. Items of the Responses API that follow each other are one turn of the model."""

    events: list[Event]
    day: str | None
    is_item: bool

    @classmethod
    def of(cls, message: Any, day: str | None) -> "Turn":
        """`day` is that of the record around the message."""
        events = events_in(message)
        return cls(events, stamped_date(message) or day, "role" not in message)


def turns_of(messages: Iterable[Any], day: str | None) -> list[Turn]:
    turns = []
    for number, message in enumerate(messages, 1):
        try:
            turns.append(Turn.of(message, day))
        except InputError as problem:
            raise InputError(f"message {number}: {problem}") from None
    return turns


@dataclass(eq=False)
class Thread:
    """`fields` is the record in which the conversation begins."""

    place: str
    fields: dict[str, Any]
    turns: list[Turn] = field(default_factory=list)

    def events(self) -> Iterator[Event]:
        return (event for turn in self.turns for event in turn.events)

    def mark(self) -> str:
        """What the user said up to the first call, and that call's id."""
        marks: list[str] = []
        for event in self.events():
            if isinstance(event, Asked):
                return "\n".join([*marks, event.id or ""])
            marks += [event.text] if isinstance(event, Said) and event.role == "user" else []
        return ""

    def exchanges(self) -> tuple[list[Exchange], int]:
        """Each call with its result, and the number of results that answer no call."""
        pairing, stated, day = _Pairing(), None, None
        for turn in self.turns:
            day = turn.day or day
            pairing.begin_turn(joined=turn.is_item)
            for event in turn.events:
                if isinstance(event, Asked):
                    pairing.ask(event, stated or day)
                elif isinstance(event, Told):
                    pairing.tell(event)
                elif event.role == "system":
                    stated = stated_date(event.text) or stated
        return pairing.finish()


class _Pairing:
    """Ids may repeat or be absent, so a result answers the latest turn that has a call for it."""

    def __init__(self) -> None:
        self._exchanges: list[Exchange] = []
        self._open: dict[str | None, list[int]] = {}  # places in `_exchanges`, by id
        self._strays: list[Told] = []
        self._now = 0

    def begin_turn(self, *, joined: bool) -> None:
        self._now += 0 if joined else 1

    def ask(self, asked: Asked, today: str | None) -> None:
        self._open.setdefault(asked.id, []).append(len(self._exchanges))
        self._exchanges.append(Exchange(asked.call, self._now, self._now + 1, today=today))

    def tell(self, told: Told) -> None:
        self._now += 1
        if exchange := self._close(told):
            exchange.end = self._now
        else:
            self._strays.append(told)

    def finish(self) -> tuple[list[Exchange], int]:
        """A result may have been logged before its call."""
        return self._exchanges, sum(not (told.id and self._close(told)) for told in self._strays)

    def _close(self, told: Told) -> Exchange | None:
        calls = self._exchanges
        fitting = {
            n: id
            for id in ((told.id, None) if told.id else self._open)
            for n in self._open.get(id, ())
            if (id and told.id) or told.tool in (None, calls[n].call.tool)
        }
        if not fitting:
            return None
        n = max(fitting, key=lambda n: (calls[n].call.tool == told.tool, calls[n].start, -n))
        self._open[fitting[n]].remove(n)
        if not self._open[fitting[n]]:
            del self._open[fitting[n]]
        calls[n].reply = told.reply
        return calls[n]


class Requests:
    """Joins requests into conversations. Each repeats the one before it, or names its response."""

    def __init__(self) -> None:
        self._by_trail: dict[int, list[Thread]] = defaultdict(list)
        self._by_response: dict[str, Thread] = {}
        self._last_trails: dict[Thread, list[int]] = {}

    def add(
        self,
        thread: Thread,
        response: list[Turn],
        id: str | None = None,
        previous: str | None = None,
    ) -> Thread | None:
        """`thread` holds the request. It is returned if it begins a conversation."""
        earlier = self._by_response.pop(previous or "", None)
        known = self._last_trails[earlier] if earlier else []
        news = (event for turn in (*thread.turns, *response) for event in turn.events)
        trails = [*known, *_trails(news, *known[-1:])]
        if earlier:
            earlier.turns += thread.turns
        else:
            beginnings = list(_trails(thread.events()))[-2::-1]
            if waiting := next(filter(None, map(self._by_trail.get, beginnings)), None):
                earlier = waiting.pop()
                earlier.turns = _dated(thread.turns, earlier.turns)
        current = earlier or thread
        current.turns += response
        self._last_trails[current] = trails[-2:]
        # A request that got no response may be sent again as it is.
        if trails := trails if response else trails[:-1]:
            self._by_trail[trails[-1]].append(current)
        if id:
            self._by_response[id] = current
        return None if earlier else thread


def _trails(events: Iterable[Event], trail: int = 0) -> Iterator[int]:
    """A hash of each beginning of a conversation, by what is sure to be sent again unchanged."""
    for event in events:
        match event:
            case Asked(id, call):
                trail = hash((trail, id, call.tool, repr(decoded(call.arguments))))
            case Told(id):
                trail = hash((trail, id))
            case Said("user", text):
                trail = hash((trail, text))
            case _:
                continue
        yield trail


def _dated(repeated: list[Turn], original: list[Turn]) -> list[Turn]:
    """A call that a later request repeats keeps the day on which it was made."""
    days = iter(
        [turn.day for turn in original for event in turn.events if isinstance(event, Asked)]
    )
    turns = []
    for turn in repeated:
        own = [next(days, turn.day) for event in turn.events if isinstance(event, Asked)]
        turns.append(turn._replace(day=own[0]) if own else turn)
    return turns
