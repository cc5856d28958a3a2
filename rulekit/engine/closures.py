"""Derived predicates in the order in which they can be worked out, and what that takes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from rulekit.engine.bodies import Scope
from rulekit.engine.joins import FACT, Meter
from rulekit.engine.rows import START, TRUE, Routes, Row, Rows
from rulekit.language.facts import Signature
from rulekit.language.graphs import components
from rulekit.language.rules import Atom, Derivation, atoms_in, variables_in


class Layer(NamedTuple):
    """The blocks of predicates that depend on one another."""

    heads: frozenset[Signature]
    blocks: tuple[Derivation, ...]
    is_recursive: bool

    @property
    def name(self) -> str:
        return self.blocks[0].head.name

    @property
    def reads(self) -> set[Signature]:
        return {atom.signature for block in self.blocks for atom in atoms_in(block.conditions)}


def layers(derivations: Sequence[Derivation], wanted: Collection[Signature]) -> list[Layer]:
    """The layers of the wanted predicates, each after those that it reads."""
    blocks = [block for block in derivations if block.head.signature in wanted]
    leaders = components(
        (atom.signature, block.head.signature)
        for block in blocks
        for atom in (block.head, *atoms_in(block.conditions))
    )
    groups: dict[Signature, list[Derivation]] = {leader: [] for leader in leaders.values()}
    for block in blocks:
        groups[leaders[block.head.signature]].append(block)
    found = (
        Layer(frozenset(block.head.signature for block in group), tuple(group), is_recursive=False)
        for group in groups.values()
        if group
    )
    return [layer._replace(is_recursive=bool(layer.heads & layer.reads)) for layer in found]


def derive(layer: Layer, routes: Routes, tables: dict[Signature, list[Row]], budget: int) -> int:
    """Add a layer's facts to the tables, and return the steps that clingo takes to find them."""
    meter = Meter(routes, tables, budget, is_recursive=layer.is_recursive)
    known = {head: set(tables.setdefault(head, [])) for head in layer.heads}

    def kept(results: Iterable[tuple[Atom, Rows]]) -> dict[Signature, list[Row]]:
        found: dict[Signature, set[Row]] = defaultdict(set)
        for head, rows in results:
            found[head.signature].update(rows.instances(head))
        news = {}
        for signature, facts in found.items():
            old = known[signature]
            facts.difference_update(old)
            old.update(facts)
            if new := [fact for fact in facts if fact[0] == TRUE or (TRUE, *fact[1:]) not in old]:
                meter.spend(FACT * len(new))
                tables[signature] += new
                news[signature] = new
        return news

    def follow(block: Derivation, atom: Atom, news: list[Row]) -> Rows:
        """What a block gives if this one of its facts is new."""
        start = Meter(routes, {atom.signature: news}, budget)
        rest = tuple(condition for condition in block.conditions if condition is not atom)
        computed = frozenset(routes.bodies.computed_by(block.conditions, Scope(())))
        rows = start.join((atom,), START, variables_in([atom]))
        return meter.join(rest, rows, variables_in([block.head]), computed)

    news = kept(
        (block.head, meter.join(block.conditions, START, variables_in([block.head])))
        for block in layer.blocks
    )
    if not layer.is_recursive:
        return meter.spent
    readers = defaultdict(list)
    for block in layer.blocks:
        for atom in (condition for condition in block.conditions if isinstance(condition, Atom)):
            readers[atom.signature].append((block, atom))
    while news:
        news = kept(
            (block.head, follow(block, atom, facts))
            for signature, facts in news.items()
            for block, atom in readers[signature]
        )
    # The search above starts from the new facts. clingo keeps to the stages, over all rounds once.
    staged = Meter(routes, tables, budget, is_recursive=True)
    staged.spend(FACT * sum(len(tables[head]) for head in layer.heads))
    for block in layer.blocks:
        staged.join(block.conditions, START, ())
    return staged.spent
