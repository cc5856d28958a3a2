"""Conditions that cannot hold together. Every finding is certain; some cases go unnoticed."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rulekit.language.conditions import Expression, Operation
from rulekit.language.diagnostics import Span
from rulekit.language.facts import ANY, Value
from rulekit.language.graphs import components
from rulekit.language.rules import Atom, Comparison, Not, Rule, Term, Unless, Variable, leaves
from rulekit.language.subsumption import Effort, Premises
from rulekit.language.vocabulary import Vocabulary

_Pair = tuple[Expression, Expression]
"""Arithmetic and aggregates are taken whole, like variables."""


def impossibility(rule: Rule, vocabulary: Vocabulary, effort: Effort) -> tuple[Span, str] | None:
    """Where and why a rule without `requires` can never apply."""
    return (
        _excluded(rule, effort)
        or _two_values(rule, vocabulary)
        or _out_of_order(rule)
        or _by_zero(side for comparison in _comparisons(rule) for side in comparison.args)
        or _by_zero(shift.amount for shift in rule.shifts if shift.amount is not None)
    )


def pinned(rule: Rule) -> set[Variable]:
    """The variables that the comparisons leave with one value."""
    leaders = components(_at_most(_comparisons(rule)))
    fixed = {leader for term, leader in leaders.items() if isinstance(term, Value)}
    return {t for t, leader in leaders.items() if isinstance(t, Variable) and leader in fixed}


def _excluded(rule: Rule, effort: Effort) -> tuple[Span, str] | None:
    exclusions = [c for c in rule.conditions if isinstance(c, Not | Unless)]
    if not exclusions:
        return None
    fixed = {variable: variable for variable in rule.variables}
    premises = Premises(rule.conditions, fixed)
    for condition in exclusions:
        excluded = [condition.atom] if isinstance(condition, Not) else condition.literals
        if next(premises.imply(excluded, fixed, effort), None) is not None:
            parts = list(leaves(excluded))
            cause = f"`{condition}` excludes what the other conditions demand"
            return parts[0].span.to(parts[-1].span), cause
    return None


def _two_values(rule: Rule, vocabulary: Vocabulary) -> tuple[Span, str] | None:
    first: dict[tuple[str, int, tuple[Term, ...]], Atom] = {}
    for atom in rule.conditions:
        if not isinstance(atom, Atom) or ANY in atom.args:
            continue
        for i in vocabulary.single_positions(*atom.signature):
            if isinstance(atom.args[i], Value):
                other = first.setdefault((atom.name, i, atom.args[:i] + atom.args[i + 1 :]), atom)
                if other != atom:
                    cause = f"`{other}` and `{atom}` give two values where there is only one"
                    return atom.span, cause
    return None


def _out_of_order(rule: Rule) -> tuple[Span, str] | None:
    tests = _comparisons(rule)
    if not tests or _satisfiable(tests):
        return None
    last = bisect_left(range(len(tests)), True, key=lambda i: not _satisfiable(tests[: i + 1]))
    alone = not _satisfiable([tests[last]])
    cause = f"`{tests[last]}` cannot hold" + ("" if alone else " with the comparisons before it")
    return tests[last].span, cause


def _by_zero(expressions: Iterable[Expression]) -> tuple[Span, str] | None:
    for operation in (each for each in expressions if isinstance(each, Operation)):
        if operation.operator == "/" and operation.args[1] == 0:
            return operation.span, f"`{operation}` divides by zero"
        if inner := _by_zero(operation.args):
            return inner
    return None


def _comparisons(rule: Rule) -> list[Comparison]:
    return [c for c in rule.conditions if isinstance(c, Comparison) and ANY not in c.args]


def _satisfiable(comparisons: Sequence[Comparison]) -> bool:
    """Nothing has to differ from itself, or to be both a number and a string."""
    constants = {term for c in comparisons for term in c.args if isinstance(term, Value)}
    strings = sorted(value for value in constants if isinstance(value, str))
    numbers = sorted(value for value in constants if not isinstance(value, str))
    ladder: list[_Pair] = [*pairwise(strings), *pairwise(numbers)]
    at_most = [*ladder, *_at_most(comparisons)]
    differ = [(c.args[0], c.args[1]) for c in comparisons if c.operator in ("<", ">", "!=")]
    equal = components(at_most)
    if any(equal.get(a, a) == equal.get(b, b) for a, b in (*ladder, *differ)):
        return False
    if not (strings and numbers):
        return True
    linked = components([*at_most, *((b, a) for a, b in at_most)])
    return linked.get(strings[0], strings[0]) != linked.get(numbers[0], numbers[0])


def _at_most(comparisons: Sequence[Comparison]) -> Iterator[_Pair]:
    for comparison in comparisons:
        left, right = comparison.args
        if comparison.operator in ("<", "<=", "="):
            yield left, right
        if comparison.operator in (">", ">=", "="):
            yield right, left
