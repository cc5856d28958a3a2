"""From a source and the name of a format to an export."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

from rulekit.errors import InputError
from rulekit.exchange.export.result import Export
from rulekit.files import StrPath
from rulekit.language.facts import excerpt

if TYPE_CHECKING:
    from rulekit.language.program import Program

FORMATS = {"pddl": "pddl.domain", "asp": "asp.program", "markdown": "markdown", "json": "document"}
"""The module whose `write` gives each format."""


def export(source: "StrPath | Program", to: str) -> Export:
    """Translate a rules file, the committed rules of a ledger, a pack or a `Program`.

    `to` is `pddl`, `asp`, `markdown` or `json`. Nothing is written, and the source is not changed.
    """
    from rulekit.exchange.export.source import read_source

    if to not in FORMATS:
        raise InputError(f"there is no format {excerpt(str(to))}; use one of {', '.join(FORMATS)}")
    found = read_source(source)
    if not found.program.rules and not found.program.policies:
        logging.getLogger(__name__).warning("the source has no rules to export")
    result: Export = import_module(f"{__package__}.{FORMATS[to]}").write(found)
    return result
