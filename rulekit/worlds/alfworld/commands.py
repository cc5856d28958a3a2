"""Actions as the commands that a game accepts, and back."""

import re
from enum import Enum

from rulekit.errors import InputError
from rulekit.language.facts import Fact, excerpt

NAME = r"[a-z]+ \d+"
"""How a game's text names a thing: `mug 1`."""

REFUSAL = "Nothing happens."
"""The one reply to a command that is impossible, malformed or pointless."""


class Dialect(Enum):
    """ALFWorld's two grammars. The value is the one command in which they differ."""

    PUT = "put {} in/on {}"
    MOVE = "move {} to {}"

    @classmethod
    def of(cls, grammar: str) -> "Dialect":
        """The dialect of a game, from the source text of its grammar."""
        return cls.MOVE if '"move {o} to {r}"' in grammar else cls.PUT


_FORMS = {
    "goto": "go to {}",
    "open": "open {}",
    "close": "close {}",
    "take": "take {} from {}",
    "heat": "heat {} with {}",
    "cool": "cool {} with {}",
    "clean": "clean {} with {}",
    "use": "use {}",
    "examine": "examine {}",
    "inventory": "inventory",
    "look": "look",
}
_EVERY_FORM = [*_FORMS.items(), *(("put", dialect.value) for dialect in Dialect)]
_PATTERNS = [(name, re.compile(form.replace("{}", f"({NAME})"))) for name, form in _EVERY_FORM]
_LOOSE = [(name, re.compile(form.replace("{}", "([^_]{1,80}?)"))) for name, form in _EVERY_FORM]


def local_name(words: str) -> str:
    """`mug 1` is `mug_1`."""
    return words.replace(" ", "_")


def command_for(action: Fact, dialect: Dialect = Dialect.PUT) -> str:
    """What to type for an action. Raises `InputError` if ALFWorld has no such command."""
    form = dialect.value if action.name == "put" else _FORMS.get(action.name)
    if form is None or form.count("{}") != len(action.args):
        raise InputError(f"ALFWorld has no command for {excerpt(str(action))}")
    return form.format(*(str(thing).replace("_", " ") for thing in action.args))


def action_in(command: str) -> Fact | None:
    """The action that a command of either dialect stands for, or None if it is malformed.

    This is as strict as the engine, which forgives only spaces at the ends: `Look` is no command.
    """
    for name, pattern in _PATTERNS:
        if found := pattern.fullmatch(command.strip()):
            return Fact(name, tuple(map(local_name, found.groups())))
    return None


def attempt_in(command: str) -> Fact | None:
    """The action of a command that has the right form, but names something as no game does.

    Those words stay as typed, so `take hot egg 1 from pan 1` is not about `egg_1`.
    """
    for name, pattern in _LOOSE:
        if found := pattern.fullmatch(command.strip()):
            things = (local_name(t) if re.fullmatch(NAME, t) else t for t in found.groups())
            return Fact(name, tuple(things))
    return None
