"""All that a set of rules says of an action, in a form that can be held against another's."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from rulekit.engine.policies import Violation, violations
from rulekit.engine.prediction import Case, Prediction, predict_each
from rulekit.language.facts import ANY, Fact, Pattern, format_value
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Does, Policy, Rule, Variable, kind_of


class Aspect(StrEnum):
    """What a claim is about. The values are keys of an expectation's JSON."""

    OK = "ok"
    ERROR = "error"
    ADD = "add"
    REMOVE = "remove"
    TRENDS = "trends"
    TOLERANCES = "tolerances"
    REVEALS = "reveals"
    POLICIES = "policies"
    CHANCE = "chance"


Claim = tuple[Aspect, Any]
Tolerance = tuple[Pattern, int | Decimal]


@dataclass(frozen=True, slots=True)
class Expectation:
    """A prediction, with what is revealed, how far a number may be off, and what is forbidden."""

    prediction: Prediction
    reveals: frozenset[Pattern] = frozenset()
    tolerances: frozenset[Tolerance] = frozenset()
    policies: tuple[str, ...] = ()

    @property
    def speakers(self) -> tuple[str, ...]:
        """The names of the rules that apply and of the policies that are violated."""
        return *self.prediction.rules, *self.policies

    def claims(self) -> set[Claim]:
        """What is said, and not who says it: one policy forbids as well as another."""
        of = self.prediction
        found: set[tuple[Aspect, Hashable]] = set()
        for aspect, values in (
            (Aspect.ADD, of.add),
            (Aspect.REMOVE, of.remove),
            (Aspect.TRENDS, of.trends),
            (Aspect.TOLERANCES, self.tolerances),
            (Aspect.REVEALS, self.reveals),
        ):
            if values:
                found.update((aspect, value) for value in values)
        if of.ok is not None:
            found.add((Aspect.OK, of.ok))
        if of.error and (kind := kind_of(of.error)):
            found.add((Aspect.ERROR, kind))
        if of.chance not in (None, 1):
            found.add((Aspect.CHANCE, f"{of.chance:.9g}"))
        if self.policies:
            found.add((Aspect.POLICIES, True))
        return found

    def to_json(self) -> dict[str, Any]:
        of = self.prediction
        return {
            "ok": of.ok,
            "error": of.error,
            "add": sorted(map(str, of.add)),
            "remove": sorted(map(str, of.remove)),
            "trends": sorted(map(str, of.trends)),
            "tolerances": sorted(f"{at} within {format_value(by)}" for at, by in self.tolerances),
            "reveals": sorted(map(str, self.reveals)),
            "chance": of.chance,
            "rules": list(of.rules),
            "policies": list(self.policies),
        }


def disputed(one: Expectation, other: Expectation) -> set[Claim]:
    """The claims that only one of the two makes."""
    return set() if one == other else one.claims() ^ other.claims()


class Oracle:
    """Puts cases to the engine on behalf of one program."""

    def __init__(self, program: Program) -> None:
        self.program = program
        has_tolerance = any(shift.within for rule in program.rules for shift in rule.shifts)
        self._probed = [
            rule.clauses()[0]
            for rule in program.rules
            if rule.is_likely and (_revealed(rule) or (has_tolerance and rule.shifts))
        ]
        # A prediction has no bindings. A policy with a rule's conditions is violated under each.
        probes = (Policy(str(i), r.action, r.conditions) for i, r in enumerate(self._probed))
        self._probes = Program((), program.derivations, (), program.vocabulary, tuple(probes))

    def expect(self, cases: Sequence[Case]) -> list[Expectation]:
        program = self.program
        answers = predict_each(program, cases), violations(program, cases)
        return list(map(self._expectation, *answers, violations(self._probes, cases)))

    def _expectation(
        self, prediction: Prediction, broken: Sequence[Violation], probed: Sequence[Violation]
    ) -> Expectation:
        if not (broken or probed):
            return Expectation(prediction)
        bindings = [(self._probed[int(v.policy.name)], v) for v in probed if not v.stopped]
        reveals = {_filled(atom, v) for rule, v in bindings for atom in _revealed(rule)}
        margins = ((_filled(s.atom, v), s.within) for rule, v in bindings for s in rule.shifts)
        tightest = dict(sorted(margins, key=lambda margin: margin[1], reverse=True))
        moved: list[Fact | Pattern] = [
            *prediction.add,
            *(slot_of(trend.atom) for trend in prediction.trends),
        ]
        return Expectation(
            prediction,
            frozenset(_widest(reveals)),
            frozenset(
                (at, by) for at, by in tightest.items() if by and any(map(at.overlaps, moved))
            ),
            tuple(dict.fromkeys(violation.policy.name for violation in broken)),
        )


def slot_of(atom: Atom) -> Pattern:
    """An atom as a pattern, with `_` for any variable."""
    return Pattern(atom.name, tuple(ANY if isinstance(t, Variable) else t for t in atom.args))


def _revealed(rule: Rule) -> list[Atom]:
    return [effect.atom for effect in rule.effects if effect.does is Does.REVEAL]


def _filled(atom: Atom, applied: Violation) -> Pattern:
    values = dict(applied.binding)
    args = (values[term.name] if isinstance(term, Variable) else term for term in atom.args)
    return Pattern(atom.name, tuple(args))


def _widest(patterns: set[Pattern]) -> Iterator[Pattern]:
    """To reveal `in(_, box)` is to reveal `in(egg, box)`."""
    wide = [pattern for pattern in patterns if ANY in pattern.args]
    for pattern in patterns:
        wider = (other for other in wide if other != pattern and other.overlaps(pattern))
        pairs = (zip(other.args, pattern.args, strict=True) for other in wider)
        if not any(all(a is ANY or b is not ANY for a, b in each) for each in pairs):
            yield pattern
