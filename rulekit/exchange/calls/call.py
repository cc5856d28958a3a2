"""A tool call and its reply, apart from the format in which they were logged."""

import ast
import json
from dataclasses import dataclass
from decimal import Decimal, DecimalException
from typing import Any

_PYTHON_OPENINGS = ("{'", "['", "[{'")


@dataclass(frozen=True, slots=True)
class Call:
    """`arguments` is a JSON object, or its text. With anything else the call is malformed."""

    tool: str
    arguments: Any


@dataclass(frozen=True, slots=True)
class Reply:
    """`content` is any JSON value, and text that holds JSON is read as that.

    `is_error` is True where the format flags an error. Otherwise the content decides.
    """

    content: Any
    is_error: bool = False


def decoded(content: Any) -> Any:
    """The JSON that a text holds, even as Python prints it. Anything else stays as it is."""
    if not isinstance(content, str):
        return content
    try:
        is_printed = content.startswith(_PYTHON_OPENINGS)
        text = json.dumps(ast.literal_eval(content)) if is_printed else content
        return json.loads(text, parse_int=Decimal, parse_float=Decimal, parse_constant=str)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, DecimalException):
        return content
