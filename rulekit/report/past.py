"""What one episode had shown its agent, up to some step."""

from collections.abc import Iterable, Sequence

from rulekit.language.facts import Fact
from rulekit.language.history import FAILED_BEFORE, SCOPES, TODAY
from rulekit.language.states import State, Transition
from rulekit.language.vocabulary import NAMED, Vocabulary
from rulekit.report.calls import call_of, is_part_of, spelt_out
from rulekit.report.failures import Shown
from rulekit.report.grounds import Ground

_HISTORY = frozenset({TODAY, *(scope.name for scope in SCOPES)})


def has_failed(step: Transition) -> bool:
    return step.ok is False and step.is_evidence


class Past:
    """The steps of an episode, of which the last is the one in question."""

    def __init__(self, steps: Sequence[Transition]) -> None:
        *self._earlier, self._now = steps
        self._alike = [step for step in steps if step.action == self._now.action]

    def call(self) -> str:
        return spelt_out(self._now.action, self._alike[0].before)

    def repeats(self, grounds: Iterable[Ground]) -> int | None:
        """Where this action last failed in the same situation, or at all if a rule goes by that."""
        before = self._now.before
        if before.is_complete(FAILED_BEFORE) and FAILED_BEFORE not in before.true:
            return None  # as when two calls go out together, and neither has been answered
        failures = [step for step in reversed(self._alike[:-1]) if has_failed(step)]
        if not any(g.holds and g.pattern.name == FAILED_BEFORE.name for g in grounds):
            situation = _observed(before)
            failures = [step for step in failures if _observed(step.before) == situation]
        return failures[0].step if failures else None

    def shown(self, grounds: Iterable[Ground], vocabulary: Vocabulary) -> tuple[Shown, ...]:
        """Those of the grounds that the world showed, and not the agent's own call or history."""
        call = call_of(self._now.action, self._now.before)
        seen = [
            ground
            for ground in grounds
            if ground.pattern.name not in _HISTORY
            and not (call and any(is_part_of(arg, call) for arg in ground.pattern.args[:1]))
        ]
        # That a mug is an item seldom is what went wrong, if there is anything else to say.
        labels = {*vocabulary.types, *vocabulary.fluents_that_are(NAMED)}
        telling = [g for g in seen if not (g.holds and g.pattern.name in labels)]
        found = (self._first_shown(ground) for ground in telling or seen)
        return tuple(shown for shown in found if shown)

    def _first_shown(self, ground: Ground) -> Shown | None:
        """Since when it has been known. None if it came between steps, with no result to show."""
        for step in reversed(self._earlier):
            if ground.is_known_in(step.after) and not ground.is_known_in(step.before):
                return Shown(str(ground), step.step)
        first = self._earlier[0] if self._earlier else self._now
        return Shown(str(ground), None) if ground.is_known_in(first.before) else None


def _observed(state: State) -> tuple[set[Fact], object]:
    return {f for f in state.true if f.name not in _HISTORY}, (state.false, state.unknown)
