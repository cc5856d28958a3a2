"""Adding to a sketch what makes conditions hold, and what keeps others from holding."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from rulekit.exchange.diff.sketching.dice import Dice
from rulekit.exchange.diff.sketching.matching import Match, bind, matches
from rulekit.exchange.diff.sketching.sketch import Clash, Definitions, Sketch
from rulekit.language.conditions import aggregates_in
from rulekit.language.facts import ANY
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Does,
    Known,
    Not,
    Rule,
    Term,
    Unless,
    Variable,
    atoms_in,
    bound_by,
)
from rulekit.language.subsumption import (
    Substitution,
    substitute,
    substitute_atom,
    substitute_shift,
)

_MAX_UNFOLDINGS = 12  # beyond one for each block
_STEPS_A_PART = 60  # that a sketch may spend for each block, clause, or match of a count
_MAX_SPOILT = 6  # matches of one exclusion
_PREPARED = 0.75  # of effects; not all, since a condition may forbid what an effect would change
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_Conjunction = tuple[Sequence[Condition], Definitions]


class Drafter:
    """Works on one sketch. Any method may raise `Clash`."""

    def __init__(self, sketch: Sketch, dice: Dice) -> None:
        self.sketch, self._dice = sketch, dice
        self._agenda: deque[_Conjunction] = deque()
        self._exclusions: deque[_Conjunction] = deque()
        self._granted: dict[Definitions, set[Condition]] = defaultdict(set)
        self._links = 0
        self._reuse = 0.0
        """How often a fact is made to be one that is there already."""
        self._unfoldings = 0

    def apply(self, clause: Rule, definitions: Definitions) -> None:
        """Make a clause apply, and give its effects something to change.

        The first clause decides the action. Later ones make do with the facts at hand if they can.
        """
        sketch, is_first = self.sketch, not self.sketch.action.name
        slots = {variable: sketch.slot(variable.name) for variable in clause.variables}
        action = self._ground(substitute_atom(clause.action, slots))
        if is_first:
            sketch.act(action)
            sketch.allowance += _STEPS_A_PART * definitions.size
        sketch.unify(sketch.action.args, action.args)
        self._reuse = self._dice.daring / 3 if is_first else self._dice.pick([0, 0.8, 1])
        self._affirm([substitute(each, slots) for each in clause.conditions], definitions)
        self._reuse = self._dice.daring / 2
        self._prepare(clause, slots, definitions)

    def block(self, clause: Rule, definitions: Definitions) -> None:
        """Keep a clause from applying, once the sketch is settled."""
        if (values := bind(self.sketch, clause.action, self.sketch.action, {})) is not None:
            conditions = [substitute(condition, values) for condition in clause.conditions]
            self.sketch.allowance += _STEPS_A_PART
            self._exclusions.appendleft((conditions, definitions))

    def settle(self) -> None:
        """Spoil the matches of all that must not hold."""
        self._reuse = self._dice.daring / 3
        while self._exclusions:
            conditions, definitions = self._exclusions.popleft()
            for match in matches(self.sketch, conditions, definitions)[:_MAX_SPOILT]:
                self._spoil(match, definitions)

    def _affirm(self, conditions: Sequence[Condition], definitions: Definitions) -> None:
        """An agenda does for recursion, since a chain of blocks may be longer than the stack."""
        self._agenda.append((conditions, definitions))
        while self._agenda:
            conditions, definitions = self._agenda.popleft()
            slots = self._slots(conditions)
            conditions = [substitute(condition, slots) for condition in conditions]
            for condition in sorted(conditions, key=lambda each: not isinstance(each, Atom)):
                self._grant(condition, conditions, definitions)

    def _grant(
        self, condition: Condition, beside: Sequence[Condition], definitions: Definitions
    ) -> None:
        self.sketch.spend(2)
        if not isinstance(condition, Atom):
            self._granted[definitions].add(substitute(condition, self.sketch.leaders))
        match condition:
            case Atom():
                self._establish(self._ground(condition), definitions)
            case Not(atom):
                self._exclusions.append(([atom], definitions))
            case Unless(literals):
                self._exclusions.append((literals, definitions))
            case Known(atom, negated=True):
                self._doubt(atom, definitions)
            case Comparison("=", (left, right)) if isinstance(left, Term) and isinstance(
                right, Term
            ):
                self.sketch.unify([left], [right])
            case Comparison():
                self.sketch.tests.append((condition, definitions))
                for aggregate in aggregates_in(condition):
                    self._populate(aggregate, self._dice.size(aggregate, beside), definitions)

    def _establish(self, atom: Atom, definitions: Definitions) -> None:
        sketch, blocks = self.sketch, definitions.blocks(atom)
        if definitions.is_observed(atom) and not (blocks and self._dice.dares(1)):
            alike = (
                f for f in sketch.facts_like(atom) if all(map(sketch.could_be, f.args, atom.args))
            )
            if self._dice.maybe(self._reuse) and (facts := list(alike)):
                sketch.unify(self._dice.pick(facts).args, atom.args)
            sketch.add(atom)
        elif not (self._dice.maybe(self._reuse) and self._is_derived_already(atom, definitions)):
            self._agenda.append((self._unfolded(atom, definitions), definitions))

    def _is_derived_already(self, atom: Atom, definitions: Definitions) -> bool:
        return any(not match.tests for match in matches(self.sketch, [atom], definitions))

    def _unfolded(self, atom: Atom, definitions: Definitions) -> list[Condition]:
        """The conditions of one block that could derive the atom."""
        sketch = self.sketch
        self._unfoldings += 1
        if self._unfoldings > _MAX_UNFOLDINGS + definitions.size:
            raise Clash
        block = sketch.apart(self._dice.pick(definitions.blocks(atom)))
        slots = self._slots(block.conditions)
        sketch.unify(atom.args, substitute_atom(block.head, slots).args)
        return [substitute(condition, slots) for condition in block.conditions]

    def _doubt(self, atom: Atom, definitions: Definitions) -> None:
        """Make a fact unknown. A derived one is, if one fact of a block is and the rest holds."""
        while not definitions.is_observed(atom):
            conditions = self._unfolded(self._ground(atom), definitions)
            if not (facts := [c for c in conditions if list(atoms_in([c]))]):
                raise Clash
            conditions.remove(chosen := self._dice.pick(facts))
            self._agenda.append((conditions, definitions))
            atom = self._dice.pick(list(atoms_in([chosen])))
        self.sketch.doubt(atom)

    def _populate(self, aggregate: Aggregate, size: int, definitions: Definitions) -> None:
        missing = size - len(matches(self.sketch, aggregate.literals, definitions))
        self._unfoldings -= max(missing, 0)
        self.sketch.allowance = max(self.sketch.allowance, _STEPS_A_PART * size)
        self._agenda += [(aggregate.literals, definitions)] * missing
        if self._dice.dares(1 / 4) and (atoms := list(atoms_in(aggregate.literals))):
            self._doubt(self._dice.pick(atoms), definitions)

    def _spoil(self, match: Match, definitions: Definitions) -> None:
        """Make one test fail that nothing else needs to hold. If there is none, the match stays."""
        opposites = [_opposite(t) for t in match.tests if not self._is_granted(t, definitions)]
        if any(self._is_so(each, definitions) for each in opposites):
            return
        if opposites and not self._dice.dares(1 / 5):
            chosen = self._dice.pick(opposites)
            if self._dice.dares(1 / 4) and (atoms := list(atoms_in(chosen))):
                self._doubt(self._dice.pick(atoms), definitions)
                chosen = []
            self._affirm([*match.assignments, *chosen], definitions)

    def _is_so(self, conditions: Sequence[Condition], definitions: Definitions) -> bool:
        return any(
            all(self._is_granted(test, definitions) for test in match.tests)
            for match in matches(self.sketch, conditions, definitions)
        )

    def _is_granted(self, test: Condition, definitions: Definitions) -> bool:
        """Whether it was made to hold. A test of a derived fact is one side's own."""
        if len(leaders := self.sketch.leaders) > self._links:
            self._links = len(leaders)
            for side, tests in self._granted.items():
                self._granted[side] = {substitute(each, leaders) for each in tests}
        is_plain = not any(map(definitions.blocks, atoms_in([test])))
        return any(
            test in tests
            for side, tests in self._granted.items()
            if is_plain or side is definitions
        )

    def _prepare(self, clause: Rule, slots: Substitution, definitions: Definitions) -> None:
        """List what is to be removed or replaced, and the numbers that are to move."""
        sketch, wanted = self.sketch, list[Atom]()
        for effect in clause.effects:
            atom = substitute_atom(effect.atom, slots)
            if effect.does is Does.REMOVE:
                wanted.append(atom)
            elif effect.does is Does.REVEAL:
                if self._dice.maybe(_PREPARED):
                    self.sketch.doubt(atom)
            else:
                for i in definitions.vocabulary.single_positions(*atom.signature):
                    wanted.append(Atom(atom.name, (*atom.args[:i], ANY, *atom.args[i + 1 :])))
        for atom in wanted:
            if not matches(sketch, [atom], definitions) and self._dice.maybe(_PREPARED):
                self._affirm([atom], definitions)
        for shift in (substitute_shift(shift, slots) for shift in clause.shifts):
            held = shift.holding(old := sketch.variable(""))
            if not matches(sketch, [held], definitions) and not self._dice.dares(1 / 5):
                self._affirm([held], definitions)
            amounts = [m.values[old] for m in matches(sketch, [held], definitions)]
            for amount in (*amounts, *(each.args[0] for each in shift.reckoning)):
                self._affirm([Comparison(">=", (amount, amount))], definitions)  # it is a number

    def _slots(self, conditions: Iterable[Condition]) -> dict[Variable, Variable]:
        local = filter(self.sketch.is_local, bound_by(conditions))
        return {variable: self.sketch.slot(variable.name) for variable in local}

    def _ground(self, atom: Atom) -> Atom:
        """The atom with a slot for each `_` and each local variable."""
        args = substitute_atom(atom, self._slots([atom])).args
        return Atom(atom.name, tuple(self.sketch.slot() if t is ANY else t for t in args))


def _opposite(test: Condition) -> Sequence[Condition]:
    """Conditions under which a test fails."""
    match test:
        case Not(atom):
            return [atom]
        case Unless(literals):
            return literals
        case Known(atom, negated):
            return [Known(atom, not negated)]
        case Comparison(relation, args):
            return [Comparison(_OPPOSITES[relation], args)]
        case Atom():
            return [Not(test)]
