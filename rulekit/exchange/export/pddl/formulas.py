"""First-order formulas in negation normal form, simplified as they are built."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from rulekit.language.rules import Atom, Term, Variable

EQUALS = "="


@dataclass(frozen=True, slots=True)
class Test:
    """A fact or an equation, or the denial of one."""

    atom: Atom
    holds: bool = True


@dataclass(frozen=True, slots=True)
class Junction:
    """`and` if `every`, and otherwise `or`."""

    every: bool
    parts: tuple["Formula", ...]


@dataclass(frozen=True, slots=True)
class Quantified:
    """`forall` if `every`, and otherwise `exists`. Each variable comes with its type."""

    every: bool
    variables: tuple[tuple[Variable, str], ...]
    body: "Formula"


Formula = Test | Junction | Quantified

TRUE, FALSE = Junction(True, ()), Junction(False, ())


def equal(left: Term, right: Term) -> Formula:
    if left == right:
        return TRUE
    if not isinstance(left, Variable) and not isinstance(right, Variable):
        return FALSE
    sides = sorted((left, right), key=lambda term: (not isinstance(term, Variable), repr(term)))
    return Test(Atom(EQUALS, tuple(sides)))


def all_of(parts: Iterable[Formula]) -> Formula:
    return joined(True, parts)


def any_of(parts: Iterable[Formula]) -> Formula:
    return joined(False, parts)


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return _parts(True, formula)


def negated(formula: Formula) -> Formula:
    if isinstance(formula, Test):
        return Test(formula.atom, not formula.holds)
    if isinstance(formula, Junction):
        return Junction(not formula.every, tuple(map(negated, formula.parts)))
    return Quantified(not formula.every, formula.variables, negated(formula.body))


def exists(variables: Mapping[Variable, str], body: Formula) -> Formula:
    """Each quantifier covers only the conjuncts that its variables tie together."""
    groups: list[tuple[set[Variable], list[Formula]]] = []
    for part in conjuncts(body):
        own = free_in(part) & variables.keys()
        tied = [group for group in groups if group[0] & own]
        groups = [group for group in groups if group not in tied]
        parts = [each for _, earlier in tied for each in earlier]
        groups.append((own.union(*(shared for shared, _ in tied)), [*parts, part]))
    unused = variables.keys() - free_in(body)  # such a variable still needs a value of its type
    groups += [({variable}, []) for variable in variables if variable in unused]
    return all_of(
        quantified(False, tuple(v for v in variables.items() if v[0] in own), all_of(parts))
        for own, parts in groups
    )


def free_in(formula: Formula) -> set[Variable]:
    if isinstance(formula, Test):
        return {term for term in formula.atom.args if isinstance(term, Variable)}
    if isinstance(formula, Junction):
        return set().union(*map(free_in, formula.parts))
    return free_in(formula.body) - {variable for variable, _ in formula.variables}


def assuming(known: Collection[Formula], formula: Formula) -> Formula:
    """What is left of a formula where each of `known` holds."""
    if formula in known:
        return TRUE
    if negated(formula) in known:
        return FALSE
    if isinstance(formula, Test):
        return formula
    if isinstance(formula, Junction):
        return joined(formula.every, (assuming(known, part) for part in formula.parts))
    outside = [each for each in known if free_in(each).isdisjoint(dict(formula.variables))]
    return quantified(formula.every, formula.variables, assuming(outside, formula.body))


def quantified(every: bool, variables: tuple[tuple[Variable, str], ...], body: Formula) -> Formula:
    if not variables or body == Junction(every, ()):
        return body
    return Quantified(every, variables, body)


def joined(every: bool, parts: Iterable[Formula]) -> Formula:
    flat = dict.fromkeys(each for part in parts for each in _parts(every, part))
    decisive = Junction(not every, ())
    if decisive in flat or any(negated(part) in flat for part in flat):
        return decisive
    return next(iter(flat)) if len(flat) == 1 else Junction(every, tuple(flat))


def _parts(every: bool, formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, Junction) and formula.every == every else (formula,)
