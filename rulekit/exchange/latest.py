"""The last state of each episode of a log, in bounded memory.

Nothing says that an episode has ended, so none can be forgotten. Those that have long been silent
go to a temporary file, which the system removes.
"""

import json
import weakref
from typing import TYPE_CHECKING, Any

from rulekit.errors import RunError
from rulekit.language.states import State

if TYPE_CHECKING:
    import sqlite3

IN_MEMORY = 2_000
"""At least this many episodes are kept at hand, and at most twice as many."""

Entry = tuple[State, Any]
"""A state, and a note on it that JSON can hold. A tuple may come back as a list."""


class Latest:
    def __init__(self) -> None:
        self._new: dict[str, Entry] = {}
        self._old: dict[str, Entry] = {}
        self._file: _File | None = None

    def get(self, episode: str) -> Entry | None:
        entry = self._new.get(episode) or self._old.get(episode)
        return entry or (self._file.get(episode) if self._file else None)

    def __setitem__(self, episode: str, entry: Entry) -> None:
        self._new[episode] = entry
        if len(self._new) >= IN_MEMORY:
            if silent := {name: last for name, last in self._old.items() if name not in self._new}:
                self._file = self._file or _File()
                self._file.update(silent)
            self._old, self._new = self._new, {}


class _File:
    def __init__(self) -> None:
        import sqlite3

        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._run("CREATE TABLE latest (episode TEXT PRIMARY KEY, entry TEXT)")

    def get(self, episode: str) -> Entry | None:
        row = self._run("SELECT entry FROM latest WHERE episode = ?", ascii(episode)).fetchone()
        if row is None:
            return None
        facts, unknown, complete, note = json.loads(row[0])
        return State.of(facts, unknown, complete), note

    def update(self, entries: dict[str, Entry]) -> None:
        for episode, (state, note) in entries.items():
            unknown, complete = list(map(str, state.unknown)), list(map(str, state.complete))
            text = json.dumps([state.listing(), unknown, complete, note])
            self._run("REPLACE INTO latest VALUES (?, ?)", ascii(episode), text)

    def _run(self, statement: str, *values: str) -> "sqlite3.Cursor":
        try:
            return self._db.execute(statement, values)
        except self._db.Error as error:
            raise RunError(f"cannot keep episodes in a temporary file: {error}") from error
