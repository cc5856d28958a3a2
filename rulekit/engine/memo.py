"""Answers that are kept from one call to the next, in bounded memory."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any

_OVERHEAD = 8  # what an entry weighs beside its contents


class Memo:
    """A map that starts afresh when it is full. Threads may share it.

    Starting afresh costs a few solver calls now and then, and leaves a look-up with no
    bookkeeping to do.
    """

    def __init__(self, capacity: int) -> None:
        self._entries: dict[Hashable, Any] = {}
        self.capacity, self._load, self._lock = capacity, 0, Lock()
        self.get: Callable[[Hashable], Any] = self._entries.get

    def __len__(self) -> int:
        return len(self._entries)

    def keep(self, key: Hashable, value: Any, weight: int) -> None:
        """`weight` is the entry's share of the capacity. What alone exceeds it is not kept."""
        weight += _OVERHEAD
        with self._lock:
            if weight > self.capacity:
                return
            self._load += weight
            if self._load > self.capacity:
                self._entries.clear()
                self._load = weight
            self._entries[key] = value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._load = 0
