"""Reading logs of any format, line by line.

A native log is never held in memory: to go over it twice is to read it twice. A log of another
format is read once, whole, and its lines are kept.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Unpack

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Reading
from rulekit.exchange.formats.detection import read_file
from rulekit.exchange.formats.episodes import Namer
from rulekit.exchange.formats.folders import log_files
from rulekit.exchange.formats.native import NATIVE
from rulekit.exchange.formats.options import LogOptions, files_in, reading_of
from rulekit.exchange.inheritance import Resolver
from rulekit.exchange.lines import Line
from rulekit.exchange.sources import Source
from rulekit.files import StrPath, require_distinct
from rulekit.language.states import Transition
from rulekit.language.words import count

_log = logging.getLogger("rulekit")


class Log:
    """One file's lines. `format` and `length` are known once it has been read to its end.

    Each later reading gives the same lines as the first, even if the file has grown since.
    """

    def __init__(self, source: Source, reading: Reading, namer: Namer, outcomes: bool) -> None:
        self.file, self.format = source.name, NATIVE
        self.length: int | None = None
        self._source, self._reading, self._namer, self._outcomes = source, reading, namer, outcomes
        self._kept: Iterable[Line] = ()
        self._mark = 0

    def __iter__(self) -> Iterator[Line]:
        if self.length is None:
            return self._read()
        return self._read_again() if self.format == NATIVE else iter(self._kept)

    def _read(self) -> Iterator[Line]:
        length, mark, may_change = 0, 0, self._source.may_change
        with self._source.opened() as text:
            self.format, lines = read_file(text, self._reading, self._namer, self._outcomes)
            self._kept = () if self.format == NATIVE else lines
            for line in lines:
                length += 1
                if may_change:
                    mark = hash((mark, line.text))
                yield line
        self.length, self._mark = length, mark

    def _read_again(self) -> Iterator[Line]:
        reading, mark = replace(self._reading, format=NATIVE, unreadable=[]), 0
        with self._source.opened() as text:
            _, lines = read_file(text, reading, self._namer, self._outcomes)
            for line in islice(lines, self.length):
                mark = hash((mark, line.text))
                yield line
        if self._source.may_change and mark != self._mark:
            raise InputError(f"{self.file}: the log was changed while it was being read")


class Logs:
    """The logs of one command, as if they were one file. Nothing is read before it is iterated.

    `outputs` are the files that the command will write. With `once`, they can be gone over only
    once, which spares a pipe being copied. A problem raises `InputError` on getting there.
    """

    def __init__(
        self,
        paths: Sequence[StrPath],
        options: LogOptions,
        *,
        outcomes: bool = True,
        outputs: Sequence[StrPath | None] = (),
        once: bool = False,
    ) -> None:
        self._reading, namer = reading_of(options), Namer()
        files = log_files(paths, self._reading)
        if outputs:
            require_distinct([*files, *files_in(options)], outputs)
        self.files = [Log(Source(path, once), self._reading, namer, outcomes) for path in files]
        self.total: int | None = None
        """How many lines there are, once all have been read."""

    @property
    def unreadable(self) -> tuple[str, ...]:
        """The problem with each record that was skipped."""
        return tuple(self._reading.unreadable)

    def __iter__(self) -> Iterator[Line]:
        for log in self.files:
            yield from log
        self.finish()

    def finish(self) -> int:
        """Check whatever has not been read yet, log what was skipped, and count the lines."""
        if self.total is None:
            lengths = (sum(1 for _ in f) if f.length is None else f.length for f in self.files)
            self.total = sum(lengths)
            _warn(self.files, self._reading.unreadable)
        return self.total

    def lines(self) -> list[Line]:
        return list(self)

    def transitions(self) -> list[Transition]:
        return list(map(Resolver(), self))


def read_log(
    *paths: StrPath, outcomes: bool = True, **options: Unpack[LogOptions]
) -> list[Transition]:
    """Read logs as if they were one file. `-` is standard input, and a folder is the logs in it.

    Each file's format is detected, unless `format` names it; see `LogOptions`. Without `outcomes`,
    as for prediction, a line may leave out `after`, which is then unknown.
    Raises `InputError` with the file, the line and the cause.
    """
    return Logs(paths, options, outcomes=outcomes, once=True).transitions()


def _warn(logs: Sequence[Log], unreadable: Sequence[str]) -> None:
    """Say what gave no line, unless nothing did: the caller then has an empty log to speak of."""
    empty = [log.file for log in logs if not log.length and log.format != NATIVE]
    if 0 < len(empty) < len(logs):
        others = f", nor in {count(len(empty) - 1, 'other file')}" if empty[1:] else ""
        _log.warning("found no action in %s%s", empty[0], others)
    for problem in unreadable:
        _log.warning("%s", problem)
    if unreadable:
        _log.warning("skipped %s", count(len(unreadable), "unreadable record"))
