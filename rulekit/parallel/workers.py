"""What every back end promises, and the order and bounds that those with workers share."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, Self, TypeVar

from rulekit.errors import RunError
from rulekit.parallel import tasks

Item = TypeVar("Item")
Result = TypeVar("Result")
Ticket = TypeVar("Ticket")

ATTEMPTS = 4
"""How often a task is begun before the deaths of its workers are blamed on it."""


class Workers:
    """The serial back end, whose behaviour the others keep. Closing stops what is under way."""

    size = 1
    """How many tasks can run at once."""

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], ahead: int | None = None
    ) -> Iterator[Result]:
        """The results in order, with each warning and error where a plain loop would have it.

        At most `ahead` items are taken before their results are, by default two for each worker.
        The function, items and results must pickle. A task may be run more than once.
        """
        return map(function, items)

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Remote(Workers, ABC, Generic[Ticket]):
    """Workers in other processes, which have only to carry bytes to `tasks.perform` and back."""

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], ahead: int | None = None
    ) -> Iterator[Result]:
        waiting: deque[Ticket] = deque()
        remaining = iter(items)
        while True:
            try:
                item = next(remaining)
            except StopIteration:
                break
            except Exception:
                # A plain loop would have met the earlier items, and their errors, first.
                while waiting:
                    yield self._result(waiting.popleft())
                raise
            waiting.append(self._submit(tasks.pack(function, item)))
            if len(waiting) >= (ahead or 2 * self.size):
                yield self._result(waiting.popleft())
        while waiting:
            yield self._result(waiting.popleft())

    def _result(self, ticket: Ticket) -> Any:
        return tasks.unpack(self._reply(ticket))

    @abstractmethod
    def _submit(self, task: bytes) -> Ticket: ...

    @abstractmethod
    def _reply(self, ticket: Ticket) -> bytes:
        """Wait for it. Raises `RunError` if it is not to be had."""


def lost(cause: str) -> RunError:
    return RunError(f"a task lost its worker {ATTEMPTS} times: {cause}")
