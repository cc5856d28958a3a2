"""Whether a ledger file is as it was written, and whether its statuses follow from its evidence."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from rulekit.beliefs import checkpoints
from rulekit.beliefs.chain import START, link
from rulekit.beliefs.encoding import UNREADABLE, decode
from rulekit.beliefs.events import Event
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.ledger import FileLedger
from rulekit.beliefs.migrations import CHAINED
from rulekit.beliefs.retrial import Fault, Retrial
from rulekit.beliefs.storage.ledgers import MemoryLedger
from rulekit.errors import InputError
from rulekit.files import StrPath

_REPORTED = 1000  # records between two reports of progress
_NO_SUCH_HEAD = "no record has that hash, so it was rewritten or cut back, or is another ledger"
_REBUILD = "the records are sound, and `rulekit ledger rebuild` makes a new one from them"


@dataclass(slots=True)
class Verification:
    """What was found. With a `problem`, the fields after `record` are left empty."""

    format: int
    problem: str | None = None
    record: int | None = None
    """The first bad one, counted from 1. None if the problem is not with a record."""
    records: int = 0
    head: str | None = None
    """The hash of the last record of a sound ledger."""
    anchor: int | None = None
    """The record whose hash was asked for."""
    transitions: int = 0
    statuses: dict[str, int] = field(default_factory=dict)
    on_trust: list[str] = field(default_factory=list)
    """Rules that are committed on a pack's word, and not by this ledger's evidence."""

    @property
    def sound(self) -> bool:
        return self.problem is None

    def to_json(self) -> dict[str, Any]:
        return {"sound": self.sound, **asdict(self)}


def verify(
    path: StrPath,
    head: bytes | None = None,
    progress: Callable[[int, int], None] = lambda total, done: None,
) -> Verification:
    """Check a ledger without changing it. One of its records must have the hash `head`, if given.

    Records that others append meanwhile are left out. Raises `InputError` for a file that is no
    ledger, is cut short or is from a later release.
    """
    with closing(FileLedger(path, create=False, migrate=False)) as ledger:
        ledger.require_whole()
        checkpoint = _Checkpoint(ledger)  # first, so that it covers no record that comes meanwhile
        chain, overflow = _Chain(ledger, head), MemoryLedger()

        def applied(knowledge: Knowledge) -> None:
            checkpoint.compare(knowledge)
            if checkpoints.is_overdue(knowledge):
                with overflow.writing():
                    checkpoints.save(knowledge, overflow)
                checkpoints.settle(knowledge, overflow)
            if not knowledge.events % _REPORTED:
                progress(chain.length, knowledge.events)

        retrial, fault = Retrial(chain, applied), None
        try:
            retrial.run()
        except Fault as error:
            fault = error
    # Records are read ahead, so the retrial may have stopped before a break in the chain, or at it.
    if chain.fault and not (fault and fault.record < chain.fault.record):
        fault = chain.fault
    if fault:
        return Verification(ledger.format, str(fault), fault.record)
    if head and not chain.anchor:
        return Verification(ledger.format, _NO_SUCH_HEAD)
    if checkpoint.problem:
        return Verification(ledger.format, f"its checkpoint {checkpoint.problem}; {_REBUILD}")
    beliefs = retrial.beliefs.values()
    return Verification(
        ledger.format,
        records=retrial.events,
        head=chain.head.hex(),
        anchor=chain.anchor,
        transitions=len(retrial.transitions),
        statuses=dict(Counter(belief.status.value for belief in beliefs)),
        on_trust=[belief.name for belief in beliefs if belief.is_on_trust],
    )


def rebuild(path: StrPath) -> int:
    """Replace a ledger's checkpoints with one made from its records, and say how many those are."""
    with closing(FileLedger(path, create=False)) as ledger, ledger.writing():
        rows, (promised, _) = ledger.ends()
        if rows != promised:
            raise InputError(
                f"{path}: this ledger has {rows:,} records, and should have {promised:,}"
            )
        ledger.forget()
        knowledge = Knowledge()
        for number, event in enumerate(ledger.read(0), 1):
            if checkpoints.is_overdue(knowledge):
                checkpoints.save(knowledge, ledger)
                checkpoints.settle(knowledge, ledger)
            try:
                knowledge.apply(event)
            except (InputError, LookupError, TypeError, AttributeError) as error:
                raise InputError(f"{path}: record {number} is damaged") from error
        checkpoints.save(knowledge, ledger)
        checkpoints.tidy(ledger)
    return knowledge.events


class _Checkpoint:
    """The latest one. It has a `problem` until a replay has reached it, and agreed with it."""

    def __init__(self, ledger: FileLedger) -> None:
        self._covered = checkpoints.latest(ledger)
        self._stored = checkpoints.restore(ledger, self._covered)
        self.problem = "covers records that are not there" if self._covered else None

    def compare(self, replayed: Knowledge) -> None:
        if replayed.events != self._covered:
            return
        self.problem = "is damaged"
        if self._stored.events == self._covered:
            with suppress(InputError, LookupError, TypeError, ValueError, AttributeError):
                part = checkpoints.difference(self._stored, replayed)
                self.problem = part and f"differs from the records, in `{part}`"


class _Chain:
    """A ledger's events, as far as they are whole and their hashes hold. `fault` says why not."""

    def __init__(self, ledger: FileLedger, wanted: bytes | None) -> None:
        self._ledger, self._wanted = ledger, wanted
        self.length, self._promised = ledger.ends()
        self.head = START
        self.anchor: int | None = None
        self.fault: Fault | None = None

    def __iter__(self) -> Iterator[Event]:
        try:
            yield from self._events()
        except Fault as fault:
            self.fault = fault

    def _events(self) -> Iterator[Event]:
        number, is_chained = 0, self._ledger.format >= CHAINED
        for stored, kind, body, digest in islice(self._ledger.rows(), self.length):
            number += 1
            if stored != number:
                raise Fault(number, "is missing")
            self.head = link(self.head, kind, body)
            if is_chained and digest != self.head:
                raise Fault(number, "does not match its hash")
            if is_chained and number > self._promised[0]:
                raise Fault(number, "is past the ledger's head")
            if self.head == self._wanted:
                self.anchor = number
            try:
                yield decode(kind.decode(), body.decode())
            except UNREADABLE as error:
                raise Fault(number, "is damaged") from error
        if is_chained and number < self._promised[0]:
            raise Fault(number + 1, "is missing")
        if is_chained and self.head != self._promised[1]:
            raise Fault(number, "does not match the ledger's head")
