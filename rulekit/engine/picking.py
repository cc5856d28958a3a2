"""Taking some columns out of many rows."""

from collections.abc import Callable, Collection
from operator import itemgetter
from typing import Any


def picker(places: Collection[int]) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    """Like `itemgetter`, but it gives a tuple for one place, and for none."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(min(places), min(places) + 1) if places else slice(0))
