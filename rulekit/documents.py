"""TOML and JSON files that people edit and paste. A refusal names the line and the cause."""

import json
import re
import tomllib
from typing import Any

from rulekit.errors import InputError
from rulekit.language.facts import excerpt

_SLIPS = (  # by the text at which the parser stopped
    (r"```", "remove the code fence"),
    (r"(?![ \t\n])\s|\u200b", "this is no ordinary space; type it again"),
    (r"[\u2018\u2019\u201c\u201d]", 'strings take straight quotes: "..."'),
)
_TOML_SLIPS = (*_SLIPS, (r"(True|False)\b", "TOML writes true and false"))
_JSON_SLIPS = (
    *_SLIPS,
    (r"//|/\*|#", "JSON has no comments"),
    (r",?\s*[\]}]", "a value is missing, or a comma is one too many"),
)


def parse_toml(text: str, name: str) -> dict[str, Any]:
    """Raises `InputError`, with the file's `name` in front."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{name}: not valid TOML: brackets nest too deeply") from None
    except tomllib.TOMLDecodeError as error:
        cause, _, at = str(error).rpartition(" (at ")
    except ValueError:
        raise InputError(f"{name}: not valid TOML: a number has too many digits") from None
    lines = text.split("\n")
    end = text.rstrip().count("\n") + 1, len(text) + 1
    number, column = map(int, re.findall("[0-9]+", at) or end)
    line = lines[number - 1]
    if "in a string" in cause and "\\" in line:
        cause = "put text with a backslash in single quotes"
    cause = _slip(line[column - 1 :], _TOML_SLIPS) or cause[:1].lower() + cause[1:]
    raise InputError(f"{name}:{number}: not valid TOML at {excerpt(line)}: {cause}")


def json_slip(error: json.JSONDecodeError) -> str:
    """What is wrong at `error.lineno`."""
    return _slip(error.doc[error.pos :], _JSON_SLIPS) or re.sub(
        "( starting)? at$", "", error.msg.lower()
    )


def _slip(rest: str, slips: tuple[tuple[str, str], ...]) -> str | None:
    return next((hint for start, hint in slips if re.match(start, rest)), None)
