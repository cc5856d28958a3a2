"""The Lark parser, loaded from tables that were worked out beforehand.

Analysing the grammar would take most of a short command's time. After a change to the grammar or
to Lark's pinned version, write the tables again with `python -m rulekit.language.tables`.
"""

import json
import zlib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

_GRAMMAR = files("rulekit.grammar") / "rules.lark"
_TABLES = files("rulekit.grammar") / "rules.tables.json"


@cache
def parser() -> lark.Lark:
    return stored() or analysed()


def stored() -> lark.Lark | None:
    """The parser in the tables, unless they are of another grammar or another version of Lark."""
    tables = json.loads(_TABLES.read_bytes(), object_hook=_with_numbered_keys)
    return lark.Lark.load(tables) if tables["source"] == _source() else None


def analysed() -> lark.Lark:
    return lark.Lark(_GRAMMAR.read_text(encoding="utf-8"), parser="lalr")


def _source() -> dict[str, object]:
    text = _GRAMMAR.read_text(encoding="utf-8")
    return {"lark": lark.__version__, "grammar": zlib.crc32(text.encode())}


def _with_numbered_keys(mapping: dict[str, Any]) -> dict[Any, Any]:
    """Lark numbers its states and tokens, and JSON has turned those keys into text."""
    is_numbered = next(iter(mapping), "").isdigit()
    return dict(zip(map(int, mapping), mapping.values(), strict=True)) if is_numbered else mapping


if __name__ == "__main__":
    data, memo = analysed().memo_serialize([TerminalDef, Rule])
    content = {"source": _source(), "data": data, "memo": memo}
    Path(str(_TABLES)).write_text(
        json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8"
    )
