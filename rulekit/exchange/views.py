"""A log's episodes and states, arranged for somebody who wants to write a rule about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.inheritance import Resolver
from rulekit.exchange.logs import Logs
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.episodes import no_such_step
from rulekit.language.facts import Fact, all_about, excerpt, format_value
from rulekit.language.history import SCOPES, TODAY
from rulekit.language.states import Transition
from rulekit.language.words import count

_HISTORY = {TODAY, *(scope.name for scope in SCOPES)}
_SHOWN = 3  # episodes that an ambiguous name could mean


@dataclass(frozen=True, slots=True)
class Listing:
    """An episode, and the place in a file where it begins."""

    name: str
    place: str
    steps: list[Transition]

    @property
    def group(self) -> str:
        return "" if self.steps[0].group is None else str(self.steps[0].group)

    @property
    def failures(self) -> int:
        return sum(step.ok is False for step in self.steps)

    def to_json(self) -> dict[str, Any]:
        first = self.steps[0]
        steps = [
            {"step": step.step, "action": str(step.action), "ok": step.ok, "error": step.error}
            for step in self.steps
        ]
        return {"episode": first.episode, "group": first.group, "from": self.place, "steps": steps}


def episodes_in(logs: Logs) -> list[Listing]:
    episodes: dict[str, Listing] = {}
    resolve = Resolver()
    for line in logs:
        step = resolve(line)
        name = str(step.episode)
        episodes.setdefault(name, Listing(name, line.place, [])).steps.append(step)
    return list(episodes.values())


def episode_named(episodes: Sequence[Listing], name: str | None) -> Listing:
    """By its name, or by a start that only its name has. Without a name, the first."""
    if not episodes:
        raise InputError("the log has no transitions")
    if name is None:
        return episodes[0]
    found = (
        [episode for episode in episodes if episode.name == name]
        or [episode for episode in episodes if episode.name.startswith(f"{name}-")]
        or [episode for episode in episodes if episode.name.startswith(name)]
    )
    if len(found) > 1:
        names = ", ".join(excerpt(e.name, 120) for e in found[:_SHOWN]) + ", ..." * (
            len(found) > _SHOWN
        )
        raise InputError(f"{count(len(found), 'episode')} start with {excerpt(name)}: {names}")
    if not found:
        hint = did_you_mean(name, [e.name for e in episodes], "without --episode, they are listed")
        raise InputError(f"the log has no episode {excerpt(name)}; {hint}")
    return found[0]


def step_numbered(episode: Listing, number: int) -> Transition:
    for step in episode.steps:
        if step.step == number:
            return step
    raise no_such_step(episode.name, number, [step.step for step in episode.steps])


def step_json(step: Transition) -> dict[str, Any]:
    """The step as a line of a native log with every key, and what it changed."""
    lists = (f"{kind}_{side}" for kind in ("unknown", "complete") for side in ("before", "after"))
    absent: dict[str, Any] = {"ok": None, "error": None, "group": None} | {k: [] for k in lists}
    line = step.to_json()
    return line | {key: absent[key] for key in absent if key not in line} | changes_json(step)


def changes_json(step: Transition) -> dict[str, list[str]]:
    """A fact that was unknown before the step is revealed by it, and not added."""
    before, after, changes = step.before, step.after, step.changes()
    denied = _texts(fact for fact in after.false if before.truth(fact) is None)
    shown = _texts(fact for fact in after.true if before.truth(fact) is None)
    return {
        "added": _texts(change.fact for change in changes if change.became),
        "removed": _texts(change.fact for change in changes if not change.became),
        "revealed": [*shown, *(f"not {fact}" for fact in denied)],
    }


def sections(step: Transition) -> dict[str, list[str]]:
    """The facts before a step under headings, with a tool call's arguments first."""
    true = step.before.true
    arguments = _arguments(step)
    history = {fact for fact in true if fact.name in _HISTORY} - arguments
    return {
        "Arguments": _texts(arguments),
        "History": _texts(history),
        "True before the action": _texts(true - arguments - history),
        "Known to be false": [f"not {fact}" for fact in _texts(step.before.false)],
    }


def call_arguments(step: Transition) -> str:
    """The plain arguments of a tool call, whose action has only a digest of them."""
    own = (f for f in _arguments(step) if f.args[:-1] == step.action.args)
    plain = (f for f in own if not str(f.args[-1]).startswith(str(f.args[0])))
    return ", ".join(sorted(f"{fact.name}={format_value(fact.args[1])}" for fact in plain))


def _arguments(step: Transition) -> set[Fact]:
    match step.action.args:
        case [str(call)] if call.startswith("call_") and all_about(call) in step.before.complete:
            return {f for f in step.before.true if f.args and str(f.args[0]).startswith(call)}
    return set()


def _texts(facts: Iterable[Fact]) -> list[str]:
    """What is known of one thing stays together."""
    return [str(f) for f in sorted(facts, key=lambda fact: (str(fact.args[:1]), str(fact)))]
