"""Altered worlds: rewritings of a game's PDDL domain that leave its text and commands alone."""

from collections.abc import Mapping
from typing import NamedTuple

from rulekit.worlds.alfworld.tasks import Task


class Case(NamedTuple):
    """One outcome of treating the held item `?o` at the receptacle `?r`, in PDDL."""

    condition: str
    effect: str


class Law(NamedTuple):
    """New cases for some of the domain's actions, and the families of task that feel them.

    The engine gets conditional effects wrong. So each case becomes an action of its own under the
    old name, which keeps the command and the reply, and the conditions exclude one another.
    """

    actions: Mapping[str, tuple[Case, ...]]
    families: tuple[str, ...]

    def affects(self, task: Task) -> bool:
        return task.family in self.families

    def rewrite(self, domain: str) -> str:
        """The domain under this law. Raises `ValueError` if it lacks one of the actions."""
        if self.actions:
            domain = "\n".join(line.partition(";")[0] for line in domain.splitlines())
        for name, cases in self.actions.items():
            start, end = _extent(domain, name)
            written = (_ACTION.format(name=name, **case._asdict()) for case in cases)
            domain = domain[:start] + "".join(written) + domain[end:]
        return domain


_ACTION = """
(:action {name}
    :parameters (?a - agent ?l - location ?r - receptacle ?o - object)
    :precondition (and (atLocation ?a ?l) (receptacleAtLocation ?r ?l) (holds ?a ?o) {condition})
    :effect (and {effect} (increase (total-cost) 5)))
"""

_MICROWAVE = "(receptacleType ?r MicrowaveType)"
_FRIDGE = "(receptacleType ?r FridgeType)"
_BASIN = "(or (receptacleType ?r SinkType) (receptacleType ?r SinkBasinType))"
_BIN = "(receptacleType ?r GarbageCanType)"
_OPEN = "(or (not (openable ?r)) (opened ?r))"
_SHUT = "(openable ?r) (not (opened ?r))"
# Lettuce may be cooled but not heated. With the machines swapped, each must take what either did.
_FOOD = "(or (heatable ?o) (coolable ?o))"

_HEATS = "(isHot ?o) (not (isCool ?o))"
_COOLS = "(isCool ?o) (not (isHot ?o))"
_CLEANS = "(isClean ?o)"
# An action without effects would be refused. This one is `examine`'s, and nothing reads it.
_NOTHING = "(checked ?r)"

_THERMAL = ("pick_heat_then_place_in_recep", "pick_cool_then_place_in_recep")

LAWS: Mapping[str, Law] = {
    "usual": Law({}, ()),
    "swapped": Law(
        {
            "HeatObject": (Case(f"{_FOOD} {_MICROWAVE}", _COOLS),),
            "CoolObject": (Case(f"{_FOOD} {_FRIDGE}", _HEATS),),
        },
        _THERMAL,
    ),
    "ajar": Law(
        {
            "HeatObject": (
                Case(f"(heatable ?o) {_MICROWAVE} {_OPEN}", _HEATS),
                Case(f"(heatable ?o) {_MICROWAVE} {_SHUT}", _NOTHING),
            ),
            "CoolObject": (
                Case(f"(coolable ?o) {_FRIDGE} {_OPEN}", _COOLS),
                Case(f"(coolable ?o) {_FRIDGE} {_SHUT}", _NOTHING),
            ),
        },
        _THERMAL,
    ),
    "binwash": Law(
        {
            "CleanObject": (
                Case(f"(cleanable ?o) {_BIN}", _CLEANS),
                Case(f"(cleanable ?o) {_BASIN}", _NOTHING),
            )
        },
        ("pick_clean_then_place_in_recep",),
    ),
}


def _extent(domain: str, action: str) -> tuple[int, int]:
    """Where an action's definition starts and ends, in a domain without comments."""
    start, depth = domain.find(f"(:action {action}"), 0
    for position in range(start, len(domain)) if start >= 0 else ():
        depth += {"(": 1, ")": -1}.get(domain[position], 0)
        if depth == 0:
            return start, position + 1
    raise ValueError(f"its domain has no action {action}")
