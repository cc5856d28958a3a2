"""What a model says beside the action that it chooses."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from rulekit.errors import InputError
from rulekit.language.facts import Fact
from rulekit.language.states import Change, without_negation

Style = Literal["react", "evu", "verified"]
"""The actors. Each has its own instructions and its own fields in a reply."""


@dataclass(frozen=True, slots=True)
class Remarks:
    """None of it is checked on the way in, and none of it is ever evidence."""

    thought: str = ""
    verification: str = ""
    """How the last estimate compares with what was then observed."""
    belief: tuple[str, ...] = ()
    """Statements about the present situation."""
    estimate: tuple[str, ...] = ()
    """Statements about what the chosen action will do."""

    @classmethod
    def from_json(cls, said: Mapping[str, Any]) -> "Remarks":
        belief, estimate = (tuple(said.get(key, ())) for key in ("belief", "estimate"))
        return cls(said.get("thought", ""), said.get("verification", ""), belief, estimate)


def read_statement(statement: str) -> Change:
    """A fact, or `not` and a fact. Raises `InputError` for anything else."""
    denied = without_negation(statement)
    return Change(Fact.parse(denied or statement), became=not denied)


def facts_among(statements: Iterable[str]) -> Iterator[Change]:
    """The statements that are written as facts. Those in plain words are passed over."""
    for statement in statements:
        with suppress(InputError):
            yield read_statement(statement)
