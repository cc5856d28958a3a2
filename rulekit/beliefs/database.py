"""An SQLite file that is one file at rest, and quick to write to while it is busy.

A few transactions go through the rollback journal, which syncs each one. A connection that keeps
on writing turns to the write-ahead log (the WAL), and the last one to close turns back.
"""

import os
import random
import sqlite3
import time
import weakref
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from rulekit.drafts import Draft

_LOCK_TIMEOUT = 60.0  # seconds to wait for another writer
_LONGEST_PAUSE = 0.004
_PAGE = 8192  # bytes; at half of it, transitions of a few dozen facts leave a third of each empty
_SYNCED_COMMITS = 4  # enough to set a ledger up and take in a log
_WAL_HEADER, _FRAME_HEADER = 32, 24  # bytes; see sqlite.org/fileformat.html
_LOCK_BYTE = 1 << 30  # the page that has this byte is never written

_pauses = random.SystemRandom()  # a seeded program's numbers must not depend on other processes


def connect_read_only(path: Path, *, immutable: bool = False) -> sqlite3.Connection:
    """An immutable connection takes no lock, makes no file, and does not look in the WAL."""
    address = f"{path.as_uri()}?mode=ro&immutable={int(immutable)}"
    return sqlite3.connect(address, uri=True, timeout=_LOCK_TIMEOUT, isolation_level=None)


def make_database(path: Path, fill: Callable[[sqlite3.Connection], None]) -> None:
    """Make a database appear whole, where that can be done. Else connecting makes it, empty."""
    # SQLite discards what a deleted database left behind only if it finds the new one empty.
    if any(os.path.exists(f"{path.resolve()}{end}") for end in ("", "-wal", "-journal")):
        return
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as blank:
        blank.execute(f"PRAGMA page_size = {_PAGE}")
        fill(blank)
        with closing(Draft(path)) as draft:
            draft.write([blank.serialize()], sync=False)  # its first commit does
            draft.publish(replace=False)


class Database:
    """Its methods raise what `sqlite3` raises, or `OSError`."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()  # so that a file called ":memory:" is a file
        self._wal = Path(f"{self._path}-wal")
        self._commits = 0
        self._wants_wal = os.environ.get("RULEKIT_SYNC", "") in ("", "0")
        self._is_synced = True
        self.connection = self._connect()
        self.connection.execute(f"PRAGMA page_size = {_PAGE}")  # only a new file heeds it
        self._unclosed = weakref.finalize(self, _close_forgotten, self.connection, os.getpid())

    def begin(self) -> None:
        """Wait for the turn to write, and open a transaction."""
        if self._wants_wal and self._commits >= _SYNCED_COMMITS:
            self._turn_to_wal()
        # SQLite's own pauses grow to 0.1 s, and a writer that waits so long loses every race.
        execute, deadline = self.connection.execute, time.monotonic() + _LOCK_TIMEOUT
        execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if not _is_busy(error) or time.monotonic() >= deadline:
                        raise
                time.sleep(_pauses.uniform(0, _LONGEST_PAUSE))
        finally:
            execute(f"PRAGMA busy_timeout = {int(_LOCK_TIMEOUT * 1000)}")

    def commit(self, *, sync: bool) -> None:
        """What is committed survives a kill. With `sync`, it survives a power cut too."""
        self.connection.execute("COMMIT")
        self._commits += 1
        if sync:
            self._sync()

    def is_cut_short(self) -> bool:
        """Whether pages are missing, which SQLite would read as zeros. Ask in a transaction."""
        (pages,) = self.connection.execute("PRAGMA page_count").fetchone()
        (page_size,) = self.connection.execute("PRAGMA page_size").fetchone()
        size = self._path.stat().st_size
        missing = set(range(size // page_size + 1, pages + 1)) - {_LOCK_BYTE // page_size + 1}
        return bool(size and missing and missing - self._pages_in_wal(page_size))

    def close(self) -> None:
        """Sync, and leave one file unless another connection still uses the WAL."""
        if not self._unclosed.alive:
            return
        self.connection.rollback()  # from the wrong thread, this fails before anything is changed
        self._unclosed.detach()
        with closing(self.connection):
            self._sync()
            _turn_back(self.connection)

    def leave(self) -> None:
        """Close without changing a byte, even if a killed writer has left records in the WAL."""
        if not self._unclosed.detach():
            return
        if not (self._wal.exists() and self._wal.stat().st_size):
            self.connection.close()
            return
        # The last connection to close empties the WAL into the file, unless it is read-only.
        last = connect_read_only(self._path)
        with closing(last), closing(self.connection), suppress(sqlite3.Error):
            last.execute("PRAGMA schema_version")

    def _connect(self) -> sqlite3.Connection:
        if self._is_archived_in_wal_mode():
            return connect_read_only(self._path, immutable=True)
        return sqlite3.connect(self._path, timeout=_LOCK_TIMEOUT, isolation_level=None)

    def _is_archived_in_wal_mode(self) -> bool:
        """Whether reading would make files that could not be made, or not be removed again."""
        if os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK):
            return False
        if not self._path.exists() or self._wal.exists():
            return False
        # Without locks SQLite declines to open a WAL, and that gives the mode away.
        with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro&nolock=1", uri=True)) as probe:
            try:
                probe.execute("PRAGMA schema_version")
            except sqlite3.Error as error:
                return error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN
        return False

    def _turn_to_wal(self) -> None:
        execute = self.connection.execute
        try:
            execute("PRAGMA journal_mode = WAL").fetchall()
        except sqlite3.OperationalError as error:
            if _is_busy(error):
                return
            raise
        execute("PRAGMA schema_version").fetchall()  # after a read, nobody else can turn it back
        if execute("PRAGMA journal_mode").fetchone() == ("wal",):
            execute("PRAGMA synchronous = NORMAL")
            self._wants_wal = self._is_synced = False

    def _sync(self) -> None:
        if not self._is_synced:
            with open(self._wal, "rb+") as wal:  # SQLite keeps no lock on this file
                os.fsync(wal.fileno())

    def _pages_in_wal(self, page_size: int) -> set[int]:
        pages = set()
        with suppress(FileNotFoundError), open(self._wal, "rb", buffering=0) as wal:
            wal.seek(_WAL_HEADER)
            while number := wal.read(4):
                pages.add(int.from_bytes(number))
                wal.seek(_FRAME_HEADER - 4 + page_size, os.SEEK_CUR)
        return pages


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _turn_back(connection: sqlite3.Connection) -> None:
    """Empty the WAL into the file. If others use it, or the disk is full, a later close will."""
    with suppress(sqlite3.OperationalError):
        if connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            connection.execute("PRAGMA busy_timeout = 0")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            connection.execute("PRAGMA journal_mode = DELETE").fetchall()


def _close_forgotten(connection: sqlite3.Connection, owner: int) -> None:
    if os.getpid() == owner:  # a forked child has none of its parent's locks
        with suppress(sqlite3.Error), closing(connection):
            connection.rollback()
            _turn_back(connection)
