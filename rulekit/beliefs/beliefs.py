"""The public face of a ledger."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self

from rulekit.beliefs import editing
from rulekit.beliefs.belief import Belief, Update
from rulekit.beliefs.episode import Episode
from rulekit.beliefs.events import Added, Reinstated, Status, Struck, Withdrawn
from rulekit.beliefs.intake import take_program, withdraw_policy
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.store import Store
from rulekit.engine.gate import Gate
from rulekit.errors import InputError
from rulekit.files import StrPath
from rulekit.language.facts import Fact
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program
from rulekit.language.states import State, Transition, as_fact, as_state

if TYPE_CHECKING:
    import networkx as nx

    from rulekit.beliefs.provenance import Node

PERSON = "a person"


class Beliefs:
    """Rules and their evidence, kept in a ledger file or, without one, in memory.

    An existing ledger is continued. With `learn`, surprises become candidate rules. `gate` is
    fixed when the ledger is created. Each call is stored whole or not at all. An instance belongs
    to one thread; several may share a file, and each catches up with the others when it writes.
    """

    def __init__(
        self,
        ledger: StrPath | None = None,
        *,
        learn: bool = True,
        gate: Gate | None = None,
        create: bool = True,
    ) -> None:
        self.store = Store(ledger, learn=learn, gate=gate, create=create)
        """For the rest of rulekit. It is not part of the public API."""

    def __getitem__(self, name: str) -> Belief:
        return self.store.knowledge.belief(name)

    def __contains__(self, name: object) -> bool:
        return name in self.store.knowledge.beliefs

    def __iter__(self) -> Iterator[Belief]:
        """Every rule, retired ones included, oldest first."""
        return iter(list(self.store.knowledge.beliefs.values()))

    def committed(self) -> Program:
        """The rules that have authority. To act on them, use an `Episode`, which records it."""
        return self.store.knowledge.program(Status.COMMITTED)

    def add(
        self, rules: Program | str, *, author: str = PERSON, reason: str | None = None
    ) -> list[Update]:
        """Add a person's rules as candidates, and policies. The whole ledger counts as evidence.

        With a `reason`, this is recorded as an edit.
        """
        if reason is None:
            return self._change(lambda k: take_program(k, _parsed(rules), author, fitted=False))
        edit = Added(*editing.signed(author, reason))
        return self._change(lambda knowledge: editing.add(knowledge, _parsed(rules), edit))

    def propose(self, rules: Program | str, *, author: str) -> list[Update]:
        """Add rules that were written with sight of the ledger. Only later evidence counts."""
        return self._change(lambda k: take_program(k, _parsed(rules), author, fitted=True))

    def retire(self, name: str, *, author: str, reason: str) -> list[Update]:
        """Retire a rule for good, so that it is not learned again either, or withdraw a policy."""
        signature = editing.signed(author, reason)

        def withdraw(knowledge: Knowledge) -> None:
            editing.withdraw(knowledge, Withdrawn(*signature, editing.unambiguous(knowledge, name)))

        return self._change(withdraw)

    def strike(self, episode: str | int, *steps: int, author: str, reason: str) -> list[Update]:
        """Stop counting misread steps. Each rule ends as it would have without their evidence."""
        return self._correct(Struck, episode, steps, editing.signed(author, reason))

    def reinstate(self, episode: str | int, *steps: int, author: str, reason: str) -> list[Update]:
        """Count struck steps again."""
        return self._correct(Reinstated, episode, steps, editing.signed(author, reason))

    def withdraw_policy(self, name: str) -> None:
        """Put a policy out of force. It stays on record, and adding it again restores it."""
        with self.store.writing() as knowledge:
            withdraw_policy(knowledge, name)

    def record(
        self, transitions: Iterable[Transition], *, progress: Callable[[int], None] | None = None
    ) -> list[Update]:
        """Live through transitions in order, and return what happened to the rules.

        `progress` is told now and then how many are done.
        """
        return self.store.record(map(_storable, transitions), progress)

    def episode(
        self,
        name: str | int,
        state: State | Iterable[str | Fact] | None = None,
        *,
        group: str | int | None = None,
    ) -> Episode:
        """Start an episode in a state, or go on with one where the ledger left it."""
        return Episode(self.store, name, None if state is None else as_state(state), group)

    def provenance(self, episodes: Iterable[str | int] | None = None) -> "nx.DiGraph[Node]":
        """What shaped what, in all episodes or in some: rule -> decision -> transition.

        A support is independent if no path leads to its transition from the rule.
        """
        return self.store.knowledge.provenance.graph(episodes)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _correct(
        self,
        kind: type[Struck | Reinstated],
        episode: str | int,
        steps: tuple[int, ...],
        signature: tuple[str, str, str],
    ) -> list[Update]:
        def correct(knowledge: Knowledge) -> None:
            positions = editing.locate(knowledge, episode, steps, struck=kind is Reinstated)
            editing.correct(knowledge, kind(*signature, positions))

        return self._change(correct)

    def _change(self, change: Callable[[Knowledge], None]) -> list[Update]:
        with self.store.writing() as knowledge:
            known = len(knowledge.updates)
            change(knowledge)
            return knowledge.updates[known:]


def _parsed(rules: Program | str) -> Program:
    return parse_rules(rules) if isinstance(rules, str) else rules


def _storable(transition: object) -> Transition:
    """Refuse an action that could be written to a ledger but never read back."""
    match transition:
        case Transition(before=State(), action=Fact() as action, after=State()):
            as_fact(action)
            return transition
    raise InputError("`record` takes `Transition`s, each with a `Fact` between two `State`s")
