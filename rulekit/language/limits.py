"""The limits on one item of a file. The other checks rely on them to stay fast."""

from collections.abc import Iterator, Sequence

from rulekit.language.diagnostics import Diagnostic, Span, error
from rulekit.language.facts import MAX_ARGUMENTS
from rulekit.language.program import Program
from rulekit.language.rules import MAX_CONDITIONS, Atom, Condition, atoms_in, leaves
from rulekit.language.vocabulary import MAX_TYPE_DEPTH, Declaration

MAX_EFFECTS = 100
MAX_NESTING = 100


def check_limits(program: Program) -> Iterator[Diagnostic]:
    for rule in program.rules:
        yield from _block(rule.span, rule.consulted, [rule.action, *rule.affected])
        if len(rule.affected) > MAX_EFFECTS:
            yield _beyond(rule.span, f"{MAX_EFFECTS} effects", "split it into several rules")
    for policy in program.policies:
        yield from _block(policy.span, (*policy.conditions, *policy.requires), [policy.action])
    for derivation in program.derivations:
        yield from _block(derivation.head.name_span, derivation.conditions, [derivation.head])
    for goal in program.goals:
        yield from _block(goal.span, goal.conditions, [])
    for item in program.vocabulary:
        if isinstance(item, Declaration):
            yield from check_arity(item.span, len(item.parameters))
        elif len(program.vocabulary.lineage(item.name)) > MAX_TYPE_DEPTH + 1:  # `any` is free
            yield _beyond(item.span, f"{MAX_TYPE_DEPTH} levels of types", "flatten the hierarchy")


def _block(
    span: Span, conditions: Sequence[Condition], others: Sequence[Atom]
) -> Iterator[Diagnostic]:
    if sum(1 for _ in leaves(conditions)) > MAX_CONDITIONS:
        hint = "move some of them into a derived predicate"
        yield _beyond(span, f"{MAX_CONDITIONS} conditions", hint)
    for atom in (*others, *atoms_in(conditions)):
        yield from check_arity(atom.name_span, len(atom.args))


def check_arity(span: Span, arguments: int) -> Iterator[Diagnostic]:
    if arguments > MAX_ARGUMENTS:
        yield _beyond(span, f"{MAX_ARGUMENTS} arguments", "split it into several facts")


def _beyond(span: Span, limit: str, hint: str) -> Diagnostic:
    return error("limit", span, f"more than the limit of {limit}", hint)
