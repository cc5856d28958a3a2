"""A live episode, and which one the running thread or task is in."""

import secrets
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from rulekit.errors import InputError
from rulekit.exchange.calls.conversation import Conversation, Pending
from rulekit.exchange.calls.mapping import Mapping

_ENTERED: ContextVar[tuple["LiveEpisode", ...]] = ContextVar("rulekit_episodes", default=())


class LiveEpisode:
    """Enter it with `with`, as often and from as many threads and tasks as need be.

    `name` is what the ledger calls it, which no other episode is called. Only the guard's worker
    touches `step` and `conversation`.
    """

    def __init__(
        self, owner: object, mapping: Mapping, label: str | int | None, group: str | int | None
    ) -> None:
        if any(type(each) not in (str, int, type(None)) for each in (label, group)):
            raise InputError("an episode and its group are named by a string or a whole number")
        stem = f"{datetime.now(UTC):%Y%m%d-%H%M%S}" if label is None else label
        self.name = f"{stem}-{secrets.token_hex(4)}"
        # One conversation that outlives a process is still one trial before the gate.
        self.group = label if group is None else group
        self.step = 0
        self.conversation = Conversation(mapping)
        self._owner = owner

    @classmethod
    def current(cls, owner: object) -> "LiveEpisode | None":
        """The innermost of the owner's episodes that this context has entered."""
        return next((each for each in reversed(_ENTERED.get()) if each._owner is owner), None)

    def __enter__(self) -> Self:
        _ENTERED.set((*_ENTERED.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        entered = list(_ENTERED.get())
        if self in entered:  # or a framework is leaving it in another context than it entered
            del entered[-1 - entered[::-1].index(self)]
            _ENTERED.set(tuple(entered))


@dataclass(slots=True)
class OpenCall:
    """A call between its check and its record."""

    episode: LiveEpisode
    pending: Pending
    is_recorded: bool = False
