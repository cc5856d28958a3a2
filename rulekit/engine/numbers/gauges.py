"""The number that moved, followed through the earlier uses of the action."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, product

from rulekit.engine.numbers.laws import MAX_POINTS, Law, Observation, laws_for
from rulekit.engine.numbers.moves import Move
from rulekit.engine.numbers.quantities import is_number
from rulekit.engine.numbers.readings import Binding, Reading, matches, readings
from rulekit.engine.search.drafts import variable
from rulekit.engine.search.uses import Uses
from rulekit.language.facts import ANY
from rulekit.language.rules import Atom, Term, Variable, bound_by

OLD, NEW = variable("old"), variable("new")

_MAX_SPELLINGS = 2


class Gauge:
    """One way to speak of the number: `atom`, with `OLD` in its place.

    `cases` has the bindings of each use under which there is one number before and one, `NEW`,
    after. `seed` is that of the move, and is empty if there is none.
    """

    def __init__(self, uses: Uses, atom: Atom, move: Move) -> None:
        self.uses, self.atom = uses, atom
        name, args = uses.history[-1].action
        self.action = Atom(name, tuple(map(variable, range(len(args)))))
        self.cases = [list(self._bindings(case)) for case in range(len(uses.history))]
        self.seed = next((b for b in self.cases[-1] if (b[OLD], b[NEW]) == move[1:]), {})
        self.readings = {each.number: each for each in self._readings()}

    def holding(self, number: Term) -> Atom:
        return replace(self.atom, args=tuple(number if t == OLD else t for t in self.atom.args))

    def laws(self, start: int) -> list[Law]:
        """The likeliest for the seed, going by the cases from this one on."""
        moves = [
            (state, binding)
            for state, bindings in zip(self.uses.states[start:], self.cases[start:], strict=True)
            for binding in sorted(bindings, key=lambda each: each is self.seed)
            if binding[OLD] != binding[NEW]
        ]
        moved = []
        for state, binding in moves[-MAX_POINTS:]:
            values = {v: each.value(state, binding) for v, each in self.readings.items()}
            known = {v: value for v, value in values.items() if value is not None}
            moved.append(observation({**binding, **known}, known))
        return laws_for(moved, OLD, {v: len(each.atoms) for v, each in self.readings.items()})

    def _readings(self) -> list[Reading]:
        quantities = self.uses.quantities
        own = {OLD, *quantities.among(self.action, [self.atom])}
        things = {v: value for v, value in self.seed.items() if v not in {NEW, *own}}
        others = readings(self.uses.states[-1], things, quantities, self.uses.constants)
        return [
            *(Reading(v) for v in sorted(self.seed, key=lambda v: v != OLD) if v in own),
            *(each for each in others if each.atoms != (self.holding(each.number),)),
        ]

    def _bindings(self, case: int) -> Iterator[Binding]:
        step, after = self.uses.history[case], Reading(NEW, (self.holding(NEW),))
        given = dict(zip(bound_by([self.action]), step.action.args, strict=True))
        found = list(matches(self.uses.states[case], [self.atom], given))
        keys = [tuple(value for v, value in each.items() if v != OLD) for each in found]
        crowds = Counter(keys)
        for binding, key in zip(found, keys, strict=True):
            new = after.value(step.after, binding)
            if new is not None and is_number(binding[OLD]) and crowds[key] == 1:
                yield {**binding, NEW: new}


def gauges_of(uses: Uses, move: Move) -> list[Gauge]:
    """The number as that of the action's things if it is, and else of any thing or a named one."""
    args, signature = uses.history[-1].action.args, (move.slot.name, len(move.slot.args))
    options: list[list[Term]] = []
    for position, value in enumerate(move.slot.args):
        own: list[Term] = [variable(i) for i, arg in enumerate(args) if arg == value]
        named: list[Term] = [value] * (((signature, position), value) in uses.constants)
        options.append([OLD] if value is ANY else own or [variable(f"key {position}"), *named])
    atoms = (Atom(move.slot.name, terms) for terms in islice(product(*options), _MAX_SPELLINGS))
    return [gauge for gauge in (Gauge(uses, atom, move) for atom in atoms) if gauge.seed]


def observation(binding: Binding, variables: Iterable[Variable]) -> Observation:
    """The numbers that a binding gives these variables, and the old and the new number."""
    numbers = {v: n for v in (*variables, OLD, NEW) if is_number(n := binding[v])}
    return Observation(numbers, numbers[OLD], numbers.pop(NEW))
