"""The most that a count in `engine/joins.py` could come to, from the sizes of the tables alone.

It takes every join for a cross product, so it also holds in whatever order clingo joins.
"""

from collections.abc import Mapping, Sequence

from rulekit.engine.closures import Layer
from rulekit.engine.joins import FACT, KEPT, OPERAND, RESULT, TERM
from rulekit.language.conditions import (
    Atom,
    Comparison,
    Condition,
    Unless,
    aggregates_in,
    assignments,
    leaves,
    operands,
)
from rulekit.language.facts import Signature
from rulekit.language.rules import Rule

Sizes = Mapping[Signature, int]

_ENDLESS = 10**18  # a chain of derived predicates could square a number a thousand times


class Ceiling:
    """The bound for some rules and the derived predicates that they read, as a formula."""

    def __init__(self, rules: Sequence[Rule], layers: Sequence[Layer], constants: int) -> None:
        bodies = [
            *(rule.consulted for rule in rules),
            *(block.conditions for layer in layers for block in layer.blocks),
        ]
        assigns = any(
            isinstance(leaf, Comparison) and leaf.assignment
            for body in bodies
            for leaf in leaves(body)
        )
        self._constants = constants
        self._layers = [
            (layer, layer.reads, [_Product(block.conditions, assigns) for block in layer.blocks])
            for layer in layers
        ]
        self._clauses = [
            (_Product(clause.consulted, assigns), [atom.signature for atom in clause.affected])
            for rule in rules
            for clause in rule.clauses()
        ]

    def of(self, listed: Sizes) -> int:
        """`listed` bounds the true and unknown facts before the action, and those after it."""
        sizes = dict(listed)
        steps = 2 * sum(self._derive(*layer, sizes) for layer in self._layers)
        in_view = {signature: 2 * size for signature, size in sizes.items()}
        bindings = []
        for product, effects in self._clauses:
            rows, work = product.of(sizes)
            steps += work + rows * RESULT * (1 + len(effects))
            for signature in effects:
                in_view[signature] = in_view.get(signature, 0) + rows
                bindings.append((signature, rows))
        # Adding a value removes the others, once for each argument that is declared `one`.
        return steps + sum(rows * FACT * in_view[each] * each[1] for each, rows in bindings)

    def _derive(
        self,
        layer: Layer,
        reads: set[Signature],
        products: Sequence["_Product"],
        sizes: dict[Signature, int],
    ) -> int:
        values = self._constants + sum(sizes.get(each, 0) * each[1] for each in reads)

        def most(head: Signature) -> int:  # a fact may be found in each grade
            return int(min(3 * values ** head[1], _ENDLESS))

        if layer.is_recursive:
            sizes.update((head, most(head)) for head in layer.heads)
        steps = 0
        for block, product in zip(layer.blocks, products, strict=True):
            head, (rows, work) = block.head.signature, product.of(sizes)
            if layer.is_recursive:
                work *= 2 + len(block.conditions)
            else:
                facts = rows if product.assigns else min(rows, most(head))
                sizes[head] = sizes.get(head, 0) + facts
            steps += work + FACT * sizes[head]
        return steps


class _Product:
    """A conjunction, as the tables that it multiplies and what each row of the product costs."""

    def __init__(self, conditions: Sequence[Condition], has_links: bool) -> None:
        self.assigns = bool(assignments(conditions))
        self._tables: list[Signature] = []
        self._each = KEPT + (KEPT + 1) * len(conditions)
        self._tests: list[_Product] = []
        self._aggregates: list[tuple[_Product, int]] = []
        for condition in conditions:
            if isinstance(condition, Atom):
                self._tables.append(condition.signature)
                self._each += has_links * len(condition.args) * (KEPT + 2 * OPERAND)
            elif isinstance(condition, Comparison):
                self._each += OPERAND * sum(1 for _ in operands(condition))
                for aggregate in aggregates_in(condition):
                    each = TERM + OPERAND * (1 + sum(1 for _ in operands(aggregate.term)))
                    self._aggregates.append((_Product(aggregate.literals, has_links), each))
            else:
                inner = condition.literals if isinstance(condition, Unless) else (condition.atom,)
                self._tests.append(_Product(inner, has_links))

    def of(self, sizes: Sizes) -> tuple[int, int]:
        """The most rows at any stage, and the steps for all stages."""
        rows, each = 1, self._each
        for table in self._tables:
            rows *= sizes.get(table) or 1
        for test in self._tests:
            each += test.of(sizes)[1]
        for aggregate, price in self._aggregates:
            matches, work = aggregate.of(sizes)
            each += work + TERM + matches * price
        return min(rows, _ENDLESS), min(rows * each, _ENDLESS)
