"""A ledger's records in order, without the cost of parsing every state and binding."""

from collections.abc import Iterator
from itertools import islice

import msgspec

from rulekit.beliefs.chain import START, link
from rulekit.beliefs.encoding import UNREADABLE, decode
from rulekit.beliefs.events import Event
from rulekit.beliefs.ledger import FileLedger
from rulekit.beliefs.migrations import CHAINED
from rulekit.beliefs.store import Store
from rulekit.engine.verdicts import Finding
from rulekit.errors import InputError


class Outline(msgspec.Struct):
    """A `Transition` without its states."""

    episode: str | int
    step: int
    action: str
    ok: bool | None = None
    error: str | None = None
    influenced_by: tuple[str, ...] = ()


class Glimpse(msgspec.Struct):
    """An `Observed` in outline."""

    transition: Outline


class Ruling(msgspec.Struct):
    """A `Judged` without its bindings and mistakes."""

    name: str
    version: int
    position: int
    finding: Finding
    independent: bool | None = None


Skimmed = Event | Glimpse | Ruling

_OUTLINES: dict[bytes, msgspec.json.Decoder[Glimpse] | msgspec.json.Decoder[Ruling]] = {
    b"observed": msgspec.json.Decoder(Glimpse),
    b"judged": msgspec.json.Decoder(Ruling),
}


class FileRecords:
    """The first `count` of a file, numbered from 1. What others append later is passed over."""

    def __init__(self, ledger: FileLedger, count: int) -> None:
        self._ledger, self._count = ledger, count
        self.head: str | None = None
        """The hash of the last of them, once they have been skimmed."""

    def skim(self) -> Iterator[Skimmed]:
        """Each in turn, the commonest kinds in outline only. A break in the chain is refused."""
        head = START
        for expected, row in enumerate(islice(self._ledger.rows(), self._count), 1):
            number, kind, body, stored = row
            head = link(head, kind, body)
            if number != expected or (self._ledger.format >= CHAINED and stored != head):
                raise damaged(expected)
            yield _outlined(kind, body) or _decoded(number, kind, body)
        self.head = head.hex()

    def read(self, number: int) -> Event:
        query = "SELECT CAST(kind AS BLOB), CAST(body AS BLOB) FROM events WHERE id = ?"
        return _decoded(number, *self._ledger.ask(query, number)[0])


class MemoryRecords:
    """The same of a ledger without a file."""

    head = None

    def __init__(self, events: list[Event]) -> None:
        self._events = events

    def skim(self) -> Iterator[Skimmed]:
        return iter(self._events)

    def read(self, number: int) -> Event:
        return self._events[number - 1]


Records = FileRecords | MemoryRecords


def records_of(store: Store) -> Records:
    """Those behind the store's knowledge. Raises `InputError` if they have been let go."""
    ledger, knowledge = store.ledger, store.knowledge
    if isinstance(ledger, FileLedger):
        return FileRecords(ledger, knowledge.events)
    if knowledge.shelf.event:
        raise InputError(
            "a report needs every record, and a long ledger without a file keeps only what they "
            "add up to; give `Beliefs` a path"
        )
    return MemoryRecords(list(islice(ledger.read(0), knowledge.events)))


def damaged(number: int) -> InputError:
    return InputError(f"record {number} is changed or missing; run `rulekit ledger verify`")


def _outlined(kind: bytes, body: bytes) -> Glimpse | Ruling | None:
    try:
        return _OUTLINES[kind].decode(body) if kind in _OUTLINES else None
    except (msgspec.DecodeError, UnicodeError):  # it takes no lone surrogate
        return None


def _decoded(number: int, kind: bytes, body: bytes) -> Event:
    try:
        return decode(kind.decode(), body)
    except UNREADABLE as error:
        raise damaged(number) from error
