"""What plain clingo cannot hold."""

from collections.abc import Iterator, Sequence

from rulekit.exchange.export.asp.terms import objection_to
from rulekit.exchange.export.blocks import Block, blocks_of, consulted_by, facts_in, title
from rulekit.exchange.export.result import Omission
from rulekit.language.conditions import aggregates_in, assignments, terms_in
from rulekit.language.facts import Value
from rulekit.language.program import Program
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Derivation,
    Expression,
    Operation,
    Policy,
    Rule,
    Unless,
    Variable,
    atoms_in,
    bound_by,
    leaves,
    variables_in,
)

_WIDEST = 2**31 - 1
_LACKING = {"/": "clingo's division rounds", "days": "clingo has no dates"}


def objection(block: Block) -> str | None:
    """Why a block must be left out, if it must."""
    return next(filter(None, _objections(block)), None)


def caveats(program: Program) -> Iterator[Omission]:
    """Comparisons that are kept, although some texts leave them undecided."""
    for block in blocks_of(program):
        for each in _comparisons(block):
            if each.operator not in ("=", "!=") and any(isinstance(s, str) for s in each.args):
                reason = "clingo cannot order a name and a quoted string, and then shows `inexact`"
                yield Omission(title(block), reason, f"some cases of `{each}`")


def values_of(block: Block) -> list[Value]:
    action = [block.action] if isinstance(block, Rule | Policy) else []
    terms = terms_in([*action, *facts_in(block), *consulted_by(block)])
    return [term for term in terms if isinstance(term, Value)]


def _objections(block: Block) -> Iterator[str | None]:
    yield from map(objection_to, values_of(block))
    if isinstance(block, Rule) and block.error:
        yield objection_to(block.error)
    for comparison in _comparisons(block):
        for operator in (name for side in comparison.args for name in _operators(side)):
            yield f"{_LACKING[operator]}, for `{comparison}`" if operator in _LACKING else None
    given = bound_by([block.action] if isinstance(block, Rule | Policy) else [])
    head = [block.head] if isinstance(block, Derivation) else []
    for shift in block.shifts if isinstance(block, Rule) else ():
        head.append(shift.atom)
        if shift.amount is None and shift.within > _WIDEST:
            yield f"the tolerance of `{shift}` is beyond clingo's 32 bits"
    for atom in _lookups(consulted_by(block), given, head):
        yield f"`{atom}` takes a computed value, which the export cannot match with unknown facts"


def _comparisons(block: Block) -> list[Comparison]:
    return [leaf for leaf in leaves(consulted_by(block)) if isinstance(leaf, Comparison)]


def _operators(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Aggregate):
        yield from _operators(expression.term)
    elif isinstance(expression, Operation):
        yield expression.operator
        yield from (name for arg in expression.args for name in _operators(arg))


def _lookups(
    conditions: Sequence[Condition], outer: Sequence[Variable], head: Sequence[Atom] = ()
) -> Iterator[Atom]:
    """The facts that take the value of an assignment, however deep either of them is."""
    computed = assignments(conditions, outer).keys()
    yield from (a for a in (*head, *atoms_in(conditions)) if computed & set(variables_in([a])))
    bound = (*outer, *bound_by(conditions))
    for condition in conditions:
        if isinstance(condition, Unless):
            yield from _lookups(condition.literals, bound)
        elif isinstance(condition, Comparison):
            for aggregate in aggregates_in(condition):
                yield from _lookups(aggregate.literals, bound)
