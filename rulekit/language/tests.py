"""The typed form of `test` blocks. They are no part of a `Program`, and so go nowhere with it."""

from dataclasses import dataclass, field

from rulekit.language.conditions import Atom, Known, Not, join
from rulekit.language.diagnostics import NOWHERE, Span
from rulekit.language.results import Effect, Shift
from rulekit.language.rules import described, format_block


@dataclass(frozen=True, slots=True)
class Outcome:
    """`succeeds`, `fails`, or `fails "kind"`."""

    ok: bool
    error: str | None = None
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        return "succeeds" if self.ok else described("fails", self.error or "")


@dataclass(frozen=True, slots=True)
class Nothing:
    """`nothing`: the rules predict no effect and no outcome."""

    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        return "nothing"


@dataclass(frozen=True, slots=True)
class Unchanged:
    """`locked(door_1) unchanged`: the rules predict no change to any match."""

    atom: Atom

    def __str__(self) -> str:
        return f"{self.atom} unchanged"


@dataclass(frozen=True, slots=True)
class Permission:
    """`allowed` or `forbidden`, by one policy or by all together. `span` is at the name, if any."""

    allowed: bool
    policy: str | None = None
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        word = "allowed" if self.allowed else "forbidden"
        return f"{word} by {self.policy}" if self.policy else word


@dataclass(frozen=True, slots=True)
class Applies:
    """`RULE applies`, or `RULE does not apply`."""

    rule: str
    negated: bool = False
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.rule} {'does not apply' if self.negated else 'applies'}"


Premise = Atom | Not | Known
"""What `given` says of the state. Under `known` and `unknown`, an atom may be named `_`."""

Expectation = Effect | Shift | Unchanged | Outcome | Nothing | Permission | Applies


@dataclass(frozen=True, slots=True)
class Test:
    """A state, an action, and what the rules should make of them."""

    __test__ = False  # for pytest, which would collect a class of this name

    name: str
    given: tuple[Premise, ...]
    action: Atom
    expected: tuple[Expectation, ...]
    description: str = ""
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        given = [("given", join(self.given))] if self.given else []
        lines = [*given, ("when", str(self.action)), ("expect", join(self.expected))]
        return format_block(f"test {self.name}", self.description, lines)


def span_of(expected: Expectation) -> Span:
    return expected.atom.span if isinstance(expected, Effect | Shift | Unchanged) else expected.span
