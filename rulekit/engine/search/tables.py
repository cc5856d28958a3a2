"""Bindings in many cases at once, laid out so that a condition is one big integer.

A table has a row for each binding in each case. A condition's *mask* has a bit set for each row in
which it holds, so a conjunction is an `&`. Each case's rows are followed by one spare bit, which
lets a single addition tell which cases have any row set.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from functools import cached_property, partial
from itertools import (
    accumulate,
    chain,
    combinations,
    compress,
    islice,
    pairwise,
    permutations,
    product,
)
from operator import attrgetter, eq, itemgetter

from rulekit.engine.picking import picker
from rulekit.engine.search.roles import Roles
from rulekit.engine.search.scenes import Scene
from rulekit.engine.search.shapes import Shape, Test, comparison
from rulekit.language.facts import ANY, EVERYTHING, Value
from rulekit.language.rules import compare

Row = tuple[Value, ...]

_JOINS = attrgetter("facts_and_joins")

MAX_ROWS = 20_000
"""A table keeps a mask for each row, so its memory grows as the square of this."""

_SEED_ROWS = 6  # of one case, from which links are taken
_MAX_SPELLINGS = 64  # of one link, where a row repeats its values
_FIRST_COLUMNS, _LAST_COLUMNS = 12, 4  # of a wide table, between which conditions are tried


class Table:
    """Rows of equal width for each scene. `links` are the facts that added columns to it."""

    def __init__(
        self,
        scenes: Sequence[Scene],
        rows: Sequence[Sequence[Row]],
        width: int,
        links: tuple[Test, ...] = (),
        open_cases: frozenset[int] = frozenset(),
        roles: Roles | None = None,
    ) -> None:
        self.scenes, self.rows, self.width, self.links = scenes, rows, width, links
        self.roles = roles
        """Those of the scenes' values. They speed up the tests of a large table without joins."""
        self.open_cases = open_cases
        """The cases to which unknown facts might add rows."""
        self.offsets = [0, *accumulate(len(case) + 1 for case in rows)]
        self.size = self.offsets[-1] - len(rows)
        self.all_cases = sum(1 << (offset - 1) for offset in self.offsets[1:])
        self.doubts_weighed = 0
        """The work that unknown facts have caused."""
        self._uncertain: dict[tuple[int, ...], dict[tuple[Scene, Row], int]] = {}
        self.all_rows = (1 << self.offsets[-1]) - 1 - self.all_cases

    def cases(self, mask: int) -> int:
        """The spare bits of the cases that have a row in the mask."""
        return (mask + self.all_rows) & self.all_cases

    def case_bit(self, case: int) -> int:
        return 1 << (self.offsets[case + 1] - 1)

    def group_counter(self, groups: Sequence[int]) -> Callable[[int], int]:
        """Given each case's group, in runs, a count of the groups that some cases fall in."""
        ends = (
            case
            for case, (own, following) in enumerate(pairwise([*groups, None]))
            if own != following
        )
        last = sum(map(self.case_bit, ends))
        rest = (1 << self.offsets[-1]) - 1 - last
        # As in `cases`, one addition carries any bit of a run into its last.
        return lambda cases: ((cases | (cases & rest) + rest) & last).bit_count()

    def rows_from(self, case: int) -> int:
        """The rows of this case and all later ones."""
        return self.all_rows >> self.offsets[case] << self.offsets[case]

    def rows_of(self, cases: Iterable[int]) -> int:
        return sum(self.case_bit(case) - (1 << self.offsets[case]) for case in cases)

    def only(self, cases: Sequence[int]) -> "Table":
        """A table of these cases alone."""
        return Table([self.scenes[c] for c in cases], [self.rows[c] for c in cases], self.width)

    def each_row(self) -> Iterator[tuple[int, int, Row]]:
        """Each row with its bit and its case."""
        for case, rows in enumerate(self.rows):
            for position, row in enumerate(rows, self.offsets[case]):
                yield 1 << position, case, row

    def tests(
        self,
        joins_on: Collection[tuple[int, ...]] = (),
        labels: Collection[int] = (),
        reading: Set[int] = frozenset(),
    ) -> Iterator[tuple[Test, int]]:
        """Each test that holds in any row, with the rows in which it is known true.

        A test is one fact or comparison. On the given columns, it may also be a join. The
        numbers in the columns of `labels` have no order. Every test reads all of `reading`.
        """
        layout = zip(self.scenes, self.rows, self.offsets, strict=False)
        cases = [(scene, len(rows), offset) for scene, rows, offset in layout if rows]
        masks: dict[Shape, int] = defaultdict(int)
        for scene, size, offset in () if reading else cases:
            bits = ((1 << size) - 1) << offset
            for shape in (scene.facts_and_joins if () in joins_on else scene.facts).get((), ()):
                masks[shape] |= bits
        yield from ((Test(shape, ()), mask) for shape, mask in masks.items())

        scenes = [scene for scene, size, _ in cases for _ in range(size)]
        plain = [scene.facts for scene in scenes]
        for holes in range(1, max(scene.most_holes for scene in self.scenes) + 1):
            fillings = (c for c in _fillings(self.width, holes) if reading <= {*c})
            for columns in filter(self._may_fill, fillings) if self.roles else fillings:
                indexes = map(_JOINS, scenes) if columns in joins_on else plain
                values = zip(*(self._columns[column] for column in columns), strict=True)
                found, masks = list(map(dict.get, indexes, values)), defaultdict(int)
                bits_found = compress(self._bits, found)
                for bit, shapes in zip(bits_found, filter(None, found), strict=True):
                    for shape in shapes:
                        masks[shape] |= bit
                yield from ((Test(shape, columns), mask) for shape, mask in masks.items())
        yield from self._comparisons(labels, reading)

    def known_false(self, test: Test, true: int) -> int:
        """The rows in which a test is known false, given those in which it is known true."""
        false = self.all_rows & ~true
        names = {EVERYTHING.name, *(name for name, _ in test.shape.parts)}
        if test.shape.is_comparison or names.isdisjoint(self._unknown_names):
            return false
        groups = self._uncertain_rows(test.columns)
        self.doubts_weighed += len(groups)
        doubtful = (bits for (s, values), bits in groups.items() if s.in_doubt(test.shape, values))
        return false & ~sum(doubtful)

    def links_from(self, case: int) -> Iterator[Test]:
        """The facts of one case that would bring a new value into one of its rows."""
        links: dict[Test, None] = {}
        facts = self.scenes[case].facts
        for row, (values, shapes) in product(self.rows[case][:_SEED_ROWS], facts.items()):
            new = [value for value in dict.fromkeys(values) if value not in row]
            if 0 < len(new) <= 2:
                extended = (*row, *new)
                options = ([c for c, v in enumerate(extended) if v == value] for value in values)
                for columns, shape in product(islice(product(*options), _MAX_SPELLINGS), shapes):
                    links[Test(shape, columns)] = None
        return iter(links)

    def extend(self, link: Test, limit: int) -> "Table | None":
        """Join a fact on, adding a column for each new value. None if that passes `limit` rows."""
        old = {hole: c for hole, c in enumerate(link.columns) if c < self.width}
        width = max(link.columns) + 1
        filler_key, row_key = picker(old), picker(old.values())
        new_in = picker([link.columns.index(column) for column in range(self.width, width)])
        firsts = map(link.columns.index, link.columns)
        repeats = [(hole, first) for hole, first in enumerate(firsts) if hole != first]
        joined: list[list[Row]] = []
        open_cases = set(self.open_cases)
        for case, (scene, rows) in enumerate(zip(self.scenes, self.rows, strict=True)):
            if not rows:
                joined.append([])
                continue
            additions = defaultdict(list)
            for values in scene.fillers.get(link.shape, ()):
                if not repeats or all(values[hole] == values[first] for hole, first in repeats):
                    additions[filler_key(values)].append(new_in(values))
            matches = [additions.get(key, ()) for key in map(row_key, rows)]
            if (limit := limit - sum(map(len, matches))) < 0:
                return None
            pairs = zip(rows, matches, strict=True)
            joined.append([row + more for row, own in pairs for more in own])
            if scene.state.unknown and any(
                scene.in_doubt(
                    link.shape, tuple(row[c] if c < len(row) else ANY for c in link.columns)
                )
                for row in rows
            ):
                open_cases.add(case)
        links = *self.links, link
        return Table(self.scenes, joined, width, links, frozenset(open_cases), self.roles)

    def _may_fill(self, columns: tuple[int, ...]) -> bool:
        assert self.roles
        return self.roles.may_fill([self._roles_by_column[column] for column in columns])

    @cached_property
    def _roles_by_column(self) -> list[int]:
        assert self.roles
        return list(map(self.roles.of, self._columns))

    def _uncertain_rows(self, columns: tuple[int, ...]) -> dict[tuple[Scene, Row], int]:
        """The rows of scenes with unknown facts, by their values in these columns."""
        if columns not in self._uncertain:
            groups = self._uncertain[columns] = defaultdict[tuple[Scene, Row], int](int)
            for bit, case, row in self.each_row():
                if self.scenes[case].state.unknown:
                    groups[self.scenes[case], tuple([row[c] for c in columns])] |= bit
        return self._uncertain[columns]

    @cached_property
    def _unknown_names(self) -> set[str]:
        return {pattern.name for scene in self.scenes for pattern in scene.state.unknown}

    @cached_property
    def _bits(self) -> list[int]:
        spans = pairwise(self.offsets)
        return [1 << position for start, end in spans for position in range(start, end - 1)]

    @cached_property
    def _columns(self) -> list[list[Value]]:
        rows = list(chain.from_iterable(self.rows))
        return [list(map(itemgetter(column), rows)) for column in range(self.width)]

    def _comparisons(
        self, labels: Collection[int], reading: Set[int]
    ) -> Iterator[tuple[Test, int]]:
        columns = self._columns
        for a, b in combinations(_in_view(self.width), 2):
            are_equal = map(eq, columns[a], columns[b])
            if reading <= {a, b} and (equal := sum(compress(self._bits, are_equal))):
                yield comparison("=", a, b), equal
        numeric = [
            c for c in _in_view(self.width) if not any(isinstance(v, str) for v in columns[c])
        ]
        for a, b in permutations([c for c in numeric if c not in labels], 2):
            if reading <= {a, b}:
                is_less = map(partial(compare, "<"), columns[a], columns[b])
                yield comparison("<", a, b), sum(compress(self._bits, is_less))


def _in_view(width: int) -> list[int]:
    return [c for c in range(width) if c < _FIRST_COLUMNS or c >= width - _LAST_COLUMNS]


def _fillings(width: int, holes: int) -> Iterator[tuple[int, ...]]:
    """Ways to put columns into holes. Wide tables would have too many for three holes."""
    if holes < 3:
        return product(_in_view(width), repeat=holes)
    return permutations(range(min(width, 6)), holes)
