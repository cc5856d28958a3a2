"""One way to read one shape, and how far the readings behind it let it reach."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rulekit.language.reports import Report
from rulekit.llm.templates.shapes import ANY_COMMAND, Names, Shape, answer_in, slot_name

REFUSED = Report(ok=False)

_FIRST_WORD = re.compile(r"[^\d ]*")


@dataclass(frozen=True, slots=True)
class Reach:
    """What may fill a slot: only what the readings would still show with any one left out."""

    kinds: frozenset[str] | None
    """None stands for every kind, once the kind has been seen not to matter."""

    takes_lists: bool

    @classmethod
    def of(cls, readings: Sequence[Names]) -> "Reach":
        kinds = [set(map(_kind, names)) for names in readings]
        seen = Counter(kind for each in kinds for kind in each)
        lone = max(sum(seen[kind] == 1 for kind in each) for each in kinds)
        repeated = frozenset(kind for kind in seen if seen[kind] > 1)
        lists = sum(len(names) > 1 for names in readings)
        return cls(None if len(seen) - lone > 1 else repeated, lists > 1)

    def admits(self, names: Names) -> bool:
        is_known = self.kinds is None or self.kinds.issuperset(map(_kind, names))
        return is_known and (self.takes_lists or len(names) == 1)

    def __str__(self) -> str:
        kinds = "anything" if self.kinds is None else " or ".join(sorted(self.kinds))
        return (kinds or "nothing yet") + ", one or more" * self.takes_lists


@dataclass(frozen=True)
class Template:
    """`readings` has the slots of each text of this shape that a model read in this way.

    Those that could not be put in terms of slots are kept under a `report` of None. They never
    answer, but count against the others.
    """

    text: str
    report: Report | None
    readings: tuple[tuple[Names, ...], ...]
    revoked: bool = False

    @cached_property
    def id(self) -> str:
        """It depends on the text and the report alone, so the same template has it again."""
        says = self.report and [self.report.listing(), self.report.ok]
        return hashlib.sha256(json.dumps([self.text, says]).encode()).hexdigest()[:8]

    @cached_property
    def reach(self) -> tuple[Reach, ...]:
        return tuple(map(Reach.of, zip(*self.readings, strict=True)))

    @property
    def is_for_any_command(self) -> bool:
        return self.text.startswith(ANY_COMMAND) and self.report == REFUSED

    def disputes(self, other: "Template") -> bool:
        """Whether the two say different things of texts that could be the same."""
        if self.report == other.report or answer_in(self.text) != answer_in(other.text):
            return False
        return self.text == other.text or self.is_for_any_command or other.is_for_any_command

    def apply(self, shape: Shape) -> Report | None:
        if self.report is None or (shape.text, len(shape.slots)) != (self.text, len(self.reach)):
            return None
        fits = all(map(Reach.admits, self.reach, shape.slots))
        return shape.fill(self.report) if fits else None

    def describe(self) -> Iterator[str]:
        """Labelled lines for a person."""
        yield from (f"text   {line}" for line in self.text.splitlines())
        if self.report is None:
            yield "facts  not the same for every name in a slot"
            return
        yield from (f"{slot_name(i):6} {reach}" for i, reach in enumerate(self.reach))
        yield f"facts  {', '.join(self.report.listing()) or 'none'}"
        yield f"ok     {json.dumps(self.report.ok)}"


def _kind(name: str) -> str:
    """`drawer` for `drawer_4`, and the verb for a command."""
    word = _FIRST_WORD.match(name)
    return (word and word[0].rstrip("_")) or name
