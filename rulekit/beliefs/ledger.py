"""Where events are kept: one append-only SQLite file, with a cache of checkpoints beside them."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rulekit.beliefs.chain import link
from rulekit.beliefs.database import Database, connect_read_only, make_database
from rulekit.beliefs.encoding import UNREADABLE, decode, encode
from rulekit.beliefs.events import Answered, Asked, Event, Spent
from rulekit.beliefs.migrations import CHAINED, MIGRATIONS
from rulekit.errors import InputError, RunError
from rulekit.files import STDIN, StrPath, is_special, require_writable

APPLICATION_ID = int.from_bytes(b"rkit")

_HEADER_BYTES = 100
_BATCH = 256
_SYNCED_AT_ONCE = {Asked, Answered, Spent}  # forgetting one would let a budget be spent twice


def is_ledger(path: StrPath) -> bool:
    """Whether a file is a database, sound or not, and so no text.

    SQLite is asked, because closing the file in any other way would drop this process's locks.
    """
    if path == STDIN or not os.path.isfile(path) or os.path.getsize(path) < _HEADER_BYTES:
        return False
    try:
        with closing(connect_read_only(Path(path).resolve(), immutable=True)) as database:
            database.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)
    return True


class FileLedger:
    """A file that is not a ledger, or is from a later release, is refused and left untouched.

    Without `migrate` it is only for reading, and stays exactly as it is.
    """

    def __init__(self, path: StrPath, *, create: bool, migrate: bool = True) -> None:
        self._path = Path(path)
        if not create and not self._path.exists():
            raise InputError(f"{path}: there is no such ledger")
        require_writable(path)
        if is_special(path):
            raise InputError(f"{path}: a ledger is an ordinary file, not a pipe or a device")
        self._is_hands_off = not migrate
        self._must_sync = False
        with self._explained():
            if create:
                make_database(self._path, _upgrade)
            self._database = Database(self._path)
            self._db = self._database.connection
            try:
                with self._db:
                    self._db.execute("BEGIN")  # or another process could create it halfway through
                    self.format = self._format(create)
                if migrate and self.format < len(MIGRATIONS):
                    self._migrate_if_writable(create)
            except BaseException:
                self._database.leave()
                raise

    def read(self, start: int) -> Iterator[Event]:
        """The events after the first `start`. Nothing is held open between two of them."""
        query = f"SELECT id, kind, body FROM events WHERE id > ? ORDER BY id LIMIT {_BATCH}"
        while rows := self.ask(query, start):
            for number, kind, body in rows:
                start += 1
                if number != start:
                    raise self._refusal(f"record {start} is missing")
                try:
                    event = decode(kind, body)
                except UNREADABLE as error:
                    raise self._refusal(f"record {number} is damaged") from error
                yield event

    def rows(self) -> Iterator[tuple[int, bytes, bytes, object]]:
        """Each record as it is stored, however damaged: its number, kind, body and any hash."""
        query = f"""SELECT id, ifnull(CAST(kind AS BLOB), x''), ifnull(CAST(body AS BLOB), x''),
                    {"CAST(hash AS BLOB)" if self.format >= CHAINED else "NULL"}
                    FROM events WHERE id > ? ORDER BY id LIMIT {_BATCH}"""
        last = float("-inf")
        while rows := self.ask(query, last):
            yield from rows
            last = rows[-1][0]

    def ends(self) -> tuple[int, tuple[int, bytes]]:
        """At one moment: how many rows there are, and the head's count and hash, if any."""
        rows = "SELECT count(*) FROM events"
        if self.format < CHAINED:
            return self.ask(rows)[0][0], (0, b"")
        found = self.ask(f"""SELECT ({rows}), ifnull(CAST(max(records) AS INTEGER), 0),
                             CAST(hash AS BLOB) FROM head""")
        return found[0][0], found[0][1:]

    def require_whole(self) -> None:
        """Have SQLite go through every page, which opening does not."""
        if self.ask("PRAGMA integrity_check(1)") != [("ok",)]:
            raise self._refusal("this ledger is damaged")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. What is written inside is stored whole or not at all."""
        self._must_sync = False
        try:
            with self._db:
                self._database.begin()
                yield
                try:
                    self._database.commit(sync=self._must_sync)
                except OSError as error:
                    raise RunError(f"{self._path}: {error.strerror}") from error
        except sqlite3.DatabaseError as error:
            raise self._explanation(error) from error

    def append(self, events: Sequence[Event]) -> None:
        if not events:
            return
        self._must_sync |= not _SYNCED_AT_ONCE.isdisjoint(map(type, events))
        query = """SELECT records, hash FROM head WHERE typeof(hash) = 'blob'
                   AND records = (SELECT ifnull(max(id), 0) FROM events)"""
        if not (found := self._db.execute(query).fetchone()):
            raise self._refusal("its last records are missing or damaged")
        records, head = found

        def rows() -> Iterator[tuple[str, str, bytes]]:
            nonlocal head
            for kind, body in map(encode, events):
                head = link(head, kind.encode(), body.encode())
                yield kind, body, head

        insert = "INSERT INTO events (kind, body, hash) VALUES (?, ?, ?)"
        self._db.executemany(insert, rows())
        self._db.execute("UPDATE head SET records = ?, hash = ?", (records + len(events), head))

    def save(self, event: int, rows: Mapping[str, bytes]) -> None:
        """Inside `writing`, keep what these keys held after the first `event` records."""
        insert = "INSERT OR REPLACE INTO checkpoints VALUES (CAST(? AS TEXT), ?, ?)"
        self._db.executemany(insert, ((raw_key(key), event, body) for key, body in rows.items()))

    def load(self, key: str, event: int | None) -> tuple[int, bytes] | None:
        """A key's latest row, or its latest at or before `event`."""
        if self.format < CHAINED:
            return None
        query = """SELECT event, body FROM checkpoints WHERE key = CAST(? AS TEXT) AND event <= ?
                   ORDER BY event DESC LIMIT 1"""
        rows = self.ask(query, raw_key(key), float("inf") if event is None else event)
        return rows[0] if rows else None

    def keys(self, prefix: str, event: int) -> Iterator[str]:
        """In order, the keys with this prefix that have a row at or before `event`."""
        query = f"""SELECT CAST(key AS BLOB) FROM checkpoints
                    WHERE key >= CAST(? AS TEXT) AND key < CAST(? AS TEXT) AND event <= ?
                    GROUP BY key ORDER BY key LIMIT {_BATCH}"""
        low, high = raw_key(prefix), raw_key(prefix) + b"\xff"
        while self.format >= CHAINED and (rows := self.ask(query, low, high, event)):
            yield from (key.decode("utf-8", "surrogatepass") for (key,) in rows)
            low = rows[-1][0] + b"\0"

    def prune(self, key: str, keep: int) -> None:
        """Inside `writing`, delete all but a key's latest `keep` rows."""
        delete = """DELETE FROM checkpoints WHERE rowid IN (SELECT rowid FROM checkpoints
                    WHERE key = CAST(? AS TEXT) ORDER BY event DESC LIMIT -1 OFFSET ?)"""
        self._db.execute(delete, (raw_key(key), keep))

    def forget(self) -> None:
        """Delete every checkpoint."""
        self.ask("DELETE FROM checkpoints")

    def ask(self, query: str, *values: object) -> list[Any]:
        """All the rows of a query."""
        try:
            return self._db.execute(query, values).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._explanation(error) from error

    def close(self) -> None:
        with self._explained():
            if self._is_hands_off:
                self._database.leave()
            else:
                self._database.close()

    def _migrate_if_writable(self, create: bool) -> None:
        """Every format so far keeps its events alike, so an archived ledger is read as it is."""
        try:
            self._migrate(create)
        except RunError as error:
            cause = getattr(error.__cause__, "sqlite_errorname", "")
            if not (cause.startswith("SQLITE_READONLY") and self.format):
                raise

    def _migrate(self, create: bool) -> None:
        with self.writing():
            had = self._format(create)
            self._db.execute(f"PRAGMA user_version = {had}")  # a read-only file fails here, at once
            if 0 < had < len(MIGRATIONS):
                for _ in self.read(0):  # a damaged ledger is refused, and so stays as it was
                    pass
            _upgrade(self._db, had)
        self.format = len(MIGRATIONS)

    def _format(self, create: bool) -> int:
        (application,) = self._db.execute("PRAGMA application_id").fetchone()
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if application != APPLICATION_ID and not (create and self._path.stat().st_size == 0):
            raise self._refusal("not a rulekit ledger")
        if self._database.is_cut_short():
            raise self._refusal("this ledger is cut short")
        if version > len(MIGRATIONS):
            raise self._refusal(
                f"this ledger has format {version}, and this release reads up to "
                f"{len(MIGRATIONS)}; upgrade rulekit"
            )
        return int(version)

    def _refusal(self, reason: str) -> InputError:
        self._is_hands_off = True
        return InputError(f"{self._path}: {reason}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError, OSError) as error:
            raise self._explanation(error) from error

    def _explanation(self, error: Exception) -> InputError | RunError:
        # A missing table or undecodable text is "operational" too, but has no specific code.
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
        match error:
            case sqlite3.ProgrammingError():
                return InputError(f"{self._path}: {error}")
            case OSError():
                return RunError(f"{self._path}: {error.strerror}")
            case sqlite3.OperationalError() if code != sqlite3.SQLITE_ERROR:
                return RunError(f"{self._path}: {error}")
            case UnicodeDecodeError():  # sqlite3 fails on a message that quotes the damage
                return self._refusal("this ledger is damaged")
        return self._refusal("not a rulekit ledger, or one that is damaged or cut short")


def _upgrade(database: sqlite3.Connection, had: int = 0) -> None:
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    for migration in MIGRATIONS[had:]:
        for step in migration:
            database.execute(step) if isinstance(step, str) else step(database)


def raw_key(key: str) -> bytes:
    """A key may hold an episode's name, and sqlite3 would refuse a lone surrogate in text."""
    return key.encode("utf-8", "surrogatepass")
