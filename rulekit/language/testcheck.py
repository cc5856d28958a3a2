"""The errors in tests: what is not a state, an action or an expectation of these rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from rulekit.language.conditions import Atom, Known, Not, Variable, atoms_in, terms_of
from rulekit.language.diagnostics import Diagnostic, did_you_mean, error
from rulekit.language.facts import ANY, EVERYTHING, excerpt, is_name
from rulekit.language.limits import check_arity
from rulekit.language.program import Program
from rulekit.language.results import Does, Effect, Shift
from rulekit.language.rules import Rule
from rulekit.language.safety import check_wildcard
from rulekit.language.tests import (
    AboutFacts,
    Applies,
    Expectation,
    Permission,
    Test,
    pattern_of,
)
from rulekit.language.typecheck import check_types


def check_tests(
    tests: Sequence[Test], program: Program, excused: Callable[[str], bool]
) -> Iterator[Diagnostic]:
    """`excused` picks the names that unreadable text may have defined."""
    if not tests:
        return
    names = {
        "rule": [rule.name for rule in program.rules],
        "policy": [policy.name for policy in program.policies],
    }
    for test in tests:
        yield from _terms(test)
        yield from _contradictions(test)
        for expected in test.expected:
            yield from _expectation(expected, program)
            yield from _reference(expected, names, excused)
    # To the vocabulary, a test is a rule without variables.
    as_rules = Program(tuple(map(_as_rule, tests)), program.derivations, (), program.vocabulary)
    yield from (each for each in check_types(as_rules, excused) if each.severity == "error")


def _as_rule(test: Test) -> Rule:
    shifts = tuple(each for each in test.expected if isinstance(each, Shift))
    return Rule(test.name, test.action, test.facts, shifts=shifts)


def _terms(test: Test) -> Iterator[Diagnostic]:
    for atom in (test.action, *test.facts):
        yield from check_arity(atom.name_span, len(atom.args))
    for atom in (test.action, *test.facts, *atoms_in(test.given)):
        for term, span in terms_of(atom):
            if isinstance(term, Variable):
                message = f"`{term.name}` is a variable, and a test takes only values"
                small = f"`{term.name.lower()}`" if is_name(term.name.lower()) else "a name"
                hint = f'write {small}, or "{term.name}" to keep the capital'
                yield error("unbound-variable", span, message, hint)
    added = (e.atom for e in test.expected if isinstance(e, Effect) and e.does is Does.ADD)
    for atom in (test.action, *(each for each in test.given if isinstance(each, Atom)), *added):
        for term, span in terms_of(atom):
            if term is ANY:
                hint = "name a value; `_` goes with `not`, `known`, `unknown` and `unchanged`"
                yield error("misplaced-wildcard", span, "`_` cannot stand here", hint)
    for each in test.given:
        if isinstance(each, Known) and each.atom.name == EVERYTHING.name:
            args = each.atom.args
            if len(args) != (0 if each.negated else 1) or ANY in args:
                hint = "write `unknown _` for all other facts, or `known _(box_1)` for one thing's"
                message = f"{excerpt(str(each))} is not a pattern"
                yield error("misplaced-wildcard", each.atom.span, message, hint)


def _contradictions(test: Test) -> Iterator[Diagnostic]:
    facts = defaultdict(list)
    for fact in (each for each in test.given if isinstance(each, Atom)):
        facts[fact.signature].append(fact)
    stated = set(test.given)
    for each in test.given:
        rivals: list[object] = []
        if isinstance(each, Not):
            pattern = pattern_of(each.atom)
            rivals += (f for f in facts[each.atom.signature] if pattern.overlaps(pattern_of(f)))
        elif isinstance(each, Known) and each.negated:
            rivals += (c for c in (each.atom, Not(each.atom), Known(each.atom)) if c in stated)
        if rivals and not isinstance(each, Atom):
            message = f"test `{test.name}` is given both `{rivals[0]}` and `{each}`"
            yield error("contradiction", each.atom.span, message, "keep one of the two")


def _expectation(expected: Expectation, program: Program) -> Iterator[Diagnostic]:
    if isinstance(expected, Shift):
        yield from check_wildcard(expected)
        if not isinstance(expected.amount, int | Decimal | None):
            message = f"{excerpt(expected.amount_span.text)} is not a plain number"
            yield error("wrong-type", expected.amount_span, message, "write what it comes to")
    if isinstance(expected, AboutFacts) and expected.atom.signature in program.derived:
        message = f"`{expected.atom.name}` is derived, so no rule predicts it"
        hint = "expect the facts that it is derived from, or that a rule which reads it applies"
        yield error("derived-effect", expected.atom.span, message, hint)


def _reference(
    expected: Expectation, names: dict[str, list[str]], excused: Callable[[str], bool]
) -> Iterator[Diagnostic]:
    match expected:
        case Applies(name, _, span):
            kind, hint = "rule", "import the file that defines it"
            if name in names["policy"]:
                hint = f"it is a policy: write `forbidden by {name}` or `allowed by {name}`"
        case Permission(_, str(name), span):
            kind, hint = "policy", "import the file that defines it"
            if name in names["rule"]:
                hint = f"it is a rule: write `{name} applies` or `{name} does not apply`"
        case _:
            return
    if name not in names[kind] and not excused(name):
        hint = did_you_mean(name, names[kind], hint)
        yield error("unknown-name", span, f"unknown {kind} `{name}`", hint)
