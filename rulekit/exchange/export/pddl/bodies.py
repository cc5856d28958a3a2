"""Conditions as formulas over the parameters of one PDDL action or derived predicate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

from rulekit.exchange.export.pddl.formulas import Formula, all_of, equal, exists, negated
from rulekit.exchange.export.pddl.types import Types
from rulekit.language.facts import ANY
from rulekit.language.rules import (
    Atom,
    Comparison,
    Computed,
    Condition,
    Not,
    Term,
    Unless,
    Variable,
    bound_by,
    variables_in,
)
from rulekit.language.subsumption import Substitution, substitute, substitute_atom

Scope = dict[Variable, str]
"""Variables with their types. Those made up here start with a small letter, as no user's can."""


@dataclass(frozen=True)
class Body:
    """`variables` are those that the conditions bind beyond the parameters."""

    variables: Scope
    formula: Formula
    renaming: Substitution

    @property
    def closed(self) -> Formula:
        """That some binding makes the conditions hold."""
        return exists(self.variables, self.formula)

    def renamed(self, atom: Atom) -> Atom:
        return substitute_atom(atom, self.renaming)


def parameters_for(heads: Sequence[Atom], kinds: Sequence[str]) -> Scope:
    """One variable for each argument, under the first name that the heads give it."""
    scope: Scope = {}
    for position, kind in enumerate(kinds):
        terms = (head.args[position] for head in heads)
        free = (term for term in terms if isinstance(term, Variable) and term not in scope)
        scope[next(free, Variable(f"arg{position + 1}"))] = kind
    return scope


def wildcards_named(atom: Atom) -> tuple[Atom, list[Variable]]:
    """The atom with a variable for each `_`, and those variables."""
    names = (Variable("any" if n == 1 else f"any{n}") for n in count(1))
    made = {i: next(names) for i, term in enumerate(atom.args) if term is ANY}
    return Atom(atom.name, tuple(made.get(*each) for each in enumerate(atom.args))), [
        *made.values()
    ]


def body_of(
    types: Types,
    parameters: Scope,
    head: Atom,
    conditions: Sequence[Condition],
    fixed: Substitution | None = None,
) -> Body:
    """With `fixed`, this is a second copy: some variables are given, and the rest are renamed."""
    renaming: dict[Variable, Term] = {}
    matches = []
    for term, parameter in zip(head.args, parameters, strict=True):
        if isinstance(term, Variable):
            renaming.setdefault(term, parameter)
        if term is not ANY:
            matches.append(equal(parameter, renaming[term] if isinstance(term, Variable) else term))
    renaming = {**(fixed or {}), **renaming}
    outer = set(renaming.values())
    for variable in variables_in(conditions):
        if fixed is not None:
            renaming.setdefault(variable, Variable(f"rival-{variable.name}"))
        elif variable in parameters:
            renaming.setdefault(variable, Variable(f"other-{variable.name}"))
    variables, formula = _conjunction(types, [substitute(c, renaming) for c in conditions], outer)
    return Body(variables, all_of([*matches, formula]), renaming)


def _conjunction(
    types: Types, conditions: Sequence[Condition], outer: Collection[Term]
) -> tuple[Scope, Formula]:
    facts = [condition for condition in conditions if isinstance(condition, Atom)]
    own = {v: types.of(v, facts) for v in bound_by(conditions) if v not in outer}
    return own, all_of(_condition(types, each, {*outer, *own}) for each in conditions)


def _condition(types: Types, condition: Condition, bound: Collection[Term]) -> Formula:
    match condition:
        case Atom():
            atom, wildcards = wildcards_named(condition)
            return exists({v: types.of(v, [atom]) for v in wildcards}, types.fact(atom))
        case Comparison(relation, (left, right)):
            assert not isinstance(left, Computed)
            assert not isinstance(right, Computed)
            return equal(left, right) if relation == "=" else negated(equal(left, right))
        case Not(atom):
            return negated(exists(*_conjunction(types, [atom], bound)))
        case Unless(literals):
            return negated(exists(*_conjunction(types, literals, bound)))
    raise AssertionError(condition)
