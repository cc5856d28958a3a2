"""Remembering the results of a function that is called for every fact of a log."""

from collections.abc import Callable
from typing import TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")

ROOM = 1 << 15
"""Results that one function keeps: enough for the facts of a log's recent episodes."""


class _Memo(dict[_K, _V]):
    def __init__(self, function: Callable[[_K], _V]) -> None:
        self._function = function

    def __missing__(self, key: _K) -> _V:
        if len(self) >= ROOM:
            self.clear()
        value = self[key] = self._function(key)
        return value


def remembered(function: Callable[[_K], _V]) -> Callable[[_K], _V]:
    """Like `lru_cache`, but it forgets all at once, and so a call costs only a look-up."""
    return _Memo(function).__getitem__
