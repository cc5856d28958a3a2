"""Three-valued states, and the transitions between them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

from rulekit.errors import InputError
from rulekit.language.facts import (
    ANY,
    EVERYTHING,
    Fact,
    Pattern,
    all_about,
    excerpt,
    format_fact,
    parse_fact,
    parse_scope,
)

_NEGATION = re.compile(r"\s*not\s+(?=[^\s(])")
_NOT = re.compile(r"not\s")

# Errors that say something about the channel and nothing about the world, less punctuation.
_NOT_EVIDENCE = re.compile(
    r"((request|read|connect|connection|gateway|api)?timed?out|ratelimit(ed|exceeded)?"
    r"|toomanyrequests|(http)?429|malformed(command|action|call)?|unobserved)(error)?"
)
_FEW_ARGUMENTS = 4
_NOTHING: frozenset[Any] = frozenset()


@dataclass(frozen=True, slots=True)
class State:
    """What is known at one moment.

    A fact is true if listed in `true`. Otherwise it is unknown if it matches a pattern in
    `unknown`, none in `complete`, and is not listed in `false`. Every other fact is false.
    """

    true: frozenset[Fact] = frozenset()
    false: frozenset[Fact] = frozenset()
    unknown: frozenset[Pattern] = frozenset()
    complete: frozenset[Pattern] = frozenset()

    @classmethod
    def of(
        cls,
        facts: Iterable[str | Fact] = (),
        unknown: Iterable[str | Pattern] = (),
        complete: Iterable[str | Pattern] = (),
    ) -> "State":
        """Build a state as a log writes it: `State.of(["lit", "not hot(egg)"], ["hot(_)"])`."""
        if isinstance(facts, str) or isinstance(unknown, str) or isinstance(complete, str):
            raise InputError("a state takes a list of facts, not one string")
        true, false = _true_and_false(facts if isinstance(facts, list) else list(facts))
        if not (unknown or complete):
            return cls(true, false)
        patterns = frozenset(map(Pattern.parse, map(str, unknown))) or _NOTHING
        scopes = frozenset(map(parse_scope, map(str, complete))) or _NOTHING
        return cls(true, false, patterns, scopes)

    def truth(self, fact: Fact) -> bool | None:
        """Whether a fact holds, or None if that is unknown."""
        if fact in self.true:
            return True
        return None if fact not in self.false and self.is_open(fact) else False

    def is_open(self, pattern: Fact | Pattern) -> bool:
        """Whether the unknown patterns reach any match. It errs towards yes."""
        if not self.unknown:
            return False
        return any(u.overlaps(pattern) for u in self.unknown) and not self.is_complete(pattern)

    def is_complete(self, pattern: Fact | Pattern) -> bool:
        """Whether one pattern in `complete` covers every match."""
        if not self.complete:
            return False
        name, args = pattern
        if args and all_about(args[0]) in self.complete:
            return True
        if len(args) <= _FEW_ARGUMENTS:
            return any(
                (name, wider) in self.complete for wider in product(*((a, ANY) for a in args))
            )
        alike = (p.args for p in self.complete if p.name == name and len(p.args) == len(args))
        return any(all(a in (ANY, b) for a, b in zip(own, args, strict=True)) for own in alike)

    def listing(self) -> list[str]:
        """The listed facts, as a log writes them."""
        denied = [f"not {text}" for text in _texts(self.false)] if self.false else ()
        return [*_texts(self.true), *denied]


UNOBSERVED = State(unknown=frozenset({EVERYTHING}))


@dataclass(frozen=True, slots=True)
class Change:
    """A fact that was seen to become true or false."""

    fact: Fact
    became: bool

    def __str__(self) -> str:
        return str(self.fact) if self.became else f"not {self.fact}"


@dataclass(frozen=True, slots=True)
class Transition:
    """One action, with the states around it. The fields are the keys of a log's line."""

    episode: str | int
    step: int
    before: State
    action: Fact
    after: State
    ok: bool | None = None
    error: str | None = None
    group: str | int | None = None
    influenced_by: tuple[str, ...] = ()

    @property
    def is_evidence(self) -> bool:
        return is_evidence(self.error)

    @property
    def trial(self) -> str:
        """What the gate counts as one episode: the group, if there is one."""
        return f"episode {self.episode}" if self.group is None else f"group {self.group}"

    def changes(self) -> list[Change]:
        """Facts known on both sides that differ. An unknown fact becoming known is no change."""
        before, after = self.before, self.after
        added = [Change(f, True) for f in after.true - before.true if before.truth(f) is False]
        removed = [Change(f, False) for f in before.true - after.true if after.truth(f) is False]
        return sorted(added, key=str) + sorted(removed, key=str)

    def to_json(self) -> dict[str, Any]:
        """This transition as a line of a log, with nothing left to inherit."""
        before, after = self.before, self.after
        line: dict[str, Any] = {
            "episode": self.episode,
            "step": self.step,
            "before": before.listing(),
            "action": str(self.action),
            "after": after.listing(),
        }
        for key, patterns in (
            ("unknown_before", before.unknown),
            ("unknown_after", after.unknown),
            ("complete_before", before.complete),
            ("complete_after", after.complete),
        ):
            if patterns:
                line[key] = sorted(map(str, patterns))
        for key, value in (("ok", self.ok), ("error", self.error), ("group", self.group)):
            if value is not None:
                line[key] = value
        if self.influenced_by:
            line["influenced_by"] = list(self.influenced_by)
        return line

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> "Transition":
        """The inverse of `to_json`. Users' logs go through `read_log`, which validates them."""
        return cls(
            line["episode"],
            line["step"],
            State.of(
                line["before"], line.get("unknown_before", ()), line.get("complete_before", ())
            ),
            parse_fact(line["action"]),
            State.of(line["after"], line.get("unknown_after", ()), line.get("complete_after", ())),
            line.get("ok"),
            line.get("error"),
            line.get("group"),
            tuple(line.get("influenced_by", ())),
        )


@lru_cache(maxsize=256)
def is_evidence(error: str | None) -> bool:
    """False for time-outs, rate limits, malformed commands and steps that nobody observed."""
    return not (error and _NOT_EVIDENCE.fullmatch(re.sub(r"[\W_]", "", error.lower())))


def without_negation(text: str) -> str | None:
    """What follows `not`, if the text starts with that word."""
    negation = _NEGATION.match(text) if "not" in text else None
    return text[negation.end() :] if negation else None


def as_fact(fact: str | Fact) -> Fact:
    """Accept a fact or its text. Going through the text refuses what no log could hold."""
    if not isinstance(fact, str | Fact):
        raise InputError(f"expected a fact such as 'open(door_1)', not {excerpt(repr(fact))}")
    return parse_fact(str(fact))


def as_state(state: State | Iterable[str | Fact]) -> State:
    """Accept a state, or the facts of a fully observed one."""
    return state if isinstance(state, State) else State.of(state)


def _true_and_false(facts: list[Any]) -> tuple[frozenset[Fact], frozenset[Fact]]:
    try:
        joined = "".join(facts)
    except TypeError:  # not all are texts
        pass
    else:
        if not _NOT.search(joined):
            return frozenset(map(parse_fact, facts)), _NOTHING
    true, false = set(), set()
    for fact in facts:
        if not isinstance(fact, str):
            true.add(as_fact(fact))
        elif denied := without_negation(fact):
            false.add(parse_fact(denied))
        else:
            true.add(parse_fact(fact))
    if both := true & false:
        raise InputError(f"{excerpt(min(map(str, both)))} is listed as both true and false")
    return frozenset(true), frozenset(false) or _NOTHING


@lru_cache(maxsize=64)
def _texts(facts: frozenset[Fact]) -> tuple[str, ...]:
    """One step's `after` is as a rule the next one's `before`, and is then spelt only once."""
    return tuple(sorted(map(format_fact, facts)))
