"""A model's answers on disk, so that a run can be played again without the model.

Each question has one file, named after a digest of the model's name, the messages and the schema.
It holds the reply, and the faults that came before it. The question itself is not kept.
"""

import hashlib
import json
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from rulekit.errors import InputError, RunError
from rulekit.files import StrPath, read_text, write_text

_FORMAT = 1
_MAX_CHARACTERS = 10_000_000


@dataclass(frozen=True, slots=True)
class Fault:
    message: str


@dataclass(slots=True)
class _Entry:
    faults: list[str] = field(default_factory=list)
    reply: str | None = None


class Cache:
    """Gives a question's outcomes in the order in which they happened, and the reply for ever.

    A fault is written only once a later question has been answered. One that a run survived is
    part of that run, whereas one that ended it should not end the next attempt too.
    """

    def __init__(self, folder: StrPath) -> None:
        self._folder = Path(folder)
        if os.path.exists(folder) and not os.path.isdir(folder):
            raise InputError(f"{folder}: a cache is a folder, and this is a file")
        self._faults_met: Counter[str] = Counter()
        self._unwritten: list[tuple[str, Fault]] = []

    @staticmethod
    def key(question: object) -> str:
        return hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()

    def path(self, key: str) -> Path:
        return self._folder / f"{key}.json"

    def get(self, key: str) -> str | Fault | None:
        """The next outcome of this question: a reply as JSON, a fault, or None if it is new."""
        entry = self._read(key)
        if (met := self._faults_met[key]) < len(entry.faults):
            self._faults_met[key] += 1
            return Fault(entry.faults[met])
        if entry.reply is not None:
            self._write_faults()
        return entry.reply

    def put(self, key: str, outcome: str | Fault) -> None:
        if isinstance(outcome, Fault):
            self._faults_met[key] += 1
            self._unwritten.append((key, outcome))
        else:
            self._write_faults()
            self._write(key, _Entry(self._read(key).faults, outcome))

    def _write_faults(self) -> None:
        while self._unwritten:
            key, fault = self._unwritten.pop(0)
            entry = self._read(key)
            self._write(key, _Entry([*entry.faults, fault.message], entry.reply))

    def _read(self, key: str) -> _Entry:
        if not os.path.exists(path := self.path(key)):
            return _Entry()
        try:
            document = json.loads(read_text(path, _MAX_CHARACTERS))
        except (ValueError, RecursionError):
            document = None
        match document:
            case {"format": int(version)} if version > _FORMAT:
                raise InputError(f"{path}: this answer was cached by a later release")
            case {"format": 1, "faults": list(faults), "reply": str() | None as reply}:
                return _Entry(list(map(str, faults)), reply)
        raise InputError(f"{path}: this cached answer is damaged; delete the file to ask again")

    def _write(self, key: str, entry: _Entry) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise RunError(f"{self._folder}: cannot create it: {error.strerror}") from error
        document = {"format": _FORMAT, "faults": entry.faults, "reply": entry.reply}
        write_text(self.path(key), json.dumps(document, indent=2) + "\n")
