"""What an episode had shown its agent before some of its steps.

One walk back through the ledger answers for them all, and holds no transition for long.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rulekit.language.facts import ANY, Fact, Value
from rulekit.language.history import FAILED_BEFORE, SCOPES, TODAY
from rulekit.language.states import State, Transition
from rulekit.language.vocabulary import NAMED, Vocabulary
from rulekit.report.calls import call_of, could_be_call, is_part_of, spelt_out
from rulekit.report.failures import Shown
from rulekit.report.grounds import Ground

_HISTORY = frozenset({TODAY, *(scope.name for scope in SCOPES)})


def has_failed(step: Transition) -> bool:
    return step.ok is False and step.is_evidence


@dataclass(slots=True)
class Call:
    """An action as it is shown, by the state before its first use in the episode."""

    text: str


@dataclass(slots=True)
class Repeat:
    """The step at which the action that failed at position `at` had last failed, if it had."""

    at: int
    step: int | None = None


@dataclass(slots=True)
class Trace:
    """Since when a ground has been known. None if it came between steps, with no result to show."""

    shown: Shown | None = None


_Traces = dict[Value, dict[Ground, Trace]]
"""Those of one episode that are still open, by a value or a name that their facts must have."""


class Past:
    """`visit` every step from the last to the first, and ask about a step after visiting it.

    The answers are filled in as earlier steps come, and are final after `finish`.
    """

    def __init__(self, transitions: Sequence[Transition], vocabulary: Vocabulary) -> None:
        self._transitions = transitions
        self._labels = {*vocabulary.types, *vocabulary.fluents_that_are(NAMED)}
        self._calls: dict[tuple[str, Fact], Call] = {}
        self._repeats: dict[tuple[str, Fact, int | None], list[Repeat]] = {}
        """By episode, action, and the hash of the situation if that must be the same too."""
        self._traces: dict[str, _Traces] = {}
        self._starts: dict[str, State] = {}
        """The earliest state so far of each episode with open traces, since the last `pause`."""
        self._former_starts: dict[str, State] = {}
        self._situation: tuple[object, ...] = ()

    def visit(self, step: Transition) -> None:
        episode = str(step.episode)
        if traces := self._traces.get(episode):
            self._starts[episode] = step.before
            _follow(traces, step)
        if self._calls and (call := self._calls.get((episode, step.action))):
            call.text = spelt_out(step.action, step.before)
        if has_failed(step):
            self._situation = _observed(step.before)
            self._answer_repeats(episode, step)

    def call(self, step: Transition) -> Call:
        call = Call(spelt_out(step.action, step.before))
        if could_be_call(step.action):
            return self._calls.setdefault((str(step.episode), step.action), call)
        return call

    def repeat(self, step: Transition, at: int, grounds: Iterable[Ground]) -> Repeat:
        """Where this action last failed in the same situation, or at all if a rule goes by that."""
        repeat, before = Repeat(at), step.before
        # It may not have, as when two calls go out together and neither has been answered.
        if FAILED_BEFORE in before.true or not before.is_complete(FAILED_BEFORE):
            is_any = any(g.holds and g.pattern.name == FAILED_BEFORE.name for g in grounds)
            key = str(step.episode), step.action, None if is_any else hash(self._situation)
            self._repeats.setdefault(key, []).append(repeat)
        return repeat

    def traces(self, step: Transition, grounds: Sequence[Ground]) -> list[Trace]:
        """Of the grounds that the world showed, and not the agent's own call or history."""
        call, episode = call_of(step.action, step.before), str(step.episode)
        seen = [
            ground
            for ground in grounds
            if ground.pattern.name not in _HISTORY
            and not (call and any(is_part_of(arg, call) for arg in ground.pattern.args[:1]))
        ]
        if not seen:
            return []
        # That a mug is an item seldom is what went wrong, if there is anything else to say.
        telling = [g for g in seen if not (g.holds and g.pattern.name in self._labels)]
        self._starts[episode] = step.before
        traces = self._traces.setdefault(episode, defaultdict(dict))
        return [traces[_anchor(ground)].setdefault(ground, Trace()) for ground in telling or seen]

    def pause(self) -> None:
        """Take each episode that has not come up since the last pause to have begun, for now."""
        for episode in self._former_starts.keys() - self._starts.keys():
            start = self._former_starts[episode]
            for traces in self._traces[episode].values():
                for ground, trace in traces.items():
                    trace.shown = Shown(str(ground), None) if ground.is_known_in(start) else None
        self._former_starts, self._starts = self._starts, {}

    def finish(self) -> None:
        self.pause()
        self.pause()

    def _answer_repeats(self, episode: str, step: Transition) -> None:
        for repeat in self._repeats.pop((episode, step.action, None), ()):
            repeat.step = step.step
        key = episode, step.action, hash(self._situation)
        for repeat in self._repeats.pop(key, ()):
            if _observed(self._transitions[repeat.at].before) == self._situation:
                repeat.step = step.step
            else:  # -1 and -2 have one hash
                self._repeats.setdefault(key, []).append(repeat)


def _follow(traces: _Traces, step: Transition) -> None:
    """Close the traces of the grounds that this step showed."""
    before, after = step.before, step.after
    if before is after:
        return
    if before.unknown and _limits(before) != _limits(after):
        anchors = set(traces)
    else:  # only a fact that changed can have made a difference
        changed = before.true ^ after.true
        anchors = {each for name, args in changed for each in (name, *args) if each in traces}
    for anchor in anchors:
        for ground in list(traces[anchor]):
            if not ground.is_known_in(before) and ground.is_known_in(after):
                traces[anchor].pop(ground).shown = Shown(str(ground), step.step)
        if not traces[anchor]:
            del traces[anchor]


def _anchor(ground: Ground) -> Value:
    return next((arg for arg in ground.pattern.args if arg is not ANY), ground.pattern.name)


def _limits(state: State) -> tuple[object, ...]:
    return state.false, state.unknown, state.complete


def _observed(state: State) -> tuple[object, ...]:
    history = [fact for fact in state.true if fact.name in _HISTORY]
    return state.true.difference(history) if history else state.true, state.false, state.unknown
