"""The records of a ledger. All that is believed follows from reading them in order.

A *position* is a transition's place in the ledger, counted from 0. These classes are the stored
format: a change to one needs a migration.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, get_args

from rulekit.engine.verdicts import Binding, Finding
from rulekit.language.facts import Fact, format_value
from rulekit.language.loader import parse_rules
from rulekit.language.rules import Rule
from rulekit.language.states import Transition


class Status(StrEnum):
    CANDIDATE = "candidate"
    COMMITTED = "committed"
    DEMOTED = "demoted"
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Configured:
    """The gate's thresholds. Always the first record."""

    supports: int
    independent: int


@dataclass(frozen=True, slots=True)
class Defined:
    """The vocabulary, derived predicates and policies, in full, as rule text."""

    text: str


@dataclass(frozen=True, slots=True)
class Imported:
    """A log was taken in, so that the same lines are never counted twice."""

    file: str
    lines: int
    digest: str


@dataclass(frozen=True, slots=True)
class Adopted:
    """The ledger began with a pack. Its rules follow as proposals; this has the rest of it."""

    origin: str
    digest: str
    sightings: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Decided:
    """A decision, the version of each rule that shaped it, and the positions of its memories."""

    episode: str | int
    step: int
    purpose: str
    action: str | None
    rules: dict[str, int]
    memories: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Acted:
    """All that a run needs to go through one of its steps again. It is no evidence.

    It is written as soon as the step is taken, even if the transition waits for a later look.
    """

    episode: str
    step: int
    choices: list[dict[str, Any]]
    """Any vetoes and then the action, under the world's own names, with what a model said."""
    before: str
    after: str
    """Digests of what the world showed."""
    consulted: tuple[int, ...]
    """How many records the ledger had each time that the actor was asked for this step."""
    questions: int
    has_guessed: bool
    """What was left of the episode's questions, and whether one had asked for a way to the goal."""
    probed: list[str] | None


@dataclass(frozen=True, slots=True)
class Ended:
    """A run is done with an episode. `success` is None if it was interrupted and given up."""

    episode: str
    success: bool | None
    steps: int


@dataclass(frozen=True, slots=True)
class Observed:
    transition: Transition


@dataclass(frozen=True, slots=True)
class Surprised:
    """The kinds of result of a transition that no sound rule foresaw."""

    position: int
    kinds: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Proposed:
    """A new rule. Its evidence starts after `origin`, or at the beginning if it has none."""

    rule: Rule
    author: str
    origin: int | None
    reason: str


@dataclass(frozen=True, slots=True)
class Judged:
    """A verdict. The bindings are those of the first version's variables."""

    name: str
    version: int
    position: int
    finding: Finding
    bindings: tuple[Binding, ...] = ()
    independent: bool | None = None
    mistakes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Narrowed:
    """A new version. `rebound` has the supports whose bindings changed; none left means lost."""

    rule: Rule
    position: int
    reason: str
    rebound: dict[int, tuple[Binding, ...]]


@dataclass(frozen=True, slots=True)
class Superseded:
    """All of a rule's support so far stops counting."""

    name: str
    position: int
    reason: str


@dataclass(frozen=True, slots=True)
class Moved:
    """A change of status, with the positions of the transitions that justify it."""

    name: str
    position: int | None
    status: Status
    reason: str
    evidence: tuple[int, ...]
    unexplained: bool = False


@dataclass(frozen=True, slots=True)
class Succeeded:
    """A committed rule takes the place of a retired one."""

    name: str
    position: int
    predecessor: str


Event = (
    Configured
    | Defined
    | Imported
    | Adopted
    | Decided
    | Acted
    | Ended
    | Observed
    | Surprised
    | Proposed
    | Judged
    | Narrowed
    | Superseded
    | Moved
    | Succeeded
)


def encode(event: Event) -> tuple[str, str]:
    """An event's kind, and its fields as JSON."""
    body = {f.name: _ENCODERS.get(f.name, _same)(getattr(event, f.name)) for f in fields(event)}
    return type(event).__name__.lower(), json.dumps(body, separators=(",", ":"))


def decode(kind: str, body: str) -> Event:
    values = {name: _DECODERS.get(name, _same)(value) for name, value in json.loads(body).items()}
    return _KINDS[kind](**values)


def _same(value: Any) -> Any:
    return value


def _encode_bindings(bindings: tuple[Binding, ...]) -> list[dict[str, str]]:
    return [{name: format_value(value) for name, value in binding} for binding in bindings]


def _decode_bindings(bindings: list[dict[str, str]]) -> tuple[Binding, ...]:
    return tuple(
        tuple((name, Fact.parse(f"value({text})").args[0]) for name, text in binding.items())
        for binding in bindings
    )


_KINDS: dict[str, Callable[..., Event]] = {kind.__name__.lower(): kind for kind in get_args(Event)}
_ENCODERS: dict[str, Callable[[Any], Any]] = {
    "rule": str,
    "transition": Transition.to_json,
    "bindings": _encode_bindings,
    "rebound": lambda rebound: {at: _encode_bindings(b) for at, b in rebound.items()},
}
_DECODERS: dict[str, Callable[[Any], Any]] = {
    "rule": lambda text: parse_rules(text).rules[0],
    "transition": Transition.from_json,
    "bindings": _decode_bindings,
    "rebound": lambda rebound: {int(at): _decode_bindings(b) for at, b in rebound.items()},
    "finding": Finding,
    "status": Status,
    "evidence": tuple,
    "kinds": tuple,
    "mistakes": tuple,
    "memories": tuple,
    "consulted": tuple,
}
