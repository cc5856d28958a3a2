"""A dictionary that keeps no more than its recent keys in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

T = TypeVar("T")

_REMEMBERED = 4096


class Index(Mapping[str, T]):
    """Values are JSON data other than None. One that is changed in place must be set again.

    Looking a key up is cheap, but going through them all reads the whole shelf.
    """

    def __init__(
        self, fetch: Callable[[str], T | None], shelved: Callable[[], Iterable[str]]
    ) -> None:
        self._fetch, self._shelved = fetch, shelved
        self.unsaved: dict[str, T] = {}
        self._fetched: dict[str, T | None] = {}

    def get(self, key: str, default: Any = None) -> Any:
        if (value := self.unsaved.get(key)) is not None:
            return value
        if key not in self._fetched:
            if len(self._fetched) >= _REMEMBERED:
                self._fetched.clear()
            self._fetched[key] = self._fetch(key)
        return default if (value := self._fetched[key]) is None else value

    def __getitem__(self, key: str) -> T:
        value: T | None = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: T) -> None:
        self.unsaved[key] = value

    def __iter__(self) -> Iterator[str]:
        recent = dict(self.unsaved)
        yield from (key for key in self._shelved() if key not in recent)
        yield from recent

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    def settle(self) -> None:
        """Everything is on the shelf now."""
        self._fetched, self.unsaved = dict(self.unsaved), {}
