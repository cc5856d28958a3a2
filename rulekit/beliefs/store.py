"""A ledger and the knowledge that it adds up to, kept in step by transactions."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

from rulekit.beliefs import checkpoints
from rulekit.beliefs.events import Configured
from rulekit.beliefs.intake import take_transitions
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.ledger import FileLedger
from rulekit.beliefs.lookahead import CHUNK, CheckAhead
from rulekit.beliefs.storage.ledgers import FileRows, Ledger, MemoryLedger
from rulekit.beliefs.storage.shelf import DamagedCheckpoint
from rulekit.beliefs.updates import Update
from rulekit.engine.gate import Gate
from rulekit.errors import InputError, RunError
from rulekit.files import StrPath
from rulekit.language.states import Transition


class Store:
    """Opening starts from the ledger's latest checkpoint, and writing keeps a recent one there."""

    def __init__(
        self,
        path: StrPath | None,
        *,
        learn: bool,
        gate: Gate | None,
        create: bool,
        migrate: bool = True,
    ) -> None:
        self._path, self._learn = path, learn
        self._is_writing = False
        self._ledger: Ledger
        self._rows: FileRows | MemoryLedger
        if path is None:
            self._ledger = self._rows = MemoryLedger()
        else:
            self._ledger = file = FileLedger(path, create=create, migrate=migrate)
            self._rows = FileRows(file, path)
        try:
            self._restore(saving=migrate)
            if not self.knowledge.events:
                self._configure(gate or Gate())
            if gate and gate != self.knowledge.gate:
                raise InputError(
                    f"{path}: this ledger was created with {self.knowledge.gate}, and keeps it; "
                    f"ask for no gate, or use a new ledger for {gate}"
                )
        except BaseException:
            self.close()
            raise

    @property
    def ledger(self) -> Ledger:
        """For reading records. All writing goes through `writing`."""
        return self._ledger

    @contextmanager
    def writing(self) -> Iterator[Knowledge]:
        """One transaction, or a part of the one that is open. A failure undoes it all."""
        if self._is_writing:
            yield self.knowledge
            return
        self._is_writing = True
        knowledge, before = self.knowledge, None
        try:
            with self._ledger.writing():
                self._catch_up()
                before = knowledge.events, knowledge.shelf.event
                # Without a file, a checkpoint is of no use unless there is more to come.
                if self._path is None and checkpoints.is_due(knowledge):
                    self._checkpoint()
                yield knowledge
                self._ledger.append(knowledge.unsaved)
                knowledge.unsaved = []
                if self._path is not None and checkpoints.is_due(knowledge):
                    self._checkpoint()
        except BaseException:
            if before and before != (knowledge.events, knowledge.shelf.event):
                self._is_writing = False
                self._restore()
            raise
        finally:
            self._is_writing = False

    def record(
        self,
        transitions: Iterable[Transition],
        progress: Callable[[int], None] | None = None,
        check_ahead: CheckAhead | None = None,
    ) -> list[Update]:
        with self.writing() as knowledge:
            known = len(knowledge.updates)
            self.take(transitions, progress, check_ahead)
            return knowledge.updates[known:]

    def take(
        self,
        transitions: Iterable[Transition],
        progress: Callable[[int], None] | None = None,
        check_ahead: CheckAhead | None = None,
    ) -> None:
        """Like `record`, for a log so long that even its updates should not be gathered."""
        # Each new rule is checked against the rest of its chunk, and learning makes many.
        size = CHUNK // 10 if self._learn else CHUNK
        remaining, done = iter(transitions), 0
        chunks = iter(lambda: list(islice(remaining, size)), [])
        with self.writing() as knowledge:
            checked = check_ahead(knowledge, chunks) if check_ahead else ((c, {}) for c in chunks)
            for chunk, found in checked:
                self._make_room()
                take_transitions(knowledge, chunk, self._learn, found)
                done += len(chunk)
                if progress:
                    progress(done)

    def seek(self, events: int | None) -> None:
        """Know only the first `events` records, or all. Going back makes a new `knowledge`.

        The next write catches up with the rest.
        """
        if events is not None and events < self.knowledge.events:
            self._restore(events)
        else:
            self._catch_up(events)

    def close(self) -> None:
        self._rows.close()

    def __getstate__(self) -> dict[str, Any]:
        """A ledger in memory can be copied. Its knowledge follows from it."""
        return {name: value for name, value in vars(self).items() if name != "knowledge"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._restore()

    def _configure(self, gate: Gate) -> None:
        with self.writing() as knowledge:
            if not knowledge.events:  # or another process got there first
                knowledge.add(Configured(**asdict(gate)))

    def _restore(self, limit: int | None = None, *, saving: bool = False) -> None:
        """With `saving`, a ledger that lacks a recent checkpoint gets one, if it can be written."""
        self.knowledge = knowledge = checkpoints.restore(self._rows, limit)
        knowledge.make_room = self._make_room
        covered = 0 if self._path is None else checkpoints.latest(self._rows)
        if covered and next(self._ledger.read(covered - 1), None) is None:
            raise InputError(f"{self._path}: this ledger is cut short, before record {covered}")
        with suppress(RunError):
            while saving and self._replay(knowledge.events + checkpoints.INTERVAL):
                if checkpoints.is_overdue(knowledge):
                    self._checkpoint_alone()
            if saving and checkpoints.is_due(knowledge):
                self._checkpoint_alone()
        self._catch_up(limit)

    def _catch_up(self, limit: int | None = None) -> None:
        """Apply what others have written, and make use of any checkpoint of theirs on the way."""
        knowledge = self.knowledge
        if knowledge.events == limit or not self._replay(knowledge.events + 1):
            return
        if (covered := checkpoints.latest(self._rows, limit)) > knowledge.events:
            self._replay(covered)
        if covered == knowledge.events:
            checkpoints.settle(knowledge, self._rows)
        self._replay(limit)

    def _replay(self, limit: int | None) -> bool:
        """Apply records until `limit` of them are known, and say whether there were any."""
        knowledge, known = self.knowledge, self.knowledge.events
        for event in islice(self._ledger.read(known), limit and limit - known):
            try:
                knowledge.apply(event)
            except (InputError, LookupError, TypeError, AttributeError) as error:
                number = knowledge.events
                knowledge.events -= 1  # so that the next call stops here too
                if isinstance(error, DamagedCheckpoint):
                    raise
                raise InputError(f"{self._path}: record {number} is damaged") from error
        return knowledge.events > known

    def _make_room(self) -> None:
        if self._is_writing and checkpoints.is_overdue(self.knowledge):
            self._checkpoint()
            self._release()

    def _checkpoint_alone(self) -> None:
        with self._ledger.writing():
            checkpoints.save(self.knowledge, self._ledger)
        checkpoints.settle(self.knowledge, self._rows)

    def _checkpoint(self) -> None:
        self._ledger.append(self.knowledge.unsaved)
        self.knowledge.unsaved = []
        self._release()
        checkpoints.save(self.knowledge, self._ledger)
        checkpoints.settle(self.knowledge, self._rows)
        if self._path is not None or not self.knowledge.unfinished:
            checkpoints.tidy(self._ledger)

    def _release(self) -> None:
        """Let a ledger in memory forget the events that no interrupted episode will go back to."""
        if isinstance(self._ledger, MemoryLedger):
            begun = (steps[0].consulted[0] for steps in self.knowledge.unfinished.values())
            self._ledger.release(checkpoints.latest(self._ledger, min(begun, default=None)))
