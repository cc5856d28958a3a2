"""Ways to find a ledger's transitions: by episode, by action and by situation."""

import json
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, TypeVar

from rulekit.beliefs.redaction import Without
from rulekit.beliefs.storage.index import Index
from rulekit.beliefs.storage.packing import NUMBERS
from rulekit.beliefs.storage.shelf import Shelf
from rulekit.beliefs.storage.tape import Tape
from rulekit.language.states import Transition

K = TypeVar("K", bound=Hashable)


class Latest(Mapping[str, Transition]):
    """The last transition of each episode."""

    def __init__(self, positions: Index[int], transitions: Sequence[Transition]) -> None:
        self.positions, self._transitions = positions, transitions

    def __getitem__(self, episode: str) -> Transition:
        return self._transitions[self.positions[episode]]

    def __contains__(self, episode: object) -> bool:
        return episode in self.positions

    def __iter__(self) -> Iterator[str]:
        return iter(self.positions)

    def __len__(self) -> int:
        return len(self.positions)

    def __bool__(self) -> bool:
        return bool(self._transitions)


class Positions(dict[K, Sequence[int]]):
    """Positions in order, under keys that are made of tuples. A new key has none."""

    def __init__(self, shelf: Shelf, name: str) -> None:
        self._shelf, self._name = shelf, name
        self._tapes: dict[K, Tape[int]] = {}

    def __missing__(self, key: K) -> Tape[int]:
        tape = self._shelf.tape(f"{self._name}/{json.dumps(key)}", NUMBERS)
        self[key] = self._tapes[key] = tape
        return tape

    def add(self, key: K, position: int) -> None:
        (self._tapes[key] if key in self else self.__missing__(key)).append(position)

    def leave_out(self, struck: Collection[int]) -> None:
        """Read as if these, and no others, had never been added."""
        for key, tape in self._tapes.items():
            self[key] = rest if len(rest := Without(tape, struck)) < len(tape) else tape

    def snapshot(self) -> list[K]:
        return sorted((key for key, tape in self._tapes.items() if tape), key=repr)

    def restore(self, snapshot: list[Any]) -> None:
        for key in snapshot:
            self.__missing__(_as_tuples(key))


def _as_tuples(data: Any) -> Any:
    return tuple(map(_as_tuples, data)) if isinstance(data, list) else data


class FirstOutcomes:
    """How each test's rule first fared with an action, in one state of one episode or group."""

    def __init__(self, outcomes: Index[dict[str, bool]]) -> None:
        self._outcomes = outcomes
        self._last: tuple[Transition, str] | None = None

    def exchange(self, transition: Transition, test: str, held: bool) -> bool | None:
        """The first outcome in this situation, or None if that is this one."""
        if not self._last or self._last[0] is not transition:
            self._last = transition, _situation(transition)
        situation = self._last[1]
        outcomes: dict[str, bool] = self._outcomes.get(situation) or {}
        if (first := outcomes.get(test)) is None:
            self._outcomes[situation] = outcomes | {test: held}
        return first


def _situation(transition: Transition) -> str:
    state = transition.before
    patterns = (sorted(map(str, each)) for each in (state.unknown, state.complete))
    text = json.dumps([transition.trial, str(transition.action), state.listing(), *patterns])
    return blake2b(text.encode(), digest_size=12).hexdigest()
