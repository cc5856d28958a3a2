"""How many bits it takes to write a condition."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from rulekit.engine.search.shapes import Shape, Test
from rulekit.language.facts import Value
from rulekit.language.rules import Rule, atoms_in

FACT_BITS = 3.0
_WILDCARD_BITS = 2.0
_FAMILIAR_BITS = 1.0


@dataclass(frozen=True)
class Prices:
    constant: float
    negation: float
    familiar: frozenset[tuple[str, Value]]
    """Each predicate with the constants that trusted rules already give it."""
    denial: float = 1.0
    """That a trusted failure rule does not apply."""
    _known: dict[Shape, float] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(cls, trusted: Iterable[Rule], *, is_first_guess: bool) -> "Prices":
        """A first guess pays more for constants and negations.

        Some always happen to fit one or two examples, whereas a join that fits is worth noting.
        """
        atoms = (atom for rule in trusted for atom in atoms_in(rule.conditions))
        familiar = frozenset(
            (a.name, arg) for a in atoms for arg in a.args if isinstance(arg, Value)
        )
        return cls(7, 4, familiar) if is_first_guess else cls(2.5, 1.5, familiar)

    def of_test(self, test: Test) -> float:
        return self.of_shape(test.shape) + self.negation * test.negated

    def of_shape(self, shape: Shape) -> float:
        if (bits := self._known.get(shape)) is None:
            bits = FACT_BITS * len(shape.parts) + _WILDCARD_BITS * bool(shape.wildcards)
            bits = self._known[shape] = bits + self.of_constants(shape)
        return bits

    def of_constants(self, shape: Shape) -> float:
        return sum(
            _FAMILIAR_BITS if (name, argument[0]) in self.familiar else self.constant
            for name, arguments in shape.parts
            for argument in arguments
            if isinstance(argument, tuple)
        )
