"""A text with its names taken out, and a report with the same names taken out.

"In the box 1 is a pen 1, and a cd 2." has the shape "In the {x1} is a {x2}.", in which `x1` holds
one name and `x2` two. Finding it takes one pass over the words, and no template is consulted.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TypeVar

from rulekit.language.facts import Fact, Pattern
from rulekit.language.reports import Report
from rulekit.llm.entries import name_of

Names = tuple[str, ...]
Stated = TypeVar("Stated", Fact, Pattern)

ANY_COMMAND = "> {x1}\n"

_MAX_WORDS = 5  # in a name
_WORD = re.compile(r"\w+")
_NUMBERED = re.compile(r"[^\W\d]\w*(?:(?<=\d)|(?<!\d) \d++)(?!\w|[.,]\d)")
_SEPARATOR = re.compile(r"(?:, |,? and )(?:an? |the |some )?")


@dataclass(frozen=True, slots=True)
class Shape:
    """`text` has `{x1}`, `{x2}` and so on for the `slots`. A name that recurs has one slot."""

    text: str
    slots: tuple[Names, ...]

    @classmethod
    def of(cls, text: str, known: Container[str]) -> "Shape":
        """A name is one of the `known` ones, or is numbered: "lamp 1", "key_3"."""
        lines = (" ".join(line.split()) for line in text.splitlines())
        text = "\n".join(filter(None, lines))
        parts: list[str] = []
        slots: dict[Names, str] = {}
        position = 0
        for start, end, names in _lists(text, known):
            slot = slots.setdefault(names, slot_name(len(slots)))
            parts += _escaped(text[position:start]), f"{{{slot}}}"
            position = end
        return cls("".join([*parts, _escaped(text[position:])]), tuple(slots))

    def for_any_command(self, text: str) -> "Shape | None":
        """The whole command of the text as one slot, provided that the answer names nothing."""
        answer = answer_in(self.text)
        if answer == self.text or "{x" in answer:
            return None
        command = text.strip().splitlines()[0].removeprefix(">")
        return Shape(ANY_COMMAND + answer, ((" ".join(command.split()),),))

    def abstract(self, report: Report) -> Report | None:
        """The report in terms of slots, or None if filling those in would not give it back.

        That is so if the members of a list fare differently, or a name is in two slots.
        """
        slot_of = {name: slot_name(i) for i, names in enumerate(self.slots) for name in names}
        if len(slot_of) < sum(len(set(names)) for names in self.slots):
            return None
        general = _replaced(report, {name: (slot,) for name, slot in slot_of.items()})
        return general if self.fill(general) == report else None

    def fill(self, general: Report) -> Report | None:
        """A fact about a list holds of each member. None if a fact would pair up two lists."""
        names = {slot_name(i): names for i, names in enumerate(self.slots)}
        lists = {slot for slot in names if len(names[slot]) > 1}
        stated: list[Fact | Pattern] = [*general.true, *general.false]
        if any(len(lists.intersection(fact.args)) > 1 for fact in stated):
            return None
        return _replaced(general, names)


def slot_name(index: int) -> str:
    return f"x{index + 1}"


def answer_in(shape: str) -> str:
    """What follows the command, if there is one."""
    return (shape.startswith(">") and shape.partition("\n")[2]) or shape


def is_numbered(name: str) -> bool:
    return any(_NUMBERED.fullmatch(spelling) for spelling in (name.replace("_", " "), name))


def _lists(text: str, known: Container[str]) -> Iterator[tuple[int, int, Names]]:
    start = end = 0
    names: list[str] = []
    for first, last in _names(text, known):
        if names and not _SEPARATOR.fullmatch(text, end, first):
            yield start, end, tuple(names)
            names = []
        start, end = start if names else first, last
        names.append(name_of(text[first:last]))
    if names:
        yield start, end, tuple(names)


def _names(text: str, known: Container[str]) -> Iterator[tuple[int, int]]:
    """Where each name starts and ends. Of two that start together, the longer one is taken."""
    words, position = list(_WORD.finditer(text)), 0
    for index, word in enumerate(words):
        if (start := word.start()) < position:
            continue
        stops = (later.end() for later in words[index : index + _MAX_WORDS])
        ends = [stop for stop in stops if name_of(text[start:stop]) in known]
        if numbered := _NUMBERED.match(text, start):
            ends.append(numbered.end())
        if ends:
            position = max(ends)
            yield start, position


def _escaped(words: str) -> str:
    return words.replace("{", "{{").replace("}", "}}")


def _replaced(report: Report, values: Mapping[str, Sequence[str]]) -> Report:
    def each(facts: frozenset[Stated]) -> Iterator[Stated]:
        for fact in facts:
            keys = [
                key for key in dict.fromkeys(fact.args) if isinstance(key, str) and key in values
            ]
            for chosen in product(*(values[key] for key in keys)):
                binding: dict[object, str] = dict(zip(keys, chosen, strict=True))
                yield fact._replace(args=tuple(binding.get(arg, arg) for arg in fact.args))

    return Report(frozenset(each(report.true)), frozenset(each(report.false)), report.ok)
