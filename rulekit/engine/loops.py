"""Conjunctions of conditions as nested Python loops, for footprints.

The loops find the matches of the positive facts and the comparisons. Of all else (`not`, `unless`,
`known`, aggregates, derived and unknown facts) they only note what is there, as *marks*, and leave
its meaning to the solver. Marks name no objects.

The source holds no user's text: each name and value is a numbered constant.
"""

from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from rulekit.engine.bodies import Scope
from rulekit.engine.sight import UntraceableError
from rulekit.engine.stages import StagedBodies
from rulekit.language.arithmetic import Amount, calculate, relate
from rulekit.language.conditions import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Expression,
    Operation,
    Term,
    Unless,
    Variable,
    aggregates_in,
    assignments,
    operands,
    variables_in,
)
from rulekit.language.facts import ANY, Signature, Value
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import compare

Names = dict[Variable, str]
"""The Python name that holds each bound variable."""

_MAX_LINES = 1_000  # a derived predicate is written out wherever it is read
_MAX_TERMS = 32  # that differ, in one aggregate


class Loops:
    """Writes the body of a function. Each loop or test stays open until its `block` ends.

    The body reads `true`, the set of true facts, and `rows`, their index. It counts `fuel` down.
    With `doubts` it asks `sight` about unknown facts. It adds to `lookups`, if there are any.
    """

    def __init__(self, definitions: Program, *, doubts: bool) -> None:
        self.lines: list[str] = []
        self.constants: dict[str, Any] = {}
        self.scanned: set[str] = set()
        """The names that `rows` has to hold."""
        self._derivations, self._doubts = derivations_of(definitions), doubts
        self._unfolding: list[Signature] = []
        self._depth, self._numbers = 1, count()

    def emit(self, line: str) -> None:
        if len(self.lines) == _MAX_LINES:
            raise UntraceableError
        self.lines.append(" " * self._depth + line)
        self._depth += line.endswith(":")

    @contextmanager
    def block(self) -> Iterator[None]:
        depth = self._depth
        yield
        self._depth = depth

    def give_up_if(self, test: str) -> None:
        self.emit(f"if {test}: raise {self.constant(UntraceableError)}")

    def constant(self, value: object) -> str:
        name = f"c{len(self.constants)}"
        self.constants[name] = value
        return name

    def call(self, function: object, *args: str) -> str:
        return f"{self.constant(function)}({', '.join(args)})"

    def let(self, expression: str) -> str:
        name = self._local()
        self.emit(f"{name} = {expression}")
        return name

    def arguments(self, atom: Atom, names: Names) -> str:
        """The tuple of an atom's arguments, with `_` for those that are not bound."""
        return tupled(self._term(term, names) for term in atom.args)

    def expression(self, node: Expression, names: Names) -> str:
        if isinstance(node, Aggregate):
            raise UntraceableError  # its result is the solver's to find
        if not isinstance(node, Operation):
            return self._term(node, names)
        args = ["0", *(self.expression(arg, names) for arg in node.args)]
        return self.call(calculate, self.constant(node.operator), *args[-2:])

    def unify(
        self, terms: Sequence[Term], values: Iterable[str], names: Names, *tests: str
    ) -> None:
        """Go on where the terms match the values, and add the new variables to `names`."""
        new: Names = {}
        for term, value in zip(terms, values, strict=True):
            if isinstance(term, Variable) and term not in names and term not in new:
                new[term] = value
            elif term is not ANY:
                tests += (f"{value} == {self._term(term, names | new)}",)
        if tests:
            self.emit(f"if {' and '.join(tests)}:")
        names |= {variable: self.let(value) for variable, value in new.items()}

    def conjunction(
        self, conditions: Sequence[Condition], names: Names, *, known: bool = False
    ) -> list[str]:
        """Go on once for each match, with its variables in `names`. Returns the match's marks.

        If `known`, unknown facts are no matches.
        """
        assigned = {c: variable for variable, c in assignments(conditions, names).items()}
        if assigned and (self._doubts or self._unfolding):
            raise UntraceableError  # the solver matches such a value loosely, by `@alike`
        noted = [c for c in conditions if _is_noted(c)]
        if not assigned.keys().isdisjoint(noted):
            raise UntraceableError  # it takes the solver to find an aggregate's result
        marks = []
        for condition in _in_order([c for c in conditions if not _is_noted(c)], set(names)):
            if isinstance(condition, Comparison):
                self._test(condition, assigned.get(condition), names)
            elif isinstance(condition, Atom):
                marks += self._atom(condition, names, known)
        return marks + [self._note(condition, names) for condition in noted]

    def _test(self, comparison: Comparison, assigns: Variable | None, names: Names) -> None:
        if assigns:
            assert comparison.assignment
            result = self.expression(comparison.assignment[1], names)
            names[assigns] = self.let(self.call(settled, result))
            self.emit(f"if {names[assigns]} is not None:")
            return
        sides = (self.expression(side, names) for side in comparison.args)
        test = compare if comparison.is_plain else _holds
        self.emit(f"if {self.call(test, self.constant(comparison.operator), *sides)}:")

    def _atom(self, atom: Atom, names: Names, known: bool) -> list[str]:
        """Go on once for each way to bind the atom's variables, however many facts bear it out."""
        ways = [d for d in self._derivations if d.head.signature == atom.signature]
        if not ways and ANY not in atom.args:
            return self._listed(atom, names, known)
        if atom.signature in self._unfolding:
            raise UntraceableError
        free = [variable for variable in variables_in([atom]) if variable not in names]
        given = [i for i, term in enumerate(atom.args) if term is not ANY and term not in free]
        found = self.let("{}")

        def gather(inner: Names, *marks: str) -> None:
            key = tupled(inner[variable] for variable in free)
            self.emit(f"{found}.setdefault({key}, set()).add({tupled(marks)})")

        with self.block():
            inner = dict(names)
            gather(inner, "0", *self._listed(atom, inner, known))
        self._unfolding.append(atom.signature)
        for number, way in enumerate(ways, 1):
            with self.block():
                own: Names = {}
                values = [self._term(atom.args[i], names) for i in given]
                self.unify([way.head.args[i] for i in given], values, own)
                marks, inner = self.conjunction(way.conditions, own), dict(names)
                self.unify(atom.args, [self._term(term, own) for term in way.head.args], inner)
                gather(inner, str(number), *marks)
        self._unfolding.pop()
        names |= {variable: self._local() for variable in free}
        grounds = self._local()
        self.give_up_if(f"(fuel := fuel - len({found})) < 0")
        self.emit(f"for {tupled(names[v] for v in free)}, {grounds} in {found}.items():")
        return [f"frozenset({grounds})"] if ways else []

    def _listed(self, atom: Atom, names: Names, known: bool) -> list[str]:
        name, args = self.constant(atom.name), self.arguments(atom, names)
        doubts = self._doubts and not known
        self.emit(f"if lookups: lookups.before.append(({name}, {args}))")
        if _is_ground(atom, names):
            truth = [self.let(f"sight.truth({name}, {args})")] if doubts else []
            self.emit(f"if {truth[0]} is not False:" if truth else f"if ({name}, {args}) in true:")
            return truth
        if doubts:
            self.emit(f"sight.require({name}, {args})")
        self.scanned.add(atom.name)
        rows, row, arity = self.let(f"rows[{name}]"), self._local(), len(atom.args)
        self.give_up_if(f"(fuel := fuel - len({rows})) < 0")
        self.emit(f"for {row} in {rows}:")
        self.unify(
            atom.args, (f"{row}[{i}]" for i in range(arity)), names, f"len({row}) == {arity}"
        )
        return []

    def _note(self, condition: Condition, names: Names) -> str:
        if isinstance(condition, Comparison):
            return self._operands(condition, names)
        assert not isinstance(condition, Atom)
        literals = condition.literals if isinstance(condition, Unless) else [condition.atom]
        found = self.let("()")
        with self.block():
            marks = self.conjunction(self._spelt_out(literals), dict(names))
            self.emit(
                f"{found} = frozenset((*{found}, {tupled(marks)}))" if marks else f"{found} = 1"
            )
        return found

    def _operands(self, node: Comparison | Expression, names: Names) -> str:
        """All that a formula is worked out from, value for value."""
        return tupled(
            self._terms(each, names) if isinstance(each, Aggregate) else self._term(each, names)
            for each, _ in list(operands(node))
        )

    def _terms(self, aggregate: Aggregate, names: Names) -> str:
        found, inner = self.let("[]"), dict(names)
        with self.block():
            literals = self._spelt_out(aggregate.literals)
            marks = self.conjunction(literals, inner, known=aggregate.known)
            self.emit(f"{found}.append({tupled([*marks, self._operands(aggregate.term, inner)])})")
        return self.call(_tally, found)

    def _spelt_out(self, conditions: Iterable[Condition]) -> list[Condition]:
        """With a variable for each `_` of a positive fact, so that each fact is a match."""

        def named(term: Term) -> Term:
            return Variable(f"_{self._local()}") if term is ANY else term

        return [
            replace(c, args=tuple(map(named, c.args))) if isinstance(c, Atom) else c
            for c in conditions
        ]

    def _term(self, term: Term, names: Names) -> str:
        if isinstance(term, Variable):
            return names.get(term) or self.constant(ANY)
        return self.constant(term)

    def _local(self) -> str:
        return f"v{next(self._numbers)}"


def tupled(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def settled(amount: Amount) -> Value | None:
    """A result that is a value, or none."""
    if amount is None or isinstance(amount, Value):
        return amount
    raise UntraceableError


def _is_noted(condition: Condition) -> bool:
    if isinstance(condition, Comparison):
        return any(aggregates_in(condition))
    return not isinstance(condition, Atom)


def _is_ground(atom: Atom, bound: Container[Variable]) -> bool:
    return all(t in bound if isinstance(t, Variable) else t is not ANY for t in atom.args)


def _in_order(conditions: Sequence[Condition], bound: set[Variable]) -> list[Condition]:
    """The order that the solver can be held to, so that it finds cheap what is cheap here."""
    first = [c for c in conditions if isinstance(c, Atom) and _is_ground(c, bound)]
    rest = [c for c in conditions if not (isinstance(c, Atom) and _is_ground(c, bound))]
    stages = StagedBodies([]).stages(rest, Scope((), frozenset(bound)))
    return [*first, *(stage.condition for stage in stages)]


def _holds(relation: str, left: Amount, right: Amount) -> bool:
    if (answer := relate(relation, left, right)) is None:
        raise UntraceableError
    return answer


def _tally(terms: list[Hashable]) -> Hashable:
    if len(counts := Counter(terms)) > _MAX_TERMS:
        raise UntraceableError
    return frozenset(counts.items())
