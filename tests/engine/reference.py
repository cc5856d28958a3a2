"""Verdicts, predictions and the gate by brute force, to compare the solver with.

Every variable ranges over every value in sight, and over one stranger that stands for the rest.
Truth is Kleene's: `and` is the minimum, `exists` is the maximum, and `not` turns the scale over.
"""

import operator
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, product

from rulekit.language.facts import ANY
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Does,
    Known,
    Moves,
    Not,
    Operation,
    Unless,
    Variable,
)

FALSE, UNKNOWN, TRUE = 0, 1, 2

STRANGER, NO_VALUE = object(), object()

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def truth_of(boolean):
    return TRUE if boolean else FALSE


def comparison(relation, left, right):
    strangers = [left, right].count(STRANGER)
    if strangers == 2 or (strangers and relation in ORDERINGS):
        return UNKNOWN
    if relation in ORDERINGS:
        alike = isinstance(left, str) == isinstance(right, str)
        return truth_of(alike and ORDERINGS[relation](left, right))
    return truth_of(left != right if relation == "!=" else left == right)


@dataclass(frozen=True)
class Untold:
    """A result that unknown facts could change. A count is at least `least`."""

    least: int | None = None


def computed_comparison(relation, left, right):
    if NO_VALUE in (left, right):
        return FALSE
    untold = [side for side in (left, right) if isinstance(side, Untold)]
    if not untold:
        return comparison(relation, left, right)
    least, other = untold[0].least, right if untold[0] is left else left
    if least is None or isinstance(other, Untold | str):
        return UNKNOWN
    sizes = (least, max(least, other), max(least, other) + 1)
    truths = {comparison(relation, *((n, other) if other is right else (other, n))) for n in sizes}
    return truths.pop() if len(truths) == 1 else UNKNOWN


def arithmetic(sign, left, right):
    if any(x is NO_VALUE or isinstance(x, str) for x in (left, right)) or (sign, right) == ("/", 0):
        return NO_VALUE
    if isinstance(left, Untold) or isinstance(right, Untold):
        return Untold()
    return ARITHMETIC[sign](Fraction(left), Fraction(right))


def folded(function, terms):
    if function in ("count", "sum"):
        return reduce(partial(arithmetic, "+"), terms, 0)
    if not terms or NO_VALUE in terms or len({isinstance(term, str) for term in terms}) > 1:
        return NO_VALUE
    if any(isinstance(term, Untold) for term in terms):
        return Untold()
    return min(terms) if function == "min" else max(terms)


def parts(node):
    """A node and every node and term inside it."""
    yield node
    if isinstance(node, Not | Known):
        yield from parts(node.atom)
    if isinstance(node, Aggregate):
        yield from parts(node.term)
    for child in (*getattr(node, "args", ()), *getattr(node, "literals", ())):
        yield from parts(child)


def inside(nodes, kinds):
    return [part for node in nodes for part in parts(node) if isinstance(part, kinds)]


def variables(conditions):
    return set(inside(conditions, Variable))


def matched(conditions):
    return variables(c for c in conditions if isinstance(c, Atom))


def assigned(conditions):
    """The generators write each assignment with its variable first, and after what it needs."""
    equalities = (c.args for c in conditions if isinstance(c, Comparison) and c.operator == "=")
    return [
        (left, right)
        for left, right in equalities
        if isinstance(left, Variable) and isinstance(right, Operation | Aggregate)
    ]


def bound(conditions):
    return matched(conditions) | {variable for variable, _ in assigned(conditions)}


def values_in_sight(program, action, *states):
    facts = [action, *(f for state in states for f in (*state.true, *state.false, *state.unknown))]
    nodes = []
    for rule in program.rules:
        nodes += [rule.action, *rule.conditions, *rule.requires, *(e.atom for e in rule.effects)]
        nodes += [part for shift in rule.shifts for part in (shift.atom, shift.amount)]
    for derivation in program.derivations:
        nodes += [derivation.head, *derivation.conditions]
    terms = {*(arg for fact in facts for arg in fact.args), *inside(nodes, str | int | Decimal)}
    terms.update(value for kind in program.vocabulary.types.values() for value in kind.members)
    return [STRANGER, *(terms - {ANY})]


def single_positions(program, name):
    fluent = program.vocabulary.fluents.get(name)
    return [i for i, p in enumerate(fluent.parameters) if p.single] if fluent else []


class Situation:
    """The truth of facts, which are pairs of a name and values, in one state."""

    def __init__(self, program, state, domain):
        self.program, self.state, self.domain = program, state, list(domain)
        self.derived = {}
        self.ways = [(d.head, d.conditions) for d in program.derivations]
        for kind in program.vocabulary.types.values():
            x = (Variable("X"),)
            self.ways += [(Atom(kind.parent, x), [Atom(kind.name, x)])] if kind.parent else []
            self.ways += [(Atom(kind.name, (member,)), []) for member in kind.members]
        self._derive()

    def truth(self, fact):
        return max(self._as_logged(fact), self.derived.get(fact, FALSE))

    def matches(self, atom, binding):
        """Every fact that an atom stands for, once its bound variables are filled in."""
        for full in self.extensions(binding, variables([atom])):
            choices = (self.domain if t is ANY else [full.get(t, t)] for t in atom.args)
            yield from ((atom.name, args) for args in product(*choices))

    def extensions(self, binding, wanted):
        free = [variable for variable in wanted if variable not in binding]
        for values in product(self.domain, repeat=len(free)):
            yield binding | dict(zip(free, values, strict=True))

    def solutions(self, conditions, binding):
        """Each way to bind the variables of the conditions' facts, and how true it makes them."""
        for full in self.extensions(binding, matched(conditions)):
            for variable, expression in assigned(conditions):
                full.setdefault(variable, self.value(expression, full))
            if NO_VALUE not in full.values():
                yield full, min((self._holds(c, full) for c in conditions), default=TRUE)

    def value(self, expression, binding):
        if isinstance(expression, Operation):
            values = [self.value(arg, binding) for arg in expression.args]
            return arithmetic(expression.operator, *[0, *values][-2:])
        if isinstance(expression, Aggregate):
            return self._aggregate(expression, binding)
        value = binding.get(expression, expression)
        return Untold() if value is STRANGER else value

    def _aggregate(self, aggregate, binding):
        def named(place, atom):
            args = (Variable(f"_{place}_{i}") if t is ANY else t for i, t in enumerate(atom.args))
            return Atom(atom.name, tuple(args))

        literals = [
            named(i, c) if isinstance(c, Atom) else c for i, c in enumerate(aggregate.literals)
        ]
        found = list(self.solutions(literals, binding))
        terms = [self.value(aggregate.term, match) for match, truth in found if truth == TRUE]
        if aggregate.known:
            in_doubt = any(binding.get(v) is STRANGER for v in variables([aggregate]))
        else:
            in_doubt = any(truth == UNKNOWN for _, truth in found)
        if in_doubt:
            return Untold(len(terms) if aggregate.function == "count" else None)
        return folded(aggregate.function, terms)

    def _holds(self, condition, binding):
        if isinstance(condition, Comparison):
            values = (binding.get(side, side) for side in condition.args)
            if any(isinstance(value, Operation | Aggregate | Untold) for value in values):
                sides = (self.value(side, binding) for side in condition.args)
                return computed_comparison(condition.operator, *sides)
            return comparison(condition.operator, *(binding.get(t, t) for t in condition.args))
        if isinstance(condition, Known):
            truths = map(self.truth, self.matches(condition.atom, binding))
            return truth_of((UNKNOWN in truths) == condition.negated)
        if isinstance(condition, Not):
            return TRUE - self._holds(condition.atom, binding)
        if isinstance(condition, Unless):
            truths = (truth for _, truth in self.solutions(condition.literals, binding))
            return TRUE - max(truths, default=FALSE)
        return max(map(self.truth, self.matches(condition, binding)))

    def _as_logged(self, fact):
        name, args = fact
        if fact in self.state.true:
            return TRUE
        if fact in self.state.false:
            return FALSE
        for i, (other, known) in product(single_positions(self.program, name), self.state.true):
            if other == name and (*known[:i], *known[i + 1 :]) == (*args[:i], *args[i + 1 :]):
                return FALSE
        if any(completes(pattern, fact) for pattern in self.state.complete):
            return FALSE
        is_derived = any(d.head.signature == (name, len(args)) for d in self.program.derivations)
        patterns = (p for p in self.state.unknown if not (is_derived and p.name == "_"))
        return UNKNOWN if any(covers(p, fact) for p in patterns) else FALSE

    def _derive(self):
        """Work through the strata from the bottom, each until nothing becomes any truer."""
        level = {head.signature: 0 for head, _ in self.ways}
        for _, (head, conditions) in product(self.ways, self.ways):
            for condition in conditions:
                for leaf in inside([condition], Atom):
                    if leaf.signature in level:
                        least = level[leaf.signature] + (leaf is not condition)
                        level[head.signature] = max(level[head.signature], least)
        for stratum in sorted(set(level.values())):
            earlier = None
            while earlier != self.derived:
                earlier = dict(self.derived)
                for head, conditions in self.ways:
                    if level[head.signature] == stratum:
                        for binding, truth in list(self.solutions(conditions, {})):
                            (fact,) = self.matches(head, binding)
                            self.derived[fact] = max(truth, self.derived.get(fact, FALSE))
                            self.domain += {*fact[1]} - {*self.domain} if truth else ()


def completes(pattern, fact):
    return fact[1][:1] == pattern.args if pattern.name == "_" else covers(pattern, fact)


def covers(pattern, fact):
    name, args = fact
    if pattern.name == "_":
        return True
    if (pattern.name, len(pattern.args)) != (name, len(args)):
        return False
    return all(a is ANY or a == b for a, b in zip(pattern.args, args, strict=True))


@dataclass
class Claim:
    """What a rule says under one binding. `clears` are the removals that no effect names."""

    truth: int
    binding: frozenset
    outcome: bool | None
    error: str | None
    adds: set = field(default_factory=set)
    removes: set = field(default_factory=set)
    clears: set = field(default_factory=set)
    reveals: set = field(default_factory=set)
    moves: list = field(default_factory=list)


@dataclass
class Move:
    """A numeric effect under one binding. `target` is None where it cannot be worked out."""

    shift: object
    slot: tuple
    old: Fraction | None
    target: Fraction | None

    def holding(self, number):
        return self.slot[0], tuple(number if arg is ANY else arg for arg in self.slot[1])

    def fit(self, number):
        if number is None or isinstance(number, str):
            return FALSE
        change, within = Fraction(number) - self.target, Fraction(self.shift.within)
        if self.shift.amount is not None:
            return truth_of(abs(change) <= within)
        change = -change if self.shift.moves is Moves.FALLS else change
        return TRUE if change > within else FALSE if change <= -within else UNKNOWN

    def check(self, after):
        if self.target is None:
            return False, UNKNOWN
        truths = {after.truth(self.holding(value)) for value in after.domain}
        is_hidden = max(truths) == UNKNOWN
        return self.fit(self.old) == TRUE, UNKNOWN if is_hidden else self.fit(self.reading(after))

    def reading(self, situation):
        values = [x for x in situation.domain if situation.truth(self.holding(x)) == TRUE]
        return Fraction(values[0]) if len(values) == 1 and not isinstance(values[0], str) else None


def move(situation, shift, binding):
    args = tuple(binding.get(term, term) for term in shift.atom.args)
    found = Move(shift, (shift.atom.name, args), None, None)
    target = found.old = found.reading(situation)
    if shift.amount is not None:
        sign = "-" if shift.moves is Moves.FALLS else "+"
        start = 0 if shift.moves is Moves.BECOMES else NO_VALUE if target is None else target
        target = arithmetic(sign, start, situation.value(shift.amount, binding))
    found.target = target if isinstance(target, Fraction) else None
    return found


def match_action(atom, action):
    if (atom.name, len(atom.args)) != (action.name, len(action.args)):
        return None
    binding = {}
    for term, value in zip(atom.args, action.args, strict=True):
        expected = binding.setdefault(term, value) if isinstance(term, Variable) else term
        if expected is not ANY and expected != value:
            return None
    return binding


def claims(situation, rule, action):
    """The rule's claims under each binding that is not known to be ruled out."""
    given = match_action(rule.action, action)
    if given is None:
        return
    readings = [
        ([*rule.conditions, *rule.requires], rule.effects, rule.shifts, rule.outcome, rule.error)
    ]
    if rule.requires:
        only_required = bound(rule.requires) - bound([rule.action, *rule.conditions])
        scope = [c for c in rule.conditions if not variables([c]) & only_required]
        readings.append(([*scope, Unless(rule.requires)], (), (), False, None))
    for conditions, effects, shifts, outcome, error in readings:
        for binding, truth in situation.solutions(conditions, given):
            if truth != FALSE:
                names = frozenset((v.name, x) for v, x in binding.items())
                claim = Claim(truth, names, outcome, error)
                for effect in effects:
                    note_effect(situation, claim, effect, binding)
                claim.clears -= claim.adds
                claim.moves = [move(situation, s, binding) for s in shifts if truth == TRUE]
                yield claim


def note_effect(situation, claim, effect, binding):
    facts = set(situation.matches(effect.atom, binding))
    if effect.does is Does.REVEAL:
        claim.reveals |= facts
    elif effect.does is Does.REMOVE:
        (claim.clears if ANY in effect.atom.args else claim.removes).update(facts)
    else:
        claim.adds |= facts
        ((name, args),) = facts
        for i, value in product(single_positions(situation.program, name), situation.domain):
            claim.clears.add((name, (*args[:i], value, *args[i + 1 :])))


def checks(claim, before, after, ok, error):
    """For each prediction of a claim: whether it held already, and how true it turned out."""
    for fact in claim.adds:
        yield before.truth(fact) == TRUE, after.truth(fact)
    for fact in claim.removes | claim.clears:
        yield before.truth(fact) == FALSE, TRUE - after.truth(fact)
    for fact in claim.reveals:
        yield before.truth(fact) != UNKNOWN, truth_of(after.truth(fact) != UNKNOWN)
    yield from (each.check(after) for each in claim.moves)
    if claim.outcome is not None:
        yield False, UNKNOWN if ok is None else truth_of(ok == claim.outcome)
    if claim.error is not None:
        letters = [[c for c in text.lower() if c.isalnum()] for text in (claim.error, error or "")]
        yield False, TRUE if letters[0] == letters[1] else UNKNOWN


def verdicts(program, transition):
    """By rule name, the finding and the set of bindings behind it."""
    domain = values_in_sight(program, transition.action, transition.before, transition.after)
    before = Situation(program, transition.before, domain)
    after = Situation(program, transition.after, domain)
    found = {}
    for rule in program.rules:
        wrong, right = set(), set()
        made = list(claims(before, rule, transition.action))
        for claim in made:
            if claim.truth == TRUE and transition.is_evidence:
                results = list(checks(claim, before, after, transition.ok, transition.error))
                worst = min((truth for _, truth in results), default=TRUE)
                if worst == FALSE:
                    wrong.add(claim.binding)
                elif worst == TRUE and not all(held for held, _ in results):
                    right.add(claim.binding)
        if made:
            finding = "counterexample" if wrong else "support" if right else "inconclusive"
            found[rule.name] = finding, wrong or right
    return found


def prediction(program, state, action):
    """The outcome, the facts added, the facts removed, and the names of the rules that apply."""
    situation = Situation(program, state, values_in_sight(program, action, state))
    made = [
        (rule.name, rule.chance.likely if rule.chance else 1, claim)
        for rule in program.rules
        for claim in claims(situation, rule, action)
        if claim.truth == TRUE and (not rule.chance or rule.chance.likely > 0.5)
    ]
    for _, _, claim in made:
        claim.adds |= {each.holding(each.target) for each in claim.moves if is_told(each)}
    added = {fact for _, _, claim in made for fact in claim.adds}
    odds = defaultdict(int)  # by a fact, or "ok", and its truth: the best chance of any claim
    for _, chance, claim in made:
        removed = claim.removes | cleared(claim, added, situation)
        said = [*product(claim.adds, [True]), *product(removed, [False]), ("ok", claim.outcome)]
        for key in said:
            odds[key] = max(odds[key], chance)
    wins = {(x, truth) for x, truth in list(odds) if odds[x, truth] > odds[x, not truth]}
    stated = {fact for _, _, claim in made for fact in claim.removes}
    return (
        next((truth for truth in (True, False) if ("ok", truth) in wins), None),
        {fact for fact in added if (fact, True) in wins},
        {f for f in {*stated, *true_facts(odds, situation)} if (f, False) in wins},
        tuple(dict.fromkeys(name for name, _, _ in made)),
    )


def true_facts(odds, situation):
    return (fact for fact, _ in odds if fact != "ok" and situation.truth(fact) == TRUE)


def is_told(move):
    """Whether it states a number that a fact can hold, which is a finite decimal."""
    is_stated = move.shift.amount is not None and move.target is not None
    return is_stated and 10**100 % move.target.denominator == 0


def cleared(claim, added, situation):
    """What a claim's wildcards and numeric effects remove, of what holds and what is added."""
    found = (claim.clears | {f for f in added if covered(claim, f)}) - claim.adds
    for each in (each for each in claim.moves if each.target is not None):
        numbers = [*situation.domain, *(x for _, args in added for x in args)]
        if is_told(each):
            found |= {each.holding(x) for x in numbers if x != each.target}
        elif each.shift.amount is None:
            found |= {
                each.holding(x) for x in numbers if each.holding(x) in added and not each.fit(x)
            }
    return found


def covered(claim, fact):
    """Whether a wildcard reaches a fact with a computed value, as it does one with the stranger."""
    for name, args in claim.clears:
        if name == fact[0] and all(
            a is STRANGER or a == b for a, b in zip(args, fact[1], strict=True)
        ):
            return True
    return False


def is_a_case(supports):
    """Whether supports, each an episode, bindings and independence, can all differ in both."""
    episodes = {episode for episode, _, _ in supports}
    choices = product(*(bindings for _, bindings, _ in supports))
    return len(episodes) == len(supports) and any(len(set(c)) == len(supports) for c in choices)


def passes(gate, supports):
    return any(
        sum(independent for _, _, independent in chosen) >= gate.independent and is_a_case(chosen)
        for chosen in combinations(supports, gate.supports)
    )
