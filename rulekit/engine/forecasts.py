"""Which rules would take too long in the search for a plan, where each step may bring more facts.

The grounder takes every action at every step and forgets no fact, and so does this count.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, repeat
from math import inf, prod
from typing import NamedTuple

from rulekit.engine.counts import MAX_STEPS, Account, Definitions, Side
from rulekit.engine.joins import FACT, KEPT, RESULT
from rulekit.engine.rows import UNTOLD, Row
from rulekit.language.conditions import (
    Atom,
    Comparison,
    Condition,
    Operation,
    Variable,
    atoms_in,
    leaves,
    terms_in,
)
from rulekit.language.facts import ANY, Fact, Pattern, Signature
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Does, Effect, Goal, Moves, Rule
from rulekit.language.safety import dependencies

MAX_COMPUTED = 500
"""The most new values that one search may compute. Its cost grows with their square."""

_MAX_TRIES = 4 * MAX_STEPS  # in the worst order of a body; a try that is not stored is quick
_ARRIVAL = Fact("(goal)")  # no rule can name it
_OLD, _NEW = Variable("_old"), Variable("_new")


class Forecast(NamedTuple):
    horizon: int
    """The longest plans for which every rule keeps to the limit at every step, or -1."""
    stopped: Mapping[int, str]
    """The rules that pass it at the step after that, by their places, each with why."""
    staged: bool
    """Whether that holds only if the rules are compiled with `staged=True`."""


def forecast(
    program: Program,
    rules: Sequence[Rule],
    goal: Goal | None,
    true: frozenset[Fact],
    unknown: Sequence[Pattern],
    options: Sequence[Fact],
    horizon: int,
) -> Forecast:
    """The goal takes the place after the rules. In a small world, nothing need be counted."""
    if goal:
        rules = (*rules, Rule(goal.name, Atom(_ARRIVAL.name), goal.conditions))
        options = (*options, _ARRIVAL)
    outlook = _outlook(replace(program, rules=(), policies=(), goals=()), tuple(rules))
    values: set[object] = {arg for _, args in (*true, *unknown, *options) for arg in args}
    values |= outlook.constants
    if outlook.is_light(len(values), options):
        return Forecast(horizon, {}, staged=False)
    return outlook.count(Side(outlook.definitions, true, unknown), options, horizon, values)


class _Block(NamedTuple):
    """The form of a rule or a derived predicate, as far as it bounds the work."""

    action: Atom | None
    tables: list[Signature]
    variables: int
    """Those that the action does not bind, with each `_` that may multiply the work."""

    @classmethod
    def of(cls, action: Atom | None, parts: Sequence[Condition]) -> "_Block":
        terms = list(terms_in(parts))
        named = {t for t in terms if isinstance(t, Variable)} - set(action.args if action else ())
        return cls(action, [a.signature for a in atoms_in(parts)], len(named) + terms.count(ANY))

    def is_wide(self, values: int, side: Side | None = None, actions: int = 1) -> bool:
        """Whether some order of joining it could take too many tries."""
        if values ** (self.variables + len(self.action.args if self.action else ())) <= _MAX_TRIES:
            return False
        sizes = (len(side.table(table)) or 1 for table in self.tables) if side else [inf]
        return prod(sizes) * max(actions, 1) > _MAX_TRIES


class _Outlook:
    def __init__(self, program: Program, rules: Sequence[Rule]) -> None:
        named = {a.signature for rule in rules for a in atoms_in((*rule.consulted, *rule.affected))}
        self.definitions = Definitions(program, dependencies(derivations_of(program), named))
        self._parts = [(place, part) for place, rule in enumerate(rules) for part in _parts(rule)]
        self._changing = {atom.signature for rule in rules for atom in rule.affected}
        bodies: list[tuple[Atom | None, tuple[Condition, ...]]] = [
            *((part.action, (*part.consulted, *part.affected)) for _, part in self._parts),
            *(
                (None, (block.head, *block.conditions))
                for layer in self.definitions.layers
                for block in layer.blocks
            ),
        ]
        self._blocks = [_Block.of(*body) for body in bodies]
        conditions = [condition for _, body in bodies for condition in body]
        self.constants = {term for term in terms_in(conditions) if not isinstance(term, Variable)}
        singles = program.vocabulary.single_positions
        self._ousts = max(
            (sum(len(singles(*atom.signature)) for atom in rule.affected) for rule in rules),
            default=0,
        )
        """How many values a binding may take away by giving a fluent another."""
        self._computes = any(
            isinstance(leaf, Comparison) and not leaf.is_plain for leaf in leaves(conditions)
        )

    def is_light(self, values: int, options: Sequence[Fact]) -> bool:
        if self._computes:
            return False
        names = [option.name for option in options]
        values, shared, most = values + 1, 0, 0
        for block in self._blocks:
            if block.is_wide(values):
                return False
            each = RESULT * (1 + len(block.tables)) + FACT * values * self._ousts
            steps = each * values**block.variables
            if block.action:
                most = max(most, steps * names.count(block.action.name))
            else:
                shared += steps
        return shared + most <= MAX_STEPS

    def count(
        self, side: Side, options: Sequence[Fact], horizon: int, values: set[object]
    ) -> Forecast:
        reached = {signature: set(table) for signature, table in side.tables.items()}
        offered = [
            [option for option in options if option.signature == part.action.signature]
            for _, part in self._parts
        ]
        given, staged = len(values), False
        for step in range(horizon + 1):
            if step == horizon:
                offered = [[each for each in some if each == _ARRIVAL] for some in offered]
            accounts = self._accounts(side, offered)
            in_view = {each: set(side.table(each)) for each in self._changing}
            added = [each for account in accounts for each in account.added()]
            for signature, facts in added:
                in_view[signature] |= _untold(facts)
            listed = {signature: [*facts] for signature, facts in in_view.items()}
            for account in accounts:
                account.clear(listed)
            pairs = zip(self._parts, accounts, strict=True)
            if stopped := {place: each.stopped for (place, _), each in pairs if each.stopped}:
                return Forecast(step - 1, stopped, staged)
            blocks = zip(self._blocks, chain(map(len, offered), repeat(1)), strict=False)
            staged = staged or any(block.is_wide(len(values) + 1, side, n) for block, n in blocks)

            earlier = dict(reached)
            for signature in self._changing:
                reached[signature] = _untold(reached.get(signature, set()))
            for signature, facts in added:
                reached[signature] |= _untold(facts)
                values.update(value for fact in facts for value in fact[1:])
            if reached == earlier or len(values) - given > MAX_COMPUTED:  # the solver refuses that
                break
            side = Side(self.definitions, (), ())
            side.tables.update((signature, [*facts]) for signature, facts in reached.items())
        return Forecast(horizon, {}, staged)

    def _accounts(self, side: Side, offered: Sequence[Sequence[Fact]]) -> list[Account]:
        nothing = Side(self.definitions, (), ())
        accounts = [Account(self.definitions, part, side, nothing) for _, part in self._parts]
        for account, actions in zip(accounts, offered, strict=True):
            account.apply(actions, KEPT if _ARRIVAL in actions else RESULT)  # a goal keeps none
        return accounts


_outlook = lru_cache(maxsize=64)(_Outlook)


def _untold(facts: set[Row]) -> set[Row]:
    """Whether a fact that can change holds at a later step is for the search to say."""
    return {(UNTOLD, *fact[1:]) for fact in facts}


def _parts(rule: Rule) -> Iterator[Rule]:
    """The rule, with each numeric effect of a stated amount as a rule that computes its number."""
    yield replace(rule, shifts=tuple(shift for shift in rule.shifts if shift.amount is None))
    conditions = rule.clauses()[0].conditions
    for shift in (shift for shift in rule.shifts if shift.amount is not None):
        facts = (c for c in conditions if isinstance(c, Atom))
        holders = (fact.args[shift.position] for fact in facts if _holds(fact, shift.atom))
        old = next(holders, _OLD)
        reading = () if shift.moves is Moves.BECOMES else (shift.holding(old),)
        new = Comparison("=", (_NEW, Operation("+", (shift.target(old), 0))))
        effect = Effect(Does.ADD, shift.holding(_NEW))
        yield Rule(rule.name, rule.action, (*conditions, *reading, new), (effect,))


def _holds(condition: Atom, slot: Atom) -> bool:
    """Whether a condition gives the number of a slot to a variable."""
    if condition.signature != slot.signature:
        return False
    pairs = zip(condition.args, slot.args, strict=True)
    return all(isinstance(own, Variable) if term is ANY else own == term for own, term in pairs)
