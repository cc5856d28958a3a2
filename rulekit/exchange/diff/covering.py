"""Whether one clause says the same as another wherever that one applies.

This is `language.subsumption`, and besides it knows that `T > 120` implies `T > 100`, and that a
wider `unless` implies a narrower. It is sound and incomplete: a "no" proves nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from rulekit.language.facts import ANY, Signature, Value
from rulekit.language.rules import (
    Comparison,
    Condition,
    Does,
    Effect,
    Literal,
    Not,
    Rule,
    Shift,
    Unless,
    Variable,
    compare,
    kind_of,
    variables_in,
)
from rulekit.language.subsumption import (
    Premises,
    Substitution,
    substitute,
    substitute_atom,
    substitute_effect,
    substitute_literal,
    substitute_shift,
    subsumptions,
)
from rulekit.language.vocabulary import Vocabulary

_WEAKER = {"<": ("<=", "!="), ">": (">=", "!=")}


def covers_all(general: Sequence[Rule], specific: Iterable[Rule]) -> bool:
    """Whether each specific clause is covered by some general one."""
    return all(any(covers(wide, narrow) for wide in general) for narrow in specific)


def covers(general: Rule, specific: Rule) -> bool:
    """Whether `general` applies wherever `specific` does, with the very same results.

    Neither has `requires`. Chances are not compared.
    """
    if _outline(general) != _outline(specific):
        return False
    apart = {v: Variable(f"{v.name}'") for v in variables_in((general.action, *general.consulted))}
    wanted = [substitute(condition, apart) for condition in general.conditions]
    tests = tuple(condition for condition in wanted if not isinstance(condition, Not | Unless))
    bare = Rule("", substitute_atom(general.action, apart), tests)
    given = replace(specific, conditions=_with_consequences(specific.conditions, tests))
    results = _results(specific, {v: v for v in specific.variables})
    return any(
        _results(general, {v: values[apart[v]] for v in general.variables}) == results
        and all(
            _is_excluded([substitute_literal(each, values) for each in exclusion], specific, values)
            for exclusion in _exclusions(wanted)
        )
        for values in subsumptions(bare, given)
        if all(apart[v] in values for v in general.variables)
    )


def claims(clause: Rule, vocabulary: Vocabulary) -> Iterator[Rule]:
    """Clauses of one result each, which together predict what this one does.

    Effects on one predicate stay together where one clears it, since it spares what the others add.
    """
    bare = Rule(clause.name, clause.action, clause.conditions)
    if clause.outcome is not None:
        yield replace(bare, outcome=clause.outcome)
    if clause.error:
        yield replace(bare, outcome=clause.outcome, error=clause.error)
    together: dict[Signature, list[Effect]] = defaultdict(list)
    for effect in clause.effects:
        together[effect.atom.signature].append(effect)
    for signature, effects in together.items():
        clears = any(e.does is Does.REMOVE and ANY in e.atom.args for e in effects)
        if all(shift.atom.signature != signature for shift in clause.shifts):
            is_one = clears or vocabulary.single_positions(*signature)
            groups = [effects] if is_one else [[effect] for effect in effects]
            yield from (replace(bare, effects=tuple(group)) for group in groups)
    for signature in dict.fromkeys(shift.atom.signature for shift in clause.shifts):
        shifts = tuple(shift for shift in clause.shifts if shift.atom.signature == signature)
        yield replace(bare, effects=tuple(together[signature]), shifts=shifts)


def _outline(clause: Rule) -> tuple[object, ...]:
    affected = {atom.signature for atom in clause.affected}
    return clause.action.signature, clause.outcome, kind_of(clause.error), affected


def _results(clause: Rule, values: Substitution) -> set[Effect | Shift]:
    """The effects under a binding, with one spelling for what is local to an amount."""
    found: set[Effect | Shift] = {substitute_effect(effect, values) for effect in clause.effects}
    for shift in clause.shifts:
        local = (v for v in variables_in(shift.reckoning) if v not in values)
        spelling = {v: Variable(f"_{i}") for i, v in enumerate(local)}
        found.add(substitute_shift(shift, {**values, **spelling}))
    return found


def _exclusions(conditions: Iterable[Condition]) -> Iterator[tuple[Literal, ...]]:
    for condition in conditions:
        if isinstance(condition, Not | Unless):
            yield (condition.atom,) if isinstance(condition, Not) else condition.literals


def _is_excluded(literals: Sequence[Literal], clause: Rule, values: Substitution) -> bool:
    """Whether the literals could hold only together with something that the clause excludes."""
    bound = {*clause.variables, *(term for term in values.values() if isinstance(term, Variable))}
    start: Substitution = {variable: variable for variable in bound}
    return any(
        next(Premises(_with_consequences(literals, own), bound).imply(own, start), None) is not None
        for own in _exclusions(clause.conditions)
    )


def _with_consequences(
    given: Sequence[Condition], wanted: Sequence[Condition]
) -> tuple[Condition, ...]:
    """The conditions, and those comparisons that follow from one of them and may be wanted."""
    tests = [each for test in given for each in both_ways(test)]
    found = [replace(t, operator=weak) for t in tests for weak in _WEAKER.get(t.operator, ())]
    for ours, theirs in product(tests, (each for test in wanted for each in both_ways(test))):
        if _is_tighter(ours, theirs):
            looser = Comparison(theirs.operator, (ours.args[0], theirs.args[1]))
            found += both_ways(looser)
    return (*given, *tests, *found)


def both_ways(condition: Condition) -> list[Comparison]:
    """`A < B` and `B > A`. Nothing for what is no comparison."""
    if not isinstance(condition, Comparison):
        return []
    mirrored = condition.operator.translate(str.maketrans("<>", "><"))
    return [condition, Comparison(mirrored, condition.args[::-1])]


def _is_tighter(ours: Comparison, theirs: Comparison) -> bool:
    """Whether whatever passes our threshold passes theirs."""
    limit, other = ours.args[1], theirs.args[1]
    if not (isinstance(limit, Value) and isinstance(other, Value)):
        return False
    if ours.operator == "=" or ours.operator[0] == theirs.operator[0] != "!":
        return compare(theirs.operator, limit, other)
    return False
