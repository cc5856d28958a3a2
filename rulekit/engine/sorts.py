"""Which values could meet in which arguments, so that an unknown fact need not range over all."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence

from rulekit.language.conditions import Atom, Condition, Variable, leaves
from rulekit.language.facts import ANY, Fact, Pattern, Value, Wildcard
from rulekit.language.graphs import components

_COMPUTED = "computed"  # the sort that may hold any value


class Sorts:
    """Two arguments are of one sort if a variable or an equality joins them, in any block.

    To an argument, a value that its sort never mentions is no different from one not in sight.
    """

    def __init__(self, blocks: Iterable[Sequence[Condition]]) -> None:
        joins = [join for number, block in enumerate(blocks) for join in _joins(number, block)]
        self._leaders = components([*joins, *((b, a) for a, b in joins)])

    def ranges(
        self,
        patterns: Iterable[Pattern],
        mentions: Iterable[Fact | Pattern],
        constants: Collection[Value],
    ) -> dict[Pattern, list[list[Value | Wildcard]]]:
        """For each argument of each pattern, the values to tell apart, with `_` for the rest."""
        values: dict[Hashable, set[Value | Wildcard]] = defaultdict(lambda: {ANY, *constants})
        computed = self._leaders.get(_COMPUTED)
        for fact in mentions:
            for sort, value in zip(self._of(fact), fact.args, strict=True):
                values[sort].add(value)
                values[computed].add(value)
        return {
            pattern: [
                sorted(values[sort], key=repr) if arg is ANY else [arg]
                for sort, arg in zip(self._of(pattern), pattern.args, strict=True)
            ]
            for pattern in patterns
        }

    def _of(self, fact: Fact | Pattern) -> Iterator[Hashable]:
        columns = ((fact.name, len(fact.args), i) for i in range(len(fact.args)))
        return (self._leaders.get(column, column) for column in columns)


def _joins(block: int, conditions: Sequence[Condition]) -> Iterator[tuple[Hashable, Hashable]]:
    for leaf in leaves(conditions):
        if isinstance(leaf, Atom):
            variables = ((i, t) for i, t in enumerate(leaf.args) if isinstance(t, Variable))
            yield from (((*leaf.signature, i), (block, variable)) for i, variable in variables)
        elif leaf.assignment:
            yield _COMPUTED, (block, leaf.assignment[0])
        elif leaf.operator in ("=", "!=") and all(isinstance(t, Variable) for t in leaf.args):
            yield (block, leaf.args[0]), (block, leaf.args[1])
