"""Pairs of rules that predict opposite things in a situation that one of them describes.

Comparing every pair would be quadratic. Each clause is instead filed under its rarest feature,
and a clause is compared only with opposite claims filed under the features that it has.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import product

from rulekit.language.arithmetic import Amount, calculate, relate
from rulekit.language.conditions import Expression, terms_in
from rulekit.language.diagnostics import Diagnostic, warning
from rulekit.language.facts import ANY, Signature, Value
from rulekit.language.rules import (
    Atom,
    Does,
    Effect,
    Moves,
    Rule,
    Shift,
    Variable,
    atoms_in,
    leaves,
)
from rulekit.language.satisfiability import impossibility
from rulekit.language.subsumption import (
    Effort,
    Substitution,
    substitute,
    substitute_atom,
    substitute_effect,
    substitute_shift,
    subsumptions,
)
from rulekit.language.vocabulary import Vocabulary

_Claim = tuple[Signature, Signature | None, bool]  # an action, a fluent or the outcome, a verdict


@dataclass(frozen=True)
class _Clause:
    place: int
    rule: Rule
    claims: list[_Claim]
    features: list[Hashable]


def contradictions(
    rules: Sequence[Rule], vocabulary: Vocabulary, effort: Effort
) -> Iterator[Diagnostic]:
    """One warning for each rule that is, or has, a special case of an opposite rule."""
    clauses = _contested(rules)
    index = _index(clauses)
    reported: set[frozenset[int]] = set()
    for specific in clauses:
        for general in _opponents(specific, index):
            pair = frozenset((general.place, specific.place))
            if not effort.spend(_size(general.rule) + _size(specific.rule)):
                return
            if len(pair) == 1 or pair in reported:
                continue
            if clash := _clash(general.rule, specific.rule, vocabulary, effort):
                reported.add(pair)
                first, second = rules[min(pair)], rules[max(pair)]
                message = f"rule `{second.name}` contradicts `{first.name}` ({first.span}): {clash}"
                hint = f"exclude the cases of `{specific.rule.name}` from `{general.rule.name}`"
                yield warning("contradiction", second.span, message, f"{hint} with `unless`")
                break


def cost_of_comparing(one: Rule, other: Rule) -> int:
    """The steps that it takes to hold each effect of one rule against each of the other's."""
    return len(one.affected) * len(other.affected) // 10 + 5 * len(one.shifts) * len(other.shifts)


def disagree(one: Shift, other: Shift) -> bool:
    """Whether no new number could satisfy both. Amounts other than plain numbers never disagree."""
    if one.atom != other.atom or (one.moves is Moves.BECOMES) != (other.moves is Moves.BECOMES):
        return False
    (low, high), (other_low, other_high) = (
        _range(shift.moves, shift.amount, shift.within) for shift in (one, other)
    )
    relation = "<=" if None in (one.amount, other.amount) else "<"  # a direction's end is open
    return bool(relate(relation, high, other_low) or relate(relation, other_high, low))


def empties(effect: Effect, shift: Shift) -> bool:
    """Whether an effect removes every fact that could hold the number."""
    return effect.does is Does.REMOVE and _covers(effect.atom, shift.atom)


@lru_cache(maxsize=256)
def _range(moves: Moves, amount: Expression | None, within: int | Decimal) -> tuple[Amount, Amount]:
    """The least and the most that an old number of 0 may become. None is no limit."""
    if amount is None:
        rises = moves is Moves.RISES
        return (calculate("-", 0, within), None) if rises else (None, within)
    if not isinstance(amount, Value):
        return None, None
    middle = calculate("-" if moves is Moves.FALLS else "+", 0, amount)
    return calculate("-", middle, within), calculate("+", middle, within)


def _leave_room(general: Rule, case: Rule, specific: Rule, effort: Effort) -> bool:
    """Whether both bounds can hold, although the rules are never both right in `case`.

    A rule that may be wrong can spend its misses there, unless those are all of its cases.
    """
    bounds = [Decimal(str(rule.chance.least)) if rule.chance else 1 for rule in (general, specific)]
    return sum(bounds) <= 1 or any(
        bound < 1 and next(subsumptions(case, rule, effort), None) is None
        for bound, rule in zip(bounds, (general, specific), strict=True)
    )


def _contested(rules: Sequence[Rule]) -> list[_Clause]:
    """The clauses that make a claim whose opposite is made too, with those claims."""
    clauses = [(i, c, _claims(c)) for i, rule in enumerate(rules) for c in rule.clauses()]
    opposed = {_opposite(claim) for _, _, claims in clauses for claim in claims}
    return [
        _Clause(place, clause, contested, _features(clause))
        for place, clause, claims in clauses
        if (contested := [claim for claim in claims if claim in opposed])
    ]


def _claims(clause: Rule) -> list[_Claim]:
    action = clause.action.signature
    changes = (effect for effect in clause.effects if effect.does is not Does.REVEAL)
    claims: list[_Claim] = [(action, e.atom.signature, e.does is Does.ADD) for e in changes]
    # A numeric effect adds one fact and removes the others.
    claims += ((action, s.atom.signature, side) for s in clause.shifts for side in (True, False))
    if clause.outcome is not None:
        claims.append((action, None, clause.outcome))
    return list(dict.fromkeys(claims))


def _opposite(claim: _Claim) -> _Claim:
    return claim[0], claim[1], not claim[2]


def _features(clause: Rule) -> list[Hashable]:
    """What every special case of this clause mentions too."""
    action = clause.action
    terms = terms_in(clause.conditions)
    features: list[Hashable] = [
        *(atom.signature for atom in atoms_in(clause.conditions)),
        *(term for term in terms if isinstance(term, Value) and term not in action.args),
        *(_Argument(i, term) for i, term in enumerate(action.args) if isinstance(term, Value)),
        None,  # common to all, for a clause that mentions nothing
    ]
    return list(dict.fromkeys(features))


@dataclass(frozen=True)
class _Argument:
    """A constant in the action or, without a value, a place where any constant could stand."""

    position: int
    value: Value | None = None


_Index = dict[Hashable, dict[_Claim, list[_Clause]]]


def _index(clauses: Sequence[_Clause]) -> _Index:
    frequency = Counter(feature for clause in clauses for feature in clause.features)
    index: _Index = defaultdict(lambda: defaultdict(list))
    for clause in clauses:
        rarest = min(clause.features, key=frequency.__getitem__)
        keys = [rarest, _Argument(rarest.position)] if isinstance(rarest, _Argument) else [rarest]
        for key, claim in product(keys, clause.claims):
            index[key][claim].append(clause)
    return index


def _opponents(clause: _Clause, index: _Index) -> Iterator[_Clause]:
    args = clause.rule.action.args
    opposites = [_opposite(claim) for claim in clause.claims]
    in_action = (term if isinstance(term, Value) else _Argument(i) for i, term in enumerate(args))
    for key in (*clause.features, *in_action):
        if filed := index.get(key):
            for claim in opposites:
                yield from filed.get(claim, ())


def _size(clause: Rule) -> int:
    parts = (clause.action, *leaves(clause.consulted), *clause.affected)
    return sum(1 + len(part.args) for part in parts)


def _clash(general: Rule, specific: Rule, vocabulary: Vocabulary, effort: Effort) -> str | None:
    case = _instance(specific, general.action)
    if _leave_room(general, case, specific, effort):
        return None
    for values in subsumptions(general, case, effort):
        if not effort.spend(_size(general) + cost_of_comparing(general, case)):
            return None
        ours = _with_results(general, values)
        if {general.outcome, case.outcome} == {True, False}:
            clash = "one says that the action fails, the other that it succeeds"
        elif atom := _disputed(ours, case) or _disputed(case, ours):
            clash = f"they disagree about `{atom}`"
        else:
            continue
        return None if impossibility(case, vocabulary, effort) else clash
    return None


def _instance(rule: Rule, action: Atom) -> Rule:
    """The rule, with the constants of this action in place of its own action's variables."""
    own = rule.action.args
    filled = {
        i: term
        for i, term in enumerate(action.args)
        if isinstance(term, Value) and not isinstance(own[i], Value)
    }
    if not filled:
        return rule
    values = {
        term: filled[i] for i, term in enumerate(own) if i in filled and isinstance(term, Variable)
    }
    args = tuple(filled.get(i, term) if term is ANY else term for i, term in enumerate(own))
    return replace(
        _with_results(rule, values),
        action=substitute_atom(replace(rule.action, args=args), values),
        conditions=tuple(substitute(condition, values) for condition in rule.conditions),
    )


def _with_results(rule: Rule, values: Substitution) -> Rule:
    return replace(
        rule,
        effects=tuple(substitute_effect(effect, values) for effect in rule.effects),
        shifts=tuple(substitute_shift(shift, values) for shift in rule.shifts),
    )


def _disputed(ours: Rule, theirs: Rule) -> Atom | None:
    """A fact that we add, or a number that we move, in a way which they rule out."""
    refilled = {effect.atom.signature for effect in theirs.effects if effect.does is Does.ADD}
    for shift in ours.shifts:
        removals = () if shift.atom.signature in refilled else theirs.effects
        if any(disagree(shift, s) for s in theirs.shifts) or any(
            empties(e, shift) for e in removals
        ):
            return shift.atom
    return _undone(ours.effects, theirs.effects)


def _undone(ours: Sequence[Effect], theirs: Sequence[Effect]) -> Atom | None:
    """What their effects remove and do not add back, if ours add it."""
    restored = [effect.atom for effect in theirs if effect.does is Does.ADD]
    removed = [effect.atom for effect in theirs if effect.does is Does.REMOVE]
    gone = [pattern for pattern in removed if not any(_covers(pattern, r) for r in restored)]
    added = (effect.atom for effect in ours if effect.does is Does.ADD)
    return next((pattern for atom in added for pattern in gone if _covers(pattern, atom)), None)


def _covers(pattern: Atom, atom: Atom) -> bool:
    return pattern.signature == atom.signature and all(
        a is ANY or a == b for a, b in zip(pattern.args, atom.args, strict=True)
    )
