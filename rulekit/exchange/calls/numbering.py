"""Things that are numbered from 1, so that a ticket and a user may have the same id.

In an episode, a number stands for the first kind of thing that it is seen to be the id of. Any
other kind of thing with that number is spelt out, as `"user 7"`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.names import is_named_after, main_words, only_reads
from rulekit.exchange.calls.values import Json
from rulekit.language.facts import Value

Kind = str | None
"""A noun such as `ticket`, or None where nothing says what a thing is."""

_Members = dict[str, Json]

_SERIAL = re.compile(r"[0-9]{1,6}")  # longer numbers do not coincide by chance
_PLURAL = re.compile(r"(?:(?<=ch|sh|ss)|(?<=x))es$|(?<![su])s$")
_MAKING = ("create_", "add_")
_VAGUE = {"id", "data", "result", "detail", "info", "record", "row", "value", "node"}


class Numbering:
    """Respells the ids in the calls and results of one episode."""

    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._owners: dict[Value, str] = {}
        self._kinds: set[Kind] = set()

    def in_call(self, tool: str, arguments: _Members) -> _Members:
        """Changes nothing in the numbering."""
        kinds = {*self._kinds, *self._subjects(tool, arguments)}
        # The `id` in `add_comment` or `list_comments` is that of what the comments are on.
        is_indirect = tool.startswith(_MAKING) or bool(_PLURAL.search(tool))
        kind = None if is_indirect else self._known_kind(tool, arguments)
        return self._respelt_members(arguments, kind, kinds)

    def in_result(self, tool: str, arguments: _Members, result: Json) -> Json:
        kind = self._kind_returned(tool, arguments, result)
        for each, id in (*self._subjects(tool, arguments).items(), *self._things(result, kind)):
            if each and isinstance(id, Value):
                self._kinds.add(each)
                self._owners.setdefault(id, each)
        return self._respelt(result, kind, self._kinds)

    def _subjects(self, tool: str, arguments: _Members) -> dict[Kind, Json]:
        """The ids that a tool is named after."""
        keys = (key for key in self._ids(arguments) if is_named_after(tool, key, anywhere=True))
        return {_kind(key): arguments[key] for key in keys}

    def _known_kind(self, tool: str, arguments: _Members) -> Kind:
        """The last of the kinds seen so far that a tool is named after."""
        kinds = {*self._kinds, *self._subjects(tool, arguments)}
        named = map(_kind, reversed(main_words(tool)))
        return next((kind for kind in named if kind in kinds), None)

    def _kind_returned(self, tool: str, arguments: _Members, result: Json) -> Kind:
        """`get_user` returns a user, but `get_balance` whatever has a balance as its field."""
        noun, known = _kind(tool), self._known_kind(tool, arguments)
        if not isinstance(result, dict) or self._is_listing(result):
            return noun
        if noun in (_kind(key) for key in result if not self._mapping.is_id(key)):
            return known
        return noun if tool.startswith(_MAKING) or (only_reads(tool) and not known) else known

    def _kind_under(self, key: str, members: _Members, kind: Kind) -> Kind:
        """`data` and `items` only wrap what a tool returns, unless they are fields of a thing."""
        is_wrapper = _kind(key) in (None, "item") and not self._own_ids(members, kind)
        return kind if is_wrapper and isinstance(members[key], dict | list) else _kind(key)

    def _is_listing(self, result: _Members) -> bool:
        lists = (key for key, value in result.items() if isinstance(value, list))
        return not self._ids(result) and any(_kind(key) in (None, "item") for key in lists)

    def _ids(self, members: _Members) -> list[str]:
        return [key for key in members if self._mapping.is_id(key)]

    def _own_ids(self, members: _Members, kind: Kind) -> list[str]:
        return [k for k in self._ids(members) if self._mapping.is_bare_id(k) or _kind(k) == kind]

    def _things(self, value: Json, kind: Kind) -> Iterator[tuple[Kind, Json]]:
        """The objects that have an id of their own, outermost first."""
        if isinstance(value, list):
            yield from (thing for each in value for thing in self._things(each, kind))
        elif isinstance(value, dict):
            yield from ((kind, value[key]) for key in self._own_ids(value, kind))
            for key, inner in value.items():
                if isinstance(inner, dict | list):
                    yield from self._things(inner, self._kind_under(key, value, kind))

    def _respelt(self, value: Json, kind: Kind, kinds: set[Kind]) -> Json:
        """The numbers in a list are ids if the list is named after a kind."""
        if isinstance(value, list):
            return [self._respelt(self._spelt(each, kind, kinds), kind, kinds) for each in value]
        return self._respelt_members(value, kind, kinds) if isinstance(value, dict) else value

    def _respelt_members(self, members: _Members, kind: Kind, kinds: set[Kind]) -> _Members:
        respelt: _Members = {}
        for key, value in members.items():
            if isinstance(value, dict | list):
                value = self._respelt(value, self._kind_under(key, members, kind), kinds)
            elif self._mapping.is_id(key):
                own = kind if self._mapping.is_bare_id(key) else _kind(key)
                value = self._spelt(value, own, kinds)
            # In a map keyed by id, the key follows the id.
            is_rekeyed = isinstance(value, dict) and f"{kind} {key}" in value.values()
            respelt[f"{kind} {key}" if is_rekeyed else key] = value
        return respelt

    def _spelt(self, id: Json, kind: Kind, kinds: set[Kind]) -> Json:
        """A kind that is not among `kinds` may be another word for one, as `owner` is."""
        if not (kind and kind in kinds and isinstance(id, Value)):
            return id
        is_taken = self._owners.get(id, kind) != kind and _SERIAL.fullmatch(str(id))
        return f"{kind} {id}" if is_taken else id


@lru_cache(maxsize=4096)
def _kind(name: str) -> Kind:
    """The noun that a name is about: `ticket` in `list_open_tickets` and in `parent_ticket_id`."""
    nouns = (_PLURAL.sub("", re.sub("ies$", "y", word)) for word in reversed(main_words(name)))
    return next((n for n in nouns if n.isalpha() and n not in _VAGUE and not only_reads(n)), None)
