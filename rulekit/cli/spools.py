"""Rows that must wait until a command has succeeded, and may be too many to hold."""

import pickle
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from rulekit.exchange.sources import writing_temporarily

_T = TypeVar("_T")

_IN_MEMORY = 1 << 24  # bytes


class Spool(Generic[_T]):
    """Add all the rows, and then go over them as often as need be, one reading at a time."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._batches = self._rows = 0

    def extend(self, rows: list[_T]) -> None:
        with writing_temporarily():
            pickle.dump(rows, self._file)
            self._file.flush()
        self._batches, self._rows = self._batches + 1, self._rows + len(rows)

    def __len__(self) -> int:
        return self._rows

    def __iter__(self) -> Iterator[_T]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._file)

    def close(self) -> None:
        self._file.close()
