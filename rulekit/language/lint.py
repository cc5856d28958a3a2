"""Warnings about rules that are valid but cannot do what their author wants."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from rulekit.language.diagnostics import Diagnostic, Span, nearest, warning
from rulekit.language.facts import ANY, Signature, Value
from rulekit.language.program import Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Does,
    Effect,
    Not,
    Rule,
    Term,
    Unless,
    Variable,
    compare,
    leaves,
)
from rulekit.language.subsumption import implications, substitute_effect, subsumptions
from rulekit.language.vocabulary import Vocabulary


def lint(program: Program) -> Iterator[Diagnostic]:
    by_action: dict[Signature, list[Rule]] = defaultdict(list)
    for rule in program.rules:
        clause = rule.clauses()[0]
        if impossible := _impossibility(clause, program.vocabulary):
            span, cause = impossible
            message = f"rule `{rule.name}` can never apply: {cause}"
            yield warning("never-applies", span, message, "remove or correct one of the conditions")
            continue
        yield from _single_binding(clause)
        yield from _pointless_effects(clause)
        yield from _misspelt_locals(clause)
        for earlier in by_action[rule.action.signature]:
            if clash := _clash(earlier, rule):
                message = (
                    f"rule `{rule.name}` contradicts `{earlier.name}` ({earlier.span}): {clash}"
                )
                hint = "wherever the narrower one applies, both do; exclude that case with `unless`"
                yield warning("contradiction", rule.span, message, hint)
                break
        by_action[rule.action.signature].append(rule)


def _impossibility(rule: Rule, vocabulary: Vocabulary) -> tuple[Span, str] | None:
    fixed = {variable: variable for variable in rule.variables}
    given = [Atom("", rule.variables), *rule.conditions]
    for condition in rule.conditions:
        if isinstance(condition, Not | Unless):
            excluded = [condition.atom] if isinstance(condition, Not) else condition.literals
            if next(implications(given, excluded, fixed), None) is not None:
                first, *rest = leaves(excluded)
                span = first.span.to(rest[-1].span) if rest else first.span
                return span, f"`{condition}` excludes what the other conditions demand"
    for one, other in combinations([c for c in rule.conditions if isinstance(c, Atom)], 2):
        if _two_values(one, other, vocabulary):
            return other.span, f"`{one}` and `{other}` give two values where there is only one"
    comparisons = [c for c in rule.conditions if isinstance(c, Comparison)]
    for end, comparison in enumerate(comparisons, 1):
        if not _satisfiable(comparisons[:end]):
            return comparison.span, f"`{comparison}` cannot hold"
    return None


def _two_values(one: Atom, other: Atom, vocabulary: Vocabulary) -> bool:
    if one.signature != other.signature:
        return False
    pairs = list(zip(one.args, other.args, strict=True))
    differing = [i for i, (a, b) in enumerate(pairs) if a != b or a is ANY]
    return (
        len(differing) == 1
        and differing[0] in vocabulary.single_positions(*one.signature)
        and all(isinstance(term, Value) for term in pairs[differing[0]])
    )


def _satisfiable(comparisons: Sequence[Comparison]) -> bool:
    """Whether the comparisons can hold together: nothing lies below itself or differs from it."""
    at_most: set[tuple[Term, Term]] = set()
    distinct: set[tuple[Term, Term]] = set()
    terms = {term for comparison in comparisons for term in comparison.args}
    for a, b in permutations([term for term in terms if isinstance(term, Value)], 2):
        distinct.add((a, b))
        if compare("<", a, b):
            at_most.add((a, b))
    for comparison in comparisons:
        left, right = comparison.args
        if comparison.operator in ("<", "<=", "="):
            at_most.add((left, right))
        if comparison.operator in (">", ">=", "="):
            at_most.add((right, left))
        if comparison.operator in ("<", ">", "!="):
            distinct.add((left, right))
    for middle in terms:
        below = [a for a in terms if (a, middle) in at_most]
        at_most.update(product(below, [b for b in terms if (middle, b) in at_most]))
    return not any(a == b or {(a, b), (b, a)} <= at_most for a, b in distinct)


def _single_binding(rule: Rule) -> Iterator[Diagnostic]:
    pinned = {
        term
        for c in rule.conditions
        if isinstance(c, Comparison) and c.operator == "="
        for term, other in permutations(c.args)
        if isinstance(other, Value)
    }
    if pinned.issuperset(rule.variables):
        message = f"rule `{rule.name}` can never have two bindings, so it can never be committed"
        hint = "replace a constant or `_` in `when` or `if` with a variable"
        yield warning("single-binding", rule.span, message, hint)


def _pointless_effects(rule: Rule) -> Iterator[Diagnostic]:
    for effect in rule.effects:
        if effect.does is Does.REMOVE and Effect(Does.ADD, effect.atom) in rule.effects:
            message = f"rule `{rule.name}` makes `{effect.atom}` both true and false"
            yield warning("contradiction", effect.atom.span, message, "keep one of the two")
    if rule.outcome is None and all(_as_condition(e) in rule.conditions for e in rule.effects):
        message = f"rule `{rule.name}` predicts only what it assumes, so nothing can support it"
        yield warning("never-at-risk", rule.span, message, "state what the action changes")


def _as_condition(effect: Effect) -> Condition | None:
    if effect.does is Does.REVEAL:
        return None
    return effect.atom if effect.does is Does.ADD else Not(effect.atom)


def _misspelt_locals(rule: Rule) -> Iterator[Diagnostic]:
    """`unless jammed(Dor)` is valid, and excludes every case in which anything is jammed."""
    uses = [
        (term, span)
        for leaf in (rule.action, *leaves(rule.conditions), *(e.atom for e in rule.effects))
        for term, span in zip(leaf.args, leaf.arg_spans, strict=True)
        if isinstance(term, Variable)
    ]
    names = [variable.name for variable, _ in uses]
    for variable, span in uses:
        name = variable.name
        if names.count(name) == 1 and variable not in rule.action.args:
            meant = nearest(name, (v.name for v in rule.variables), cutoff=0.75)
            if meant and name.rstrip("0123456789") != meant.rstrip("0123456789"):
                message = f"variable `{name}` is used only once, so it matches anything"
                yield warning("possible-typo", span, message, f"did you mean `{meant}`?")


def _clash(one: Rule, other: Rule) -> str | None:
    for pair in product(one.clauses(), other.clauses()):
        for general, specific in permutations(pair):
            for values in subsumptions(general, specific):
                if {general.outcome, specific.outcome} == {True, False}:
                    return "one says that the action fails, the other that it succeeds"
                for ours, theirs in product(general.effects, specific.effects):
                    opposed = {ours.does, theirs.does} == {Does.ADD, Does.REMOVE}
                    if opposed and substitute_effect(ours, values).atom == theirs.atom:
                        return f"they disagree about `{theirs.atom}`"
    return None
