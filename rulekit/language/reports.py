"""What one observation says."""

from collections.abc import Iterable
from dataclasses import dataclass

from rulekit.language.facts import Fact, Pattern
from rulekit.language.states import as_fact, without_negation


@dataclass(frozen=True, slots=True)
class Report:
    """Facts seen to hold, facts seen not to, and whether the action worked. All else is unsaid.

    A pattern in `false` stands for every match that is not in `true`. So the whole contents of a
    box are `in(key_1, box_1)` and `not in(_, box_1)`.
    """

    true: frozenset[Fact] = frozenset()
    false: frozenset[Pattern] = frozenset()
    ok: bool | None = None

    @classmethod
    def of(cls, facts: Iterable[str | Fact] = (), ok: bool | None = None) -> "Report":
        """`Report.of(["holding(egg_1)", "not in(egg_1, _)"], ok=True)`"""
        true, false = set(), set()
        for fact in facts:
            if isinstance(fact, str) and (denied := without_negation(fact)):
                false.add(Pattern.parse(denied))
            else:
                true.add(as_fact(fact))
        return cls(frozenset(true), frozenset(false), ok)

    def listing(self) -> list[str]:
        """The inverse of `of`."""
        return sorted(map(str, self.true)) + sorted(f"not {pattern}" for pattern in self.false)
