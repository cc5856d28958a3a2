"""What rules, the other blocks and whole programs share: each works things out only once.

They are the keys of the engine's caches, and so are hashed and compared at every step.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import fields
from functools import cache, cached_property
from operator import attrgetter
from typing import Any


class Block:
    """The base of a `dataclass(frozen=True, slots=True, eq=False)` with cached properties.

    The fields are slots, and all that is cached is in this class's `__dict__`. Such a dataclass
    copies and pickles only its fields, so a hash never reaches a process in which it is wrong.
    """

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Block) or type(other) is not type(self):
            return NotImplemented
        if self._compared is not other._compared:
            if self._compared != other._compared:
                return False
            vars(other)["_compared"] = self._compared  # the next comparison is by identity
        return True

    def __str__(self) -> str:
        return self._text

    @abstractmethod  # for mypy alone: an `ABC` would slow every comparison down
    def _write(self) -> str:
        """Its text, as a rules file has it."""

    @cached_property
    def _text(self) -> str:
        return self._write()

    @cached_property
    def _hash(self) -> int:
        return hash(self._compared)

    @cached_property
    def _compared(self) -> object:
        kind: type = type(self)
        return _getter(kind)(self)


@cache
def _getter(kind: Any) -> Callable[[Block], object]:
    return attrgetter(*(each.name for each in fields(kind) if each.compare))
