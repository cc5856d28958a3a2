"""Reading native logs: their lines in order, and what each inherits from its episode."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from rulekit.errors import InputError
from rulekit.exchange.lines import Line, parse_line
from rulekit.exchange.records import read_records
from rulekit.files import StrPath, display_name, open_text
from rulekit.language.facts import excerpt
from rulekit.language.states import State, Transition

MAX_BYTES = 500_000_000
"""In one log, once unpacked."""


def read_log(*paths: StrPath, outcomes: bool = True) -> list[Transition]:
    """Read logs as if they were one file. `-` is standard input.

    Without `outcomes`, as for prediction, a line may leave out `after`, which is then unknown.
    Raises `InputError` with the file, the line and the cause.
    """
    return list(resolve((line for path in paths for line, _ in read_lines(path, outcomes)), {}))


def read_lines(path: StrPath, outcomes: bool = True) -> Iterator[tuple[Line, str]]:
    """Each line, with a digest of the log's records up to and including it."""
    digest = hashlib.sha256()
    with open_text(path, MAX_BYTES) as stream:
        for record in read_records(stream, display_name(path)):
            digest.update(record.text.encode())
            yield parse_line(record.place, record.value, outcomes), digest.hexdigest()


def resolve(lines: Iterable[Line], earlier: Mapping[str, Transition]) -> Iterator[Transition]:
    """Make transitions of lines. `earlier` has the last transition of episodes already begun."""
    latest = dict(earlier)
    places = Counter({episode: last.step + 1 for episode, last in earlier.items()})
    for line in lines:
        episode = str(line.episode)
        previous = latest.get(episode)
        latest[episode] = Transition(
            line.episode,
            places[episode] if line.step is None else line.step,
            _before(line, previous),
            line.action,
            line.after,
            line.ok,
            line.error,
            _group(line, previous),
            line.influenced_by,
        )
        places[episode] += 1
        yield latest[episode]


def disorder(transitions: Iterable[Transition]) -> str | None:
    """A note on the first step whose number does not rise: a shuffled log, or a reused name."""
    steps: dict[str, int] = {}
    for transition in transitions:
        episode, step = str(transition.episode), transition.step
        if episode in steps and step <= steps[episode]:
            return (
                f"in episode {excerpt(episode)}, step {step} follows step {steps[episode]}; "
                "lines count in the order written, and one name is one episode"
            )
        steps[episode] = step
    return None


def _before(line: Line, previous: Transition | None) -> State:
    if previous and line.before == previous.after:
        return previous.after  # one copy in memory
    if line.before is not None:
        return line.before
    state = previous.after if previous else State()
    if line.unknown_before:
        return replace(state, unknown=state.unknown | line.unknown_before)
    return state


def _group(line: Line, previous: Transition | None) -> str | int | None:
    """An episode in two groups would count twice in the gate."""
    if previous is None:
        return line.group
    if line.group is not None and str(line.group) != str(previous.group):
        was = "no group" if previous.group is None else f"group {excerpt(str(previous.group))}"
        raise InputError(
            f"{line.place}: episode {excerpt(str(line.episode))} began in {was}; "
            "give `group` on an episode's first line, and each episode a name of its own"
        )
    return previous.group
