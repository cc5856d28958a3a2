"""95% intervals for the benchmarks' figures."""

import math
import random
from collections.abc import Callable, Sequence


def bootstrap(values: Sequence[float], statistic: Callable[..., float]) -> tuple[float, float]:
    """A 95% interval from resampling whole streams, since episodes of one are not independent."""
    draw = random.Random(0)
    resampled = sorted(statistic(draw.choices(values, k=len(values))) for _ in range(4000))
    return resampled[100], resampled[-101]


def wilson(wins: int, trials: int, z: float = 1.96) -> tuple[float, float]:
    centre = wins + z * z / 2
    spread = z * math.sqrt(wins * (trials - wins) / trials + z * z / 4)
    return (centre - spread) / (trials + z * z), (centre + spread) / (trials + z * z)
