"""One rule on trial: sequential tests of whether it holds often enough, and still does."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from math import log
from typing import Any

from rulekit.engine.growing import Growing
from rulekit.engine.statistics import BETS, log_wealth, lower_bound, payoff, share

_WATCH = 0.8  # the bet whose winning streak dates a change
_SUSPICIOUS = log(20)


class Outcomes(Mapping[int, bool]):
    """Whether a rule held, by the position of each trial. Positions are added in order."""

    def __init__(self, record: Growing[int]) -> None:
        self._record = record

    def add(self, position: int, held: bool) -> None:
        self._record.append(2 * position + held)

    def latest(self, count: int) -> list[tuple[int, bool]]:
        return [(entry // 2, entry % 2 == 1) for entry in self._record[-count:]]

    def since(self, position: int) -> Iterator[tuple[int, bool]]:
        indexes = range(bisect_left(self._record, 2 * position), len(self._record))
        return ((e // 2, e % 2 == 1) for e in map(self._record.__getitem__, indexes))

    def __getitem__(self, position: int) -> bool:
        record, last = self._record, len(self._record) - 1
        is_recent = last < 0 or record[last] // 2 <= position
        index = last if is_recent else bisect_left(record, 2 * position)
        if index < 0 or record[index] // 2 != position:
            raise KeyError(position)
        return record[index] % 2 == 1

    def __iter__(self) -> Iterator[int]:
        return (entry // 2 for entry in self._record)

    def __len__(self) -> int:
        return len(self._record)


class Trials:
    """The supports and counterexamples of one version of a rule, since its test began.

    The public attributes are `held`, `missed`, `estimate` and `interval`.

    The rule is shown to hold more than `bar` of the time with an error of `alpha * portion`. It is
    refuted by holding less than `least`, which allows for misreads.
    """

    def __init__(
        self,
        bar: float,
        least: float,
        alpha: float,
        portion: float,
        record: Growing[int] | None = None,
    ) -> None:
        self.bar, self.least = bar, least
        self.held = self.missed = 0
        self.independent_held = self.independent_missed = 0
        self.repeats = 0
        """Verdicts that were no trials, because they only did the same thing again."""
        self.counts_repeats = False
        self.outcomes = Outcomes([] if record is None else record)
        self.shown_at: int | None = None
        self.drift = Drift(alpha)
        self._alpha, self._needed = alpha, -log(alpha * portion)

    @property
    def total(self) -> int:
        return self.held + self.missed

    @property
    def estimate(self) -> float | None:
        """The share of the trials in which the rule held."""
        return self.held / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """A confidence sequence for the chance. It is ever wrong with probability `alpha`."""
        return self.lower_bound, 1 - lower_bound(self.missed, self.held, self._alpha / 2)

    @property
    def lower_bound(self) -> float:
        return lower_bound(self.held, self.missed, self._alpha / 2)

    @property
    def is_shown(self) -> bool:
        return log_wealth(self.held, self.missed, self.bar) >= self._needed

    def is_refuted(self, *, strictly: bool) -> bool:
        """With an error of `alpha` or, `strictly`, of only this test's portion of it."""
        needed = self._needed if strictly else -log(self._alpha)
        return log_wealth(self.missed, self.held, 1 - self.least) >= needed

    @property
    def holds_unaided(self) -> bool:
        """Whether the trials that the rule did not shape, if any, reach the bar by themselves."""
        return self.independent_held * (1 - self.bar) >= self.independent_missed * self.bar

    def supports_wanted(self, most: int) -> int | None:
        """How many supports in a row would show it, unless that is more than `most`."""
        wanted = bisect_left(
            range(most + 1),
            self._needed,
            key=lambda more: log_wealth(self.held + more, self.missed, self.bar),
        )
        return None if wanted > most else wanted

    def add(
        self, position: int, held: bool, *, independent: bool, earlier: bool | None = None
    ) -> None:
        """`earlier` is how the very same thing first turned out, if it has been done before.

        Doing it again is no new trial, until that has once made a difference. Whether this one
        counts never depends on `held`, or the bets would be unfair.
        """
        if earlier is not None and not self.counts_repeats:
            self.counts_repeats = earlier != held
            self.repeats += 1
            return
        self.drift.add(position, held, self.held, self.missed)
        self.outcomes.add(position, held)
        self.held += held
        self.missed += not held
        self.independent_held += independent and held
        self.independent_missed += independent and not held
        if held and self.shown_at is None and self.is_shown:
            self.shown_at = position

    def snapshot(self) -> list[dict[str, Any]]:
        """All but the outcomes, as JSON data."""
        own = {name: v for name, v in vars(self).items() if name not in ("outcomes", "drift")}
        return [own, vars(self.drift)]

    def restore(self, snapshot: list[dict[str, Any]]) -> None:
        for part, values in zip((self, self.drift), snapshot, strict=True):
            vars(part).update(values)


class Drift:
    """Detects that a rule holds less often than it did (Shin, Ramdas and Rinaldo, 2024).

    At each trial new gamblers begin to bet on misses, against the best lower bound so far. Their
    stakes add up to 1, so a steady rule ever raises the alarm with probability at most `alpha`:
    half for the bound being wrong, and half for the bets.
    """

    def __init__(self, alpha: float) -> None:
        self.onset = -1
        """The position at which a change, if there was one, most likely began."""
        self.has_rung = False
        self._alpha = alpha
        self._baseline, self._next_bound = 0.0, 1.0
        self._wealth = [0.0] * len(BETS)
        self._streak = 0.0

    @property
    def is_suspected(self) -> bool:
        """A hint for searches and experiments, long before it is significant."""
        return self._streak >= _SUSPICIOUS

    def add(self, position: int, held: bool, held_before: int, missed_before: int) -> None:
        turn = held_before + missed_before
        if turn >= self._next_bound:
            bound = lower_bound(held_before, missed_before, self._alpha / 2)
            self._baseline, self._next_bound = max(self._baseline, bound), 1.05 * turn
        chance, stake = 1 - self._baseline, share(turn)
        self._wealth = [
            (wealth + weight * stake) * payoff(part, chance, not held)
            for wealth, (part, weight) in zip(self._wealth, BETS.items(), strict=True)
        ]
        self.has_rung |= sum(self._wealth) >= 2 / self._alpha
        if not self._streak:
            self.onset = position
        self._streak = max(0.0, self._streak + log(payoff(_WATCH, chance, not held)))
