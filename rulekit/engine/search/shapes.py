"""What a condition says, apart from which variables it says it of."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

from rulekit.language.facts import ANY, Value
from rulekit.language.rules import Atom, Comparison, Literal, Not, Term, Unless, Variable

LOCAL = -1

Argument = int | tuple[Value] | None
"""A hole for a variable (0, 1, 2), the `LOCAL` variable of a join, a wrapped constant, or `_`."""

Part = tuple[str, tuple[Argument, ...]]

OPPOSITES = {"=": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Shape:
    """One fact or comparison, or a join: two facts that share the `LOCAL` variable.

    Searches look shapes up millions of times, so get them from `shape_of` and compare by identity.
    """

    __slots__ = ("__weakref__", "constants", "is_comparison", "parts", "wildcards")

    def __init__(self, parts: tuple[Part, ...]) -> None:
        self.parts = parts
        self.constants = sum(isinstance(a, tuple) for _, arguments in parts for a in arguments)
        self.wildcards = sum(arguments.count(None) for _, arguments in parts)
        self.is_comparison = parts[0][0] in OPPOSITES


_shapes: WeakValueDictionary[tuple[Part, ...], Shape] = WeakValueDictionary()


def shape_of(*parts: Part) -> Shape:
    return _shapes.get(parts) or _shapes.setdefault(parts, Shape(parts))


class Test(NamedTuple):
    """A shape with columns of a table in its holes."""

    shape: Shape
    columns: tuple[int, ...]
    negated: bool = False

    def conditions(self, variables: Sequence[Variable], local: Variable) -> list[Literal | Unless]:
        """This test in the rule language, given a variable for each column and a spare one."""

        def term(argument: Argument) -> Term:
            if argument is None:
                return ANY
            if isinstance(argument, tuple):
                return argument[0]
            return local if argument == LOCAL else variables[self.columns[argument]]

        atoms = [Atom(name, tuple(map(term, arguments))) for name, arguments in self.shape.parts]
        if self.shape.is_comparison:
            relation = atoms[0].name
            return [Comparison(OPPOSITES[relation] if self.negated else relation, atoms[0].args)]
        if self.negated:
            return [Not(atoms[0]) if len(atoms) == 1 else Unless(tuple(atoms))]
        return [*atoms]


def comparison(relation: str, *columns: int, constant: Value | None = None) -> Test:
    return Test(shape_of((relation, (0, 1 if constant is None else (constant,)))), columns)
