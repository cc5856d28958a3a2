"""The provenance graph as it is exported: influence, and verdicts that add no path to it.

    rule --shaped--> decision --led to--> transition
      `----verdict----> verdict <----verdict----'

A verdict is a node from which no edge leaves. So a support is independent exactly if no path leads
from the rule to the transition, whatever the reader makes of the kinds of edge.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.provenance import Node as Key
from rulekit.engine.verdicts import Finding
from rulekit.language.episodes import episode_meant

INFLUENCE, VERDICT = "influence", "verdict"

Attributes = dict[str, str | int | bool]


class Edge(NamedTuple):
    source: str
    attributes: Attributes


class Node(NamedTuple):
    """A node and the edges that lead to it. `id` is safe to write in any format."""

    id: str
    attributes: Attributes
    edges: tuple[Edge, ...] = ()


class Graph:
    """All of a ledger's, or its part in some episodes, around one rule, or both.

    Around a rule it has the decisions that the rule shaped and the transitions that judged it. An
    edge then stands for the path through any others. Iterating gives each node after its sources.
    Raises `InputError` for an unknown rule or episode.
    """

    def __init__(
        self, knowledge: Knowledge, rule: str | None = None, episodes: Collection[str] = ()
    ) -> None:
        self._knowledge, self._rule = knowledge, rule
        beliefs = [*knowledge.beliefs.values()] if rule is None else [knowledge.belief(rule)]
        self._influence = knowledge.provenance.graph(episodes or None)
        found = {str(data["episode"]) for _, data in self._influence.nodes(data=True) if data}
        if meant := [episode_meant(e, knowledge.latest) for e in episodes if e not in found]:
            self._influence = knowledge.provenance.graph([*found, *meant])
        self._verdicts: dict[int, list[tuple[str, Attributes]]] = defaultdict(list)
        for belief in beliefs:
            for position, verdict in _verdicts(belief):
                self._verdicts[position].append((belief.name, verdict))
        self._wanted = [belief.name for belief in beliefs if rule or not episodes]

    def __iter__(self) -> Iterator[Node]:
        rules: dict[str, str] = {}
        anchors: dict[Key, str | None] = {}  # the last node on the way to a decision that is kept

        def introduce(names: Collection[str]) -> Iterator[Node]:
            for name in (name for name in names if name not in rules):
                rules[name] = f"r{len(rules)}"
                yield Node(rules[name], self._rule_attributes(name))

        for key, data in self._influence.nodes(data=True):
            if key[0] == "rule":
                continue
            sources, (kind, number) = self._influence.pred[key], key
            shapers = {n: edge for (k, n), edge in sources.items() if self._is_drawn(k, n)}
            verdicts = self._verdicts.get(number, []) if kind == "transition" else []
            earlier = next((anchors[each] for each in sources if each[0] == "decision"), None)
            own = f"{kind[0]}{number}" if shapers or verdicts or self._rule is None else None
            if kind == "decision":
                anchors[key] = own or earlier
            if own is None:
                continue
            yield from introduce([*map(str, shapers), *(name for name, _ in verdicts)])
            edges = [Edge(rules[str(n)], {"kind": INFLUENCE, **e}) for n, e in shapers.items()]
            edges += [Edge(earlier, {"kind": INFLUENCE})] if earlier else []
            yield Node(own, self._step_attributes(kind, number, data), tuple(edges))
            for name, verdict in verdicts:
                ends = Edge(rules[name], {"kind": VERDICT}), Edge(own, {"kind": VERDICT})
                where = {"rule": name, "episode": str(data["episode"]), "step": data["step"]}
                yield Node(f"v{number}{rules[name]}", verdict | where, ends)
        yield from introduce(self._wanted)

    def _is_drawn(self, kind: str, name: object) -> bool:
        return kind == "rule" and self._rule in (None, name)

    def _rule_attributes(self, name: str) -> Attributes:
        """A log may name a rule that the ledger does not have."""
        if not (belief := self._knowledge.beliefs.get(name)):
            return {"kind": "rule", "name": name, "status": "unknown"}
        standing = {"status": belief.status.value, "text": str(belief.rule)}
        return {"kind": "rule", "name": name, "version": belief.version, **standing}

    def _step_attributes(self, kind: str, number: int, data: Mapping[str, Any]) -> Attributes:
        attributes = {"kind": kind, **data, "episode": str(data["episode"])}
        if kind == "transition":
            attributes |= {"position": number, "struck": number in self._knowledge.struck}
        return {name: value for name, value in attributes.items() if value is not None}


def _verdicts(belief: Belief) -> Iterator[tuple[int, Attributes]]:
    """Its supports and counterexamples as they now stand, by position."""
    for supports, counts in ((belief.evidence.supports, True), (belief.spent, False)):
        for support in supports:
            standing = {"independent": support.independent, "counts": counts}
            yield (
                support.transition,
                {"kind": VERDICT, "finding": Finding.SUPPORT.value, **standing},
            )
    for refutation in belief.refutations:
        yield refutation.position, {"kind": VERDICT, "finding": Finding.COUNTEREXAMPLE.value}
