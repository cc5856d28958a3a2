"""The condition that best tells the requests with some result from those without it.

Some condition fits any few examples, so each is weighed against chance. If it holds in `k` groups
that had the result, and in none of `m` that did not, luck would do that once in C(k + m, k) tries.
It counts only if that outweighs the number of conditions of its size that were tried.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb, log2
from typing import NamedTuple

from rulekit.engine.requests.features import Feature, features_of
from rulekit.engine.requests.paths import Request

_PAIRED = 30  # the most telling features, which are also tried two at a time
_DRIFT_BITS = 8  # for ignoring the past up to a counterexample


class Separation(NamedTuple):
    """`bits` is by how much it beats chance."""

    bits: float
    features: tuple[Feature, ...]


class _Option(NamedTuple):
    """The requests, one bit each, in which some features all hold, and in which one does not."""

    features: tuple[Feature, ...]
    true: int
    false: int
    cost: float


def separate(
    requests: Sequence[Request], held: Sequence[bool | None], floor: float
) -> Separation | None:
    """`held` says which requests had the result, as the last one did. None is neither.

    A condition has to beat chance by more than `floor` bits.
    """
    judge = _Judge(requests, held)
    alike = [request for request, truth in zip(requests, held, strict=True) if truth]
    others = [request for request, truth in zip(requests, held, strict=True) if truth is False]
    singles = list(_singles(features_of(requests[-1], alike, others), requests, judge.wrong))
    singles.sort(key=judge.promise, reverse=True)
    pairs = (
        _Option(a.features + b.features, a.true & b.true, a.false | b.false, a.cost + b.cost)
        for a, b in combinations(singles[:_PAIRED], 2)
    )
    best = max(map(judge.weigh, (*singles, *pairs)), key=lambda s: s.bits, default=None)
    return best if best and best.bits > floor else None


def _singles(features: list[Feature], requests: Sequence[Request], wrong: int) -> Iterator[_Option]:
    telling = []
    for feature in features:
        truths = [feature.truth(request) for request in requests]
        if (false := _mask([truth is False for truth in truths])) & wrong:
            telling.append((feature, _mask(truths), false))
    rivals = Counter(feature.size for feature, _, _ in telling)
    for feature, true, false in telling:
        yield _Option((feature,), true, false, feature.size + log2(rivals[feature.size]))


class _Judge:
    def __init__(self, requests: Sequence[Request], held: Sequence[bool | None]) -> None:
        self.right, self.wrong = _mask(held), _mask([truth is False for truth in held])
        groups: Counter[str] = Counter()
        for place, request in enumerate(requests):
            groups[request.transition.trial] += 1 << place
        self._groups = list(groups.values())

    def weigh(self, option: _Option) -> Separation:
        """An option speaks only for the requests since the last one that it gets wrong."""
        start = (option.true & self.wrong).bit_length()
        k = self._count((option.true & self.right) >> start << start)
        m = self._count((option.false & self.wrong) >> start << start)
        bits = log2(comb(k + m, k)) - option.cost - _DRIFT_BITS * bool(start)
        return Separation(bits, option.features)

    def promise(self, option: _Option) -> float:
        k, m = self._count(option.true & self.right), self._count(option.false & self.wrong)
        return log2(comb(k + m, k)) - option.cost

    def _count(self, mask: int) -> int:
        return sum(bool(mask & group) for group in self._groups)


def _mask(truths: Sequence[bool | None]) -> int:
    return sum(1 << place for place, truth in enumerate(truths) if truth)
