"""The condition that best tells the requests with some result from those without it.

Some condition fits any few examples, so each is weighed against chance. If it holds in `k` groups
that had the result, and in none of `m` that did not, luck would do that once in C(k + m, k) tries.
It counts only if that outweighs the number of conditions of its size that were tried. With
`Odds` it may have exceptions, and Fisher's exact test on the calls takes the place of that count.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import combinations
from math import comb, inf, log2
from typing import NamedTuple

from rulekit.engine.numbers.cuts import Cut, surprise_of
from rulekit.engine.requests.features import Feature, features_of
from rulekit.engine.requests.paths import Request
from rulekit.engine.requests.thresholds import Measure, numbers_of, orders_a_label
from rulekit.engine.search.odds import Odds

_PAIRED = 30  # the most telling features, which are also tried two at a time
_DRIFT_BITS = 8  # for ignoring the past up to a counterexample
_CUTS = 3  # of one number, the most telling
_MIN_GROUPS = 3  # with the result, for a condition that may have exceptions


class Separation(NamedTuple):
    """`bits` is by how much it beats chance."""

    bits: float
    features: tuple[Feature, ...]


class _Option(NamedTuple):
    """The requests, one bit each, in which a feature holds, and those in which it does not."""

    feature: Feature
    true: int
    false: int
    cost: float
    cut: tuple[Measure, Cut] | None = None


def separate(
    requests: Sequence[Request], held: Sequence[bool | None], floor: float, odds: Odds | None = None
) -> Separation | None:
    """`held` says which requests had the result, as the last one did. None is neither.

    A condition has to beat chance by more than `floor` bits.
    """
    judge = _Judge(requests, held, odds)
    alike = [request for request, truth in zip(requests, held, strict=True) if truth]
    others = [request for request, truth in zip(requests, held, strict=True) if truth is False]
    measures, labels = numbers_of(requests)
    found = features_of(requests[-1], alike, others)
    features = [feature for feature in found if not orders_a_label(feature, labels)]
    singles = list(_singles(features, requests, judge.wrong))
    singles += _thresholds(measures, 1 << (len(requests) - 1), judge)
    singles.sort(key=judge.promise, reverse=True)
    choices = (*zip(singles), *combinations(singles[:_PAIRED], 2))
    best = max(choices, key=judge.weigh, default=())
    if not best or (bits := judge.weigh(best)) <= floor:
        return None
    return Separation(bits, tuple(_settled(option, best, judge) for option in best))


def _settled(option: _Option, together: Sequence[_Option], judge: "_Judge") -> Feature:
    """A threshold goes in the gap between the requests that the other feature leaves."""
    if not option.cut:
        return option.feature
    rest = next((other.true for other in together if other is not option), -1)
    measure, cut = option.cut
    return measure.threshold(cut, judge.right & rest, judge.wrong & rest) or option.feature


def _thresholds(measures: Sequence[Measure], seed: int, judge: "_Judge") -> Iterator[_Option]:
    """A threshold is one of as many rivals as there were cuts, both ways, in all the numbers."""
    rivals = log2(max(1, 2 * sum(measure.scale.gaps for measure in measures)))
    for measure in measures:
        options = (
            _Option(
                feature, cut.rows, measure.known & ~cut.rows, feature.size + rivals, (measure, cut)
            )
            for cut in measure.scale.cuts(judge.right, judge.wrong)
            if cut.rows & seed and (feature := measure.threshold(cut, judge.right, judge.wrong))
        )
        yield from nlargest(_CUTS, options, key=judge.promise)


def _singles(features: list[Feature], requests: Sequence[Request], wrong: int) -> Iterator[_Option]:
    telling = []
    for feature in features:
        truths = [feature.truth(request) for request in requests]
        if (false := _mask([truth is False for truth in truths])) & wrong:
            telling.append((feature, _mask(truths), false))
    rivals = Counter(feature.size for feature, _, _ in telling)
    for feature, true, false in telling:
        yield _Option(feature, true, false, feature.size + log2(rivals[feature.size]))


class _Judge:
    def __init__(
        self, requests: Sequence[Request], held: Sequence[bool | None], odds: Odds | None
    ) -> None:
        self._odds = odds
        self.right, self.wrong = _mask(held), _mask([truth is False for truth in held])
        groups: Counter[str] = Counter()
        for place, request in enumerate(requests):
            groups[request.transition.trial] += 1 << place
        self._groups = list(groups.values())

    def weigh(self, options: Sequence[_Option]) -> float:
        """Without odds, they speak only for the requests since the last one that they get wrong."""
        first, last = options[0], options[-1]
        true, false = first.true & last.true, first.false | last.false
        cost = sum(option.cost for option in options)
        if self._odds:
            held, missed = true & self.right, true & self.wrong
            is_likely = held.bit_count() > self._odds.floor * (held | missed).bit_count()
            is_widespread = self._count(held) >= _MIN_GROUPS
            return self._surprise(true, false) - cost if is_likely and is_widespread else -inf
        start = (true & self.wrong).bit_length()
        k = self._count((true & self.right) >> start << start)
        m = self._count((false & self.wrong) >> start << start)
        return log2(comb(k + m, k)) - cost - _DRIFT_BITS * bool(start)

    def promise(self, option: _Option) -> float:
        if self._odds:
            return self._surprise(option.true, option.false) - option.cost
        k, m = self._count(option.true & self.right), self._count(option.false & self.wrong)
        return log2(comb(k + m, k)) - option.cost

    def _surprise(self, true: int, false: int) -> float:
        return surprise_of(true, self.right & (true | false), self.wrong & (true | false))

    def _count(self, mask: int) -> int:
        return sum(bool(mask & group) for group in self._groups)


def _mask(truths: Sequence[bool | None]) -> int:
    return sum(1 << place for place, truth in enumerate(truths) if truth)
