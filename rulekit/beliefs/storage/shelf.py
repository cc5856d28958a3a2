"""Where tapes and indexes put what they do not keep in memory: the rows of a checkpoint.

A row is a function of the ledger's records up to its checkpoint. So processes that share a ledger
agree on every row, and any of them may write one.
"""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, Protocol, TypeVar

from rulekit.beliefs.encoding import UNREADABLE
from rulekit.beliefs.storage.index import Index
from rulekit.beliefs.storage.packing import Packing
from rulekit.beliefs.storage.tape import Tape
from rulekit.errors import InputError

T = TypeVar("T")

LAYOUT = "2/"
"""What every key begins with. Change it with any change to the rows, and old ones are ignored."""

MARK = f"{LAYOUT}mark"
"""An empty row for each checkpoint."""


class Rows(Protocol):
    def load(self, key: str, event: int | None) -> tuple[int, bytes] | None:
        """A key's latest row, or its latest at or before `event`."""

    def keys(self, prefix: str, event: int) -> Iterator[str]:
        """The keys with this prefix that have a row at or before `event`."""


class DamagedCheckpoint(InputError):
    def __init__(self) -> None:
        super().__init__(
            "the ledger's checkpoint is damaged, or was rebuilt while it was open; its records "
            "are not affected, and `rulekit ledger rebuild` makes a new one from them"
        )


class Shelf:
    """The rows as of the checkpoint after `event` records. Until there is one, it reads nothing."""

    def __init__(
        self, rows: Rows | None = None, event: int = 0, lengths: Mapping[str, int] | None = None
    ) -> None:
        self.rows, self.event = rows, event
        self.tapes: dict[str, Tape[Any]] = {}
        self.indexes: dict[str, Index[Any]] = {}
        self._lengths = dict(lengths or {})

    def tape(self, name: str, packing: Packing[T]) -> Tape[T]:
        """The tape of this name, as the checkpoint left it. No name may stand for two tapes."""
        if name not in self.tapes:
            self.tapes[name] = Tape(packing, partial(self._page, name), self._lengths.pop(name, 0))
        return self.tapes[name]

    def index(self, name: str) -> Index[Any]:
        prefix = f"{LAYOUT}{name}/"
        self.indexes[name] = Index(partial(self._entry, prefix), partial(self._keys, prefix))
        return self.indexes[name]

    def drop(self, name: str) -> None:
        """Save no more of a tape. Whoever holds it can still read it."""
        self.tapes.pop(name, None)

    def lengths(self) -> dict[str, int]:
        return self._lengths | {name: len(tape) for name, tape in self.tapes.items() if tape}

    def unsaved_pages(self) -> dict[str, bytes]:
        return {
            _page_key(name, number): to_row(page)
            for name, tape in self.tapes.items()
            for number, page in tape.unsaved_pages()
        }

    def unsaved_entries(self) -> dict[str, bytes]:
        return {
            f"{LAYOUT}{name}/{key}": _to_json(value)
            for name, index in self.indexes.items()
            for key, value in index.unsaved.items()
        }

    def settle(self, rows: Rows, event: int) -> None:
        """These rows have a checkpoint of everything, after this many records."""
        self.rows, self.event = rows, event
        for tape in self.tapes.values():
            tape.settle()
        for index in self.indexes.values():
            index.settle()

    def require_intact(self) -> None:
        """Without its checkpoint, a key that is not found proves nothing."""
        if self.rows and self.event and (self.rows.load(MARK, self.event) or [0])[0] != self.event:
            raise DamagedCheckpoint

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies of tapes are whole, and need nothing from it."""
        return Shelf, ()

    def _page(
        self, name: str, number: int, unpack: Callable[[Any], list[T]], least: int
    ) -> list[T]:
        row = self.rows and self.rows.load(_page_key(name, number), None)
        try:
            items = unpack(from_row(row[1])) if row else []
        except UNREADABLE as error:
            raise DamagedCheckpoint from error
        if len(items) < least:
            raise DamagedCheckpoint
        return items

    def _entry(self, prefix: str, key: str) -> Any:
        if not (self.rows and self.event):
            return None
        row = self.rows.load(prefix + key, self.event)
        self.require_intact()
        try:
            return row and json.loads(row[1])
        except UNREADABLE as error:
            raise DamagedCheckpoint from error

    def _keys(self, prefix: str) -> Iterator[str]:
        self.require_intact()
        keys = self.rows.keys(prefix, self.event) if self.rows and self.event else ()
        return (key[len(prefix) :] for key in keys)


def to_row(data: Any) -> bytes:
    return zlib.compress(_to_json(data), 1)


def from_row(row: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(row))
    except (zlib.error, *UNREADABLE) as error:
        raise DamagedCheckpoint from error


_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def _to_json(data: Any) -> bytes:
    return _ENCODER.encode(data).encode()


def _page_key(name: str, number: int) -> str:
    return f"{LAYOUT}{name}/{number}"
