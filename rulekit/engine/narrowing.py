"""The smallest added condition that tells where a rule goes wrong, and keeps the most support."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import comb, log, log2
from typing import NamedTuple

from rulekit.engine.naming import named_after_facts
from rulekit.engine.numbers.quantities import has_a_number
from rulekit.engine.search.amendments import MAX_SIZE, Amendment, Search
from rulekit.engine.search.thresholds import bounds_in
from rulekit.engine.statistics import fisher
from rulekit.engine.verdicts import Finding, Verdict, judge
from rulekit.language.program import Program
from rulekit.language.rules import MAX_CONDITIONS, Condition, Rule, in_written_order, variables_in
from rulekit.language.states import Transition

SAMPLE = 300
"""Conditions are compared on at most this many of the latest supports, or trials."""

_BATCH = 2000  # supports in memory at a time
_EFFORT = 300_000  # for each size of condition
_EFFORT_BY_CHANCE = 20_000  # mere bad luck prompts this search again and again
_REVISION_BITS = 6  # by which a threshold must beat luck, to be preferred to a plainer condition


@dataclass(frozen=True, slots=True)
class Narrowing:
    """The narrower rule, what was added, and its verdict on each of the old supports."""

    rule: Rule
    added: tuple[Condition, ...]
    verdicts: tuple[Verdict | None, ...]


class Past(NamedTuple):
    """A rule as first written, and its action's uses since, up to the counterexample."""

    first: Rule
    uses: Sequence[Transition]


def narrow(
    program: Program,
    rule: Rule,
    supports: Sequence[Transition],
    counterexample: Transition,
    past: Past | None = None,
) -> Narrowing | None:
    """Explain a counterexample away, or return None if no condition keeps any support.

    A condition is about types, properties, relations and measures, and never merely names an
    entity or an episode. It is found by search, and clingo has the last word on what it keeps and
    excludes.

    Given the rule's `past`, a threshold may take the place of what earlier narrowings added.
    """
    if not supports or rule.size + MAX_SIZE > MAX_CONDITIONS:
        return None
    sample, best = supports[-SAMPLE:], None
    uses = past.uses[-SAMPLE:] if past else [*sample, counterexample]
    search = Search(program, rule, [counterexample], sample, uses)
    for size, best in search.by_size(_EFFORT):
        if best.merit == len(sample) and best.size < size + 1:
            break
    narrowing = _amended(program, rule, search, best, supports) if best else None
    if past and any(map(has_a_number, (counterexample.action, *counterexample.before.true))):
        least = _REVISION_BITS if best and not best.is_threshold else 0
        narrowing = _revised(program, rule, supports, past, least) or narrowing
    return narrowing if narrowing and _explains(program, narrowing, [counterexample]) else None


def confirm(
    program: Program,
    first: Rule,
    narrower: Rule,
    supports: Sequence[Transition],
    excluded: Sequence[Transition],
) -> Narrowing | None:
    """Check a narrowing that was found before, of a rule that began as `first`.

    It must say the same with all the same conditions, but for thresholds, which may have moved.
    """
    kept = set(first.conditions).difference(bounds_in(first.conditions))
    added = tuple(c for c in narrower.conditions if c not in first.conditions)
    is_same = replace(narrower, conditions=first.conditions) == first
    if not (is_same and added and kept.issubset(narrower.conditions)):
        return None
    narrowing = Narrowing(narrower, added, _kept(program, narrower, supports))
    return narrowing if _explains(program, narrowing, excluded) else None


def narrow_by_chance(
    program: Program,
    rule: Rule,
    supports: Sequence[Transition],
    trials: Sequence[tuple[Transition, bool]],
    *,
    bar: float,
    alpha: float,
) -> Narrowing | None:
    """The smallest condition under which a rule holds more than `bar` of the time, and else not.

    The difference must be significant at `alpha` by Fisher's exact test, after a Bonferroni
    correction for every condition that was tried.
    """
    right, wrong = ([t for t, held in trials[-SAMPLE:] if held is side] for side in (True, False))
    if rule.size + MAX_SIZE > MAX_CONDITIONS or fisher(len(right), 0, 0, len(wrong)) > alpha:
        return None

    def merit(held: int, missed: int) -> float:
        rest = len(right) - held, len(wrong) - missed
        if held <= bar * (held + missed) or rest[0] >= bar * sum(rest):
            return 0
        return -log(fisher(held, missed, *rest))

    search = Search(program, rule, wrong, right, [t for t, _ in trials[-SAMPLE:]], merit)
    for _, best in search.by_size(_EFFORT_BY_CHANCE):
        if best.merit >= log(MAX_SIZE * search.tried / alpha):
            narrowing = _amended(program, rule, search, best, supports)
            return narrowing if any(narrowing.verdicts) else None
    return None


def _revised(
    program: Program, rule: Rule, supports: Sequence[Transition], past: Past, least: float
) -> Narrowing | None:
    """An earlier form of the rule, with one threshold that accounts for all of its record.

    The first counterexamples are too few to tell which number matters, or where. Left alone, a
    wrong guess would stay for good, and each later one would be added to it.
    """
    uses = past.uses[-SAMPLE:]
    for base in dict.fromkeys([past.first, _without_cuts(rule, past.first)]):
        findings = [
            v and v.finding
            for v in (f.get(base.name) for f in judge(program, [base], uses, briefly=True))
        ]
        right, wrong = (
            [use for use, found in zip(uses, findings, strict=True) if found is finding]
            for finding in (Finding.SUPPORT, Finding.COUNTEREXAMPLE)
        )
        if not right or len(wrong) < 2 or log2(comb(len(right) + len(wrong), len(wrong))) < least:
            continue
        search = Search(program, base, wrong, right, uses)
        for size, best in islice(search.by_size(_EFFORT_BY_CHANCE), 2):
            if best.merit == len(right) and best.size < size + 1:
                if best.is_threshold:
                    return _amended(program, base, search, best, supports)
                break
    return None


def _without_cuts(rule: Rule, first: Rule) -> Rule:
    """Less the thresholds that narrowing added or moved, and the facts that only served them."""
    cuts = [c for c in bounds_in(rule.conditions) if c not in first.conditions]
    rest = [c for c in rule.conditions if c not in cuts]
    served = set(variables_in(cuts)) - set(first.variables)

    def is_idle(condition: Condition) -> bool:
        others = variables_in(c for c in rest if c != condition)
        new = set(variables_in([condition])) - set(first.variables)
        return bool(new & served) and new.isdisjoint(others)

    kept = [condition for condition in rest if not is_idle(condition)]
    return replace(rule, conditions=in_written_order(dict.fromkeys([*first.conditions, *kept])))


def _amended(
    program: Program, rule: Rule, search: Search, best: Amendment, supports: Sequence[Transition]
) -> Narrowing:
    taken = variables_in((rule.action, *rule.consulted))
    added = named_after_facts(best.conditions(search.variables, taken), taken)
    # A threshold that has moved takes the place of the old one.
    bounds, moved = bounds_in(rule.conditions), {b: c for c, b in bounds_in(added).items()}
    own = [moved.get(bounds[c], c) if c in bounds else c for c in rule.conditions]
    conditions = *own, *(condition for condition in added if condition not in own)
    narrower = replace(rule, conditions=in_written_order(conditions))
    return Narrowing(narrower, added, _kept(program, narrower, supports))


def _explains(program: Program, narrowing: Narrowing, excluded: Sequence[Transition]) -> bool:
    found = judge(program, [narrowing.rule], excluded, briefly=True)
    findings = {verdict.finding for verdicts in found for verdict in verdicts.values()}
    return Finding.COUNTEREXAMPLE not in findings and any(narrowing.verdicts)


def _kept(
    program: Program, rule: Rule, supports: Sequence[Transition]
) -> tuple[Verdict | None, ...]:
    batches = (supports[start : start + _BATCH] for start in range(0, len(supports), _BATCH))
    judged = (found for b in batches for found in judge(program, [rule], b, briefly=True))
    verdicts = (found.get(rule.name) for found in judged)
    return tuple(v if v and v.finding is Finding.SUPPORT else None for v in verdicts)
