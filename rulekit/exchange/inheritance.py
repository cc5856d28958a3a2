"""From lines to transitions: what each line inherits from its episode."""

from collections.abc import Callable
from dataclasses import replace

from rulekit.errors import InputError
from rulekit.exchange.latest import Entry, Latest
from rulekit.exchange.lines import Line
from rulekit.language.facts import excerpt
from rulekit.language.states import State, Transition

_EMPTY = State()


class Resolver:
    """Call it with each line in turn. `earlier` gives the last transition of an episode begun."""

    def __init__(self, earlier: Callable[[str], Transition | None] | None = None) -> None:
        self.disorder: str | None = None
        """A note on the first step whose number does not rise: a shuffled log, or a reused name."""
        self._earlier, self._latest = earlier, Latest()

    def __call__(self, line: Line) -> Transition:
        episode, step = str(line.episode), line.step
        if begun := self._latest.get(episode) or self._begun_earlier(episode):
            state, (place, last, group) = begun
            step = place if step is None else step
            if line.group is not None and str(line.group) != str(group):
                raise _regrouped(line, group)
            if step <= last and not self.disorder:
                self.disorder = (
                    f"in episode {excerpt(episode)}, step {step} follows step {last}; "
                    "lines count in the order written, and one name is one episode"
                )
        else:
            state, place, step, group = _EMPTY, 0, step or 0, line.group
        self._latest[episode] = line.after, (place + 1, step, group)
        return Transition(
            line.episode,
            step,
            state if line.before is state else _before(line, state),
            line.action,
            line.after,
            line.ok,
            line.error,
            group,
            line.influenced_by,
        )

    def _begun_earlier(self, episode: str) -> Entry | None:
        last = self._earlier(episode) if self._earlier else None
        return (last.after, (last.step + 1, last.step, last.group)) if last else None


def _before(line: Line, inherited: State) -> State:
    if line.before is not None:
        return inherited if line.before == inherited else line.before  # one copy in memory
    if line.unknown_before:
        return replace(inherited, unknown=inherited.unknown | line.unknown_before)
    return inherited


def _regrouped(line: Line, group: str | int | None) -> InputError:
    """An episode in two groups would count twice in the gate."""
    was = "no group" if group is None else f"group {excerpt(str(group))}"
    return InputError(
        f"{line.place}: episode {excerpt(str(line.episode))} began in {was}; "
        "give `group` on an episode's first line, and each episode a name of its own"
    )
