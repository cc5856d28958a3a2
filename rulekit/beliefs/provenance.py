"""What shaped what: rule -> decision -> transition.

A decision also leads to the next decision of its episode, and to every later transition there,
because it helped to bring those situations about. So a rule has a path to exactly those transitions
of an episode that follow its first use in it, and that is all that the gate needs at hand.
"""

import json
from collections.abc import Iterable, Sequence
from math import inf
from typing import TYPE_CHECKING, Literal

from rulekit.beliefs.events import Decided
from rulekit.beliefs.storage.index import Index
from rulekit.beliefs.storage.packing import EVENTS, NUMBERS
from rulekit.beliefs.storage.shelf import Shelf
from rulekit.beliefs.storage.tape import Mapped, Tape
from rulekit.language.states import Transition

if TYPE_CHECKING:
    import networkx as nx

Node = tuple[Literal["rule"], str] | tuple[Literal["decision", "transition"], int]

_ANYTHING, _RULE = "", "rule "  # keys of an episode's entry: any decision, and one by a rule


class Provenance:
    """A rule is all of its versions here. `transitions` are the ledger's, as they grow."""

    def __init__(self, shelf: Shelf, transitions: Sequence[Transition]) -> None:
        self._shelf, self._transitions = shelf, transitions
        self._decisions: Tape[Decided] = shelf.tape("decisions", EVENTS)
        self._positions = shelf.tape("decided at", NUMBERS)
        self._episodes: Index[dict[str, int]] = shelf.index("influence")
        """For each episode, the position from which each rule has shaped it."""

    def add_decision(self, decision: Decided) -> None:
        position, number = len(self._transitions), len(self._decisions)
        episode = str(decision.episode)
        self._decisions.append(decision)
        self._positions.append(position)
        since = self._episodes.get(episode) or {_ANYTHING: position}
        for name in decision.rules:
            since.setdefault(_RULE + name, position)
            self.numbers(name).append(number)
            self.numbers(name, decision.purpose).append(number)
        self._episodes[episode] = since

    def is_independent(self, name: str, position: int) -> bool:
        """Whether no path leads from any version of the rule to the transition."""
        return position < self._influence(position).get(_RULE + name, inf)

    def was_decided(self, position: int) -> bool:
        """Whether the ledger has a decision that led to the transition, as an agent's does."""
        return position >= self._influence(position).get(_ANYTHING, inf)

    def rules_behind(self, position: int) -> set[str]:
        """Every rule from which a path leads to the transition."""
        since = self._influence(position).items()
        return {key.removeprefix(_RULE) for key, first in since if key and first <= position}

    def decisions_shaped_by(self, name: str) -> Sequence[Decided]:
        return Mapped(self.decision, self.numbers(name))

    def numbers(self, name: str, purpose: str | None = None) -> Tape[int]:
        """The numbers of the decisions that a rule has shaped, or of those with one purpose."""
        return self._shelf.tape(f"shaped by/{json.dumps([name, purpose])}", NUMBERS)

    def decision(self, number: int) -> Decided:
        return self._decisions[number]

    def graph(self, episodes: Iterable[str | int] | None = None) -> "nx.DiGraph[Node]":
        """The whole graph, or its part for some episodes. It reads all of the ledger."""
        import networkx as nx

        graph: nx.DiGraph[Node] = nx.DiGraph()
        wanted = None if episodes is None else set(map(str, episodes))
        latest: dict[str, Node] = {}
        for node, item in self._in_order():
            episode = str(item.episode)
            if wanted is not None and episode not in wanted:
                continue
            action = item.action and str(item.action)
            graph.add_node(node, episode=item.episode, step=item.step, action=action)
            if episode in latest:
                graph.add_edge(latest[episode], node)
            if isinstance(item, Decided):
                latest[episode] = node
                graph.nodes[node]["purpose"] = item.purpose
                for name, version in item.rules.items():
                    graph.add_edge(("rule", name), node, version=version)
        return graph

    def _in_order(self) -> Iterable[tuple[Node, Decided | Transition]]:
        done = 0
        for number, position in enumerate((*self._positions, len(self._transitions))):
            for at in range(done, position):
                yield ("transition", at), self._transitions[at]
            done = position
            if number < len(self._decisions):
                yield ("decision", number), self._decisions[number]

    def _influence(self, position: int) -> dict[str, int]:
        if not self._decisions:
            return {}
        return self._episodes.get(str(self._transitions[position].episode)) or {}
