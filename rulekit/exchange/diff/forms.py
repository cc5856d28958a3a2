"""One text for all the ways to write a block.

Blocks of one form say the same. The form leaves out the block's name, description and chance, the
names of its variables, and the order of whatever may come in any order. Variables are numbered by
colour refinement, so two highly symmetric blocks that are the same may yet differ in form.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rulekit.exchange.export.blocks import Block, conditions_of
from rulekit.language.facts import format_value
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Derivation,
    Expression,
    Goal,
    Known,
    Not,
    Operation,
    Policy,
    Rule,
    Unless,
    Variable,
    bound_by,
    format_term,
    kind_of,
)

_SYMMETRIC = ("=", "!=", "+", "*")


class _Node(NamedTuple):
    label: str
    children: Sequence["_Tree"] = ()
    is_ordered: bool = False


_Tree = _Node | int
"""A number stands for a variable."""

_Scope = Mapping[Variable, int]
_Place = tuple[tuple[str, int], ...]


def form(block: Block) -> str:
    tree = _Reader().block(block)
    uses = Counter(variable for variable, _ in _write(tree, {})[1])
    colours = {variable: 0 for variable in uses if uses[variable] > 1}  # any other is a `_`
    while True:
        colours = _refined(tree, colours)
        sizes = Counter(colours.values())
        if not (tied := [variable for variable in colours if sizes[colours[variable]] > 1]):
            return _write(tree, colours)[0]
        colours[min(tied, key=colours.__getitem__)] = -1


def _refined(tree: _Tree, colours: dict[int, int]) -> dict[int, int]:
    """Tell variables apart by the places in which they stand, until that tells no more."""
    while True:
        places = defaultdict(list)
        for variable, place in _write(tree, colours)[1]:
            places[variable].append(place)
        marks = {v: (colour, *sorted(places[v])) for v, colour in colours.items()}
        ranks = {mark: rank for rank, mark in enumerate(sorted(set(marks.values())))}
        is_stable = len(ranks) == len(set(colours.values()))
        colours = {variable: ranks[mark] for variable, mark in marks.items()}
        if is_stable:
            return colours


def _write(tree: _Tree, colours: Mapping[int, int]) -> tuple[str, list[tuple[int, _Place]]]:
    """The text with colours for variables, and each use of a variable with what surrounds it."""
    if isinstance(tree, int):
        return f"V{colours[tree]}" if tree in colours else "_", [(tree, ())]
    parts = [_write(child, colours) for child in tree.children]
    texts = [text for text, _ in parts]
    listed = ",".join(texts if tree.is_ordered else sorted(texts))
    text = f"{tree.label}({listed})" if parts else tree.label
    return text, [
        (variable, (*place, (text, i * tree.is_ordered)))
        for i, (_, uses) in enumerate(parts)
        for variable, place in uses
    ]


class _Reader:
    """Makes a tree in which local variables that only share a name are apart."""

    def __init__(self) -> None:
        self._variables = 0

    def block(self, block: Block) -> _Node:
        head = Atom("goal") if isinstance(block, Goal) else _head(block)
        scope = self._within({}, (head, *conditions_of(block)))
        parts = [self._atom(head, scope), self._all("if", block.conditions, scope)]
        if isinstance(block, Rule | Policy):
            parts.append(self._all("requires", block.requires, scope))
        if isinstance(block, Rule):
            parts.append(_Node("then", list(self._results(block, scope))))
        return _Node("", parts, is_ordered=True)

    def _results(self, rule: Rule, scope: _Scope) -> Iterator[_Node]:
        yield _Node(f"{rule.outcome} {kind_of(rule.error)}")
        for effect in rule.effects:
            yield _Node(effect.does.name, [self._atom(effect.atom, scope)])
        for shift in rule.shifts:
            amount = [] if shift.amount is None else [self._value(shift.amount, scope)]
            label = f"{shift.moves.name} {format_value(shift.within)}"
            yield _Node(label, [self._atom(shift.atom, scope), *amount], is_ordered=True)

    def _within(self, outer: _Scope, conditions: Iterable[Condition]) -> _Scope:
        new = [variable for variable in bound_by(conditions) if variable not in outer]
        self._variables += len(new)
        return {**outer, **{v: self._variables - i for i, v in enumerate(new)}}

    def _all(self, label: str, conditions: Sequence[Condition], outer: _Scope) -> _Node:
        scope = self._within(outer, conditions)
        return _Node(label, [self._condition(condition, scope) for condition in conditions])

    def _condition(self, condition: Condition, scope: _Scope) -> _Node:
        match condition:
            case Not(atom):
                return self._all("unless", [atom], scope)
            case Unless(literals):
                return self._all("unless", literals, scope)
            case Known(atom, negated):
                return self._all("unknown" if negated else "known", [atom], scope)
            case Comparison(">" | ">=" as relation, args):
                return self._operation(relation.replace(">", "<"), args[::-1], scope)
            case Comparison(relation, args):
                return self._operation(relation, args, scope)
            case Atom():
                return self._atom(condition, scope)

    def _atom(self, atom: Atom, scope: _Scope) -> _Node:
        return self._operation(f"fact {atom.name}", atom.args, scope)

    def _operation(self, label: str, args: Sequence[Expression], scope: _Scope) -> _Node:
        return _Node(label, [self._value(arg, scope) for arg in args], label not in _SYMMETRIC)

    def _value(self, expression: Expression, scope: _Scope) -> _Tree:
        match expression:
            case Variable():
                return scope[expression]
            case Operation(operator, args):
                return self._operation(operator, args, scope)
            case Aggregate(function, literals, term, known):
                scope = self._within(scope, literals)
                parts = [self._value(term, scope), self._all("for", literals, scope)]
                return _Node(f"{function} {known}", parts, is_ordered=True)
            case _:
                return _Node(format_term(expression))


def _head(block: Rule | Policy | Derivation) -> Atom:
    return block.head if isinstance(block, Derivation) else block.action
