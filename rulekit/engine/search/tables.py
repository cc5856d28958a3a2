"""Bindings in many cases at once, laid out so that a condition is one big integer.

A table has a row for each binding in each case. A condition's *mask* has a bit set for each row in
which it holds, so a conjunction is an `&`. Each case's rows are followed by one spare bit, which
lets a single addition tell which cases have any row set.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations, permutations, product
from typing import NamedTuple

from rulekit.engine.search.scenes import LOCAL, Argument, Scene, Shape
from rulekit.language.facts import ANY, Value
from rulekit.language.rules import Atom, Comparison, Literal, Not, Term, Unless, Variable, compare

Row = tuple[Value, ...]

_OPPOSITES = {"=": "!=", "<": ">="}


class Test(NamedTuple):
    """A shape with columns of a table in its holes. Comparisons are shapes too."""

    shape: Shape
    columns: tuple[int, ...]
    negated: bool = False

    @property
    def constants(self) -> int:
        return sum(isinstance(a, tuple) for _, arguments in self.shape for a in arguments)

    @property
    def is_comparison(self) -> bool:
        return self.shape[0][0] in _OPPOSITES

    def conditions(self, variables: Sequence[Variable], local: Variable) -> list[Literal | Unless]:
        """This test in the rule language, given a variable for each column and a spare one."""

        def term(argument: Argument) -> Term:
            if argument is None:
                return ANY
            if isinstance(argument, tuple):
                return argument[0]
            return local if argument == LOCAL else variables[self.columns[argument]]

        atoms = [Atom(name, tuple(map(term, arguments))) for name, arguments in self.shape]
        if self.is_comparison:
            relation = atoms[0].name
            return [Comparison(_OPPOSITES[relation] if self.negated else relation, atoms[0].args)]
        if self.negated:
            return [Not(atoms[0]) if len(atoms) == 1 else Unless(tuple(atoms))]
        return [*atoms]


def comparison(relation: str, *columns: int, constant: Value | None = None) -> Test:
    return Test(((relation, (0, 1 if constant is None else (constant,))),), columns)


class Table:
    """Rows of equal width for each scene. `links` are the facts that added columns to it."""

    def __init__(
        self,
        scenes: Sequence[Scene],
        rows: Sequence[Sequence[Row]],
        width: int,
        links: tuple[Test, ...] = (),
        open_cases: frozenset[int] = frozenset(),
    ) -> None:
        self.scenes, self.rows, self.width, self.links = scenes, rows, width, links
        self.open_cases = open_cases
        """The cases to which unknown facts might add rows."""
        self.offsets = [0, *accumulate(len(case) + 1 for case in rows)]
        self.size = self.offsets[-1] - len(rows)
        self.all_cases = sum(1 << (offset - 1) for offset in self.offsets[1:])
        self.all_rows = (1 << self.offsets[-1]) - 1 - self.all_cases

    def cases(self, mask: int) -> int:
        """The spare bits of the cases that have a row in the mask."""
        return (mask + self.all_rows) & self.all_cases

    def case_bit(self, case: int) -> int:
        return 1 << (self.offsets[case + 1] - 1)

    def rows_from(self, case: int) -> int:
        """The rows of this case and all later ones."""
        return self.all_rows >> self.offsets[case] << self.offsets[case]

    def each_row(self) -> Iterator[tuple[int, int, Row]]:
        """Each row with its bit and its case."""
        for case, rows in enumerate(self.rows):
            for position, row in enumerate(rows, self.offsets[case]):
                yield 1 << position, case, row

    def where(self, holds: Callable[[int, Row], object]) -> int:
        return sum(bit for bit, case, row in self.each_row() if holds(case, row))

    @cached_property
    def tests(self) -> dict[Test, int]:
        """The rows in which each test is known true, for all tests that hold in any row."""
        holes = max(scene.most_holes for scene in self.scenes)
        found: dict[tuple[int, ...], dict[Shape, int]] = {
            columns: defaultdict(int)
            for size in range(holes + 1)
            for columns in _fillings(self.width, size)
        }
        for columns, masks in found.items():
            for scene, rows, offset in zip(self.scenes, self.rows, self.offsets, strict=False):
                alike: dict[Row, int] = defaultdict(int)
                for position, row in enumerate(rows, offset):
                    alike[tuple([row[column] for column in columns])] |= 1 << position
                for values, bits in alike.items():
                    for shape in scene.shapes.get(values, ()):
                        masks[shape] |= bits
        tests = {
            Test(shape, c): mask for c, masks in found.items() for shape, mask in masks.items()
        }
        return tests | dict(self._comparisons())

    def known_false(self, test: Test, true: int) -> int:
        """The rows in which a test is known false, given those in which it is known true."""
        if test.is_comparison or not self._uncertain:
            return self.all_rows & ~true
        doubtful = sum(
            bit
            for bit, scene, row in self._uncertain
            if scene.in_doubt(test.shape, [row[c] for c in test.columns])
        )
        return self.all_rows & ~true & ~doubtful

    def links_from(self, case: int) -> Iterator[Test]:
        """The facts of one case that would bring a new value into one of its rows."""
        links: dict[Test, None] = {}
        for row, (part, fillers) in product(self.rows[case], self.scenes[case].fillers.items()):
            for values in fillers:
                new = list(dict.fromkeys(value for value in values if value not in row))
                if 0 < len(new) <= 2:
                    extended = (*row, *new)
                    options = [
                        [c for c, v in enumerate(extended) if v == value] for value in values
                    ]
                    links |= dict.fromkeys(Test((part,), columns) for columns in product(*options))
        return iter(links)

    def extend(self, link: Test, limit: int) -> "Table | None":
        """Join a fact on, adding a column for each new value. None if that passes `limit` rows."""
        old = [(hole, c) for hole, c in enumerate(link.columns) if c < self.width]
        width = max(link.columns) + 1
        new = [link.columns.index(column) for column in range(self.width, width)]
        repeats = [(hole, link.columns.index(c)) for hole, c in enumerate(link.columns)]
        joined, open_cases = [], set(self.open_cases)
        for case, (scene, rows) in enumerate(zip(self.scenes, self.rows, strict=True)):
            additions = defaultdict(list)
            for values in scene.fillers.get(link.shape[0], ()) if rows else ():
                if all(values[hole] == values[first] for hole, first in repeats):
                    key = tuple([values[hole] for hole, _ in old])
                    additions[key].append(tuple([values[hole] for hole in new]))
            joined.append(
                [row + more for row in rows for more in additions[tuple([row[c] for _, c in old])]]
            )
            if (limit := limit - len(joined[-1])) < 0:
                return None
            if scene.state.unknown and any(
                scene.in_doubt(link.shape, [row[c] if c < len(row) else ANY for c in link.columns])
                for row in rows
            ):
                open_cases.add(case)
        return Table(self.scenes, joined, width, (*self.links, link), frozenset(open_cases))

    @cached_property
    def _uncertain(self) -> list[tuple[int, Scene, Row]]:
        rows = ((bit, self.scenes[case], row) for bit, case, row in self.each_row())
        return [(bit, scene, row) for bit, scene, row in rows if scene.state.unknown]

    def _comparisons(self) -> Iterator[tuple[Test, int]]:
        rows = [(bit, row) for bit, _, row in self.each_row()]
        for a, b in combinations(range(self.width), 2):
            if equal := sum(bit for bit, row in rows if row[a] == row[b]):
                yield comparison("=", a, b), equal
        numeric = [c for c in range(self.width) if all(not isinstance(r[c], str) for _, r in rows)]
        for a, b in permutations(numeric, 2):
            less = sum(bit for bit, row in rows if compare("<", row[a], row[b]))
            yield comparison("<", a, b), less


def _fillings(width: int, holes: int) -> Iterator[tuple[int, ...]]:
    """Ways to put columns into holes. Wide tables would have too many for three holes."""
    if holes < 3:
        return product(range(width), repeat=holes)
    return permutations(range(min(width, 6)), holes)
