"""Whether two programs disagree about a case, and whether one edit has a part in that."""

from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from rulekit.engine.prediction import Case
from rulekit.exchange.diff.edits import Edit, Entry
from rulekit.exchange.diff.expectations import Aspect, Claim, Expectation, Oracle, disputed
from rulekit.language.facts import Signature
from rulekit.language.program import Item, Program
from rulekit.language.rules import Policy, Rule
from rulekit.language.safety import check_safety
from rulekit.language.states import State


class Weight(IntEnum):
    """How well a disagreement shows an edit."""

    NONE = 0
    CHANCE = 1
    """The two expect the same, with different chances."""
    IDLE = 2
    """Only one of them states an effect that holds already."""
    PLAIN = 3


class Hearing(NamedTuple):
    case: Case
    old: Expectation
    new: Expectation
    weight: Weight


class Referee:
    """An edit has a part in a disputed claim if making it alone, or undoing it alone, changes that.

    Only cases of the `actions` may be put to it.
    """

    def __init__(
        self, old: Program, new: Program, edit: Edit, actions: Collection[Signature]
    ) -> None:
        self._edit = edit
        self._old, self._new = (Oracle(only(program, actions)) for program in (old, new))

    def hear(self, cases: Sequence[Case]) -> list[Hearing]:
        sides = self._old.expect(cases), self._new.expect(cases)
        disputes = list(map(disputed, *sides))
        asked = [at for at, claims in enumerate(disputes) if claims]
        blamed: list[set[Claim]] = [set() for _ in cases]
        for side, oracle in self._halfway if asked else ():
            for at, expected in zip(asked, oracle.expect([cases[at] for at in asked]), strict=True):
                blamed[at] |= disputes[at] & disputed(sides[side][at], expected)
            asked = [at for at in asked if weight(cases[at][0], blamed[at]) < Weight.PLAIN]
        weights = (weight(state, claims) for (state, _), claims in zip(cases, blamed, strict=True))
        return list(map(Hearing, cases, *sides, weights))

    @cached_property
    def _halfway(self) -> list[tuple[int, Oracle]]:
        """For each side, its program with the other's version of the entry."""
        edit, old, new = self._edit, self._old.program, self._new.program
        return [
            (0, Oracle(_swapped(old, edit.old, edit.new) or new)),
            (1, Oracle(_swapped(new, edit.new, edit.old) or old)),
        ]


def weight(state: State, claims: Iterable[Claim]) -> Weight:
    return max((_weight(state, claim) for claim in claims), default=Weight.NONE)


def only(program: Program, actions: Collection[Signature]) -> Program:
    """The part of a program that speaks of these actions."""
    items = _items(program)
    return Program.of(
        each
        for each in items
        if not isinstance(each, Rule | Policy) or each.action.signature in actions
    )


def _weight(state: State, claim: Claim) -> Weight:
    match claim:
        case Aspect.CHANCE, _:
            return Weight.CHANCE
        case Aspect.ADD | Aspect.REMOVE as aspect, fact if state.truth(fact) is (
            aspect is Aspect.ADD
        ):
            return Weight.IDLE
        case Aspect.REVEALS, pattern if not state.is_open(pattern):
            return Weight.IDLE
    return Weight.PLAIN


def _items(program: Program) -> list[Item]:
    return [*program.vocabulary, *program.derivations, *program.policies, *program.rules]


def _swapped(program: Program, out: Entry | None, into: Entry | None) -> Program | None:
    """None if the two sides' definitions do not go together, as when each negates the other."""
    lost = out.items if out else ()
    gained = into.items if into and into.is_in_force else ()
    mixed = Program.of([*(item for item in _items(program) if item not in lost), *gained])
    definitions = Program(derivations=mixed.derivations, vocabulary=mixed.vocabulary)
    return None if next(check_safety(definitions), None) else mixed
