"""Which lines a ledger has had already. Counting one counterexample twice can demote a rule."""

from collections.abc import Sequence
from dataclasses import replace

from rulekit.beliefs.events import Imported
from rulekit.beliefs.knowledge import Knowledge
from rulekit.exchange.formats.episodes import SUFFIX, digests
from rulekit.exchange.lines import Line
from rulekit.exchange.logs import Log

_Strand = dict[int, str]
"""Lines that can grow only at their end: for each, its position in the file and its digest."""


def take_new_lines(knowledge: Knowledge, logs: Sequence[Log]) -> list[Line]:
    """Note the logs in the ledger, and return the lines that it has not had, in order.

    A native log may have grown since, and so may each transcript, whose new steps then continue
    the episode that the ledger has.
    """
    seen = {imported.digest for imported in knowledge.imports}
    episodes = {episode[-SUFFIX:]: episode for episode in knowledge.latest}
    split = [(log, *_strands(log)) for log in logs]
    # A transcript that is here in full has not grown into another that starts like it.
    unfinished = seen - {_last(each) for _, _, transcripts in split for each in transcripts}
    new: list[Line] = []
    for log, native, transcripts in split:
        lines = {at: log.lines[at][0] for at in _take(knowledge, log, native, seen)}
        for strand in transcripts:
            known = {d for d in strand.values() if d in unfinished} | {_last(strand)} & seen
            begun = [episodes.get(d[:SUFFIX]) for d in strand.values() if d in known]
            episode = next(filter(None, reversed(begun)), None)
            for at in _take(knowledge, log, strand, known):
                line = log.lines[at][0]
                lines[at] = replace(line, episode=episode, step=None) if episode else line
        new += (lines[at] for at in sorted(lines))
    return new


def _strands(log: Log) -> tuple[_Strand, list[_Strand]]:
    """The native lines of a file, and each of its transcripts."""
    native: _Strand = {}
    transcripts: dict[str | int, dict[int, Line]] = {}
    for at, (line, digest) in enumerate(log.lines):
        if line.imported:
            transcripts.setdefault(line.episode, {})[at] = line
        else:
            native[at] = digest
    return native, [
        dict(zip(lines, digests(list(lines.values())), strict=True))
        for lines in transcripts.values()
    ]


def _take(knowledge: Knowledge, log: Log, strand: _Strand, seen: set[str]) -> list[int]:
    """The positions after the last one that was seen."""
    known = max((n for n, digest in enumerate(strand.values(), 1) if digest in seen), default=0)
    if known < len(strand):
        knowledge.add(Imported(log.file, len(strand), _last(strand)))
    return list(strand)[known:]


def _last(strand: _Strand) -> str:
    return next(reversed(strand.values()))
