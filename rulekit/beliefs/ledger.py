"""Where events are kept: one append-only SQLite file, or a list in memory."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol

from rulekit.beliefs.events import Event, decode, encode
from rulekit.beliefs.migrations import MIGRATIONS
from rulekit.errors import InputError, RulekitError, RunError
from rulekit.files import STDIN, StrPath, is_special, require_writable

APPLICATION_ID = int.from_bytes(b"rkit")

_LOCK_TIMEOUT = 60.0  # seconds to wait for another writer
_HEADER_BYTES = 100


class Ledger(Protocol):
    def read(self, start: int) -> Iterator[Event]:
        """The events after the first `start`."""

    def writing(self) -> AbstractContextManager[None]:
        """Keep other writers out. What is appended inside is stored whole or not at all."""

    def append(self, events: Sequence[Event]) -> None: ...

    def close(self) -> None: ...


def is_ledger(path: StrPath) -> bool:
    """Whether a file is a database, sound or not, and so no text.

    SQLite is asked, because closing the file in any other way would drop this process's locks.
    """
    if path == STDIN or not os.path.isfile(path) or os.path.getsize(path) < _HEADER_BYTES:
        return False
    address = f"{Path(path).resolve().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=0)) as database:
            database.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)
    return True


class MemoryLedger:
    def __init__(self) -> None:
        self._events: list[Event] = []

    def read(self, start: int) -> Iterator[Event]:
        return iter(self._events[start:])

    def writing(self) -> AbstractContextManager[None]:
        return nullcontext()

    def append(self, events: Sequence[Event]) -> None:
        self._events += events

    def close(self) -> None:
        """There is nothing to release, and a failed write still needs the events to go back to."""


class FileLedger:
    """A file that is not a ledger, or is from a later release, is refused and left untouched."""

    def __init__(self, path: StrPath, *, create: bool, migrate: bool = True) -> None:
        self._path = Path(path)
        if not create and not self._path.exists():
            raise InputError(f"{path}: there is no such ledger")
        require_writable(path)
        if is_special(path):
            raise InputError(f"{path}: a ledger is an ordinary file, not a pipe or a device")
        with self._explained():
            # Resolved, so that a file called ":memory:" is a file.
            self._db = sqlite3.connect(
                self._path.resolve(), timeout=_LOCK_TIMEOUT, isolation_level=None
            )
            try:
                if migrate:
                    self._migrate_if_writable(create)
                else:
                    self._version(create)
            except BaseException:
                self._db.close()
                raise

    def read(self, start: int) -> Iterator[Event]:
        with self._explained():
            query = "SELECT id, kind, body FROM events WHERE id > ? ORDER BY id"
            rows = self._db.execute(query, (start,)).fetchall()
        for expected, (number, kind, body) in enumerate(rows, start + 1):
            if number != expected:
                raise InputError(f"{self._path}: record {expected} is missing")
            try:
                yield decode(kind, body)
            except (RulekitError, ValueError, LookupError, TypeError, AttributeError) as error:
                raise InputError(f"{self._path}: record {number} is damaged") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def append(self, events: Sequence[Event]) -> None:
        self._db.executemany("INSERT INTO events (kind, body) VALUES (?, ?)", map(encode, events))

    def close(self) -> None:
        self._db.close()

    def _migrate_if_writable(self, create: bool) -> None:
        """Every format so far keeps its events alike, so an archived ledger is read as it is."""
        try:
            self._migrate(create)
        except RunError as error:
            cause = getattr(error.__cause__, "sqlite_errorname", "")
            if not (cause.startswith("SQLITE_READONLY") and self._version(create)):
                raise

    def _migrate(self, create: bool) -> None:
        with self._db:
            self._db.execute("BEGIN")  # or another process could create the ledger halfway through
            if self._version(create) == len(MIGRATIONS):
                return
        with self.writing():
            for migration in MIGRATIONS[self._version(create) :]:
                for statement in migration:
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self, create: bool) -> int:
        (application,) = self._db.execute("PRAGMA application_id").fetchone()
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        (page_size,) = self._db.execute("PRAGMA page_size").fetchone()
        size = self._path.stat().st_size
        if application != APPLICATION_ID and not (create and size == 0):
            raise InputError(f"{self._path}: not a rulekit ledger")
        if size % page_size:  # SQLite would pad the last page with zeros, and read on
            raise InputError(f"{self._path}: this ledger is cut short")
        if version > len(MIGRATIONS):
            raise InputError(
                f"{self._path}: this ledger has format {version}, and this release reads up to "
                f"{len(MIGRATIONS)}; upgrade rulekit"
            )
        return int(version)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise InputError(f"{self._path}: {error}") from error
        except UnicodeDecodeError as error:  # sqlite3 fails on a message that quotes the damage
            if not error.object.startswith(b"malformed database schema"):
                raise
            raise InputError(f"{self._path}: this ledger is damaged") from error
        except sqlite3.DatabaseError as error:
            # A missing table or undecodable text is "operational" too, but has no specific code.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
            if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
                raise RunError(f"{self._path}: {error}") from error
            raise InputError(f"{self._path}: not a rulekit ledger, or a damaged one") from error
