"""The checks that make every valid file ground finitely and mean one thing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from rulekit.language.diagnostics import Diagnostic, did_you_mean, error
from rulekit.language.facts import ANY, Signature
from rulekit.language.graphs import components
from rulekit.language.program import Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Derivation,
    Does,
    Unless,
    Variable,
    atoms_in,
    bound_by,
)

_Bound = dict[Variable, None]  # a set that keeps its order, so that hints are the same every time


def check_safety(program: Program) -> Iterator[Diagnostic]:
    derived = {derivation.head.signature for derivation in program.derivations}
    for rule in program.rules:
        bound = dict.fromkeys(rule.variables)
        yield from _bound_conditions((*rule.conditions, *rule.requires), bound)
        for effect in rule.effects:
            yield from _bound(effect.atom, bound, wildcards=effect.does is not Does.ADD)
            if effect.atom.signature in derived:
                message = f"`{effect.atom.name}` is derived, so no action can change it directly"
                hint = "name the facts that it is derived from"
                yield error("derived-effect", effect.atom.span, message, hint)
    for derivation in program.derivations:
        bound = dict.fromkeys(bound_by(derivation.conditions))
        yield from _bound_conditions(derivation.conditions, bound)
        yield from _bound(derivation.head, bound, wildcards=False)
    for goal in program.goals:
        yield from _bound_conditions(goal.conditions, dict.fromkeys(bound_by(goal.conditions)))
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


def _bound_conditions(conditions: Sequence[Condition], bound: _Bound) -> Iterator[Diagnostic]:
    for condition in conditions:
        if isinstance(condition, Comparison):
            yield from _bound(condition, bound, wildcards=False)
        elif isinstance(condition, Unless):
            literals = condition.literals
            yield from _bound_conditions(literals, bound | dict.fromkeys(bound_by(literals)))


def _bound(leaf: Atom | Comparison, bound: _Bound, *, wildcards: bool) -> Iterator[Diagnostic]:
    for term, span in zip(leaf.args, leaf.arg_spans, strict=True):
        if term is ANY and not wildcards:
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
        head = derivation.head
        for atom in atoms_in(c for c in derivation.conditions if not isinstance(c, Atom)):
            if cycle[atom.signature] == cycle[head.signature]:
                message = f"`{head.name}` depends on its own negation through `{atom.name}`"
                hint = "recursion may not pass through `not` or `unless`; derive one part first"
                yield error("unstratified-negation", atom.span, message, hint)
