"""The vocabulary that a log was read in, which learning needs as well as its facts."""

import logging
import os
from collections.abc import Iterable
from importlib.resources import files
from typing import TYPE_CHECKING

from rulekit.exchange.lines import Line
from rulekit.language.facts import excerpt

if TYPE_CHECKING:
    from rulekit.language.program import Program

_log = logging.getLogger("rulekit")


def load_world(world: str) -> "Program":
    from rulekit.llm.worlds import load_definitions  # late: most logs have no world

    return load_definitions(world)


def is_shipped(world: str) -> bool:
    return world.isidentifier() and (files("rulekit.agents") / f"worlds/{world}.rules").is_file()


def recorded_name(world: str) -> str:
    """What a log calls a world. It is never a path, for a log may not choose what is opened."""
    return world if is_shipped(world) else f"{os.path.basename(world).removesuffix('.rules')}.rules"


def worlds_in(lines: Iterable[Line]) -> list[str]:
    return list(dict.fromkeys(line.world for line in lines if line.world))


def definitions_of(lines: Iterable[Line], world: str | None, named: list[str]) -> list["Program"]:
    """Those of the user's `world` if there is one, and otherwise of those `named` in the lines."""
    programs = [load_world(world)] if world is not None else _shipped(named)
    if not programs:
        return []
    from rulekit.exchange.formats.transcripts.definitions import with_history
    from rulekit.language.view import has_history

    is_kept = any(has_history(line.after) for line in lines)
    return list(map(with_history, programs)) if is_kept else programs


def _shipped(named: list[str]) -> list["Program"]:
    for own in (name for name in named if not is_shipped(name)):
        _log.warning("the log was read with %s; name it with --world to learn in it", excerpt(own))
    return [load_world(name) for name in named if is_shipped(name)]
