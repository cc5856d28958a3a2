"""Pairs of rules that predict opposite things in a situation that one of them describes.

Comparing every pair would be quadratic. Each clause is instead filed under its rarest feature,
and a clause is compared only with opposite claims filed under the features that it has.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from rulekit.language.conditions import terms_in
from rulekit.language.diagnostics import Diagnostic, warning
from rulekit.language.facts import ANY, Signature, Value
from rulekit.language.rules import Atom, Does, Effect, Rule, Variable, atoms_in, leaves
from rulekit.language.satisfiability import impossibility
from rulekit.language.subsumption import (
    Effort,
    substitute,
    substitute_atom,
    substitute_effect,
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
    parts = (clause.action, *leaves(clause.conditions), *(e.atom for e in clause.effects))
    return sum(1 + len(part.args) for part in parts)


def _clash(general: Rule, specific: Rule, vocabulary: Vocabulary, effort: Effort) -> str | None:
    case = _instance(specific, general.action)
    for values in subsumptions(general, case, effort):
        if not effort.spend(_size(general) + len(general.effects) * len(case.effects) // 10):
            return None
        effects = [substitute_effect(effect, values) for effect in general.effects]
        if {general.outcome, case.outcome} == {True, False}:
            clash = "one says that the action fails, the other that it succeeds"
        elif atom := _undone(effects, case.effects) or _undone(case.effects, effects):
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
        rule,
        action=substitute_atom(replace(rule.action, args=args), values),
        conditions=tuple(substitute(condition, values) for condition in rule.conditions),
        effects=tuple(substitute_effect(effect, values) for effect in rule.effects),
    )


def _undone(ours: Sequence[Effect], theirs: Sequence[Effect]) -> Atom | None:
    """What their effects remove and do not add back, if ours add it."""
    restored = [effect.atom for effect in theirs if effect.does is Does.ADD]
    removed = [effect.atom for effect in theirs if effect.does is Does.REMOVE]
    for atom in (effect.atom for effect in ours if effect.does is Does.ADD):
        for pattern in removed:
            if _covers(pattern, atom) and not any(_covers(pattern, each) for each in restored):
                return pattern
    return None


def _covers(pattern: Atom, atom: Atom) -> bool:
    return pattern.signature == atom.signature and all(
        a is ANY or a == b for a, b in zip(pattern.args, atom.args, strict=True)
    )
