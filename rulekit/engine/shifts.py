"""Numeric effects as clingo rules. `solver/shifts.lp` lists what they define."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulekit.engine.bodies import Bodies, Scope
from rulekit.engine.symbols import SOME, Symbols
from rulekit.language.facts import ANY, Signature
from rulekit.language.rules import Atom, Moves, Rule, Shift, Variable

_OLD = Variable("_old")


class Column(NamedTuple):
    """An argument of a predicate that holds a number which moves."""

    signature: Signature
    position: int

    def term(self, symbols: Symbols, number: object = SOME) -> str:
        """A fact with this number, and variables for the rest. By default it is the slot."""
        args = (str(number) if i == self.position else f"W{i}" for i in range(self.signature[1]))
        return symbols.call(self.signature, args)


def columns_of(rules: Iterable[Rule]) -> list[Column]:
    shifts = (shift for rule in rules for shift in rule.shifts)
    return list(dict.fromkeys(Column(shift.atom.signature, shift.position) for shift in shifts))


def slot_lines(symbols: Symbols, columns: Iterable[Column]) -> Iterator[str]:
    """Which facts fill which slots."""
    for column in columns:
        slot, fact = column.term(symbols), column.term(symbols, "N")
        yield f"has(S,{slot},N,{fact}) :- true(S,{fact})."
        yield f"may_have(S,{slot}) :- possible(S,{fact})."
        yield f"entry(S,{slot},N,{fact}) :- in_view(S,{fact})."


def compile_shift(bodies: Bodies, shift: Shift, clause: Rule, instance: str, scope: Scope) -> None:
    """`scope` binds the variables of the clause where it applies, as `instance`."""
    symbols, site = bodies.symbols, len(bodies.symbols.shifts)
    symbols.shifts.append(shift)

    def fact(number: object = SOME) -> str:
        args = (str(number) if term is ANY else bodies.term(term) for term in shift.atom.args)
        return symbols.call(shift.atom.signature, args)

    slot, old = fact(), _old_number(shift, clause)
    effect = f"{instance},{site},{slot}"
    bodies.emit(f"shift({effect})", *scope.literals)
    if not scope.computed.isdisjoint(shift.atom.args):
        other = bodies.stand_in(shift.atom, scope.computed, str(SOME))
        bodies.emit(f"stand_in(S,{slot},{other})", *scope.literals, "domain(S,D)")
    if shift.moves is not Moves.BECOMES:
        scope = scope.extended([f"reading(S,{slot},{bodies.term(old)})"], [old])
    if shift.amount is None:
        bodies.lines.append(f"heads({site},{int(shift.moves is Moves.RISES)}).")
        bodies.emit(f"target({effect},{bodies.term(old)})", *scope.literals)
        return
    literals, new = bodies.value(shift.target(old), scope)
    target = f"target({effect},{new})"
    bodies.emit(target, *scope.literals, *literals, f"@is_exact({new})=1")
    bodies.emit(f"puts({instance},{slot},{fact(new)})", target, f"@is_number({new})=1")


def _old_number(shift: Shift, clause: Rule) -> Variable:
    """The variable that a condition gives the number, if any: a plan then grounds no pairs."""
    for atom in clause.conditions:
        if isinstance(atom, Atom) and atom.signature == shift.atom.signature:
            number = atom.args[shift.position]
            if isinstance(number, Variable) and atom == shift.holding(number):
                return number
    return _OLD
