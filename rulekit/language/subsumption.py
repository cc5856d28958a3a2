"""Whether one rule's conditions follow from another's, judged by their form.

The test is sound and incomplete: a "no" may only mean that the texts are too unlike.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from rulekit.language.facts import ANY
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Effect,
    Literal,
    Not,
    Rule,
    Term,
    Unless,
    Variable,
    bound_by,
    leaves,
    variables_in,
)

Substitution = Mapping[Variable, Term]

_MAX_STEPS = 5_000  # subsumption is NP-complete


def substitute(condition: Condition, values: Substitution) -> Condition:
    if isinstance(condition, Unless):
        return Unless(tuple(substitute_literal(each, values) for each in condition.literals))
    return substitute_literal(condition, values)


def substitute_literal(literal: Literal, values: Substitution) -> Literal:
    if isinstance(literal, Not):
        return Not(substitute_atom(literal.atom, values))
    return replace(literal, args=_substitute_terms(literal.args, values))


def substitute_atom(atom: Atom, values: Substitution) -> Atom:
    return replace(atom, args=_substitute_terms(atom.args, values))


def substitute_effect(effect: Effect, values: Substitution) -> Effect:
    return Effect(effect.does, substitute_atom(effect.atom, values))


def implications(
    given: Sequence[Condition], wanted: Sequence[Condition], start: Substitution
) -> Iterator[Substitution]:
    """Extensions of `start` under which every wanted condition is among the given ones."""
    facts = [c for c in given if isinstance(c, Atom)]
    tests = {_normal(c, set(bound_by(given))) for c in given if not isinstance(c, Atom)}
    atoms = [c for c in wanted if isinstance(c, Atom)]
    bound = {*start, *bound_by(wanted)}
    others = [_normal(c, bound) for c in wanted if not isinstance(c, Atom)]
    steps = count()

    def extend(index: int, values: Substitution) -> Iterator[Substitution]:
        if index == len(atoms):
            if all(substitute(other, values) in tests for other in others):
                yield values
            return
        for fact in facts:
            extended = _match(atoms[index], fact, values)
            if extended is not None and next(steps) < _MAX_STEPS:
                yield from extend(index + 1, extended)

    return extend(0, start)


def subsumptions(general: Rule, specific: Rule) -> Iterator[Substitution]:
    """The ways in which `general` applies wherever `specific` does. Neither has `requires`."""
    start = _match(general.action, specific.action, {})
    if start is not None:
        # The action joins in under a name that no fact can have, so that its variables are bound.
        given = (replace(specific.action, name=""), *specific.conditions)
        yield from implications(given, general.conditions, start)


def equivalent(one: Rule, other: Rule) -> bool:
    """Whether two rules make the same claim, up to names and order."""
    ours, theirs = one.clauses(), other.clauses()
    return len(ours) == len(theirs) and all(
        _entails(a, b) and _entails(b, a) for a, b in zip(ours, theirs, strict=True)
    )


def _entails(general: Rule, specific: Rule) -> bool:
    return specific.outcome in (None, general.outcome) and any(
        set(specific.effects) <= {substitute_effect(e, values) for e in general.effects}
        for values in subsumptions(general, specific)
    )


def _substitute_terms(terms: tuple[Term, ...], values: Substitution) -> tuple[Term, ...]:
    return tuple(values.get(t, t) if isinstance(t, Variable) else t for t in terms)


def _match(pattern: Atom, target: Atom, values: Substitution) -> Substitution | None:
    if pattern.signature != target.signature:
        return None
    extended = dict(values)
    for position, (ours, theirs) in enumerate(zip(pattern.args, target.args, strict=True)):
        if theirs is ANY:  # each `_` of the target is a value of its own
            theirs = Variable(f"_{target}{position}")
        if isinstance(ours, Variable):
            ours = extended.setdefault(ours, theirs)
        if ours is not ANY and ours != theirs:
            return None
    return extended


def _normal(condition: Condition, bound: set[Variable]) -> Condition:
    """One spelling for `not p(X)`, `not p(_)` and `unless p(Y)` where X and Y are local."""
    match condition:
        case Unless((Atom() as atom,)):
            condition = Not(atom)
        case Comparison(">" | ">=" as relation, args):
            condition = Comparison(relation.replace(">", "<"), args[::-1])
    terms = [term for leaf in leaves([condition]) for term in leaf.args]
    local = [v for v in variables_in([condition]) if v not in bound]
    renamed: dict[Variable, Term] = {v: ANY for v in local if terms.count(v) == 1}
    renamed |= {v: Variable(f"_{i}") for i, v in enumerate(v for v in local if v not in renamed)}
    return substitute(condition, renamed)
