"""Which holes of which shapes a value ever fills, to rule out a fact without looking it up.

Nothing is said of a weight and a room together, so no row need be searched for such a pair.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from rulekit.engine.search.scenes import MAX_HOLES, Scene
from rulekit.engine.search.shapes import Shape
from rulekit.language.facts import Value


class Roles:
    """A set of roles is a mask, in which each shape has a run of bits: one for each hole."""

    def __init__(self, scenes: Iterable[Scene]) -> None:
        fillers: dict[Shape, set[tuple[Value, ...]]] = defaultdict(set)
        for scene in scenes:
            for shape, own in scene.fillers.items():
                fillers[shape].update(own)
        self._of_value: dict[Value, int] = defaultdict(int)
        self._first_holes = [0] * (MAX_HOLES + 1)  # of the shapes with so many holes
        for number, known in enumerate(fillers.values()):
            first, holes = 1 << MAX_HOLES * number, list(zip(*known, strict=True))
            self._first_holes[len(holes)] |= first
            for hole, values in enumerate(holes):
                for value in set(values):
                    self._of_value[value] |= first << hole

    def of(self, values: Iterable[Value]) -> int:
        """The roles that any of these values has."""
        return reduce(or_, map(self._of_value.__getitem__, set(values)), 0)

    def may_fill(self, roles: Sequence[int]) -> bool:
        """Whether some shape has its holes, in order, among these sets of roles."""
        shapes = self._first_holes[len(roles)]
        for hole, mask in enumerate(roles):
            shapes &= mask >> hole
        return bool(shapes)
