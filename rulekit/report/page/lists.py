"""Lists as the page holds them: each text written once, and no list without an end."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar

from rulekit.language.facts import Value
from rulekit.language.states import State
from rulekit.report.page.text import shown

T = TypeVar("T")

_REMEMBERED = 1 << 16  # texts, since a state is much like the one before


class Lister:
    """It keeps at most `limit` items of a list, or all without one, and counts both."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self._text = lru_cache(_REMEMBERED)(shown)
        self.texts: dict[str, int] = {}
        """Each text that a list refers to, and its number."""
        self.kept = self.total = 0

    def abridged(self, items: Sequence[T]) -> dict[str, Any]:
        kept = items[: self.limit]
        self.kept, self.total = self.kept + len(kept), self.total + len(items)
        return {"items": kept, "more": len(items) - len(kept)}

    def state(self, state: State, things: set[Value]) -> dict[str, Any]:
        """Facts about these `things`, or about none, come first. `about` says how many they are."""
        near: list[str] = []
        far: list[str] = []
        for facts, sign in ((state.true, ""), (state.false, "not ")):
            for fact in facts:
                is_far = fact.args and things.isdisjoint(fact.args)
                (far if is_far else near).append(sign + self._text(fact))
        return {
            "facts": self.numbered([*sorted(near), *sorted(far)]),
            "about": len(near),
            "unknown": self.numbered(sorted(map(shown, state.unknown))),
            "complete": self.numbered(sorted(map(shown, state.complete))),
        }

    def numbered(self, texts: list[str]) -> dict[str, Any]:
        """Like `abridged`, with each text as its number."""
        listed = self.abridged(texts)
        numbers = [self.texts.setdefault(text, len(self.texts)) for text in listed["items"]]
        return listed | {"items": numbers}
