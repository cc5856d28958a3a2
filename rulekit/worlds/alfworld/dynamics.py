"""A game's state inside Fast Downward, which decides what is possible and what comes of it."""

import re
from functools import cache
from typing import Any, ClassVar, NamedTuple

import fast_downward

_ATOM = re.compile(r"(Negated)?Atom (.+)\((.*)\)")


class Move(NamedTuple):
    """A PDDL action with its arguments."""

    number: int
    action: str
    args: list[str]
    effect_count: int


class Effect(NamedTuple):
    fact: tuple[str, ...]
    holds: bool


class Dynamics:
    """One play of a translated task. Plays may take turns, but not on different threads.

    The library holds one state, and each further copy of it stays mapped for good. So all plays
    share one copy, and a play that finds another's state there replays its own moves.
    """

    _loaded: ClassVar["Dynamics | None"] = None

    def __init__(self, sas: str) -> None:
        self._sas = sas.encode()
        self._history: list[Move] = []

    @property
    def is_won(self) -> bool:
        return bool(self._library().check_goal())

    def moves(self, actions: set[str]) -> list[Move]:
        """The applicable instances of these actions."""
        library = self._library()
        operators = (fast_downward.Operator * library.get_applicable_operators_count())()
        library.get_applicable_operators(operators)
        named = ((operator, *operator.name.split()) for operator in operators)
        return [
            Move(operator.id, action, args, operator.nb_effect_atoms)
            for operator, action, *args in named
            if action in actions
        ]

    def apply(self, move: Move) -> list[Effect]:
        """Make one of the applicable moves."""
        atoms = _apply(self._library(), move)
        self._history.append(move)
        return [
            Effect((found[2], *filter(None, found[3].split(", "))), holds=not found[1])
            for atom in atoms
            if (found := _ATOM.fullmatch(atom.name))
        ]

    def _library(self) -> Any:
        library = _shared_library()
        if Dynamics._loaded is not self:
            Dynamics._loaded = None
            library.load_sas(self._sas)
            for move in self._history:
                _apply(library, move)
            Dynamics._loaded = self
        return library


def _apply(library: Any, move: Move) -> Any:
    atoms = (fast_downward.Atom * move.effect_count)()
    library.apply_operator(move.number, atoms)
    return atoms


@cache
def _shared_library() -> Any:
    return fast_downward.load_lib()
