"""A list that only grows, and keeps no more than its end in memory."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import eq
from typing import Any, TypeVar, overload

from rulekit.beliefs.storage.packing import Packing
from rulekit.engine.growing import Growing

T = TypeVar("T")
U = TypeVar("U")

_OPEN_PAGES = 8

Fetch = Callable[[int, Callable[[Any], list[Any]], int], list[Any]]
"""Given a page's number, how to unpack it and how many items it must have: those items."""


class Tape(Sequence[T]):
    """It reads like a list and equals one. Older items come back from a shelf, page by page.

    A later copy of a page only ever has more items, so any reader can use the latest.
    """

    def __init__(self, packing: Packing[T], fetch: Fetch, length: int) -> None:
        self.packing, self._fetch = packing, fetch
        self._saved = self._start = length
        self._end: list[T] = []
        """The items from `_start` on."""
        self._pages: OrderedDict[int, list[T]] = OrderedDict()
        self._picked: OrderedDict[int, T] = OrderedDict()

    def append(self, item: T) -> None:
        self._end.append(item)

    def extend(self, items: Iterable[T]) -> None:
        self._end += items

    def __len__(self) -> int:
        return self._start + len(self._end)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            if step != 1:
                return [self[each] for each in range(start, stop, step)]
            return list(chain.from_iterable(self._runs(start, stop)))
        if index >= self._start:
            return self._end[index - self._start]
        if index < 0:
            return self[range(len(self))[index]]
        if index not in self._picked:
            page, place = divmod(index, self.packing.page)
            self._picked[index] = self._page(page)[place]
        return _touch(self._picked, index, self.packing.at_hand)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self._runs(0, len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tape | list):
            return NotImplemented
        return len(self) == len(other) and all(map(eq, self, other))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has no shelf to read from, so it is a plain list."""
        return list, (), None, iter(self)

    def unsaved_pages(self) -> Iterator[tuple[int, Any]]:
        size, length = self.packing.page, len(self)
        for start in range(self._saved // size * size, length if length > self._saved else 0, size):
            yield start // size, self.packing.pack(self[start : start + size])

    def settle(self) -> None:
        """Everything is on the shelf now, so let go of all but the latest items."""
        if self._saved < len(self):
            self._saved = len(self)
            self._end = self._end[-self.packing.at_hand :]
            self._start = self._saved - len(self._end)
            self._pages.clear()  # the last one may have grown

    def _runs(self, start: int, stop: int) -> Iterator[list[T]]:
        while start < min(stop, self._start):
            page, place = divmod(start, self.packing.page)
            run = self._page(page)[place : place + min(stop, self._start) - start]
            start += len(run)
            yield run
        if start < stop:
            yield self._end[start - self._start : stop - self._start]

    def _page(self, number: int) -> list[T]:
        if number not in self._pages:
            size = self.packing.page
            least = min(size, self._start - number * size)
            self._pages[number] = self._fetch(number, self.packing.unpack, least)
        return _touch(self._pages, number, _OPEN_PAGES)


class Mapped(Sequence[U]):
    """A function of each item of a sequence, worked out only when it is asked for."""

    def __init__(self, function: Callable[[T], U], items: Sequence[T] | Growing[T]) -> None:
        self._function: Callable[[Any], U] = function
        self._items: Sequence[Any] | Growing[Any] = items

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> U: ...
    @overload
    def __getitem__(self, index: slice) -> list[U]: ...
    def __getitem__(self, index: int | slice) -> U | list[U]:
        if isinstance(index, slice):
            return list(map(self._function, self._items[index]))
        return self._function(self._items[index])

    def __iter__(self) -> Iterator[U]:
        return map(self._function, self._items)


def _touch(cache: OrderedDict[int, T], key: int, room: int) -> T:
    cache.move_to_end(key)
    if len(cache) > room:
        cache.popitem(last=False)
    return cache[key]
