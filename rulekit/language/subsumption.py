"""Whether one rule's conditions follow from another's, judged by their form.

The test is sound and incomplete: a "no" may only mean that the texts are too unlike.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from rulekit.language.conditions import (
    Aggregate,
    Expression,
    Known,
    Operation,
    assignments,
    terms_in,
    variables_in,
)
from rulekit.language.facts import ANY, Signature
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Effect,
    Literal,
    Not,
    Rule,
    Shift,
    Term,
    Unless,
    Variable,
    bound_by,
    kind_of,
    leaves,
)

Substitution = Mapping[Variable, Term]

_MAX_STEPS = 20_000  # for one question, since subsumption is NP-complete


@dataclass
class Effort:
    """A budget of steps. Once it is spent, every search that draws on it answers "no"."""

    left: int

    def spend(self, steps: int = 1) -> bool:
        self.left -= steps
        return self.left >= 0


def substitute(condition: Condition, values: Substitution) -> Condition:
    if isinstance(condition, Unless):
        return Unless(tuple(substitute_literal(each, values) for each in condition.literals))
    return substitute_literal(condition, values)


def substitute_literal(literal: Literal, values: Substitution) -> Literal:
    if isinstance(literal, Not | Known):
        return replace(literal, atom=substitute_atom(literal.atom, values))
    if isinstance(literal, Atom):
        return substitute_atom(literal, values)
    return replace(literal, args=tuple(_substitute_in(side, values) for side in literal.args))


def _substitute_in(expression: Expression, values: Substitution) -> Expression:
    if isinstance(expression, Operation):
        return replace(expression, args=tuple(_substitute_in(a, values) for a in expression.args))
    if isinstance(expression, Aggregate):
        literals = tuple(substitute_literal(each, values) for each in expression.literals)
        return replace(expression, literals=literals, term=_substitute_in(expression.term, values))
    return values.get(expression, expression) if isinstance(expression, Variable) else expression


def substitute_atom(atom: Atom, values: Substitution) -> Atom:
    return replace(atom, args=_substitute_terms(atom.args, values))


def substitute_effect(effect: Effect, values: Substitution) -> Effect:
    return Effect(effect.does, substitute_atom(effect.atom, values))


def substitute_shift(shift: Shift, values: Substitution) -> Shift:
    amount = None if shift.amount is None else _substitute_in(shift.amount, values)
    return replace(shift, atom=substitute_atom(shift.atom, values), amount=amount)


class Premises:
    """Conditions taken to hold, arranged for asking what follows from them."""

    def __init__(self, given: Sequence[Condition], bound: Iterable[Variable] = ()) -> None:
        variables = {*bound, *bound_by(given)}
        self._tests = {_normal(c, variables) for c in given if not isinstance(c, Atom)}
        self._shapes = set(map(_shape, self._tests))
        self._results: dict[Expression, list[Variable]] = defaultdict(list)
        for test in (_normal(c, variables) for c in given if isinstance(c, Comparison)):
            if isinstance(test, Comparison) and (sides := test.assignment):
                self._results[sides[1]].append(sides[0])
        self._facts: dict[Signature, list[Atom]] = defaultdict(list)
        for atom in dict.fromkeys(c for c in given if isinstance(c, Atom)):
            self._facts[atom.signature].append(_name_wildcards(atom))

    def imply(
        self, wanted: Sequence[Condition], start: Substitution, effort: Effort | None = None
    ) -> Iterator[Substitution]:
        """Extensions of `start` under which every wanted condition is among the premises."""
        atoms = [c for c in wanted if isinstance(c, Atom)]
        if any(atom.signature not in self._facts for atom in atoms):
            return iter(())
        bound = {*start, *bound_by(wanted)}
        tests = [_normal(c, bound) for c in wanted if not isinstance(c, Atom)]
        if not self._shapes.issuperset(map(_shape, tests)):  # however the join goes, a test fails
            return iter(())
        computed = list(assignments(tests, {*start, *bound_by(atoms)}).items())
        allowance = Effort(_MAX_STEPS)

        def afford(condition: Condition) -> bool:
            steps = sum(1 + len(leaf.args) // 4 for leaf in leaves([condition]))
            return allowance.spend(steps) and (effort is None or effort.spend(steps))

        def extend(index: int, values: Substitution) -> Iterator[Substitution]:
            if index < len(atoms):
                for fact in self._facts[atoms[index].signature]:
                    if not afford(fact):
                        return
                    if (extended := _match(atoms[index], fact, values)) is not None:
                        yield from extend(index + 1, extended)
            elif index < len(atoms) + len(computed):
                variable, test = computed[index - len(atoms)]
                for result in self._results.get(_substitute_in(test.args[1], values), ()):
                    if not afford(test):
                        return
                    yield from extend(index + 1, {**values, variable: result})
            elif all(afford(test) and substitute(test, values) in self._tests for test in tests):
                yield values

        return extend(0, start)


def subsumptions(
    general: Rule, specific: Rule, effort: Effort | None = None
) -> Iterator[Substitution]:
    """The ways in which `general` applies wherever `specific` does. Neither has `requires`."""
    # An action may share its name with a fact, and its `_` must not pass for that fact's.
    start = _match(general.action, _name_wildcards(specific.action, "action"), {})
    if start is not None:
        premises = Premises(specific.conditions, bound_by([specific.action]))
        yield from premises.imply(general.conditions, start, effort)


def equivalent(one: Rule, other: Rule) -> bool:
    """Whether two rules make the same claim, up to names, order and chance."""
    ours, theirs = one.clauses(), other.clauses()
    return len(ours) == len(theirs) and all(
        entails(a, b) and entails(b, a) for a, b in zip(ours, theirs, strict=True)
    )


def entails(general: Rule, specific: Rule) -> bool:
    """Whether `general` claims all that `specific` does, chance aside. Neither has `requires`."""
    if kind_of(specific.error) not in (None, kind_of(general.error)):
        return False
    return specific.outcome in (None, general.outcome) and any(
        set(specific.effects) <= {substitute_effect(e, values) for e in general.effects}
        and all(
            any(_pins(substitute_shift(ours, values), theirs) for ours in _shifts(general))
            for theirs in _shifts(specific)
        )
        for values in subsumptions(general, specific)
    )


def _shifts(rule: Rule) -> Iterator[Shift]:
    """The numeric effects, with one spelling for the variables that are local to an amount."""
    for shift in rule.shifts:
        local = (v for v in variables_in(shift.reckoning) if v not in rule.variables)
        yield substitute_shift(shift, {v: Variable(f"_{i}") for i, v in enumerate(local)})


def _pins(ours: Shift, theirs: Shift) -> bool:
    """Whether the first numeric effect allows no number that the second rules out."""
    if (ours.atom, ours.moves) != (theirs.atom, theirs.moves):
        return False
    if theirs.amount is None and isinstance(ours.amount, int | Decimal):
        return ours.amount > ours.within
    return ours.amount == theirs.amount and ours.within <= theirs.within


def _substitute_terms(terms: tuple[Term, ...], values: Substitution) -> tuple[Term, ...]:
    return tuple(values.get(t, t) if isinstance(t, Variable) else t for t in terms)


def _name_wildcards(atom: Atom, role: str = "fact") -> Atom:
    """Each `_` in a premise is some value of its own."""
    if ANY not in atom.args:
        return atom
    prefix = f"_{role} {atom}"
    args = (Variable(f"{prefix}{i}") if t is ANY else t for i, t in enumerate(atom.args))
    return replace(atom, args=tuple(args))


def _match(pattern: Atom, target: Atom, values: Substitution) -> Substitution | None:
    if pattern.signature != target.signature:
        return None
    found: dict[Variable, Term] = {}
    for ours, theirs in zip(pattern.args, target.args, strict=True):
        if isinstance(ours, Variable):
            ours = values[ours] if ours in values else found.setdefault(ours, theirs)
        if ours is not ANY and ours != theirs:
            return None
    return {**values, **found}


def _shape(test: Condition) -> tuple[object, ...]:
    """What no substitution changes."""
    parts = (leaf.name if isinstance(leaf, Atom) else leaf.operator for leaf in leaves([test]))
    return type(test), *parts


def _predicate(literal: Literal) -> str:
    return "" if isinstance(literal, Comparison) else str(literal).partition("(")[0]


def _normal(condition: Condition, bound: set[Variable]) -> Condition:
    """One spelling for `not p(X)`, `not p(_)` and `unless p(Y)` where X and Y are local."""
    match condition:
        case Unless((Atom() as atom,)):
            condition = Not(atom)
        case Unless(literals):
            condition = Unless(tuple(sorted(literals, key=_predicate)))
        case Comparison(">" | ">=" as relation, args):
            condition = Comparison(relation.replace(">", "<"), args[::-1])
        case Comparison("=") if sides := condition.assignment:
            condition = Comparison("=", sides)
    terms = terms_in([condition])
    local = Counter(term for term in terms if isinstance(term, Variable) and term not in bound)
    renamed: dict[Variable, Term] = {v: ANY for v in local if local[v] == 1}
    renamed |= {v: Variable(f"_{i}") for i, v in enumerate(v for v in local if local[v] > 1)}
    return substitute(condition, renamed) if renamed else condition
