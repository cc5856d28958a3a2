"""The typed form of `test` blocks. They are no part of a `Program`, and so go nowhere with it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rulekit.language.conditions import Atom, Known, Not, Variable, atoms_in, join
from rulekit.language.diagnostics import NOWHERE, Span
from rulekit.language.facts import ANY, EVERYTHING, Pattern
from rulekit.language.results import Effect, Shift
from rulekit.language.rules import described, format_block
from rulekit.language.states import State

_WORDS = ("nothing", "allowed", "forbidden", "known", "unknown")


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

AboutFacts = Effect | Shift | Unchanged
Expectation = AboutFacts | Outcome | Nothing | Permission | Applies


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

    @property
    def facts(self) -> tuple[Atom, ...]:
        """Every fact that it names, in `given` and then in `expect`."""
        given = (atom for atom in atoms_in(self.given) if atom.name != EVERYTHING.name)
        return (*given, *(each.atom for each in self.expected if isinstance(each, AboutFacts)))

    @property
    def state(self) -> State:
        """What `given` describes. That no match is true makes a listing complete."""
        facts, unknown, complete = [], [], []
        for each in self.given:
            if isinstance(each, Known) and each.negated:
                unknown.append(pattern_of(each.atom))
            elif isinstance(each, Known) or (isinstance(each, Not) and ANY in each.atom.args):
                complete.append(pattern_of(each.atom))
            else:
                facts.append(str(each))
        return State.of(facts, unknown, complete)

    def __str__(self) -> str:
        given = [("given", _listed(self.given))] if self.given else []
        lines = [*given, ("when", str(self.action)), ("expect", _listed(self.expected))]
        return format_block(f"test {self.name}", self.description, lines)


def _listed(parts: Iterable[Premise | Expectation]) -> str:
    """A fact that would read as one of a test's own words takes brackets."""
    return join(f"{p}()" if isinstance(p, Atom | Effect) and str(p) in _WORDS else p for p in parts)


def span_of(expected: Expectation) -> Span:
    return expected.atom.span if isinstance(expected, AboutFacts) else expected.span


def pattern_of(atom: Atom) -> Pattern:
    """The facts that an atom could stand for."""
    return Pattern(atom.name, tuple(ANY if isinstance(t, Variable) else t for t in atom.args))
