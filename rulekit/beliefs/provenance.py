"""The graph of what shaped what: rule -> decision -> transition -> evidence.

A decision also leads to the next decision of its episode, and to every later transition there,
because it helped to bring those situations about.
"""

from typing import Literal

import networkx as nx

from rulekit.beliefs.events import Decided

Node = (
    tuple[Literal["rule"], str]
    | tuple[Literal["decision", "transition"], int]
    | tuple[Literal["evidence"], str, int, int]
)


class Provenance:
    """One node stands for all versions of a rule; the edge to a decision says which it was."""

    def __init__(self) -> None:
        self.graph: nx.DiGraph[Node] = nx.DiGraph()
        self._decisions: list[Decided] = []
        self._latest: dict[str, Node] = {}
        self._reached: dict[tuple[Node, Node], bool] = {}

    def add_decision(self, decision: Decided) -> None:
        node: Node = ("decision", len(self._decisions))
        self._decisions.append(decision)
        self._follow(decision.episode, node)
        self._latest[str(decision.episode)] = node
        for name, version in decision.rules.items():
            self.graph.add_edge(("rule", name), node, version=version)

    def add_transition(self, episode: str | int, position: int) -> None:
        self._follow(episode, ("transition", position))

    def add_evidence(self, position: int, name: str, version: int, finding: str) -> None:
        evidence: Node = ("evidence", name, version, position)
        self.graph.add_edge(("transition", position), evidence, finding=finding)

    def is_independent(self, name: str, position: int) -> bool:
        """Whether no path leads from any version of the rule to the transition."""
        rule: Node = ("rule", name)
        if rule not in self.graph:
            return True
        # Walking backwards stays inside one episode; forwards would visit all the rule ever shaped.
        # No node gains an ancestor later, so a walk can stop where an earlier one began.
        node = start = self._decision_before(("transition", position))
        while node and (rule, node) not in self._reached and not self.graph.has_edge(rule, node):
            node = self._decision_before(node)
        reached = node is not None and self._reached.get((rule, node), True)
        if start:
            self._reached[rule, start] = reached
        return not reached

    def rules_behind(self, position: int) -> set[str]:
        """Every rule from which a path leads to the transition."""
        ancestors = nx.ancestors(self.graph, ("transition", position))
        return {node[1] for node in ancestors if node[0] == "rule"}

    def decisions_shaped_by(self, name: str) -> list[Decided]:
        rule: Node = ("rule", name)
        successors = self.graph.successors(rule) if rule in self.graph else ()
        return [self._decisions[node[1]] for node in successors if node[0] == "decision"]

    def _decision_before(self, node: Node) -> Node | None:
        return next((n for n in self.graph.predecessors(node) if n[0] == "decision"), None)

    def _follow(self, episode: str | int, node: Node) -> None:
        self.graph.add_node(node)
        if previous := self._latest.get(str(episode)):
            self.graph.add_edge(previous, node)
