"""A mapping file: where a user's tools depart from the defaults."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from rulekit.documents import parse_toml
from rulekit.errors import InputError
from rulekit.exchange.calls.names import snake_case
from rulekit.files import StrPath, display_name, read_text
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt

_MAX_CHARACTERS = 100_000
_IDS = ("id", "uuid", "*_id", "*_uuid")
_SECRETS = (
    *("*password*", "*passwd*", "*passphrase*", "*secret*", "*credential*", "*authorization"),
    *("token", "*_token", "*api_key", "*apikey", "*access_key", "*private_key", "*cookie*"),
)


@dataclass(frozen=True)
class Mapping:
    """`ids`, `not_ids`, `omit`, `redact` and `keep` name fields, with `*` for any text.

    `errors` and `not_errors` are regular expressions, searched for in a result's text. `group` is
    the key of a record that names its task, and `today` the date where a log gives none.
    """

    errors: tuple[str, ...] = ()
    not_errors: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    not_ids: tuple[str, ...] = ()
    omit: tuple[str, ...] = ()
    redact: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    ignore_tools: tuple[str, ...] = ()
    group: str | None = None
    today: str | None = None

    @classmethod
    def load(cls, path: StrPath) -> "Mapping":
        """Raises `InputError` naming the file and the key."""
        settings = parse_toml(read_text(path, _MAX_CHARACTERS), display_name(path))
        try:
            return cls(**{key: _setting(key, value) for key, value in settings.items()})
        except InputError as error:
            raise InputError(f"{display_name(path)}: {error}") from None

    def is_id(self, field: str) -> bool:
        return _matches(field, (*_IDS, *self.ids)) and not _matches(field, self.not_ids)

    def is_named_id(self, field: str) -> bool:
        """Whether the user called this field an id. It then names any object that has it."""
        return _matches(field, self.ids)

    def is_bare_id(self, field: str) -> bool:
        """Whether this is an id that does not say of what: that of the object which has it."""
        return snake_case(field) in ("id", "uuid") and self.is_id(field)

    def is_omitted(self, field: str) -> bool:
        return _matches(field, self.omit)

    def is_redacted(self, field: str) -> bool:
        is_secret = _matches(field, _SECRETS) and not _matches(field, self.keep)
        return is_secret or _matches(field, self.redact)

    def is_ignored(self, tool: str) -> bool:
        return _matches(tool, self.ignore_tools)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return _matches_any(name, tuple(patterns))


@lru_cache(maxsize=4096)
def _matches_any(name: str, patterns: tuple[str, ...]) -> bool:
    """`userId`, `user-id` and `user_id` are one name."""
    return any(fnmatchcase(snake_case(name), snake_case(p, keep="*")) for p in patterns)


def _setting(key: str, value: Any) -> Any:
    known = [field.name for field in fields(Mapping)]
    if key not in known:
        hint = did_you_mean(key, known, f"the keys are {', '.join(known)}")
        raise InputError(f"unknown key {excerpt(key)}; {hint}")
    if key == "today":
        try:
            return date.fromisoformat(str(value)).isoformat()
        except ValueError:
            raise InputError("`today` must be a date, such as 2024-05-15") from None
    if key == "group":
        if not isinstance(value, str):
            raise InputError("`group` must be the name of a key, as a string")
        return value
    texts = [value] if isinstance(value, str) else value
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise InputError(f"`{key}` must be a list of strings")
    for text in texts if key.endswith("errors") else ():
        try:
            re.compile(text)
        except (re.error, ValueError, OverflowError, RecursionError) as error:
            raise InputError(
                f"in `{key}`, {excerpt(text)} is no regular expression: {error}"
            ) from None
    return tuple(texts)
