"""The facts that a rule could meet in one state, found by following its joins.

In a log of tool calls nearly everything is unknown, and `status(_, _)` alone would range over every
pair of values. But `order_id(Call, Order)` is complete, so only one order's status can matter.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod

from rulekit.language.conditions import (
    Atom,
    Comparison,
    Condition,
    Term,
    Unless,
    Variable,
    aggregates_in,
)
from rulekit.language.facts import ANY, Fact, Pattern, Signature, Value, Wildcard
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Rule
from rulekit.language.safety import dependencies
from rulekit.language.states import State

_Options = Sequence[Value | Wildcard]
_Reach = dict[Variable, _Options]
"""The values that each variable could take. One that is missing could take any."""

_MAX_PATTERNS = 256  # for one atom
_MAX_DEPTH = 4  # of derived predicates within one another


def demanded(program: Program, rules: Iterable[Rule], state: State, action: Fact) -> set[Pattern]:
    """Patterns that match every fact which the rules could read or write."""
    walk = _Walk(program, state)
    for clause in (clause for rule in rules for clause in rule.clauses()):
        given = _given(clause.action, [[value] for value in action.args])
        reach = walk.conjunction(clause.consulted, given, depth=0)
        for atom in clause.affected:
            walk.want(atom, reach, depth=0)
    return walk.wanted


class _Walk:
    def __init__(self, program: Program, state: State) -> None:
        self.wanted: set[Pattern] = set()
        self._state, self._vocabulary = state, program.vocabulary
        self._derivations = derivations_of(program)
        self._derived = {derivation.head.signature for derivation in self._derivations}
        self._facts: dict[Signature, list[Fact]] = defaultdict(list)
        for fact in state.true:
            self._facts[fact.signature].append(fact)

    def conjunction(self, conditions: Sequence[Condition], outer: _Reach, depth: int) -> _Reach:
        reach = dict(outer)
        for atom in (condition for condition in conditions if isinstance(condition, Atom)):
            self.want(atom, reach, depth)
            reach |= self._bounds(atom, reach)
        for condition in conditions:
            if isinstance(condition, Unless):
                self.conjunction(condition.literals, reach, depth)
            elif isinstance(condition, Comparison):
                for aggregate in aggregates_in(condition):
                    self.conjunction(aggregate.literals, reach, depth)
            elif not isinstance(condition, Atom):
                self.want(condition.atom, reach, depth)
        return reach

    def want(self, atom: Atom, reach: _Reach, depth: int) -> None:
        # One value of a single-valued fluent decides the others.
        single = self._vocabulary.single_positions(*atom.signature)
        options = _options([ANY if i in single else t for i, t in enumerate(atom.args)], reach)
        self.wanted.update(_patterns(atom, options))
        if atom.signature not in self._derived:
            return
        if depth == _MAX_DEPTH:
            needed = dependencies(self._derivations, [atom.signature])
            self.wanted.update(Pattern(name, (ANY,) * arity) for name, arity in needed)
            return
        for derivation in self._derivations:
            if derivation.head.signature == atom.signature:
                self.conjunction(derivation.conditions, _given(derivation.head, options), depth + 1)

    def _bounds(self, atom: Atom, reach: _Reach) -> _Reach:
        """If every match of the atom is listed, its variables take only the listed values."""
        options = _options(atom.args, reach)
        if atom.signature in self._derived or any(
            map(self._state.is_open, _patterns(atom, options))
        ):
            return {}
        matches = [
            fact.args
            for fact in self._facts[atom.signature]
            if all(
                ANY in each or value in each for value, each in zip(fact.args, options, strict=True)
            )
        ]
        return _given(atom, [list({args[i] for args in matches}) for i in range(len(atom.args))])


def _given(atom: Atom, options: Sequence[_Options]) -> _Reach:
    pairs = zip(atom.args, options, strict=True)
    return {term: each for term, each in pairs if isinstance(term, Variable)}


def _options(terms: Sequence[Term], reach: _Reach) -> list[_Options]:
    options = [reach.get(t, [ANY]) if isinstance(t, Variable) else [t] for t in terms]
    while prod(map(len, options)) > _MAX_PATTERNS:
        options[options.index(max(options, key=len))] = [ANY]
    return options


def _patterns(atom: Atom, options: Sequence[_Options]) -> Iterator[Pattern]:
    return (Pattern(atom.name, args) for args in product(*options))
