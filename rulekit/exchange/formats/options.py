"""The options of everything that reads logs."""

import os
from typing import TYPE_CHECKING, TypedDict

from rulekit.errors import InputError
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.formats.base import Reading
from rulekit.exchange.formats.detection import require_format
from rulekit.exchange.formats.vocabularies import load_world
from rulekit.files import StrPath

if TYPE_CHECKING:
    from rulekit.llm.model import Model


class LogOptions(TypedDict, total=False):
    """`format` names the format of every file, in place of detection. `mapping` is a mapping file.

    With `skip_unreadable`, a bad record is logged as a warning and left out. `world` is a shipped
    vocabulary or a rules file with one, into which `model`, at `base_url`, reads free text.
    """

    format: str | None
    mapping: Mapping | StrPath | None
    skip_unreadable: bool
    world: str | None
    model: "Model | str | None"
    base_url: str | None


def files_in(options: LogOptions) -> list[StrPath]:
    """The files that the options name, which no output may replace."""
    named = options.get("mapping"), options.get("world")
    return [name for name in named if isinstance(name, str | os.PathLike) and os.path.isfile(name)]


def reading_of(options: LogOptions) -> Reading:
    """Raises `InputError` for a bad option, before any log is read."""
    if unknown := sorted(options.keys() - LogOptions.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    reading = Reading(skip_unreadable=options.get("skip_unreadable", False))
    if (format := options.get("format")) is not None:
        reading.format = require_format(format)
    if (mapping := options.get("mapping")) is not None:
        reading.mapping = mapping if isinstance(mapping, Mapping) else Mapping.load(mapping)
    if (world := options.get("world")) is not None:
        load_world(world)
        reading.world = world
    if (model := options.get("model")) is not None:
        from rulekit.llm.model import Model

        reading.model = Model.of(model, options.get("base_url"))
    elif options.get("base_url") is not None:
        raise InputError("a base URL needs a model")
    return reading
