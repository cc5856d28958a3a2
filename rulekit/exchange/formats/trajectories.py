"""Trajectories of planning domains, as AMLGym, NOLAM and OffLAM write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Format, Reading, Step, Transcript
from rulekit.language.facts import MAX_ARGUMENTS, Fact, Value, excerpt, is_name, parse_number
from rulekit.language.states import UNOBSERVED, State

_HEADING = r"\(\s*:?(?:trajectory|observation)\s*(?=[(;)])"
_START = re.compile(rf"(?:\s|;.*)*+{_HEADING}", re.IGNORECASE)
_NEXT = re.compile(rf";.*|({_HEADING})", re.IGNORECASE)
_TOKEN = re.compile(r"\n|;.*|[()]|[^\s();\ufeff]+")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MAX_DEPTH = 10


class _List(NamedTuple):
    place: str
    parts: list["_List | str"]

    @property
    def head(self) -> str:
        return self.parts[0].lower() if self.parts and isinstance(self.parts[0], str) else ""


class Trajectories(Format):
    """An unlisted fact is false in a `trajectory`, and unknown in an `observation`."""

    name = "pddl"

    def recognizes_text(self, start: str, reading: Reading) -> bool:
        return bool(_START.match(start))

    def read_text(self, text: str, file: str, reading: Reading) -> Iterator[Transcript]:
        starts = [found.start() for found in _NEXT.finditer(text) if found[1]]
        names, line = _Names(), 1
        for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
            with reading.at(f"{file}:{line}"):
                for trace in _parse(text[start:end], file, line):
                    yield Transcript(trace.place, _steps(trace, names))
            line += text.count("\n", start, end)


def _parse(text: str, file: str, line: int) -> list[_List]:
    """The trace that a text is, or none if it is blank."""
    whole = _List(file, [])
    stack = [whole]
    for token in _TOKEN.findall(text):
        if token == "\n" or token[0] == ";":
            line += token == "\n"
        elif len(stack) == 1 and (token != "(" or whole.parts):
            raise InputError(f"{file}:{line}: {excerpt(token)} is outside any `(:trajectory ...)`")
        elif token == ")":
            stack.pop()
        elif token != "(":
            stack[-1].parts.append(token)
        elif len(stack) > _MAX_DEPTH:
            raise InputError(f"{stack[2].place}: a `)` is missing")
        else:
            stack.append(_List(f"{file}:{line}", []))
            stack[-2].parts.append(stack[-1])
    if len(stack) > 1:
        raise InputError(f"{stack[-1].place}: a `)` is missing, or the trace is cut short")
    return [part for part in whole.parts if isinstance(part, _List)]


def _steps(trace: _List, names: "_Names") -> list[Step]:
    """Nothing is known between two actions in a row, and an action that nobody saw is no step."""
    if (kind := trace.head.lstrip(":")) not in ("trajectory", "observation"):
        raise InputError(f"{trace.place}: expected `(:trajectory` or `(:observation`")
    steps: list[Step] = []
    state, is_open = UNOBSERVED, False
    for part in trace.parts[1:]:
        match part:
            case _List(head=":state" | ":init"):
                state = _state(part, names, is_partial=kind == "observation")
                if is_open:
                    steps[-1] = steps[-1]._replace(after=state)
                is_open = False
            case _List(head=":action", parts=[_] | [_, _List(parts=[])]):
                state, is_open = UNOBSERVED, False
            case _List(head=":action", parts=[_, _List() as action]):
                steps.append(Step(state, names.fact(action), UNOBSERVED, ok=True))
                state, is_open = UNOBSERVED, True
            case _List(head=":objects"):
                pass
            case _:
                place = part.place if isinstance(part, _List) else trace.place
                raise InputError(f"{place}: expected `(:state FACT ...)` or `(:action (NAME ...))`")
    return steps


def _state(state: _List, names: "_Names", *, is_partial: bool) -> State:
    true, false = set(), set()
    for literal in state.parts[1:]:
        match literal:
            case _List(head="not", parts=[_, _List() as denied]):
                false.add(names.fact(denied))
            case _List(head="=", parts=[_, _List() as term, str(n)]) if _NUMBER.fullmatch(n):
                name, args = names.fact(term)
                true.add(Fact(name, (*args, parse_number(n))))
            case _List():
                true.add(names.fact(literal))
            case _:
                raise InputError(f"{state.place}: {excerpt(literal)} is not a fact in brackets")
    if both := true & false:
        raise InputError(f"{state.place}: {excerpt(min(map(str, both)))} is both true and false")
    if is_partial:
        return State(frozenset(true), frozenset(false), UNOBSERVED.unknown)
    return State(frozenset(true))


class _Names:
    """PDDL ignores case. A name gets small letters and `_` for `-`; a value keeps its text."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._values: dict[str, Value] = {}

    def fact(self, atom: _List) -> Fact:
        words = [part for part in atom.parts if isinstance(part, str)]
        if not words or len(words) < len(atom.parts):
            raise InputError(f"{atom.place}: expected `(NAME OBJECT ...)`; is a `)` missing?")
        name = atom.head.replace("-", "_")
        if not is_name(name) or name == "not":
            raise InputError(f"{atom.place}: {excerpt(words[0])} is not a name")
        if (first := self._names.setdefault(name, atom.head)) != atom.head:
            raise InputError(f"{atom.place}: `{first}` and `{atom.head}` would both be `{name}`")
        if len(words) > MAX_ARGUMENTS:
            raise InputError(f"{atom.place}: `{name}` has too many arguments")
        return Fact(name, tuple(self._values.setdefault(w.lower(), w) for w in words[1:]))
