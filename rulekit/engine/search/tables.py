"""Bindings in many cases at once, laid out so that a condition is one big integer.

A table has a row for each binding in each case. A condition's *mask* has a bit set for each row in
which it holds, so a conjunction is an `&`. Each case's rows are followed by one spare bit, which
lets a single addition tell which cases have any row set.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import accumulate, combinations, compress, pairwise, permutations, product
from operator import attrgetter, eq

from rulekit.engine.search.scenes import Scene
from rulekit.engine.search.shapes import Shape, Test, comparison
from rulekit.language.facts import ANY, EVERYTHING, Value
from rulekit.language.rules import compare

Row = tuple[Value, ...]

_FACTS, _JOINS = attrgetter("facts"), attrgetter("facts_and_joins")

_SEED_ROWS = 6  # of one case, from which links are taken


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

    def tests(self, joins_on: Collection[tuple[int, ...]] = ()) -> Iterator[tuple[Test, int]]:
        """Each test that holds in any row, with the rows in which it is known true.

        A test is one fact or comparison. On the given columns, it may also be a join.
        """
        layout = zip(self.scenes, self.rows, self.offsets, strict=False)
        cases = [(scene, len(rows), offset) for scene, rows, offset in layout if rows]
        masks: dict[Shape, int] = defaultdict(int)
        for scene, size, offset in cases:
            bits = ((1 << size) - 1) << offset
            for shape in (scene.facts_and_joins if () in joins_on else scene.facts).get((), ()):
                masks[shape] |= bits
        yield from ((Test(shape, ()), mask) for shape, mask in masks.items())

        scenes = [scene for scene, size, _ in cases for _ in range(size)]
        for holes in range(1, max(scene.most_holes for scene in self.scenes) + 1):
            for columns in _fillings(self.width, holes):
                indexes = map(_JOINS if columns in joins_on else _FACTS, scenes)
                values = zip(*(self._columns[column] for column in columns), strict=True)
                masks = defaultdict(int)
                for bit, shapes in zip(self._bits, map(dict.get, indexes, values), strict=True):
                    for shape in shapes or ():
                        masks[shape] |= bit
                yield from ((Test(shape, columns), mask) for shape, mask in masks.items())
        yield from self._comparisons()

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
                for columns, shape in product(product(*options), shapes):
                    links[Test(shape, columns)] = None
        return iter(links)

    def extend(self, link: Test, limit: int) -> "Table | None":
        """Join a fact on, adding a column for each new value. None if that passes `limit` rows."""
        old = [(hole, c) for hole, c in enumerate(link.columns) if c < self.width]
        width = max(link.columns) + 1
        new = [link.columns.index(column) for column in range(self.width, width)]
        firsts = map(link.columns.index, link.columns)
        repeats = [(hole, first) for hole, first in enumerate(firsts) if hole != first]
        joined, open_cases = [], set(self.open_cases)
        for case, (scene, rows) in enumerate(zip(self.scenes, self.rows, strict=True)):
            additions = defaultdict(list)
            for values in scene.fillers.get(link.shape, ()) if rows else ():
                if not repeats or all(values[hole] == values[first] for hole, first in repeats):
                    key = tuple([values[hole] for hole, _ in old])
                    additions[key].append(tuple([values[hole] for hole in new]))
            joined.append(
                [row + more for row in rows for more in additions[tuple([row[c] for _, c in old])]]
            )
            if (limit := limit - len(joined[-1])) < 0:
                return None
            if scene.state.unknown and any(
                scene.in_doubt(
                    link.shape, tuple(row[c] if c < len(row) else ANY for c in link.columns)
                )
                for row in rows
            ):
                open_cases.add(case)
        return Table(self.scenes, joined, width, (*self.links, link), frozenset(open_cases))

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
        return [bit for bit, _, _ in self.each_row()]

    @cached_property
    def _columns(self) -> list[list[Value]]:
        return [[row[c] for rows in self.rows for row in rows] for c in range(self.width)]

    def _comparisons(self) -> Iterator[tuple[Test, int]]:
        columns = self._columns
        for a, b in combinations(range(self.width), 2):
            if equal := sum(compress(self._bits, map(eq, columns[a], columns[b]))):
                yield comparison("=", a, b), equal
        numeric = [c for c in range(self.width) if not any(isinstance(v, str) for v in columns[c])]
        for a, b in permutations(numeric, 2):
            is_less = map(partial(compare, "<"), columns[a], columns[b])
            yield comparison("<", a, b), sum(compress(self._bits, is_less))


def _fillings(width: int, holes: int) -> Iterator[tuple[int, ...]]:
    """Ways to put columns into holes. Wide tables would have too many for three holes."""
    if holes < 3:
        return product(range(width), repeat=holes)
    return permutations(range(min(width, 6)), holes)
