"""What the engine asks of a record that only grows. A list will do; a ledger brings its own."""

from collections.abc import Iterator
from typing import Protocol, TypeVar, overload

T = TypeVar("T")


class Growing(Protocol[T]):
    def append(self, item: T, /) -> None: ...

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[T]: ...

    @overload
    def __getitem__(self, index: int, /) -> T: ...
    @overload
    def __getitem__(self, index: slice, /) -> list[T]: ...
