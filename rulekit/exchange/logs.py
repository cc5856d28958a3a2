"""Reading logs of any format: their lines in order, and what each inherits from its episode."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from rulekit.errors import InputError
from rulekit.exchange.formats.detection import read_file
from rulekit.exchange.formats.episodes import Namer
from rulekit.exchange.formats.folders import log_files
from rulekit.exchange.formats.native import NATIVE
from rulekit.exchange.formats.options import LogOptions, files_in, reading_of
from rulekit.exchange.lines import Line
from rulekit.files import StrPath, display_name, open_text, require_distinct
from rulekit.language.facts import excerpt
from rulekit.language.states import State, Transition
from rulekit.language.words import count

MAX_BYTES = 500_000_000
"""In one log, once unpacked."""

_log = logging.getLogger("rulekit")


@dataclass(frozen=True, slots=True)
class Log:
    """One file's lines. In a native log, each has a digest of the records up to there."""

    file: str
    format: str
    lines: list[tuple[Line, str]]


@dataclass(frozen=True, slots=True)
class Logs:
    """What one command read. `unreadable` has the problem with each record that it skipped."""

    files: list[Log]
    unreadable: tuple[str, ...]

    def lines(self) -> list[Line]:
        return [line for log in self.files for line, _ in log.lines]

    def transitions(self) -> list[Transition]:
        return list(resolve(self.lines(), {}))


def read_log(
    *paths: StrPath, outcomes: bool = True, **options: Unpack[LogOptions]
) -> list[Transition]:
    """Read logs as if they were one file. `-` is standard input, and a folder is the logs in it.

    Each file's format is detected, unless `format` names it; see `LogOptions`. Without `outcomes`,
    as for prediction, a line may leave out `after`, which is then unknown.
    Raises `InputError` with the file, the line and the cause.
    """
    return read_logs(paths, options, outcomes=outcomes).transitions()


def read_logs(
    paths: Sequence[StrPath],
    options: LogOptions,
    *,
    outcomes: bool = True,
    outputs: Sequence[StrPath | None] = (),
) -> Logs:
    """`outputs` are the files that the command will write. Skipped records are logged."""
    reading, namer, logs = reading_of(options), Namer(), []
    files = log_files(paths, reading)
    if outputs:
        require_distinct([*files, *files_in(options)], outputs)
    for path in files:
        with open_text(path, MAX_BYTES) as stream:
            name = display_name(path)
            logs.append(Log(name, *read_file(stream, name, reading, namer, outcomes=outcomes)))
    _warn(logs, reading.unreadable)
    return Logs(logs, tuple(reading.unreadable))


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


def _warn(logs: Sequence[Log], unreadable: Sequence[str]) -> None:
    """Say what gave no line, unless nothing did: the caller then has an empty log to speak of."""
    empty = [log.file for log in logs if not log.lines and log.format != NATIVE]
    if 0 < len(empty) < len(logs):
        others = f", nor in {count(len(empty) - 1, 'other file')}" if empty[1:] else ""
        _log.warning("found no action in %s%s", empty[0], others)
    for problem in unreadable:
        _log.warning("%s", problem)
    if unreadable:
        _log.warning("skipped %s", count(len(unreadable), "unreadable record"))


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
