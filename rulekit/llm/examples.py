"""Worked examples for a model, and the TOML file that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulekit.documents import parse_toml
from rulekit.errors import InputError
from rulekit.files import StrPath, read_text
from rulekit.language.facts import Fact

MAX_CHARACTERS = 200_000


@dataclass(frozen=True, slots=True)
class Example:
    """An observation and every fact in it, in the order in which a model should write them.

    That of a partial text may also hold `not` facts, and say whether the action worked.
    """

    text: str
    facts: Sequence[str | Fact]
    ok: bool | None = None


def load_examples(path: StrPath) -> tuple[list[Example], bool]:
    """The `[[example]]` tables, and whether the file says `partial`. Raises `InputError`."""
    document = parse_toml(read_text(path, MAX_CHARACTERS), str(path))
    tables, partial = document.pop("example", []), document.pop("partial", False)
    if document or not isinstance(tables, list) or not isinstance(partial, bool):
        raise InputError(f"{path}: write only `partial = true` and [[example]] tables")
    examples = []
    for number, table in enumerate(tables, 1):
        match {"ok": None} | table if isinstance(table, dict) else None:
            case {"text": str(text), "facts": list(facts), "ok": bool() | None as ok, **rest} if (
                not rest
            ):
                examples.append(Example(text, tuple(facts), ok))
            case _:
                wanted = "a string `text`, a list `facts`, and nothing else but a boolean `ok`"
                raise InputError(f"{path}: example {number} needs {wanted}")
    return examples, partial
