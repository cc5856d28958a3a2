"""What to try when no rule says."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random

from rulekit.language.facts import Fact
from rulekit.language.states import State


class Explorer:
    """Prefers what it has not tried here. It lasts one episode and never sees an outcome.

    That keeps its choices independent of every rule, and makes it the whole of `no-rules`.
    """

    def __init__(self, start: State, random: Random) -> None:
        self._start, self._random = start, random
        self._tried: Counter[tuple[State, Fact]] = Counter()
        self._tried_with: dict[str, set[Fact]] = {}

    def note(self, state: State, action: Fact) -> None:
        """Remember an action, whoever chose it."""
        self._tried[state, action] += 1
        self._tried_with.setdefault(action.name, set()).update(state.true)

    def is_untried(self, state: State, action: Fact) -> bool:
        return not self._tried[state, action]

    def rank(self, state: State, actions: Sequence[Fact], tries: Mapping[str, int]) -> list[Fact]:
        """The actions that may still be taken, most worth trying first.

        A rationed action waits until the agent has brought about something new to try it with.
        """

        def staleness(action: Fact) -> float:
            times = self._tried[state, action]
            if action.name not in tries:
                return times
            if times:
                return float("inf")
            new = self._brought_about(state) - self._tried_with.get(action.name, set())
            return -1 if new else 1.5

        allowed = [action for action in actions if tries.get(action.name, 1) > 0]
        self._random.shuffle(allowed)
        return sorted(allowed, key=staleness)

    def _brought_about(self, state: State) -> frozenset[Fact]:
        return state.true - self._start.true
