"""Worked examples for a model, and the TOML file that holds them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

from rulekit.errors import InputError
from rulekit.files import StrPath, read_text
from rulekit.language.facts import Fact

MAX_CHARACTERS = 200_000


@dataclass(frozen=True, slots=True)
class Example:
    """An observation and every fact in it, in the order in which a model should write them."""

    text: str
    facts: Sequence[str | Fact]


def load_examples(path: StrPath) -> list[Example]:
    """Read `[[example]]` tables, each with `text` and `facts`. Raises `InputError`."""
    try:
        document = tomllib.loads(read_text(path, MAX_CHARACTERS))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    tables = document.pop("example", [])
    if document or not isinstance(tables, list):
        raise InputError(f"{path}: write only [[example]] tables")
    examples = []
    for number, table in enumerate(tables, 1):
        match table:
            case {"text": str(text), "facts": list(facts), **rest} if not rest:
                examples.append(Example(text, tuple(facts)))
            case _:
                wanted = "a string `text`, a list `facts` and nothing else"
                raise InputError(f"{path}: example {number} needs {wanted}")
    return examples
