"""Trajectories of planning domains, as AMLGym, NOLAM and OffLAM write them."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Format, Reading, Step, Transcript
from rulekit.exchange.formats.signatures import LoggedName
from rulekit.exchange.lines import Line
from rulekit.language.facts import (
    ANY,
    MAX_ARGUMENTS,
    Fact,
    Pattern,
    Value,
    excerpt,
    is_name,
    parse_number,
)
from rulekit.language.states import UNOBSERVED, State

_HEADING = r"\(\s*+:?+(?i:trajectory|observation)\s*(?=[(;)])"
_START = re.compile(rf"(?:\s|;.*)*+{_HEADING}")
_NEXT = re.compile(rf";.*|{_HEADING}")
_TOKEN = re.compile(r"\n|;.*|[()]|[^\s();\ufeff]+")
_LITERAL = re.compile(r"\([^();]*+(?:\([^();]*+\)[^();]*+)?+\)")
_STATE = rf"\(:(?:state|init)(?:\s*+{_LITERAL.pattern})++\s*+\)"
_TOKEN_OR_STATE = re.compile(f"{_STATE}|{_TOKEN.pattern}")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MAX_DEPTH = 10


class _List(NamedTuple):
    """States are nearly all of a trace, so one that has only literals is left as its `text`."""

    file: str
    line: int
    parts: list["_List | str"]
    text: str = ""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def head(self) -> str:
        return self.parts[0].lower() if self.parts and isinstance(self.parts[0], str) else ""


class Trajectories(Format):
    """An unlisted fact is false in a `trajectory`, and unknown in an `observation`."""

    name = "pddl"

    def recognizes_text(self, start: str, reading: Reading) -> bool:
        return bool(_START.match(start))

    def read_text(self, text: str, file: str, reading: Reading) -> Iterator[Transcript]:
        starts = [found.start() for found in _NEXT.finditer(text) if found[0][0] == "("]
        names, line = _Names(), 1
        for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
            with reading.at(f"{file}:{line}"):
                for trace in _parse(_TOKEN_OR_STATE.findall(text, start, end), file, line):
                    yield Transcript(trace.place, _steps(trace, names))
            line += text.count("\n", start, end)


def is_from_a_plan(line: Line) -> bool:
    """Whether a line was read from a trajectory, now or by an earlier `import`."""
    return (line.imported or "").startswith(f"{Trajectories.name}:")


def _parse(tokens: Iterable[str], file: str, line: int) -> list[_List]:
    """The one list that the tokens are, or none if they are blank."""
    whole = _List(file, line, [])
    stack = [whole]
    for token in tokens:
        if token == "\n" or token[0] == ";":
            line += token == "\n"
        elif len(stack) == 1 and (token[0] != "(" or whole.parts):
            stray = excerpt("(" if token[0] == "(" else token)
            raise InputError(f"{file}:{line}: {stray} is outside any `(:trajectory ...)`")
        elif token == ")":
            stack.pop()
        elif token[0] != "(":
            stack[-1].parts.append(token)
        elif len(stack) > _MAX_DEPTH:
            raise InputError(f"{stack[2].place}: a `)` is missing")
        elif token != "(":
            stack[-1].parts.append(_List(file, line, [":state"], token))
            line += token.count("\n")
        else:
            stack.append(_List(file, line, []))
            stack[-2].parts.append(stack[-1])
    if len(stack) > 1:
        raise InputError(f"{stack[-1].place}: a `)` is missing, or the trace is cut short")
    return [part for part in whole.parts if isinstance(part, _List)]


def _steps(trace: _List, names: "_Names") -> list[Step]:
    """Nothing is known between two actions in a row, and an action that nobody saw is no step."""
    if (kind := trace.head.lstrip(":")) not in ("trajectory", "observation"):
        raise InputError(f"{trace.place}: expected `(:trajectory` or `(:observation`")
    steps: list[Step] = []
    typings: frozenset[Fact] = frozenset()
    state, is_open = UNOBSERVED, False
    for part in trace.parts[1:]:
        match part:
            case _List(head=":state" | ":init"):
                state = _typed(_state(part, names, is_partial=kind == "observation"), typings)
                if is_open:
                    steps[-1] = steps[-1]._replace(after=state)
                is_open = False
            case _List(head=":action", parts=[_] | [_, _List(parts=[])]):
                state, is_open = UNOBSERVED, False
            case _List(head=":action", parts=[_, _List() as action]):
                steps.append(Step(state, names.fact(action), UNOBSERVED, ok=True))
                state, is_open = UNOBSERVED, True
            case _List(head=":objects"):
                typings |= frozenset(_typings(part, names))
            case _:
                place = part.place if isinstance(part, _List) else trace.place
                raise InputError(f"{place}: expected `(:state FACT ...)` or `(:action (NAME ...))`")
    return steps


def _state(state: _List, names: "_Names", *, is_partial: bool) -> State:
    try:
        true, false = names.listed(state) if state.text else _literals(state, names)
    except InputError:
        if state.text:  # only a full reading knows the line
            _literals(_parse(_TOKEN.findall(state.text), state.file, state.line)[0], names)
        raise
    if both := true & false:
        raise InputError(f"{state.place}: {excerpt(min(map(str, both)))} is both true and false")
    return State(true, false, UNOBSERVED.unknown) if is_partial else State(true)


def _literals(state: _List, names: "_Names") -> tuple[frozenset[Fact], frozenset[Fact]]:
    """The facts that a state says are true, and those that it says are false."""
    sides: dict[bool, set[Fact]] = {True: set(), False: set()}
    for literal in state.parts[1:]:
        if isinstance(literal, str):
            raise InputError(f"{state.place}: {excerpt(literal)} is not a fact in brackets")
        fact, holds = names.literal(literal)
        sides[holds].add(fact)
    return frozenset(sides[True]), frozenset(sides[False])


def _typings(objects: _List, names: "_Names") -> Iterator[Fact]:
    """`a b - block` gives `block(a)` and `block(b)`. `object` and `(either ...)` say nothing."""
    things: list[str] = []
    parts = iter(objects.parts[1:])
    for part in parts:
        if part != "-":
            things += [part] if isinstance(part, str) else []
            continue
        if isinstance(kind := next(parts, None), str) and kind.lower() != "object":
            yield from (names.typing(objects._replace(parts=[kind, thing])) for thing in things)
        things = []


def _typed(state: State, typings: frozenset[Fact]) -> State:
    if not typings:
        return state
    complete = {Pattern(fact.name, (ANY,)) for fact in typings if state.unknown}
    return State(state.true | typings, state.false - typings, state.unknown, frozenset(complete))


class _Names:
    """PDDL ignores case. A name gets small letters and `_` for `-`; a value keeps its text."""

    def __init__(self) -> None:
        self._names: dict[str, LoggedName] = {}
        self._spellings: dict[str, LoggedName] = {}
        self._values: dict[str, Value] = {}
        self._read: dict[str, tuple[Fact, bool]] = {}

    def listed(self, state: _List) -> tuple[frozenset[Fact], frozenset[Fact]]:
        """As `_literals`, for a state that is still text. Each distinct literal is read once."""
        texts = _LITERAL.findall(state.text, len("(:init"))
        for text in filterfalse(self._read.__contains__, texts):
            if text.count("(") > 1 or "\ufeff" in text:
                [literal] = _parse(_TOKEN.findall(text), state.file, state.line)
                self._read[text] = self.literal(literal)
            else:
                words: list[_List | str] = [*text[1:-1].split()]
                self._read[text] = self.fact(_List(state.file, state.line, words)), True
        read = list(map(self._read.__getitem__, texts))
        true = frozenset([fact for fact, holds in read if holds])
        return true, frozenset([fact for fact, holds in read if not holds])

    def literal(self, literal: _List) -> tuple[Fact, bool]:
        """A fact, and whether it is said to hold."""
        match literal:
            case _List(head="not", parts=[_, _List() as denied]):
                return self.fact(denied), False
            case _List(head="=", parts=[_, _List() as term, str(n)]) if _NUMBER.fullmatch(n):
                name, args = self.fact(term)
                return Fact(name, (*args, parse_number(n))), True
        return self.fact(literal), True

    def fact(self, atom: _List) -> Fact:
        words = [part for part in atom.parts if isinstance(part, str)]
        if not words or len(words) < len(atom.parts) or atom.text:
            raise InputError(f"{atom.place}: expected `(NAME OBJECT ...)`; is a `)` missing?")
        name = self._spellings.get(words[0]) or self._name(atom)
        if len(words) > MAX_ARGUMENTS:
            raise InputError(f"{atom.place}: `{name}` has too many arguments")
        return Fact(name, tuple([self._values.setdefault(w.lower(), w) for w in words[1:]]))

    def typing(self, atom: _List) -> Fact:
        self._name(atom).is_type = True
        return self.fact(atom)

    def _name(self, atom: _List) -> LoggedName:
        text = atom.head.replace("-", "_")
        if not is_name(text) or text == "not":
            raise InputError(f"{atom.place}: {excerpt(str(atom.parts[0]))} is not a name")
        name = self._names.setdefault(text, LoggedName.of(text, atom.head))
        if name.logged != atom.head:
            raise InputError(
                f"{atom.place}: `{name.logged}` and `{atom.head}` would both be `{name}`"
            )
        self._spellings[str(atom.parts[0])] = name
        return name
