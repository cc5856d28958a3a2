"""Users' names and values as clingo terms."""

import re
from collections.abc import Iterable

from rulekit.language.facts import ANY, Value, format_call, format_value
from rulekit.language.rules import Atom, Term, Variable

SOME = "_any"

_LIMIT = 2**31
_NAME = re.compile(r"(?!not\Z)[a-z][A-Za-z0-9_]*")
_VARIABLE = re.compile(r"[A-Z][A-Za-z0-9_']*")  # no user's variable has a prime in it


def is_plain(name: str) -> bool:
    """Whether clingo takes a name as it is. Any other goes in quotes."""
    return bool(_NAME.fullmatch(name))


def objection_to(value: Value) -> str | None:
    """Why clingo cannot hold a value."""
    if isinstance(value, str):
        is_clean = re.sub(r"[\n\t]", "", value).isprintable()
        return (
            None if is_clean else f"clingo has no escape for a character of {format_value(value)}"
        )
    if not -_LIMIT < value < _LIMIT:
        return f"{format_value(value)} is beyond clingo's 32 bits"
    return None if value == int(value) else f"clingo has no decimals, such as {format_value(value)}"


def spell_value(value: Value) -> str:
    if not isinstance(value, str):
        return str(int(value))
    if is_plain(value):
        return value
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value).replace("\n", r"\n") + '"'


def spell_term(term: Term, wildcard: str = "_") -> str:
    if term is ANY:
        return wildcard
    if not isinstance(term, Variable):
        return spell_value(term)
    if _VARIABLE.fullmatch(term.name):
        return term.name
    return "V'" + re.sub(r"[^A-Za-z0-9_]", lambda found: f"'{ord(found[0]):x}'", term.name)


def spell_atom(atom: Atom, wildcard: str = "_") -> str:
    return spell_call(atom.name, (spell_term(term, wildcard) for term in atom.args))


def spell_call(name: str, args: Iterable[str]) -> str:
    """A name that is not plain comes first in a tuple."""
    return format_call(name, args) if is_plain(name) else spell_tuple([spell_value(name), *args])


def spell_tuple(parts: Iterable[str]) -> str:
    listed = list(parts)
    return f"({', '.join(listed)}{',' * (len(listed) == 1)})"


def statement(head: str, body: Iterable[str] = ()) -> str:
    """A fact or a rule, in lines of a readable length."""
    literals = list(body)
    flat = f"{head} :- {', '.join(literals)}." if literals else f"{head}."
    if len(flat) <= 100 or not literals:
        return flat
    lines = [f"    {literals[0]}"]
    for literal in literals[1:]:
        lines[-1] += ","
        if len(lines[-1]) + len(literal) < 99:
            lines[-1] += f" {literal}"
        else:
            lines.append(f"    {literal}")
    return "\n".join([f"{head} :-", *lines]) + "."
