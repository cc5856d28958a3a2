"""Verdicts, predictions and the gate by brute force, to compare the solver with.

Every variable ranges over every value in sight, and over one stranger that stands for the rest.
Truth is Kleene's: `and` is the minimum, `exists` is the maximum, and `not` turns the scale over.
"""

import operator
from dataclasses import dataclass, field
from itertools import combinations, product

from rulekit.language.facts import ANY
from rulekit.language.rules import Atom, Comparison, Does, Not, Unless, Variable

FALSE, UNKNOWN, TRUE = 0, 1, 2

STRANGER = object()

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


def leaves(conditions):
    for condition in conditions:
        if isinstance(condition, Unless):
            yield from leaves(condition.literals)
        else:
            yield condition.atom if isinstance(condition, Not) else condition


def variables(conditions):
    return {t for leaf in leaves(conditions) for t in leaf.args if isinstance(t, Variable)}


def bound(conditions):
    return variables(c for c in conditions if isinstance(c, Atom))


def values_in_sight(program, action, *states):
    things = [action]
    for state in states:
        things += [*state.true, *state.false, *state.unknown]
    for rule in program.rules:
        things += [rule.action, *leaves(rule.conditions), *leaves(rule.requires)]
        things += [effect.atom for effect in rule.effects]
    for derivation in program.derivations:
        things += [derivation.head, *leaves(derivation.conditions)]
    terms = {term for thing in things for term in thing.args}
    terms.update(value for kind in program.vocabulary.types.values() for value in kind.members)
    return [STRANGER, *(t for t in terms if t is not ANY and not isinstance(t, Variable))]


def single_positions(program, name):
    fluent = program.vocabulary.fluents.get(name)
    return [i for i, p in enumerate(fluent.parameters) if p.single] if fluent else []


class Situation:
    """The truth of facts, which are pairs of a name and values, in one state."""

    def __init__(self, program, state, domain):
        self.program, self.state, self.domain = program, state, domain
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
        for full in self.extensions(binding, bound(conditions)):
            yield full, min((self._holds(c, full) for c in conditions), default=TRUE)

    def _holds(self, condition, binding):
        if isinstance(condition, Comparison):
            return comparison(condition.operator, *(binding.get(t, t) for t in condition.args))
        if isinstance(condition, Not):
            return TRUE - self._holds(condition.atom, binding)
        if isinstance(condition, Unless):
            return TRUE - max(truth for _, truth in self.solutions(condition.literals, binding))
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
        return UNKNOWN if any(covers(p, fact) for p in self.state.unknown) else FALSE

    def _derive(self):
        """Work through the strata from the bottom, each until nothing becomes any truer."""
        level = {head.signature: 0 for head, _ in self.ways}
        for _, (head, conditions) in product(self.ways, self.ways):
            for condition in conditions:
                for leaf in leaves([condition]):
                    if isinstance(leaf, Atom) and leaf.signature in level:
                        least = level[leaf.signature] + (leaf is not condition)
                        level[head.signature] = max(level[head.signature], least)
        for stratum in sorted(set(level.values())):
            earlier = None
            while earlier != self.derived:
                earlier = dict(self.derived)
                for head, conditions in self.ways:
                    if level[head.signature] == stratum:
                        for binding, truth in self.solutions(conditions, {}):
                            (fact,) = self.matches(head, binding)
                            self.derived[fact] = max(truth, self.derived.get(fact, FALSE))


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
    adds: set = field(default_factory=set)
    removes: set = field(default_factory=set)
    clears: set = field(default_factory=set)
    reveals: set = field(default_factory=set)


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
    readings = [([*rule.conditions, *rule.requires], rule.effects, rule.outcome)]
    if rule.requires:
        only_required = bound(rule.requires) - bound([rule.action, *rule.conditions])
        scope = [c for c in rule.conditions if not variables([c]) & only_required]
        readings.append(([*scope, Unless(rule.requires)], (), False))
    for conditions, effects, outcome in readings:
        for binding, truth in situation.solutions(conditions, given):
            if truth != FALSE:
                claim = Claim(truth, frozenset((v.name, x) for v, x in binding.items()), outcome)
                for effect in effects:
                    note_effect(situation, claim, effect, binding)
                claim.clears -= claim.adds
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


def checks(claim, before, after, ok):
    """For each prediction of a claim: whether it held already, and how true it turned out."""
    for fact in claim.adds:
        yield before.truth(fact) == TRUE, after.truth(fact)
    for fact in claim.removes | claim.clears:
        yield before.truth(fact) == FALSE, TRUE - after.truth(fact)
    for fact in claim.reveals:
        yield before.truth(fact) != UNKNOWN, truth_of(after.truth(fact) != UNKNOWN)
    if claim.outcome is not None:
        yield False, UNKNOWN if ok is None else truth_of(ok == claim.outcome)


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
                results = list(checks(claim, before, after, transition.ok))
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
    outcomes, adds, removes, clears, names = set(), set(), set(), set(), {}
    for rule in program.rules:
        for claim in claims(situation, rule, action):
            if claim.truth == TRUE:
                names[rule.name] = None
                outcomes |= {claim.outcome} - {None}
                adds |= claim.adds
                removes |= claim.removes
                clears |= claim.clears
    cleared = {fact for fact in clears if situation.truth(fact) == TRUE}
    ok = outcomes.pop() if len(outcomes) == 1 else None
    return ok, adds - removes - clears, (removes | cleared) - adds, tuple(names)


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
