"""The most that one rule could ask of the solver, from the sizes of a state's tables alone."""

from collections import Counter
from functools import lru_cache

from rulekit.engine.ceilings import Ceiling
from rulekit.engine.closures import layers
from rulekit.engine.counts import MAX_STEPS
from rulekit.engine.sight import Rows
from rulekit.engine.situations import Essence
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Rule, atoms_in
from rulekit.language.safety import dependencies


class Bound:
    """`derived` holds the derived predicates that the rule reads, and `sources` those and
    what they are derived from.
    """

    def __init__(self, definitions: Program, rule: Rule) -> None:
        derivations = derivations_of(definitions)
        reads = dependencies(derivations, {atom.signature for atom in atoms_in(rule.consulted)})
        used = layers(derivations, reads)
        self.derived = frozenset(head for layer in used for head in layer.heads)
        self.sources = sorted(self.derived.union(*(layer.reads for layer in used)))
        constants = sum(len(block.head.args) for layer in used for block in layer.blocks)
        self._whole, deriving = Ceiling([rule], used, constants), Ceiling([], used, constants)
        self._deriving = lru_cache(maxsize=64)(
            lambda *sizes: deriving.of(dict(zip(self.sources, sizes, strict=True)))
        )

    def steps(self, essence: Essence) -> int:
        """For an essence whose unknown patterns are single facts."""
        states = (essence.before, essence.after)
        facts = [(name, len(args)) for s in states for name, args in (*s.true, *s.unknown)]
        return self._whole.of(Counter(facts))

    def may_derive_too_much(self, rows: Rows) -> bool:
        """The solver works out the whole of a derived predicate, however little of it is read."""
        return self._deriving(*[len(rows[name]) for name, _ in self.sources]) > MAX_STEPS


bound = lru_cache(maxsize=2048)(Bound)
