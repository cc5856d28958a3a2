"""The few pieces of statistics behind the statistical gate.

The sequential tests are bets (Waudby-Smith and Ramdas, 2024). A gambler who doubts that a rule
holds only `chance` of the time stakes a fixed part of her wealth on each trial, at fair odds. If
she is wrong her wealth is a supermartingale, so by Ville's inequality it ever grows `n`-fold with
probability at most `1 / n`, however often anybody looks.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import exp, inf, lgamma, log, log2

_PARTS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)

BETS = {part: 0.75 / len(_PARTS) for part in _PARTS} | {1.0: 0.25}
"""How the first wealth is spread over gamblers, by the part that each stakes. Laws are common."""

_BISECTIONS = 14


def share(turn: int, among: int = 1) -> float:
    """The part of an error rate that goes to the `turn`-th test, from 0. They all add up to 1.

    Tests that begin together take their turns as one, and get equal parts.
    """
    return (1 / log2(turn + 2) - 1 / log2(turn + among + 2)) / among


def payoff(part: float, chance: float, won: bool) -> float:
    """What a fair bet of this part of it multiplies a wealth by."""
    return 1 - part + part * won / chance


def log_wealth(won: int, lost: int, chance: float) -> float:
    """The log of the e-value against the claim that each trial is won with at most this chance."""
    if chance <= 0:
        return inf if won else 0.0
    return _log_sum(
        log(weight) + won * log(payoff(part, chance, True)) + (lost and lost * log(1 - part))
        for part, weight in BETS.items()
        if part < 1 or not lost
    )


@lru_cache(maxsize=4096)
def lower_bound(won: int, lost: int, alpha: float) -> float:
    """A confidence sequence: the true chance is ever below it with probability at most `alpha`."""
    low, high = 0.0, won / (won + lost or 1)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if log_wealth(won, lost, middle) > -log(alpha) else (low, middle)
    return low


@lru_cache(maxsize=65536)
def fisher(won: int, lost: int, other_won: int, other_lost: int) -> float:
    """Fisher's exact test: how often luck alone puts at least this many wins in the first group."""
    draws = _log_choose(won + lost + other_won + other_lost, won + lost)
    return sum(
        exp(
            _log_choose(won + other_won, won + more)
            + _log_choose(lost + other_lost, lost - more)
            - draws
        )
        for more in range(min(lost, other_won) + 1)
    )


def binomial_tail(won: int, trials: int, chance: float) -> float:
    """The probability of at least this many wins, for a chance strictly between 0 and 1."""
    return sum(
        exp(_log_choose(trials, k) + k * log(chance) + (trials - k) * log(1 - chance))
        for k in range(won, trials + 1)
    )


@lru_cache(maxsize=65536)
def bits_to_state(won: int, lost: int) -> float:
    """The length of a sequence of trials in the Krichevsky-Trofimov code, which knows no chance."""
    return (
        lgamma(won + lost + 1) + 2 * lgamma(0.5) - lgamma(won + 0.5) - lgamma(lost + 0.5)
    ) / log(2)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _log_sum(logs: Iterable[float]) -> float:
    terms = list(logs)
    most = max(terms)
    return most + log(sum(exp(term - most) for term in terms))
