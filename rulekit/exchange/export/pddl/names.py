"""Names that PDDL can spell. It has ASCII letters, digits, `-` and `_`, and ignores case."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, count
from typing import TypeVar

from rulekit.exchange.formats.signatures import logged_name
from rulekit.language.vocabulary import Declaration, Type

Key = TypeVar("Key", bound=Hashable)

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_RESERVED = {
    *("and", "or", "not", "imply", "exists", "forall", "when", "oneof", "always", "sometime"),
    *("assign", "increase", "decrease", "scale-up", "scale-down", "maximize", "minimize"),
    *("define", "domain", "problem", "either", "object", "number", "total-cost"),
}


def spellings(wanted: Mapping[Key, str], stem: str, taken: Iterable[str] = ()) -> dict[Key, str]:
    """A distinct name for each key: its own text if possible, and otherwise one made from it.

    `stem` goes in front of a text that starts with no letter.
    """
    used, names = {*_RESERVED, *taken}, {}
    for key, text in sorted(wanted.items(), key=lambda item: _precedence(item[1])):
        base = text if _NAME.fullmatch(text) else _slug(text, stem)
        choices = chain([base], (f"{base}-{number}" for number in count(2)))
        names[key] = next(name for name in choices if name.lower() not in used)
        used.add(names[key].lower())
    return {key: names[key] for key in wanted}


def as_logged(name: str, declarations: Mapping[str, Type | Declaration]) -> str:
    """A name with the hyphens that it had in a trace, if its declaration has kept them."""
    return logged_name(declarations[name]) if name in declarations else name


def _precedence(text: str) -> tuple[bool, bool]:
    return not _NAME.fullmatch(text), not text.islower()


def _slug(text: str, stem: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = re.findall(r"[a-z0-9_]+", re.sub(r"^-(?=\d)", "minus ", "".join(letters).lower()))
    return "-".join(words if words and words[0][0].isalpha() else [stem, *words])
