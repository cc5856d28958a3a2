"""What a ledger's records add up to, kept beside them so that opening it need not read them all.

A checkpoint is only a cache. It is one row for all that is small, and the pages of all that grows.
"""

from contextlib import suppress

from rulekit.beliefs.encoding import UNREADABLE
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.storage.ledgers import Ledger, MemoryLedger
from rulekit.beliefs.storage.shelf import LAYOUT, MARK, Rows, Shelf, from_row, to_row
from rulekit.errors import InputError

INTERVAL = 4096
"""Records between two checkpoints, when they come a few at a time."""
ROOM = 1_500_000
"""Facts that may pile up in memory, which is about 150 MB."""

_FACTS_PER_EVENT = 4
_STATE = f"{LAYOUT}state"
_STATES_KEPT = 3  # for going back to where an interrupted episode began


def latest(rows: Rows, limit: int | None = None) -> int:
    """How many records the latest checkpoint covers, up to a limit. 0 if there is none."""
    mark = rows.load(MARK, limit)
    return mark[0] if mark and isinstance(mark[0], int) else 0


def restore(rows: Rows, limit: int | None = None) -> Knowledge:
    """The knowledge of the latest checkpoint, up to a limit. If none can be read, it is empty."""
    if row := rows.load(_STATE, limit):
        with suppress(InputError, *UNREADABLE):
            lengths, snapshot = from_row(row[1])
            shelf = Shelf(rows, row[0], lengths)
            shelf.require_intact()
            return Knowledge.restored(shelf, snapshot)
    return Knowledge()


def save(knowledge: Knowledge, ledger: Ledger) -> None:
    """Inside `ledger.writing()`, write a checkpoint. The knowledge must `settle` on it next."""
    shelf, event = knowledge.shelf, knowledge.events
    shelf.require_intact()
    state, pages = to_row([shelf.lengths(), knowledge.snapshot()]), shelf.unsaved_pages()
    ledger.save(event, {**pages, **shelf.unsaved_entries(), _STATE: state, MARK: b""})
    for key in pages:
        ledger.prune(key, 1)


def settle(knowledge: Knowledge, rows: Rows) -> None:
    """Free the memory of what a checkpoint of just this knowledge holds."""
    knowledge.shelf.settle(rows, knowledge.events)
    knowledge.facts = 0


def is_due(knowledge: Knowledge) -> bool:
    """Whether reopening would have enough to replay for a checkpoint to pay."""
    return knowledge.events - knowledge.shelf.event >= INTERVAL or is_overdue(knowledge)


def is_overdue(knowledge: Knowledge) -> bool:
    """Whether so much has piled up in memory that even a transaction should stop for one."""
    return _FACTS_PER_EVENT * (knowledge.events - knowledge.shelf.event) + knowledge.facts >= ROOM


def scratch() -> Knowledge:
    """Knowledge of no ledger, which stays small if `make_room` is called now and then."""
    knowledge, ledger = Knowledge(), MemoryLedger()

    def make_room() -> None:
        if is_overdue(knowledge):
            with ledger.writing():
                save(knowledge, ledger)
            settle(knowledge, ledger)

    knowledge.make_room = make_room
    return knowledge


def tidy(ledger: Ledger) -> None:
    """Delete old checkpoints. Only a ledger that keeps all of its records can do without them."""
    ledger.prune(_STATE, _STATES_KEPT)


def difference(stored: Knowledge, replayed: Knowledge) -> str | None:
    """A name for the first part in which a checkpoint differs from a replay of as many records."""
    ours, theirs = (from_row(to_row(each.snapshot())) for each in (stored, replayed))
    if differing := [part for part in theirs if ours[part] != theirs[part]]:
        return str(differing[0])
    if stored.shelf.lengths() != replayed.shelf.lengths():
        return "lengths"
    for name, tape in replayed.shelf.tapes.items():
        if tape and stored.shelf.tape(name, tape.packing) != tape:
            return name
    for name, index in replayed.shelf.indexes.items():
        other = stored.shelf.indexes[name]
        if len(other) != len(index) or any(other.get(key) != index[key] for key in index):
            return name
    return None
