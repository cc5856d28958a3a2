"""JSON as facts. docs/tool-calls.md states this mapping."""

from collections import abc
from dataclasses import dataclass, field
from itertools import islice

from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.names import field_name, is_named_after, snake_case
from rulekit.exchange.calls.values import Json, digest
from rulekit.language.facts import ANY, Fact, Pattern, Value, all_about, format_value


@dataclass
class Field:
    """All that is known of one field of one thing, its parts included. It is replaced whole."""

    facts: set[Fact] = field(default_factory=set)
    complete: set[Pattern] = field(default_factory=set)


Members = abc.Mapping[str, Json]
Scalars = dict[str, Value]

Fields = dict[tuple[Value, str], Field]
"""By the thing and the field's name."""


def of_arguments(call: str, arguments: dict[str, Json], mapping: Mapping) -> Field:
    """A request says nothing of the world, so every object in it is a part of the call."""
    writer, whole = _Writer(mapping, tool=None), Field()
    writer.part(whole, call, arguments)
    return whole


def of_result(tool: str, arguments: dict[str, Json], result: Json, mapping: Mapping) -> Fields:
    """The fields of the thing that a result describes, or else of the question that it answers."""
    writer = _Writer(mapping, tool)
    given = {key: value for key, value in arguments.items() if isinstance(value, Value)}
    members: dict[str, Json] = {} if result == "" else {tool: result}
    if isinstance(result, dict) and not writer.is_keyed_by_id(result):
        members = result
        if (thing := writer.described(tool, given, result)) is not None:
            writer.thing(thing, result)
            return writer.fields
    answers = {key: _inheriting(value, given) for key, value in members.items()}
    match list(arguments.items()):
        case []:
            writer.thing(tool, answers)
        case [(key, value)] if isinstance(value, str) or key in writer.ids(given):
            writer.thing(given[key], answers)
        case _ if answers:
            writer.thing(f"result_{digest([tool, arguments])}", {**given, **answers})
    return writer.fields


class _Writer:
    """`tool` gave the result that is written. It is None for arguments, which hold no things."""

    def __init__(self, mapping: Mapping, tool: str | None) -> None:
        self.fields: Fields = {}
        self._mapping, self._tool = mapping, tool

    def thing(self, subject: Value, members: Members) -> None:
        """Other results may tell more of a thing, so only the fields given here are complete."""
        for key, value in members.items():
            name = field_name(key)
            if value != subject or not self._mapping.is_id(key):
                own = self.fields[subject, name] = Field()
                own.complete = {Pattern(name, (subject, *[ANY] * n)) for n in _widths(value)}
                self._member(own, subject, name, value)

    def part(self, owner: Field, subject: Value, members: Members) -> None:
        owner.complete.add(all_about(subject))
        for key, value in members.items():
            self._member(owner, subject, field_name(key), value)

    def ids(self, members: Members) -> dict[str, Value]:
        found = ((key, v) for key, v in members.items() if self._mapping.is_id(key))
        return {key: v for key, v in found if isinstance(v, Value) and v != ""}

    def own_id(self, members: Members, context: str) -> Value | None:
        """The id of the object itself, and not of something that it refers to."""
        ids = self.ids(members) if self._tool else {}
        keys = (
            *filter(self._mapping.is_named_id, ids),
            *(key for key in ids if snake_case(key) in ("id", "uuid")),
            *(key for key in ids if is_named_after(context, key, anywhere=context == self._tool)),
        )
        return ids[keys[0]] if keys else None

    def described(self, tool: str, given: Scalars, result: dict[str, Json]) -> Value | None:
        """The thing whose fields a result gives, if it is about one."""
        candidates = [self.own_id(result, tool)]
        # With further arguments, a list may be filtered, and so is no field of the thing.
        if len(given) == 1 or not any(isinstance(value, list) for value in result.values()):
            first = self.ids(dict(islice(result.items(), 1)))
            candidates += [self.own_id(given, tool), *first.values(), *self.ids(given).values()]
        return next((each for each in candidates if each is not None), None)

    def is_keyed_by_id(self, members: dict[str, Json]) -> bool:
        return bool(self._tool and members) and all(
            isinstance(inner, dict) and (key in inner.values() or any(map(str.isdigit, key)))
            for key, inner in members.items()
        )

    def _member(self, owner: Field, subject: Value, name: str, value: Json) -> None:
        path = f"{subject if isinstance(subject, str) else format_value(subject)}.{name}"
        if isinstance(value, dict) and self.is_keyed_by_id(value):
            for key, inner in value.items():
                assert isinstance(inner, dict)
                # JSON writes the key of order 7 as "7", and its id as 7.
                thing = next((v for v in self.ids(inner).values() if str(v) == key), key)
                owner.facts.add(Fact(name, (subject, thing)))
                self.thing(thing, inner)
        elif isinstance(value, dict) and self.own_id(value, name) is None:
            for key, inner in value.items():
                values = self._values(owner, f"{path}.{key}", key, inner)
                owner.facts.update(Fact(name, (subject, key, each)) for each in values)
        else:
            values = self._values(owner, path, name, value)
            owner.facts.update(Fact(name, (subject, each)) for each in values)

    def _values(self, owner: Field, path: str, context: str, value: Json) -> list[Value]:
        """What stands for a value, or for each element of a list."""
        elements = enumerate(value) if isinstance(value, list) else [(None, value)]
        return [
            self._value(owner, path if i is None else f"{path}[{i}]", context, element)
            for i, element in elements
            if element is not None
        ]

    def _value(self, owner: Field, path: str, context: str, value: Json) -> Value:
        assert value is not None
        if isinstance(value, list):
            owner.complete.add(all_about(path))
            items = self._values(owner, path, context, value)
            owner.facts.update(Fact("item", (path, item)) for item in items)
        elif not isinstance(value, dict):
            return value
        elif (own := self.own_id(value, context)) is not None:
            self.thing(own, value)
            return own
        else:
            self.part(owner, path, value)
        return path


def _widths(value: Json) -> tuple[int, ...]:
    """How many arguments, after the subject, the facts of this value could have."""
    return (1, 2) if isinstance(value, dict | None) else (1,)


def _inheriting(value: Json, given: Scalars) -> Json:
    """The objects of a listing, each with those arguments of the call that it does not repeat."""
    if isinstance(value, list):
        return [{**given, **v} if isinstance(v, dict) else _inheriting(v, given) for v in value]
    return value
