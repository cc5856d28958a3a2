"""ALFWorld's transcripts, read without a model."""

import re
from collections.abc import Iterator

from rulekit.exchange.formats.transcripts.scripts import ROOM, Script, Turn
from rulekit.exchange.formats.transcripts.steps import MALFORMED, UNOBSERVED, Move
from rulekit.language.facts import Fact, Value
from rulekit.language.reports import Report
from rulekit.worlds.alfworld.commands import (
    NAME,
    REFUSAL,
    Dialect,
    action_in,
    attempt_in,
    command_for,
)
from rulekit.worlds.alfworld.reader import read

_SIGNS = {
    Dialect.PUT: re.compile(r"You put the |You arrive at loc \d"),
    Dialect.MOVE: re.compile(rf"You move the |You arrive at (?!loc ){NAME}"),
}
_MENU = re.compile(r"(?<!\s)\s*+(available|admissible) (actions|commands):.*", re.IGNORECASE)


def is_alfworld(script: Script) -> bool:
    """Whether it opens as a game does, or has a command and a reply in a game's own words."""
    return bool(ROOM.search(script.opening)) or any(
        action_in(turn.command) and turn.reply != REFUSAL and _report(turn) for turn in script.turns
    )


def opening_of(script: Script) -> Report | None:
    report = read(" ".join(script.opening.split()))
    return report if report.true else None


def moves_of(script: Script, opening: Report | None) -> Iterator[Move]:
    replies = [turn.reply for turn in script.turns]
    dialects = [d for d, sign in _SIGNS.items() if any(map(sign.match, replies))] or list(Dialect)
    spots = _Spots(opening)
    for turn in script.turns:
        action, report = action_in(turn.command), _report(turn)
        if action is None:
            yield Move.unparsed(turn.command, report, attempt_in(turn.command))
            continue
        given, error = spots.facing(action), None
        if report is None or report.ok:
            spots.follow(report)
        elif all(turn.command != command_for(action, dialect) for dialect in dialects):
            error = MALFORMED
        elif action.name == "goto" and spots.join(action.args[0]):
            error = UNOBSERVED
        yield Move(action, report, error, given)


class _Spots:
    """Receptacles may share a spot. Only a refusal to go from one to the other shows it."""

    def __init__(self, opening: Report | None) -> None:
        listed = (fact.args[0] for fact in opening.true) if opening else ()
        self._spots = {receptacle: {receptacle} for receptacle in listed}
        self._here: Value | None = None

    def follow(self, report: Report | None) -> None:
        arrivals = (f.args[0] for f in report.true if f.name == "at") if report else [None]
        self._here = next(iter(arrivals), self._here)

    def join(self, refused: Value) -> bool:
        """Whether a refusal to go there showed a new neighbour, which no rule could foresee."""
        if refused not in self._spots or refused == self._here:
            return False
        if self._here in self._spots:
            spot = self._spots[refused] | self._spots[self._here]
            self._spots |= dict.fromkeys(spot, spot)
        return True

    def facing(self, action: Fact) -> Report | None:
        """`at` has room for one receptacle, so it moves to the neighbour that a command names."""
        for thing in action.args:
            if thing != self._here and self._here in self._spots.get(thing, ()):
                self._here = thing
                return Report.of([Fact("at", (thing,))])
        return None


def _report(turn: Turn) -> Report | None:
    """A log may wrap a reply, or add a menu or lines of its own after it."""
    paragraph = " ".join(turn.reply.partition("\n\n")[0].split())
    for reply in (turn.reply, paragraph, _MENU.sub("", turn.reply.partition("\n")[0])):
        if (report := read(f"> {turn.command}\n{reply}")).ok is not None:
            return report
    return None
