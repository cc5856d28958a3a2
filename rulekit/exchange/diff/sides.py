"""One side of a comparison: a rules file, a pack or a ledger."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from rulekit.beliefs.events import Status
from rulekit.beliefs.ledger import is_ledger
from rulekit.beliefs.store import Store
from rulekit.exchange.export.source import read_source
from rulekit.files import StrPath, display_name
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.states import Transition


@dataclass(frozen=True)
class Side:
    """`program` is what predicts. Only a ledger has `idle` rules and `transitions`."""

    name: str
    program: Program
    statuses: Mapping[str, Status] = field(default_factory=dict)
    idle: Sequence[Rule] = ()
    transitions: Sequence[Transition] = ()
    is_ledger: bool = False


@contextmanager
def opened(source: StrPath | Program) -> Iterator[Side]:
    """A ledger stays open for its transitions, and is never written to."""
    if isinstance(source, Program):
        yield Side("rules", source)
    elif is_ledger(source):
        with closing(Store(source, learn=False, gate=None, create=False, migrate=False)) as store:
            known = store.knowledge
            yield Side(
                display_name(source),
                known.program(Status.COMMITTED),
                {name: belief.status for name, belief in known.beliefs.items()},
                [b.measured for b in known.beliefs.values() if b.status is not Status.COMMITTED],
                known.transitions,
                is_ledger=True,
            )
    else:
        read = read_source(source)
        yield Side(
            display_name(source), read.program, dict.fromkeys(read.records, Status.COMMITTED)
        )
