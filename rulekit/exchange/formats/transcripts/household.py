"""ALFWorld's transcripts, read without a model."""

import re
from collections.abc import Iterator

from rulekit.exchange.formats.transcripts.scripts import ROOM, Script, Turn
from rulekit.exchange.formats.transcripts.steps import MALFORMED, UNOBSERVED, Move
from rulekit.language.facts import Fact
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
_MENU = re.compile(r"\s*(available|admissible) (actions|commands):.*", re.IGNORECASE)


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
    places = {fact.args for fact in opening.true} if opening else set()
    here: Fact | None = None
    for turn in script.turns:
        action, report = action_in(turn.command), _report(turn)
        if action is None:
            yield Move.unparsed(turn.command, report, attempt_in(turn.command))
        elif not report or report.ok:
            here = action if action.name == "goto" else here
            yield Move(action, report)
        elif all(turn.command != command_for(action, dialect) for dialect in dialects):
            yield Move(action, report, MALFORMED)  # the other dialect's word for it
        else:
            # The engine refuses to go where the agent already is, and receptacles may share a
            # spot. No text shows which do, so such a refusal is no evidence about `goto`.
            may_be_there = action.name == "goto" and action != here and action.args in places
            yield Move(action, report, UNOBSERVED if may_be_there else None)


def _report(turn: Turn) -> Report | None:
    """A log may wrap a reply, or add a menu or lines of its own after it."""
    paragraph = " ".join(turn.reply.partition("\n\n")[0].split())
    for reply in (turn.reply, paragraph, _MENU.sub("", turn.reply.partition("\n")[0])):
        if (report := read(f"> {turn.command}\n{reply}")).ok is not None:
            return report
    return None
