"""PDDL translated for Fast Downward, once for each game and law.

Translating takes about a second and playing an episode a few hundredths, so the result is kept in
`$XDG_CACHE_HOME/rulekit/alfworld`. That folder may be deleted at any time.
"""

import gzip
import hashlib
import json
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import fast_downward

from rulekit.errors import RulekitError
from rulekit.files import write_text

_FORMAT = 1


class Translation(NamedTuple):
    """All that the engine needs of a domain and a problem, as plain data. Names are lower-case."""

    sas: str
    """The grounded task, in Fast Downward's input format."""

    facts: list[list[str]]
    """The initial facts, each as a predicate followed by its arguments."""

    types: dict[str, str]
    """The type of each object."""

    parameters: dict[str, list[str]]
    """The names of each action's parameters, without the `?`."""


def translate(domain: str, problem: str) -> Translation:
    """Raises `ValueError` if the PDDL is invalid. A cache that fails only costs time."""
    key = json.dumps([_FORMAT, _translator_version(), domain, problem])
    path = _cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json.gz"
    # gzip's checksum matters here: Fast Downward ends the process on a damaged task.
    with suppress(OSError, EOFError, zlib.error, ValueError, TypeError):
        return Translation(**json.loads(gzip.decompress(path.read_bytes())))
    translation = _translate(domain, problem)
    with suppress(OSError, RulekitError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, json.dumps(translation._asdict()))
    return translation


def _translate(domain: str, problem: str) -> Translation:
    arguments = sys.argv  # the translator puts its own in their place
    try:
        task, sas = fast_downward.pddl2sas(domain, problem)
    except (Exception, SystemExit) as error:  # it has no error of its own for bad input
        raise ValueError("its PDDL is invalid") from error
    finally:
        sys.argv = arguments
    atoms = (each for each in task.init if getattr(each, "predicate", "=") != "=")
    return Translation(
        sas,
        [[atom.predicate, *atom.args] for atom in atoms],
        {thing.name: thing.type_name for thing in task.objects},
        {a.name: [p.name.removeprefix("?") for p in a.parameters] for a in task.actions},
    )


def _cache_folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "rulekit", "alfworld")


@cache
def _translator_version() -> str:
    return version("fast-downward-textworld")
