"""The names of tools and fields, as names of the rule language."""

import re
from functools import lru_cache

from rulekit.language.facts import is_name
from rulekit.language.history import SCOPES, TODAY

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_QUALIFIER = re.compile(r"_(?:by|for|of|in|to|from|with)_.*")
_READING = {"get", "list", "search", "find", "fetch", "read", "query", "lookup", "describe", "show"}
_TAKEN = {TODAY, "not", *(scope.name for scope in SCOPES)}


@lru_cache(maxsize=4096)
def snake_case(text: str, keep: str = "") -> str:
    """`getUserID`, `get-user-id` and `Get user id` are all `get_user_id`."""
    words = _WORD_START.sub("_", text).lower()
    kept = (c if c in keep or f"a{c}".isidentifier() else "_" for c in words)
    return "".join(kept).strip("_")


def tool_name(tool: str) -> str:
    name = snake_case(tool)
    return name if is_name(name) else f"tool_{name}"


def field_name(field: str) -> str:
    """A field never takes the name of a fact that the history supplies."""
    name = snake_case(field)
    return name if is_name(name) and name not in _TAKEN else f"field_{name}"


def main_words(name: str) -> list[str]:
    """`find`, `user` and `id`, for `find_user_id_by_email`."""
    return _QUALIFIER.sub("", snake_case(name)).split("_")


def only_reads(tool: str) -> bool:
    """Whether a tool's name says that it looks something up."""
    return not _READING.isdisjoint(snake_case(tool).split("_")[:2])


def is_named_after(context: str, field: str, *, anywhere: bool) -> bool:
    """Whether a name is about what an id identifies, as `open_orders` is for `order_id`.

    `payment_history` holds no payments, so only a tool may have the word `anywhere` in its name.
    """
    stem, words = snake_case(field).rpartition("_")[0], f"_{snake_case(context)}_"
    spellings = (f"_{word}_" for word in (stem, f"{stem}s", f"{stem}es", f"{stem[:-1]}ies"))
    return bool(stem) and any(s in words if anywhere else words.endswith(s) for s in spellings)
