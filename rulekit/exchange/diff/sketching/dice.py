"""The chances that a sketch takes."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from random import Random

from rulekit.exchange.diff.covering import both_ways
from rulekit.exchange.diff.sketching.sketch import Sketch
from rulekit.language.arithmetic import relate
from rulekit.language.facts import ANY, Value
from rulekit.language.rules import Aggregate, Atom, Comparison, Condition, Term

MAX_MATCHES = 1000
"""The most that are made for a `count`."""


class Dice:
    """With no `daring` a sketch is as plain as can be, and with 1 it is often odd.

    Then slots coincide, facts are unknown or needless, and aggregates have any number of matches.
    """

    def __init__(self, random: Random, daring: float) -> None:
        self.daring, self._random = daring, random
        self.pick = random.choice

    def maybe(self, chance: float) -> bool:
        return self._random.random() < chance

    def dares(self, share: float) -> bool:
        """Whether to do something odd, which at full daring is done this often."""
        return self.maybe(self.daring * share)

    def size(self, aggregate: Aggregate, beside: Sequence[Condition]) -> int:
        """How many matches to give it: a few, or about as many as a `count` is compared with."""
        few = [0, 1, 2, 3] if self.dares(1) else [1, 1, 1, 1, 2]
        if aggregate.function != "count":
            return self.pick(few)
        tests = [way for condition in beside for way in both_ways(condition)]
        names = [test.args[1] for test in tests if test.assignment and test.args[0] == aggregate]
        own = (test for test in tests if test.args[0] in (aggregate, *names))
        limits = [(test.operator, limit) for test in own for limit in _limits([test])]
        near = [int(limit) + step for _, limit in limits for step in (-1, 0, 1)]
        fitting = [n for n in near if n >= 0 and all(relate(how, n, x) for how, x in limits)]
        if fitting and not self.dares(1 / 3):
            return self.pick(fitting)
        if self.dares(1 / 2):
            return self._random.randint(0, int(self.pick([4, *_limits(tests)])) + 1)
        return self.pick(few)

    def meddle(self, sketch: Sketch, atoms: Sequence[Atom], constants: Sequence[Value]) -> None:
        """Make a few changes at random, among these predicates and values."""
        pick = self.pick
        while atoms and self.dares(0.7):
            atom, slots = pick(atoms), list(sketch.types) or [sketch.slot()]
            match pick(["list", "list", "list", "doubt", "merge", "fix"]):
                case "list":
                    for atom in self._random.choices(atoms, k=pick([1, 1, 2, 5])):
                        sketch.add(self._anywhere(atom, [*slots, *slots, sketch.slot()]))
                case "doubt":
                    sketch.doubt(self._anywhere(atom, [*slots, ANY, ANY]))
                case move:
                    others: Sequence[Term] = constants if move == "fix" and constants else slots
                    if sketch.could_be(one := pick(slots), other := pick(others)):
                        sketch.unify([one], [other])

    def _anywhere(self, atom: Atom, terms: Sequence[Term]) -> Atom:
        """The atom with any of these terms for all but its constants."""
        args = (term if isinstance(term, Value) else self.pick(terms) for term in atom.args)
        return Atom(atom.name, tuple(args))


def _limits(tests: Iterable[Comparison]) -> list[int | Decimal]:
    """The numbers on their right that a count could be made to reach."""
    sides = (test.args[1] for test in tests)
    return [x for x in sides if isinstance(x, int | Decimal) and 0 <= x <= MAX_MATCHES]
