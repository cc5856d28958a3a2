"""Numeric effects as claims and conditions, over what `solver/export_shifts.lp` defines."""

from collections.abc import Iterable, Iterator
from math import ceil

from rulekit.exchange.export.asp.terms import SOME, spell_atom, statement
from rulekit.language.facts import ANY
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Moves,
    Operation,
    Rule,
    Shift,
    Variable,
)

_OLD, _NEW = Variable("Old'"), Variable("New'")


def announcement(shift: Shift) -> str:
    """What the effect claims wherever its rule applies."""
    slot = spell_atom(shift.atom, SOME)
    return f"trend({shift.moves.value}, {slot})" if shift.amount is None else f"move({slot})"


def calculation(shift: Shift) -> tuple[str, list[Condition]]:
    """What it claims once its number is worked out, and the conditions that do so."""
    slot, conditions = spell_atom(shift.atom, SOME), list[Condition]()
    if shift.moves is not Moves.BECOMES:
        is_alone = Comparison("=", (Aggregate("count", (shift.atom,), known=True), 1))
        conditions += [shift.holding(_OLD), is_alone]
    if shift.amount is None:
        claim = f"limit({shift.moves.value}, {slot}, {_NEW.name})"
        new = Operation("-" if shift.moves is Moves.RISES else "+", (_OLD, ceil(shift.within)))
    else:
        claim = f"put({slot}, {spell_atom(shift.holding(_NEW))})"
        start = 0 if shift.moves is Moves.BECOMES else _OLD  # text is then no value
        new = Operation("-" if shift.moves is Moves.FALLS else "+", (start, shift.amount))
    return claim, [*conditions, Comparison("=", (_NEW, new))]


def entries(rules: Iterable[Rule]) -> Iterator[str]:
    """Which facts would fill which slots."""
    for shift in (shift for rule in rules for shift in rule.shifts):
        args = (t if t is ANY else Variable(f"X{i}") for i, t in enumerate(shift.atom.args, 1))
        general = Atom(shift.atom.name, tuple(args))
        slot, fact = spell_atom(general, SOME), spell_atom(general, "N")
        yield statement(f"entry({slot}, N, {fact})", [f"in_view({fact})"])
