"""A number that moved: two changes, which are one result."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from rulekit.engine.numbers.quantities import (
    has_a_number,
    is_label,
    is_number,
    may_measure,
    things_named_by_numbers,
)
from rulekit.engine.numbers.rounding import Number
from rulekit.language.facts import ANY, Pattern
from rulekit.language.rules import Rule
from rulekit.language.states import Change, State, Transition
from rulekit.language.vocabulary import Vocabulary


class Move(NamedTuple):
    """The one number that fills the `_` of `slot` went from `old` to `new`."""

    slot: Pattern
    old: Number
    new: Number

    @property
    def position(self) -> int:
        return self.slot.args.index(ANY)

    @property
    def size(self) -> Number:
        return max(self.new - self.old, self.old - self.new)


def moves_in(vocabulary: Vocabulary, step: Transition) -> dict[Change, Move]:
    """Each change that is half of a move. A number that names a thing does not move."""
    if not any(map(has_a_number, step.after.true - step.before.true)):
        return {}
    halves: dict[Pattern, dict[bool, tuple[Change, Number]]] = defaultdict(dict)
    for change in step.changes():
        name, args = change.fact
        for position, value in enumerate(args):
            if is_number(value) and not is_label(name):
                slot = Pattern(name, (*args[:position], ANY, *args[position + 1 :]))
                halves[slot][change.became] = change, value
    named = things_named_by_numbers(step.before.true).items()
    moves: dict[Change, Move] = {}
    places = {(slot.name, slot.args.index(ANY)) for slot in halves}
    before, after = (_fillers(state, places) for state in (step.before, step.after))
    for slot, pair in halves.items():
        if len(pair) == 2 and before[slot] == after[slot] == 1:
            move = Move(slot, pair[False][1], pair[True][1])
            is_thing = any({move.old, move.new} <= things for _, things in named)
            declared = vocabulary.fluents.get(slot.name)
            if not is_thing and may_measure(vocabulary, declared, move.position):
                moves |= {change: move for change, _ in pair.values()}
    return moves


def looseness(rule: Rule) -> float:
    """The widest tolerance among a rule's numeric effects. A mere direction has no bound."""
    return max((inf if s.amount is None else float(s.within) for s in rule.shifts), default=0)


def is_jitter(move: Move, rules: Iterable[Rule]) -> bool:
    """Whether a move is smaller than the error that each of the laws for that number allows."""
    shifts = (s for rule in rules for s in rule.shifts if s.atom.name == move.slot.name)
    return move.size <= min((s.within for s in shifts if s.within), default=0)


def _fillers(state: State, places: Iterable[tuple[str, int]]) -> Counter[object]:
    """How many facts fill each slot that has its `_` in one of these places."""
    return Counter(
        (name, (*args[:position], ANY, *args[position + 1 :]))
        for wanted, position in places
        for name, args in state.true
        if name == wanted and position < len(args)
    )
