"""Names for the things that a sketch makes up, such as `door_1`."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any, TypeVar

from rulekit.engine.prediction import Case
from rulekit.language.facts import Fact, Pattern, Value
from rulekit.language.states import State

_Call = TypeVar("_Call", Fact, Pattern)

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_NUMBERED = re.compile(r"(.+)_\d+")


class Namer:
    """Gives no name twice, and none that is `taken`."""

    def __init__(self, taken: Collection[Value]) -> None:
        self._taken, self._counts = taken, Counter[str]()

    def name(self, variable: str, kind: str = "any") -> str:
        """After the variable, or after its type if the variable is a mere letter or two."""
        word = _WORD_START.sub("_", variable).lower()
        word = kind if len(word) < 3 and kind != "any" else word or "thing"
        while True:
            self._counts[word] += 1
            if (name := f"{word}_{self._counts[word]}") not in self._taken:
                return name


def renumbered(case: Case, taken: Collection[Value]) -> Case:
    """The case with its things numbered from 1 again, after some have been dropped."""
    (state, action), namer = case, Namer(taken)
    names: dict[object, str] = {}
    calls: list[Fact | Pattern] = [action, *state.true, *state.unknown]
    for value in (arg for call in (action, *sorted(calls, key=str)) for arg in call.args):
        is_new = isinstance(value, str) and value not in taken and value not in names
        if is_new and (numbered := _NUMBERED.fullmatch(str(value))):
            names[value] = namer.name(numbered[1])

    def renamed(call: _Call) -> _Call:
        args: tuple[Any, ...] = tuple(names.get(arg, arg) for arg in call.args)
        return call._replace(args=args)

    true, unknown = frozenset(map(renamed, state.true)), frozenset(map(renamed, state.unknown))
    return State(true, unknown=unknown), renamed(action)
