"""The sequential tests, against exact sums over every path that a rule's trials could take."""

from collections import Counter
from math import comb, exp, isclose, log
from random import Random

import pytest

from rulekit.engine.statistics import (
    binomial_tail,
    bits_to_state,
    fisher,
    log_wealth,
    lower_bound,
    share,
)
from rulekit.engine.trials import Trials


def chance_of_ever(stops, chance, length):
    """The exact probability that `stops(won, lost)` is true at some look."""
    going, stopped = {0: 1.0}, 0.0
    for turn in range(1, length + 1):
        onward = Counter()
        for won, probability in going.items():
            onward[won + 1] += probability * chance
            onward[won] += probability * (1 - chance)
        going = {won: p for won, p in onward.items() if not stops(won, turn - won)}
        stopped += sum(p for won, p in onward.items() if won not in going)
    return stopped


def tried(script, bar=0.6, portion=1):
    trials = Trials(bar, bar, 0.05, portion)
    for position, letter in enumerate(script):
        trials.add(position, letter == "+", independent=True)
    return trials


@pytest.mark.parametrize("chance", [0.3, 0.6, 0.9])
def test_the_bets_are_fair(chance):
    paths = ((comb(30, won) * chance**won * (1 - chance) ** (30 - won), won) for won in range(31))
    assert isclose(sum(p * exp(log_wealth(won, 30 - won, chance)) for p, won in paths), 1)


@pytest.mark.parametrize("bar", [0.6, 0.8])
def test_looking_after_every_trial_spends_alpha_and_no_more(bar):
    error = chance_of_ever(lambda won, lost: log_wealth(won, lost, bar) >= log(20), bar, 150)
    assert 0.01 < error <= 0.05


def test_a_lower_bound_is_seldom_ever_wrong():
    assert 0.005 < chance_of_ever(lambda *n: lower_bound(*n, 0.05) > 0.7, 0.7, 60) <= 0.05


def test_the_shares_of_all_tests_add_up_to_less_than_one():
    assert 0.9 < sum(map(share, range(10_000))) < 1
    assert isclose(5 * share(3, among=5), sum(map(share, range(3, 8))))


def test_the_small_sums_match_known_values():
    assert isclose(fisher(4, 0, 0, 4), 1 / 70)  # the lady tasting tea
    assert isclose(fisher(3, 1, 1, 3), 17 / 70)
    assert isclose(binomial_tail(8, 10, 0.5), 56 / 1024)
    assert isclose(sum(comb(9, k) * 2 ** -bits_to_state(k, 9 - k) for k in range(10)), 1)


def test_a_smaller_portion_of_alpha_takes_more_support():
    wanted = [tried("", portion=portion).supports_wanted(100) for portion in (1, 0.01)]
    assert wanted[0] < wanted[1]
    assert tried("+" * wanted[1], portion=0.01).is_shown
    assert not tried("+" * (wanted[1] - 1), portion=0.01).is_shown
    assert tried("-" * 500).supports_wanted(100) is None


def test_the_interval_closes_in_on_the_estimate():
    (low, high), (lower, higher) = tried("++++-" * 100).interval, tried("++++-" * 10).interval
    assert lower < low < 0.8 < high < higher


def test_a_repeat_counts_only_once_repeats_have_differed():
    trials = Trials(0.6, 0.6, 0.05, 1)
    for position, held in enumerate([True] * 20 + [False, True, True]):
        trials.add(position, held, independent=True, earlier=True if position else None)
    assert trials.outcomes == {0: True, 21: True, 22: True}


def test_a_change_is_seen_and_dated_however_long_the_good_run():
    trials = tried("+++++++++-" * 100 + "+" * 9 + "-" * 12)
    assert trials.is_shown  # the whole record still looks fine
    assert trials.drift.has_rung
    assert trials.drift.onset == 1009


def test_a_steady_rule_seldom_raises_the_alarm():
    random = Random(0)
    scripts = ("".join(random.choices("+-", (85, 15), k=300)) for _ in range(60))
    assert sum(tried(script).drift.has_rung for script in scripts) <= 3
