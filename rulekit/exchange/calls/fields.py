"""JSON as facts. docs/tool-calls.md states this mapping."""

from collections import Counter, abc
from dataclasses import dataclass, field
from itertools import islice

from rulekit.exchange.calls.envelopes import ACKNOWLEDGEMENTS
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.names import field_name, is_named_after, only_reads, snake_case
from rulekit.exchange.calls.values import Json, digest
from rulekit.language.facts import ANY, Fact, Pattern, Value, all_about, format_value

_MORE = ("has_more", "has_next", "has_next_page", "truncated", "is_truncated")
_NEXT = ("next_cursor", "next_page", "next_page_token", "next_token")


@dataclass
class Field:
    """All that is known of one field of one thing, its parts included. It is replaced whole."""

    facts: set[Fact] = field(default_factory=set)
    complete: set[Pattern] = field(default_factory=set)


Members = abc.Mapping[str, Json]
Scalars = dict[str, Value]
_Ids = abc.Set[tuple[str, Value]]

Fields = dict[tuple[Value, str], Field]
"""By the thing and the field's name."""


def of_arguments(call: str, arguments: dict[str, Json], mapping: Mapping) -> Field:
    """A request says nothing of the world, so every object in it is a part of the call."""
    writer, whole = _Writer(mapping, tool=None, given={}), Field()
    writer.part(whole, call, arguments)
    return whole


def of_result(tool: str, arguments: dict[str, Json], result: Json, mapping: Mapping) -> Fields:
    """The fields of the thing that a result describes, or else of the question that it answers."""
    given = {key: value for key, value in arguments.items() if isinstance(value, Value)}
    writer = _Writer(mapping, tool, given)
    members: dict[str, Json] = {} if result == "" else {tool: result}
    if isinstance(result, dict) and not writer.is_keyed_by_id(result):
        members = result
        if (thing := writer.described(tool, result, len(arguments))) is not None:
            is_receipt = writer.is_receipt(tool, result, thing)
            names = {"status": tool} if is_receipt else {}
            writer.thing(thing, {names.get(key, key): value for key, value in result.items()})
            return writer.fields
    # An id that names whatever has it would make each object of a listing the same thing.
    heritage = {key: value for key, value in given.items() if not writer.names_its_holder(key)}
    answers = {key: _inheriting(value, heritage) for key, value in members.items()}
    match list(arguments.items()):
        case []:
            writer.thing(tool, answers)
        case [(key, value)] if isinstance(value, Value) and _names_one(key, value, mapping):
            writer.thing(value, answers)
        case _ if answers:
            writer.thing(f"result_{digest([tool, arguments])}", {**given, **answers})
    return writer.fields


class _Writer:
    """`tool` gave the result that is written. It is None for arguments, which hold no things."""

    def __init__(self, mapping: Mapping, tool: str | None, given: Scalars) -> None:
        self.fields: Fields = {}
        self._mapping, self._tool, self._given = mapping, tool, given

    def thing(self, subject: Value, members: Members) -> None:
        """Other results may tell more of a thing, so only the fields given here are complete."""
        naming = [key for key, value in self.ids(members).items() if value == subject]
        own_key = max(naming, key=self._mapping.is_bare_id, default=None)
        is_page = _is_page(members)
        for key, value in members.items():
            if key != own_key:
                name = field_name(key)
                own = self.fields[subject, name] = Field()
                if not (_is_page(value) or (is_page and isinstance(value, list))):
                    own.complete = {Pattern(name, (subject, *[ANY] * n)) for n in _widths(value)}
                self._member(own, subject, name, value)

    def part(self, owner: Field, subject: Value, members: Members) -> None:
        owner.complete.add(all_about(subject))
        for key, value in members.items():
            self._member(owner, subject, field_name(key), value)

    def ids(self, members: Members) -> dict[str, Value]:
        found = ((key, v) for key, v in members.items() if self._mapping.is_id(key))
        return {key: v for key, v in found if isinstance(v, Value) and v != ""}

    def names_its_holder(self, key: str) -> bool:
        return self._mapping.is_named_id(key) or self._mapping.is_bare_id(key)

    def own_id(self, members: Members, context: str, shared: _Ids = frozenset()) -> Value | None:
        """The id of the object itself, and not of something that it refers to or `shared`."""
        ids = dict(i for i in self.ids(members).items() if i not in shared) if self._tool else {}
        keys = (
            *filter(self._mapping.is_named_id, ids),
            *filter(self._mapping.is_bare_id, ids),
            *(key for key in ids if is_named_after(context, key, anywhere=context == self._tool)),
        )
        return ids[keys[0]] if keys else None

    def described(self, tool: str, result: dict[str, Json], arguments: int) -> Value | None:
        """The thing whose fields a result gives, if it is about one."""
        given, candidates = self._given, [self.own_id(result, tool)]
        # With further arguments, a list may be filtered, and so is no field of the thing.
        filtered = [key for key, v in result.items() if isinstance(v, list) and arguments != 1]
        if arguments and only_reads(tool) and any(tool.endswith(snake_case(k)) for k in filtered):
            return None
        if not filtered:
            first = self.ids(dict(islice(result.items(), 1)))
            candidates += [self.own_id(given, tool), *first.values(), *self.ids(given).values()]
        return next((each for each in candidates if each is not None), None)

    def is_receipt(self, tool: str, result: dict[str, Json], thing: Value) -> bool:
        """Whether a result's `status` says how the call went, and not how the thing stands."""
        ids, is_own = self.ids(self._given), self.own_id(result, tool) is not None
        if thing not in ids.values():
            return False
        is_acknowledged = str(result.get("status")).lower() in ACKNOWLEDGEMENTS
        if only_reads(tool):
            is_wrapper = any(isinstance(value, dict | list) for value in result.values())
            return is_acknowledged and is_wrapper and not is_own
        is_guess = len(ids) > 1 and not is_own and self.own_id(ids, tool) is None
        return is_acknowledged or is_guess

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
        if not isinstance(value, list):
            return [] if value is None else [self._value(owner, path, context, value, frozenset())]
        shared = self._shared_ids(value, context)
        return [
            self._value(owner, f"{path}[{i}]", context, element, shared)
            for i, element in enumerate(value)
            if element is not None
        ]

    def _shared_ids(self, elements: list[Json], context: str) -> _Ids:
        """The ids that name no object of a list: what unlike ones have, and what it lists for."""
        objects = [element for element in elements if isinstance(element, dict)]
        uses = Counter(id for each in objects for id in self.ids(each).items())
        if len(uses) < uses.total():  # a thing may well be listed twice
            unlike = {digest(each): each for each in objects}.values()
            uses = Counter(id for each in unlike for id in self.ids(each).items())
        asked = (
            (key, value)
            for key, value in self._given.items()
            if not (self.names_its_holder(key) or is_named_after(context, key, anywhere=False))
        )
        return {*asked, *(id for id, n in uses.items() if n > 1)}

    def _value(self, owner: Field, path: str, context: str, value: Json, shared: _Ids) -> Value:
        assert value is not None
        if isinstance(value, list):
            owner.complete.add(all_about(path))
            items = self._values(owner, path, context, value)
            owner.facts.update(Fact("item", (path, item)) for item in items)
        elif not isinstance(value, dict):
            return value
        elif (own := self.own_id(value, context, shared)) is not None:
            self.thing(own, value)
            return own
        else:
            self.part(owner, path, value)
        return path


def _names_one(key: str, value: Value, mapping: Mapping) -> bool:
    """Whether an argument picks out a thing, as no amount does."""
    return isinstance(value, str) or mapping.is_id(key) or snake_case(key).endswith("number")


def _is_page(value: Members | Json) -> bool:
    """Whether an object says that there is more than it lists."""
    members = value.items() if isinstance(value, abc.Mapping) else ()
    return any(
        (snake_case(key) in _MORE and inner == "true")
        or (snake_case(key) in _NEXT and inner not in (None, "", "false"))
        for key, inner in members
    )


def _widths(value: Json) -> tuple[int, ...]:
    """How many arguments, after the subject, the facts of this value could have."""
    return (1, 2) if isinstance(value, dict | None) else (1,)


def _inheriting(value: Json, given: Scalars) -> Json:
    """The objects of a listing, each with those arguments of the call that it does not repeat."""
    if isinstance(value, list):
        return [{**given, **v} if isinstance(v, dict) else _inheriting(v, given) for v in value]
    return value
