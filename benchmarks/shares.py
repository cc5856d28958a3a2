"""A percentage over streams, with its 95% interval."""

import statistics
from collections.abc import Sequence

from benchmarks.intervals import bootstrap, wilson


def shares(streams: Sequence[Sequence[bool]]) -> str:
    """The wider of two intervals: a bootstrap alone has no width when all streams are alike."""
    pooled = [each for stream in streams for each in stream]
    means = [statistics.fmean(stream) for stream in streams]
    intervals = bootstrap(means, statistics.fmean), wilson(sum(pooled), len(pooled))
    low, high = min(low for low, _ in intervals), max(high for _, high in intervals)
    return f"{100 * statistics.fmean(pooled):.1f} ({100 * abs(low):.1f}-{100 * high:.1f})"
