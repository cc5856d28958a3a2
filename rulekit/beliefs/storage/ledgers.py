"""What a store asks of a ledger, and the two places where its checkpoints can be."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any, Protocol

from rulekit.beliefs.events import Event
from rulekit.beliefs.ledger import FileLedger, raw_key
from rulekit.beliefs.storage.shelf import Rows
from rulekit.errors import RunError
from rulekit.files import StrPath


class Ledger(Rows, Protocol):
    def read(self, start: int) -> Iterator[Event]:
        """The events after the first `start`."""

    def writing(self) -> AbstractContextManager[None]:
        """Keep other writers out. What is written inside is stored whole or not at all."""

    def append(self, events: Sequence[Event]) -> None: ...

    def save(self, event: int, rows: Mapping[str, bytes]) -> None:
        """Keep what these keys held after the first `event` records."""

    def prune(self, key: str, keep: int) -> None:
        """Delete all but a key's latest `keep` rows."""

    def close(self) -> None: ...


class FileRows:
    """A file's checkpoints. A rule's history can be read from any thread, and after closing."""

    def __init__(self, ledger: FileLedger, path: StrPath) -> None:
        self._ledger, self._path = ledger, os.path.realpath(path)
        self._thread: int | None = threading.get_ident()

    def load(self, key: str, event: int | None) -> tuple[int, bytes] | None:
        with self._opened() as ledger:
            return ledger.load(key, event)

    def keys(self, prefix: str, event: int) -> Iterator[str]:
        with self._opened() as ledger:
            yield from ledger.keys(prefix, event)

    def close(self) -> None:
        self._ledger.close()
        self._thread = None

    def _opened(self) -> AbstractContextManager[FileLedger]:
        if self._thread == threading.get_ident():
            return nullcontext(self._ledger)
        return closing(FileLedger(self._path, create=False, migrate=False))


class MemoryLedger:
    """It keeps events only until a checkpoint stands in for them.

    Checkpoints go to an SQLite database without a name. Past a few megabytes, SQLite moves that to
    a temporary file which nobody else can open, and which goes when the process does.
    """

    def __init__(self) -> None:
        self._released = 0
        self._events: list[Event] = []
        self._db: sqlite3.Connection | None = None

    def read(self, start: int) -> Iterator[Event]:
        assert start >= self._released
        return iter(self._events[start - self._released :])

    @contextmanager
    def writing(self) -> Iterator[None]:
        released, events, length = self._released, self._events, len(self._events)
        try:
            yield
            if self._db and self._db.in_transaction:
                self._ask("COMMIT")
        except BaseException:
            self._released, self._events = released, events
            del events[length:]
            if self._db:
                self._db.rollback()
            raise

    def append(self, events: Sequence[Event]) -> None:
        self._events += events

    def release(self, count: int) -> None:
        """Nobody will read the first `count` events again."""
        if count > self._released:
            self._released, self._events = count, self._events[count - self._released :]

    def save(self, event: int, rows: Mapping[str, bytes]) -> None:
        if not self._db:
            self._db = sqlite3.connect("", check_same_thread=False)
            self._ask("CREATE TABLE rows (key, event, body, PRIMARY KEY (key, event))")
        for key, body in rows.items():
            self._ask("INSERT OR REPLACE INTO rows VALUES (?, ?, ?)", raw_key(key), event, body)

    def load(self, key: str, event: int | None) -> tuple[int, bytes] | None:
        query = "SELECT event, body FROM rows WHERE key = ? AND event <= ? ORDER BY 1 DESC LIMIT 1"
        rows = self._ask(query, raw_key(key), float("inf") if event is None else event)
        return rows[0] if rows else None

    def keys(self, prefix: str, event: int) -> Iterator[str]:
        query = """SELECT DISTINCT key FROM rows WHERE key >= ? AND key < ? AND event <= ?
                   ORDER BY key LIMIT 256"""
        low, high = raw_key(prefix), raw_key(prefix) + b"\xff"
        while rows := self._ask(query, low, high, event):
            yield from (key.decode("utf-8", "surrogatepass") for (key,) in rows)
            low = rows[-1][0] + b"\0"

    def prune(self, key: str, keep: int) -> None:
        delete = """DELETE FROM rows WHERE rowid IN
                    (SELECT rowid FROM rows WHERE key = ? ORDER BY event DESC LIMIT -1 OFFSET ?)"""
        self._ask(delete, raw_key(key), keep)

    def close(self) -> None:
        """What it knows can still be read afterwards, so there is nothing to release."""

    def __del__(self) -> None:
        if self._db:
            self._db.close()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._released, self._events, self._ask("SELECT key, event, body FROM rows")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._released, self._events, rows = state
        self._db = None
        with self.writing():
            for key, event, body in rows:
                self.save(event, {key.decode("utf-8", "surrogatepass"): body})

    def _ask(self, query: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall() if self._db else []
        except sqlite3.OperationalError as error:
            raise RunError(f"the temporary file for a long history failed: {error}") from error
