"""Chances as clingo facts: which rule wins a conflict, and what a plan pays to count on one."""

from collections.abc import Iterable, Iterator, Sequence
from math import log, prod

from rulekit.engine.symbols import Symbols
from rulekit.language.facts import Signature
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Condition, Rule, atoms_in
from rulekit.language.safety import dependencies

STEP_PRICE = 3
"""A plan may take one more step if that makes it about 1.5% likelier."""

_UNIT = 0.005  # of a price, in natural logarithms

Bet = tuple[Rule, bool]
"""A rule, and whether it has to be right or has to be wrong."""


def row(rules: Sequence[Rule]) -> list[int]:
    """The rules' numbers from the likeliest on. Among equals, one that says more comes first."""
    return sorted(range(len(rules)), key=lambda i: (-rules[i].likelihood, -len(rules[i].affected)))


def ranks(rules: Sequence[Rule]) -> Iterator[str]:
    """A long shot speaks only where a plan hopes for it. It then yields to certain rules alone."""
    likely = sorted({rule.likelihood for rule in rules if rule.is_likely} - {1})
    levels = {likelihood: rank for rank, likelihood in enumerate(likely)} | {1: len(likely) + 1}
    for place, i in enumerate(row(rules)):
        yield f"rank({i},{levels.get(rules[i].likelihood, len(likely))}). place({i},{place})."


def chance_of(bets: Iterable[Bet]) -> float:
    """The chance of winning them all, if they are independent. It has 12 significant digits."""
    product = prod(rule.likelihood if right else 1 - rule.likelihood for rule, right in bets)
    return float(f"{product:.12g}")


def price(bet: Bet) -> int:
    return round(-log(chance_of([bet])) / _UNIT)


def prices(rules: Sequence[Rule]) -> Iterator[str]:
    yield f"step_price({STEP_PRICE})."
    for i, rule in enumerate(rules):
        if rule.chance:
            yield f"price({i},1,{price((rule, True))})."
        if not rule.is_likely:
            yield f"long_shot({i}). price({i},0,{price((rule, False))})."


def needs(program: Program, aims: Sequence[Condition], symbols: Symbols) -> Iterator[str]:
    """Which changes matter to a plan that has these conditions to meet."""
    written = {atom.signature for rule in program.rules for atom in rule.affected}
    for signature in sorted(written & _bearing_on(program, aims)):
        fact = symbols.call(signature, (f"W{i}" for i in range(signature[1])))
        yield f"needed(T,{fact}) :- said(T,_,{fact}). needed(T,{fact}) :- seen(T,{fact})."


def read_by(program: Program, conditions: Iterable[Condition]) -> set[Signature]:
    """The predicates on which the truth of some conditions depends."""
    return dependencies(derivations_of(program), {a.signature for a in atoms_in(conditions)})


def _bearing_on(program: Program, aims: Sequence[Condition]) -> set[Signature]:
    """What the aims, the outcomes and the policies read, and all that it takes to change that."""
    gates = [rule for rule in program.rules if rule.outcome is not None or rule.requires]
    gates += (policy.as_rule() for policy in program.policies)
    found = read_by(program, [*aims, *(c for rule in gates for c in rule.consulted)])
    while True:
        writers = (r for r in program.rules if any(a.signature in found for a in r.affected))
        more = read_by(program, (c for rule in writers for c in rule.consulted))
        if more <= found:
            return found
        found |= more
