"""The steps that whole rules take in a state: derived predicates, conditions and effects."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from rulekit.engine.closures import derive, layers
from rulekit.engine.compiler import with_implied
from rulekit.engine.joins import FACT, RESULT, Meter, OverBudgetError, named_wildcards
from rulekit.engine.rows import START, TRUE, UNKNOWN, Routes, Row, Rows, Tables
from rulekit.engine.stages import StagedBodies
from rulekit.language.facts import ANY, Fact, Pattern, Signature
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Atom, Condition, Does, Rule, atoms_in, variables_in

MAX_STEPS = 5_000_000
"""For one rule in one situation, with the derived predicates that it reads."""


def too_much(part: str) -> str:
    return f"{part} would take more than the limit of {MAX_STEPS:,} steps"


class Definitions:
    """What counting needs of a program, for the predicates that some rules read or write."""

    def __init__(self, program: Program, signatures: Collection[Signature]) -> None:
        self.vocabulary = program.vocabulary
        self.layers = layers(derivations_of(program), signatures)
        self._needs: dict[tuple[Condition, ...], tuple[set[Signature], list[int]]] = {}

    @cached_property
    def routes(self) -> Routes:
        return Routes(StagedBodies([block for layer in self.layers for block in layer.blocks]))

    def needs(self, conditions: tuple[Condition, ...]) -> tuple[set[Signature], list[int]]:
        """The predicates behind some conditions, and the layers that derive them, in order."""
        if conditions not in self._needs:
            signatures, found = {atom.signature for atom in atoms_in(conditions)}, []
            for number, layer in reversed([*enumerate(self.layers)]):
                if layer.heads & signatures:
                    signatures |= layer.reads
                    found.append(number)
            self._needs[conditions] = signatures, found[::-1]
        return self._needs[conditions]


class Side:
    """The tables of one state. A derived predicate is worked out when it is first needed."""

    def __init__(
        self, definitions: Definitions, true: Iterable[Fact], unknown: Iterable[Fact | Pattern]
    ) -> None:
        self.tables: dict[Signature, list[Row]] = {}
        self._definitions = definitions
        self._unknown: Counter[Signature] = Counter()
        self._layers: dict[int, int] = {}
        for name, args in true:
            self.tables.setdefault((name, len(args)), []).append((TRUE, *args))
        for name, terms in unknown:
            self.tables.setdefault((name, len(terms)), []).append((UNKNOWN, *terms))
            self._unknown[name, len(terms)] += 1

    @property
    def steps(self) -> int:
        """For all that has been worked out within the limit."""
        layers = (steps for steps in self._layers.values() if steps <= MAX_STEPS)
        return FACT * self._unknown.total() + sum(layers)

    @property
    def is_known(self) -> bool:
        return not self._unknown

    def table(self, signature: Signature) -> Sequence[Row]:
        return self.tables.get(signature, ())

    def prepare(self, conditions: tuple[Condition, ...]) -> Iterator[tuple[str, int]]:
        """Work out what the conditions read, giving the name and the steps of each part."""
        signatures, numbers = self._definitions.needs(conditions)
        yield "its unknown facts", FACT * sum(self._unknown[each] for each in signatures)
        for number in numbers:
            layer, routes = self._definitions.layers[number], self._definitions.routes
            if number not in self._layers:
                try:
                    self._layers[number] = derive(layer, routes, self.tables, MAX_STEPS)
                except OverBudgetError:
                    self._layers[number] = MAX_STEPS + 1
                    self.tables.update((head, []) for head in layer.heads)
            yield f"the derived predicate `{layer.name}`", self._layers[number]


class Account:
    """One rule's steps. Once they pass the limit, `stopped` says where, and the rest is skipped."""

    def __init__(self, definitions: Definitions, rule: Rule, before: Side, after: Side) -> None:
        self.rule = rule
        self.stopped: str | None = None
        self._definitions, self._sides = definitions, (before, after)
        self._meter = Meter(definitions.routes, before.tables, MAX_STEPS)
        self._shared = 0
        self._bindings: list[tuple[Rule, Rows]] = []

    @property
    def steps(self) -> int:
        """Its own, without those of the derived predicates and unknown facts that rules share."""
        return 0 if self.stopped else self._meter.spent - self._shared

    def apply(self, actions: Iterable[Fact], each: int = RESULT) -> None:
        """Count the bindings, at `each` steps. An uncertain one has no effects."""
        (before, after), rule, meter = self._sides, self.rule, self._meter
        for side, read in ((before, (*rule.consulted, *rule.affected)), (after, rule.affected)):
            for part, steps in side.prepare(read):
                with self._counting(part):
                    meter.spend(steps)
                if self.stopped:
                    return
        self._shared = meter.spent
        taken = [(TRUE, *action.args) for action in actions]
        chooser = Meter(self._definitions.routes, {rule.action.signature: taken}, MAX_STEPS)
        with self._counting("its conditions"):
            start = chooser.join((rule.action,), START, variables_in([rule.action]))
            for clause in rule.clauses():
                amounts = (each for shift in clause.shifts for each in shift.reckoning)
                wanted = set(clause.variables) & {*variables_in((*clause.affected, *amounts))}
                price = each * (1 + len(clause.affected))
                rows = meter.join(clause.consulted, start, wanted, toll=price * before.is_known)
                weights = {row: n for row, n in rows.weights.items() if row[0] != UNKNOWN}
                rows = Rows(rows.names, weights)
                meter.spend(rows.total * price)
                self._bindings.append((clause, rows))

    def added(self) -> Iterator[tuple[Signature, set[Row]]]:
        """The facts that it may add. Each number that it may move to is a value of its own."""
        for clause, rows in () if self.stopped else self._bindings:
            adds = (effect.atom for effect in clause.effects if effect.does is Does.ADD)
            for atom in (*adds, *(shift.atom for shift in clause.shifts)):
                yield atom.signature, set(rows.instances(atom))

    def clear(self, in_view: Tables) -> None:
        """Count the facts that its wildcard effects match."""
        for clause, rows in () if self.stopped else self._bindings:
            for atom in self._wildcards(clause):
                with self._counting("its effects"):
                    matcher = Meter(self._definitions.routes, in_view, MAX_STEPS)
                    self._meter.spend(FACT * matcher.join((named_wildcards(atom),), rows, ()).total)

    def _wildcards(self, clause: Rule) -> Iterator[Atom]:
        effects = with_implied(self._definitions.vocabulary, clause.effects)
        atoms = (*(effect.atom for effect in effects), *(shift.atom for shift in clause.shifts))
        return (atom for atom in atoms if ANY in atom.args)

    @contextmanager
    def _counting(self, part: str) -> Iterator[None]:
        try:
            yield
        except OverBudgetError:
            self.stopped = self.stopped or too_much(part)
