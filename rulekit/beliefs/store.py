"""A ledger and the knowledge that it adds up to, kept in step by transactions."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from rulekit.beliefs.belief import Update
from rulekit.beliefs.events import Configured
from rulekit.beliefs.intake import CHUNK, take_transitions
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.ledger import FileLedger, Ledger, MemoryLedger
from rulekit.engine.gate import Gate
from rulekit.errors import InputError
from rulekit.files import StrPath
from rulekit.language.states import Transition


class Store:
    def __init__(
        self,
        path: StrPath | None,
        *,
        learn: bool,
        gate: Gate | None,
        create: bool,
        migrate: bool = True,
    ) -> None:
        self.knowledge = Knowledge()
        self._path, self._learn = path, learn
        self._is_writing = False
        self._ledger: Ledger = (
            MemoryLedger() if path is None else FileLedger(path, create=create, migrate=migrate)
        )
        try:
            self._catch_up()
            if not self.knowledge.events:
                self._configure(gate or Gate())
            if gate and gate != self.knowledge.gate:
                raise InputError(f"{path}: this ledger was created with {self.knowledge.gate}")
        except BaseException:
            self.close()
            raise

    @contextmanager
    def writing(self) -> Iterator[Knowledge]:
        """One transaction, or a part of the one that is open. A failure undoes it all."""
        if self._is_writing:
            yield self.knowledge
            return
        self._is_writing = True
        try:
            with self._ledger.writing():
                self._catch_up()
                yield self.knowledge
                self._ledger.append(self.knowledge.unsaved)
            self.knowledge.unsaved = []
        except BaseException:
            if self.knowledge.unsaved:
                self.knowledge = Knowledge()
                self._catch_up()
            raise
        finally:
            self._is_writing = False

    def record(
        self, transitions: Iterable[Transition], progress: Callable[[int], None] | None = None
    ) -> list[Update]:
        # Each new rule is checked against the rest of its chunk, and learning makes many.
        size = CHUNK // 10 if self._learn else CHUNK
        remaining, done = iter(transitions), 0
        with self.writing() as knowledge:
            known = len(knowledge.updates)
            while chunk := list(islice(remaining, size)):
                take_transitions(knowledge, chunk, self._learn)
                done += len(chunk)
                if progress:
                    progress(done)
            return knowledge.updates[known:]

    def seek(self, events: int | None) -> None:
        """Know only the first `events` records, or all. Going back makes a new `knowledge`.

        The next write catches up with the rest.
        """
        if events is not None and events < self.knowledge.events:
            self.knowledge = Knowledge()
        self._catch_up(None if events is None else events - self.knowledge.events)

    def close(self) -> None:
        self._ledger.close()

    def _configure(self, gate: Gate) -> None:
        with self.writing() as knowledge:
            if not knowledge.events:  # or another process got there first
                knowledge.add(Configured(gate.supports, gate.independent))

    def _catch_up(self, most: int | None = None) -> None:
        for event in islice(self._ledger.read(self.knowledge.events), most):
            try:
                self.knowledge.apply(event)
            except (InputError, LookupError, TypeError, AttributeError) as error:
                number = self.knowledge.events
                self.knowledge.events -= 1  # so that the next call stops here too
                raise InputError(f"{self._path}: record {number} is damaged") from error
