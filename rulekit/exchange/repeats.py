"""Which lines a ledger has had already. Counting one counterexample twice can demote a rule."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cache

from rulekit.beliefs.events import Imported
from rulekit.beliefs.knowledge import Knowledge
from rulekit.exchange.formats.episodes import SUFFIX, UNSETTLED, first_digest, next_digest
from rulekit.exchange.latest import Latest
from rulekit.exchange.lines import Line
from rulekit.exchange.logs import Log, Logs
from rulekit.language.states import State


@dataclass(slots=True)
class _Strand:
    """Lines that can grow only at their end: a transcript, or the native lines of a file."""

    digest: str = ""
    """Of them all. As in `episodes.digests`, the lines after the `settled` ones add nothing."""
    length: int = 0
    settled: int = 0
    matches: tuple[tuple[int, str], ...] = ()
    """The lengths at which its digest is one that the ledger has, each with that digest."""
    known: int = 0
    episode: str | None = None
    """The ledger's name for it, if it is a transcript that has grown."""

    def extend(self, digest: str, seen: Container[str], *, is_settled: bool = True) -> None:
        self.length += 1
        if digest in seen:
            self.matches += ((self.length, digest),)
        if is_settled:
            self.digest, self.settled = digest, self.length


_Strands = dict[str | int | None, _Strand]
"""A file's native lines under None, and then its transcripts by episode."""


class Novelty:
    """The lines that are new to a ledger. Making one checks every line, before that is opened.

    A native log may have grown since it was taken in, and so may each transcript, whose new steps
    then continue the episode that the ledger has.
    """

    def __init__(self, logs: Logs) -> None:
        self._files = {log: _strands(log, ()) for log in logs.files}
        logs.finish()

    def note_in(self, knowledge: Knowledge) -> int:
        """Note the logs in the ledger, and return how many of their lines it has had already."""
        seen = {imported.digest for imported in knowledge.imports}
        for log, strands in self._files.items() if seen else ():
            if any(each.length and each.digest not in seen for each in strands.values()):
                self._files[log] = _strands(log, seen)
        every = [(log, *pair) for log, strands in self._files.items() for pair in strands.items()]
        # A transcript that is here in full has not grown into another that starts like it.
        whole = {strand.digest for _, name, strand in every if name is not None}
        episodes = cache(lambda: {episode[-SUFFIX:]: episode for episode in knowledge.latest})
        for log, name, strand in every:
            if not strand.length or strand.digest in seen:
                strand.known = strand.length
                continue
            for length, digest in strand.matches:
                if length <= strand.settled and digest not in whole:
                    strand.known = length
                    if name is not None:
                        strand.episode = episodes().get(digest[:SUFFIX], strand.episode)
            knowledge.add(Imported(log.file, strand.length, strand.digest))
        return sum(strand.known for _, _, strand in every)

    def __iter__(self) -> Iterator[Line]:
        """The new lines in order, after `note_in`."""
        for log, strands in self._files.items():
            known = {name: strand.known for name, strand in strands.items()}
            for line in log if sum(known.values()) != log.length else ():
                name = line.episode if line.imported else None
                if known.get(name):
                    known[name] -= 1
                elif name in strands and (episode := strands[name].episode):
                    yield replace(line, episode=episode, step=None)
                else:
                    yield line


def _strands(log: Log, seen: Container[str]) -> _Strands:
    strands: _Strands = {None: _Strand()}
    records, latest = hashlib.sha256(), Latest()
    for line in log:
        records.update(line.text.encode())
        if not line.imported:
            strands[None].extend(records.hexdigest(), seen)
            continue
        state, digest = latest.get(repr(line.episode)) or (State(), first_digest(line))
        strand = strands.setdefault(line.episode, _Strand(digest))
        digest = next_digest(digest, state, line)
        strand.extend(digest, seen, is_settled=line.error != UNSETTLED)
        latest[repr(line.episode)] = line.after, digest
    return strands
