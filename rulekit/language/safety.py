"""The checks that make every valid file ground finitely and mean one thing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from rulekit.language.conditions import Aggregate, Known, assignments, operands, variables_in
from rulekit.language.diagnostics import Diagnostic, Span, did_you_mean, error
from rulekit.language.facts import ANY, Signature
from rulekit.language.graphs import components
from rulekit.language.program import Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Derivation,
    Does,
    Not,
    Shift,
    Term,
    Unless,
    Variable,
    atoms_in,
    bound_by,
)

_Bound = dict[Variable, None]  # a set that keeps its order, so that hints are the same every time


def check_safety(program: Program) -> Iterator[Diagnostic]:
    derived = program.derived
    for rule in program.rules:
        bound = dict.fromkeys(rule.variables)
        yield from _conjunction((rule.action, *rule.conditions, *rule.requires), {})
        for effect in rule.effects:
            yield from _bound(operands(effect.atom), bound, wildcards=effect.does is not Does.ADD)
        for shift in rule.shifts:
            yield from check_wildcard(shift)
            yield from _bound(operands(shift.atom), bound, wildcards=True)
            yield from _conjunction(shift.reckoning, bound)
        for atom in rule.affected:
            if atom.signature in derived:
                message = f"`{atom.name}` is derived, so no action can change it directly"
                hint = "name the facts that it is derived from"
                yield error("derived-effect", atom.span, message, hint)
    for policy in program.policies:
        yield from _conjunction((policy.action, *policy.conditions, *policy.requires), {})
    for derivation in program.derivations:
        bound = dict.fromkeys(bound_by(derivation.conditions))
        yield from _conjunction(derivation.conditions, {})
        yield from _bound(operands(derivation.head), bound, wildcards=False)
    for goal in program.goals:
        yield from _conjunction(goal.conditions, {})
    yield from _stratified([*program.derivations, *program.vocabulary.implied()])


def dependencies(derivations: Sequence[Derivation], roots: Collection[Signature]) -> set[Signature]:
    """The roots, and every predicate that one of them is derived from."""
    reads: dict[Signature, list[Signature]] = defaultdict(list)
    for derivation in derivations:
        reads[derivation.head.signature] += [a.signature for a in atoms_in(derivation.conditions)]
    found, pending = set(roots), list(roots)
    while pending:
        new = set(reads[pending.pop()]) - found
        found |= new
        pending += new
    return found


def check_wildcard(shift: Shift) -> Iterator[Diagnostic]:
    atom = shift.atom
    wildcards = [span for term, span in operands(atom) if term is ANY]
    if not wildcards:
        message = f"`{atom}` does not say which of its arguments {shift.moves.value}"
        hint = "write `_` in the place of the number, as in: level(Tank, _) rises"
        yield error("misplaced-wildcard", atom.span, message, hint)
    elif len(wildcards) > 1:
        hint = "keep `_` for the number, and bind the others to variables in `when` or `if`"
        yield error("misplaced-wildcard", wildcards[0], "a numeric effect moves one number", hint)


def _conjunction(conditions: Sequence[Condition], outer: _Bound) -> Iterator[Diagnostic]:
    bound = outer | dict.fromkeys(bound_by(conditions))
    matched = bound_by(condition for condition in conditions if isinstance(condition, Atom))
    circular = bound.keys() - {*outer, *matched, *assignments(conditions, outer)}
    for condition in conditions:
        if isinstance(condition, Unless):
            yield from _conjunction(condition.literals, bound)
        elif isinstance(condition, Comparison):
            yield from _bound(operands(condition), bound, wildcards=False)
            if (sides := condition.assignment) and sides[0] in circular:
                message = f"variable `{sides[0].name}` is computed in a circle"
                hint = "bind it in a fact, or give the new value a variable of its own"
                yield error("unbound-variable", condition.span, message, hint)
                circular.clear()


def _bound(
    terms: Iterable[tuple[Term | Aggregate, Span]], bound: _Bound, *, wildcards: bool
) -> Iterator[Diagnostic]:
    for term, span in terms:
        if isinstance(term, Aggregate):
            yield from _conjunction(term.literals, bound)
            inner = bound | dict.fromkeys(bound_by(term.literals))
            asked = variables_in(each for each in term.literals if isinstance(each, Known))
            for found in _bound(operands(term.term, term.term_span), inner, wildcards=False):
                hint = f"`known` binds nothing; did you mean `known {term.function}(...)`?"
                yield replace(found, hint=hint) if Variable(found.span.text) in asked else found
        elif term is ANY and not wildcards:
            hint = "use a constant, or a variable that a condition binds"
            yield error("misplaced-wildcard", span, "`_` does not say which value is meant", hint)
        elif isinstance(term, Variable) and term not in bound:
            advice = "bind it in a fact that must hold; `not` and comparisons bind nothing"
            advice += ", and `_` matches every value" if wildcards else ""
            hint = did_you_mean(term.name, (variable.name for variable in bound), advice)
            yield error("unbound-variable", span, f"variable `{term.name}` is unbound", hint)


def _stratified(derivations: Sequence[Derivation]) -> Iterator[Diagnostic]:
    cycle = components(
        (derivation.head.signature, atom.signature)
        for derivation in derivations
        for atom in atoms_in(derivation.conditions)
    )
    for derivation in derivations:
        head, conditions = derivation.head, derivation.conditions
        computed = assignments(conditions)
        for condition in conditions:
            for atom in atoms_in([condition]):
                if cycle[atom.signature] == cycle[head.signature]:
                    yield from _recursion(head, computed, condition, atom)


def _recursion(
    head: Atom, computed: Collection[Variable], condition: Condition, atom: Atom
) -> Iterator[Diagnostic]:
    """What is wrong with an atom that leads back to the derived fact."""
    name = head.name
    if isinstance(condition, Atom):
        for term, span in operands(head):
            if term in computed:
                message = f"`{name}` computes a value from itself, which might never end"
                hint = "derive the facts first, then `count` or `sum` them in another block"
                yield error("computed-recursion", span, message, hint)
    elif isinstance(condition, Not | Unless):
        message = f"`{name}` depends on its own negation through `{atom.name}`"
        hint = "recursion may not pass through `not` or `unless`; derive one part first"
        yield error("unstratified-negation", atom.span, message, hint)
    else:
        way = "an aggregate" if isinstance(condition, Comparison) else "`known` or `unknown`"
        message = f"`{name}` depends on all of itself through `{atom.name}`"
        hint = f"recursion may not pass through {way}; derive one part first"
        yield error("unstratified-negation", atom.span, message, hint)
