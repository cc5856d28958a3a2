"""Which transitions a page keeps, when it has no room for them all."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

from rulekit.report.page.chronicle import Chronicle, Episode
from rulekit.report.page.lives import Life
from rulekit.report.page.timeline import Drift

T = TypeVar("T")

_SUPPORTS = 6  # of each kind, for each rule
_CAUSES = 4  # of one change of status
_CROWD = 20  # verdicts on one transition, which take up the room of another
_LONGEST_EPISODE = 0.25  # of the room, to be kept whole


def select(
    chronicle: Chronicle,
    room: int,
    *,
    named: Iterable[Episode],
    essential: Iterable[int],
    drifts: Sequence[Drift],
) -> set[int]:
    """The positions of the `named` episodes, and `room` more.

    The `essential` come first. Rules then take turns, so that a busy one crowds out no other, and
    each kind of evidence leaves some room for the next until all have had theirs.
    """
    total, lives = len(chronicle.entries), chronicle.lives.values()
    kept = {position for episode in named for position in episode.positions}
    used = 0

    def size(positions: Iterable[int]) -> int:
        return sum(1 + chronicle.crowds[at] // _CROWD for at in positions if at not in kept)

    def take(positions: Iterable[int], until: float = 1) -> None:
        nonlocal used
        for position in positions:
            if used >= until * room:
                return
            used += size([position])
            kept.add(position)

    if size(range(total)) <= room:
        return set(range(total))

    take(essential)
    take(_in_turns(map(_turning_points, lives)), until=0.45)
    take(_in_turns(spread(life.counterexamples) for life in lives), until=0.6)
    take(_in_turns(map(_some_supports, lives)), until=0.75)
    vetoed = [at for at, e in enumerate(chronicle.entries) if e.step in e.episode.vetoes]
    take(spread(vetoed), until=0.8)
    shaken = (chronicle.entries[drift.start].episode for drift in spread(drifts))
    for episode in _in_turns([shaken, spread(chronicle.episodes)]):
        if size(episode.positions) <= min(_LONGEST_EPISODE * room, room - used):
            take(episode.positions)
    take(_in_turns(map(_turning_points, lives)))
    take(_around(sorted({0, total - 1, *kept}), total))
    return kept


def spread(items: Sequence[T]) -> Iterator[T]:
    """All of them, the ends first, in such an order that any start of it covers them evenly."""
    last = len(items) - 1
    yield from (items[end] for end in dict.fromkeys([last, 0]) if items)
    gaps = deque([(0, last)])
    while gaps:
        low, high = gaps.popleft()
        if (middle := (low + high) // 2) > low:
            yield items[middle]
            gaps += (middle, high), (low, middle)


def _in_turns(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for item in chain.from_iterable(zip_longest(*sources)) if item is not None)


def _turning_points(life: Life) -> Iterator[int]:
    for turn in spread(life.turns):
        if turn.position is not None:
            yield turn.position
        yield from islice(spread(turn.evidence), _CAUSES)


def _some_supports(life: Life) -> Iterator[int]:
    independent = [position for position, is_so in life.supports.items() if is_so]
    dependent = [position for position, is_so in life.supports.items() if not is_so]
    kinds = independent, dependent, sorted(life.spent)
    return _in_turns(islice(spread(kind), _SUPPORTS) for kind in kinds)


def _around(positions: Sequence[int], total: int) -> Iterator[int]:
    """These and their neighbours, the nearest first."""
    for distance in range(total):
        for position in positions:
            yield from (at for at in (position - distance, position + distance) if 0 <= at < total)
