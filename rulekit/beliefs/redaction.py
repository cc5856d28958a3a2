"""The past as it reads once some of its transitions have been struck. What is stored stays."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import starmap
from typing import overload

from rulekit.language.states import Transition


@dataclass(frozen=True, slots=True)
class Misread(Transition):
    """It still happened, but like a time-out it counts neither for a rule nor against one."""

    @property
    def is_evidence(self) -> bool:
        return False


class Redacted(Sequence[Transition]):
    """Transitions, of which those at the `struck` positions are `Misread`s."""

    def __init__(self, recorded: Sequence[Transition], struck: Container[int]) -> None:
        self._recorded, self._struck = recorded, struck

    def __len__(self) -> int:
        return len(self._recorded)

    @overload
    def __getitem__(self, index: int) -> Transition: ...
    @overload
    def __getitem__(self, index: slice) -> list[Transition]: ...
    def __getitem__(self, index: int | slice) -> Transition | list[Transition]:
        positions = range(len(self))
        if isinstance(index, slice):
            return list(map(self._read, positions[index], self._recorded[index]))
        return self._read(positions[index], self._recorded[index])

    def __iter__(self) -> Iterator[Transition]:
        return starmap(self._read, enumerate(self._recorded))

    def _read(self, position: int, transition: Transition) -> Transition:
        if position not in self._struck:
            return transition
        return Misread(*(getattr(transition, field.name) for field in fields(transition)))


class Without(Sequence[int]):
    """Positions in order, less the `struck` ones. It grows as they do."""

    def __init__(self, positions: Sequence[int], struck: Iterable[int]) -> None:
        self._positions = positions
        places = ((bisect_left(positions, at), at) for at in sorted(struck))
        left_out = (i for i, at in places if i < len(positions) and positions[i] == at)
        self._gaps = [index - earlier for earlier, index in enumerate(left_out)]
        """For each that is left out, how many are kept before it."""

    def __len__(self) -> int:
        return len(self._positions) - len(self._gaps)

    @overload
    def __getitem__(self, index: int) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> list[int]: ...
    def __getitem__(self, index: int | slice) -> int | list[int]:
        kept = range(len(self))[index]
        if isinstance(kept, range):
            return [self[each] for each in kept]
        return self._positions[kept + bisect_right(self._gaps, kept)]
