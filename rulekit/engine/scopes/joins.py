"""Whether some arguments would meet an action's conditions in a state."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from rulekit.engine.scopes.schemas import Lifted
from rulekit.language.facts import Fact, Signature, Value

Row = tuple[Value, ...]


class Relations:
    """A state's facts by predicate, indexed on demand."""

    def __init__(self, facts: frozenset[Fact]) -> None:
        self.rows: dict[Signature, list[Row]] = defaultdict(list)
        for name, args in facts:
            self.rows[name, len(args)].append(args)
        self._indexes: dict[tuple[Signature, tuple[int, ...]], dict[Row, list[Row]]] = {}

    def index(self, signature: Signature, columns: tuple[int, ...]) -> dict[Row, list[Row]]:
        """The rows, by their values in these columns."""
        if (signature, columns) not in self._indexes:
            index = self._indexes[signature, columns] = {}
            for row in self.rows[signature]:
                index.setdefault(tuple([row[i] for i in columns]), []).append(row)
        return self._indexes[signature, columns]

    def can_meet(
        self,
        needs: Sequence[Lifted],
        bound: Mapping[object, Value],
        apart: Collection[tuple[int, int]],
    ) -> bool:
        """`needs` name no constant. The places of each pair in `apart` must take two values."""
        if any(a in bound and bound[a] == bound.get(b) for a, b in apart):
            return False
        if not needs:
            return True
        options = {need: self._matches(need, bound) for need in needs}
        first = min(needs, key=lambda need: len(options[need]))
        rest = [need for need in needs if need != first]
        for row in options[first]:
            wider, pairs = dict(bound), zip(first.terms, row, strict=True)
            is_consistent = all(wider.setdefault(term, value) == value for term, value in pairs)
            if is_consistent and self.can_meet(rest, wider, apart):
                return True
        return False

    def _matches(self, need: Lifted, bound: Mapping[object, Value]) -> list[Row]:
        known = {i: bound[term] for i, term in enumerate(need.terms) if term in bound}
        return self.index(need.signature, tuple(known)).get(tuple(known.values()), [])


relations_of = lru_cache(maxsize=256)(Relations)
