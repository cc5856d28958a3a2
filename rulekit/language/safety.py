"""The checks that make every valid file ground finitely and mean one thing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from rulekit.language.diagnostics import Diagnostic, Span, did_you_mean, error
from rulekit.language.facts import ANY, MAX_ARGUMENTS, Signature
from rulekit.language.program import Program
from rulekit.language.rules import (
    MAX_CONDITIONS,
    Atom,
    Comparison,
    Condition,
    Derivation,
    Does,
    Unless,
    Variable,
    atoms_in,
    bound_by,
    leaves,
)


def check_safety(program: Program) -> Iterator[Diagnostic]:
    derived = {derivation.head.signature for derivation in program.derivations}
    for rule in program.rules:
        body = (*rule.conditions, *rule.requires)
        yield from _within_limits(rule.span, body, [rule.action, *(e.atom for e in rule.effects)])
        yield from _bound_conditions(body, rule.variables)
        for effect in rule.effects:
            yield from _bound(effect.atom, rule.variables, wildcards=effect.does is not Does.ADD)
            if effect.atom.signature in derived:
                message = f"`{effect.atom.name}` is derived, so no action can change it directly"
                hint = "name the facts that it is derived from"
                yield error("derived-effect", effect.atom.span, message, hint)
    for derivation in program.derivations:
        bound = bound_by(derivation.conditions)
        yield from _within_limits(derivation.head.span, derivation.conditions, [derivation.head])
        yield from _bound_conditions(derivation.conditions, bound)
        yield from _bound(derivation.head, bound, wildcards=False)
    for goal in program.goals:
        yield from _within_limits(goal.span, goal.conditions, [])
        yield from _bound_conditions(goal.conditions, bound_by(goal.conditions))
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


def _within_limits(
    span: Span, conditions: Sequence[Condition], others: Sequence[Atom]
) -> Iterator[Diagnostic]:
    if sum(1 for _ in leaves(conditions)) > MAX_CONDITIONS:
        message = f"more than the limit of {MAX_CONDITIONS} conditions"
        yield error("limit", span, message, "move some of them into a derived predicate")
    for atom in (*others, *atoms_in(conditions)):
        if len(atom.args) > MAX_ARGUMENTS:
            message = f"more than the limit of {MAX_ARGUMENTS} arguments"
            yield error("limit", atom.name_span, message, "split it into several facts")


def _bound_conditions(
    conditions: Sequence[Condition], bound: Sequence[Variable]
) -> Iterator[Diagnostic]:
    for condition in conditions:
        if isinstance(condition, Comparison):
            yield from _bound(condition, bound, wildcards=False)
        elif isinstance(condition, Unless):
            literals = condition.literals
            yield from _bound_conditions(literals, (*bound, *bound_by(literals)))


def _bound(
    leaf: Atom | Comparison, bound: Sequence[Variable], *, wildcards: bool
) -> Iterator[Diagnostic]:
    for term, span in zip(leaf.args, leaf.arg_spans, strict=True):
        if term is ANY and not wildcards:
            hint = "use a constant, or a variable that a condition binds"
            yield error("misplaced-wildcard", span, "`_` does not say which value is meant", hint)
        elif isinstance(term, Variable) and term not in bound:
            advice = "bind it in a fact that must hold; `not` and `unless` bind nothing"
            advice += ", and `_` matches every value" if wildcards else ""
            hint = did_you_mean(term.name, (variable.name for variable in bound), advice)
            yield error("unbound-variable", span, f"variable `{term.name}` is unbound", hint)


def _stratified(derivations: Sequence[Derivation]) -> Iterator[Diagnostic]:
    derived = {derivation.head.signature for derivation in derivations}
    for derivation in derivations:
        head = derivation.head
        for atom in atoms_in(c for c in derivation.conditions if not isinstance(c, Atom)):
            if atom.signature in derived and head.signature in dependencies(
                derivations, [atom.signature]
            ):
                message = f"`{head.name}` depends on its own negation through `{atom.name}`"
                hint = "recursion may not pass through `not` or `unless`; derive one part first"
                yield error("unstratified-negation", atom.span, message, hint)
