"""The facts that a model may report, and how it writes each one in JSON."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from rulekit.language.facts import Fact, Value, format_value, parse_number
from rulekit.language.vocabulary import NAMED, Vocabulary

TAG = "fact"
"""The key that names the fluent: `{"fact": "color", "thing": "key_1", "colour": "red"}`."""

_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,9})?")


@dataclass(frozen=True, slots=True)
class Slot:
    """One argument. It travels as a string, since a JSON number would be read as a float."""

    key: str
    type: str
    members: tuple[Value, ...]
    numeric: bool = False
    is_entity: bool = False

    @property
    def blank(self) -> str:
        """What stands for this argument in a prompt."""
        return "|".join(map(spell, self.members)) or f"<{self.type}>"

    def read(self, written: str) -> Value:
        """The value that a model means. Whether it is of this type is for `faults` to say."""
        if self.members:
            return next((m for m in self.members if spell(m) == written), written)
        if (self.numeric or self.type == "any") and _NUMBER.fullmatch(written):
            return parse_number(written)
        return written


@dataclass(frozen=True, slots=True)
class Form:
    """A fluent, or an entity type as a fluent of one argument."""

    name: str
    slots: tuple[Slot, ...]
    description: str

    def read(self, entry: dict[str, str]) -> Fact:
        return Fact(self.name, tuple(slot.read(entry[slot.key]) for slot in self.slots))

    def write(self, args: Iterable[Value]) -> dict[str, str]:
        written = {slot.key: spell(arg) for slot, arg in zip(self.slots, args, strict=True)}
        return {TAG: self.name} | written

    def __str__(self) -> str:
        """The line that teaches this form in a prompt."""
        blanks = (slot.blank for slot in self.slots)
        return f"{json.dumps(self.write(blanks), ensure_ascii=False)} {self.description}".strip()


def forms_of(vocabulary: Vocabulary, *, partial: bool = False) -> dict[str, Form]:
    """What to ask for, by name. Supertypes and value types follow from the rest, and are not.

    Nor is a `named` fluent asked of a partial text: the situation reads it from the names.
    """
    parents = {kind.parent for kind in vocabulary.types.values()}
    forms = {
        name: Form(name, (Slot("name", name, (), is_entity=True),), kind.description)
        for name, kind in vocabulary.types.items()
        if name not in parents and vocabulary.is_entity_type(name)
    }
    for name, fluent in vocabulary.fluents.items():
        if not (partial and fluent.trait == NAMED):
            types = [parameter.type for parameter in fluent.parameters]
            forms[name] = Form(name, _slots(vocabulary, types), fluent.description)
    return forms


def spell(value: Value) -> str:
    """A value as a model writes it: a string bare, a number in its digits."""
    return value if isinstance(value, str) else format_value(value)


def _slots(vocabulary: Vocabulary, types: list[str]) -> tuple[Slot, ...]:
    """Arguments go by the names of their types, and by position too if those would clash."""
    numbered = len({TAG, *types}) <= len(types)
    return tuple(
        Slot(
            f"{name}_{position}" if numbered else name,
            name,
            vocabulary.types[name].members if name in vocabulary.types else (),
            "number" in vocabulary.lineage(name),
            vocabulary.is_entity_type(name),
        )
        for position, name in enumerate(types, 1)
    )
