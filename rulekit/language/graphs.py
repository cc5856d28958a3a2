"""The one graph algorithm that the checks need, without the cost of importing networkx."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def components(edges: Iterable[tuple[Node, Node]]) -> dict[Node, Node]:
    """For each node, one that stands for its strongly connected component (Kosaraju)."""
    forward: dict[Node, list[Node]] = defaultdict(list)
    backward: dict[Node, list[Node]] = defaultdict(list)
    for source, target in edges:
        forward[source].append(target)
        backward[target].append(source)
    leaders: dict[Node, Node] = {}
    for leader in reversed(_finishing_order(forward)):
        pending = [leader]
        while pending:
            if (node := pending.pop()) not in leaders:
                leaders[node] = leader
                pending += backward[node]
    return leaders


def _finishing_order(successors: dict[Node, list[Node]]) -> list[Node]:
    """Depth first, with a stack of its own: a chain may be longer than Python's."""
    order: list[Node] = []
    seen: set[Node] = set()
    pending = [(node, False) for node in successors]
    while pending:
        node, finished = pending.pop()
        if finished:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += [(successor, False) for successor in successors.get(node, ())]
    return order
