"""A live episode, and which one the running thread or task is in."""

import secrets
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from rulekit.errors import InputError
from rulekit.exchange.calls.conversation import Conversation, Pending
from rulekit.exchange.calls.mapping import Mapping
from rulekit.language.facts import Fact

_ENTERED: ContextVar[tuple["LiveEpisode", ...]] = ContextVar("rulekit_episodes", default=())


class LiveEpisode:
    """Enter it with `with`, as often and from as many threads and tasks as need be.

    `name` is what the ledger calls it. One that the user gave is kept, so that what shaped an
    episode still counts after a restart. Only the guard's worker touches `conversation` and
    `vetoed`, which holds the calls whose latest check was a veto.
    """

    def __init__(
        self, owner: object, mapping: Mapping, label: str | int | None, group: str | int | None
    ) -> None:
        if any(type(each) not in (str, int, type(None)) for each in (label, group)):
            raise InputError("an episode and its group are named by a string or a whole number")
        unique = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
        self.name = unique if label is None else str(label)
        self.group = label if group is None else group
        self.vetoed: set[Fact] = set()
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
