"""Thresholds on a request's numbers: an argument, or a field of a thing that it names."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from rulekit.engine.numbers.cuts import Cut, Scale
from rulekit.engine.numbers.quantities import Sighting, is_label, is_number, is_serial
from rulekit.engine.requests.features import Compares, Feature, Is
from rulekit.engine.requests.paths import Path, Request


class Measure(NamedTuple):
    """A path that leads to one number, and the requests in which it does, one bit each."""

    path: Path
    scale: Scale
    known: int

    def threshold(self, cut: Cut, right: int, wrong: int) -> Is | None:
        placed = self.scale.place(cut, right, wrong)
        return Is(self.path, placed[1], placed[0]) if placed else None


def numbers_of(requests: Sequence[Request]) -> tuple[list[Measure], set[Path]]:
    """The measures of the last request, and the paths to its numbers that are ids or counters."""
    measures, labels = [], set()
    for path in requests[-1].trails:
        if path.ends_in_a_field and any(_sightings(requests[-1:], path)):
            sightings = dict(_sightings(requests, path))
            if is_label(path.steps[-1].name) or is_serial(list(sightings.values())):
                labels.add(path)
            else:
                cells = ((bit, sighting.number) for bit, sighting in sightings.items())
                measures.append(Measure(path, Scale(cells), sum(sightings)))
    return measures, labels


def orders_a_label(feature: Feature, labels: Collection[Path]) -> bool:
    match feature:
        case Compares(left, "<" | "<=" | ">" | ">=", right):
            return left in labels or right in labels
    return False


def _sightings(requests: Sequence[Request], path: Path) -> Iterator[tuple[int, Sighting]]:
    for place, request in enumerate(requests):
        match request.trails.get(path):
            case [(*_, owner, value)] if is_number(value) and value not in request.about:
                yield 1 << place, Sighting(request.transition.trial, owner, value)
