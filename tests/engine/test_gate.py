"""The count gate."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit import Gate, InputError
from rulekit.engine.gate import MAX_SUPPORTS, Evidence, Support
from tests.engine import reference


def evidence(gate, supports):
    """From triples of an episode, the values that its one variable took, and independence."""
    return Evidence(
        gate,
        (
            Support(position, str(episode), tuple((("X", x),) for x in values), independent)
            for position, (episode, values, independent) in enumerate(supports)
        ),
    )


def passes(gate, supports):
    return gate.admits(evidence(gate, supports).witnesses())


# Each word is a support: its episode, a letter for each binding, and `*` if it is dependent.
@pytest.mark.parametrize(
    ("supports", "expected"),
    [
        ("", False),
        ("1a", False),
        ("1a 2b", True),
        ("1a 1b", False),
        ("1a 2a", False),
        ("1ab", False),
        ("1a 2ab", True),
        ("1a 1b 2a", True),
        ("1a 2b*", True),
        ("1a* 2b*", False),
        ("1a 1b* 2a*", False),  # the independent one is no witness: it shares with both others
        ("1a* 2b* 1b 3c*", True),
    ],
)
def test_the_default_gate(supports, expected):
    triples = [(word[0], word[1:].rstrip("*"), "*" not in word) for word in supports.split()]
    assert passes(Gate(), triples) is expected


def test_the_case_that_is_complete_soonest_is_made():
    supports = [(1, "a", True), (1, "b", True), (2, "b", True), (3, "c", True)]
    assert [w.transition for w in evidence(Gate(), supports).witnesses()] == [0, 2]


def test_a_late_independent_support_is_not_crowded_out():
    crowd = [(n % 50, [n], False) for n in range(500)]
    assert not passes(Gate(), crowd)
    assert passes(Gate(), [*crowd, (0, [0], True)])


def test_the_largest_gate_counts_exactly():
    gate = Gate(MAX_SUPPORTS, 2)
    one_short = [(n % (MAX_SUPPORTS - 1), [n % 11], n % 3 == 0) for n in range(40)]
    assert not passes(gate, one_short)
    assert passes(gate, [*one_short, ("another", [0], False)])


def test_a_gate_that_asks_for_nothing_is_open():
    assert passes(Gate(0, 0), [])


@pytest.mark.parametrize("numbers", [(1, 2), (2, -1), (MAX_SUPPORTS + 1, 1), (2.0, 1), (2, True)])
def test_impossible_thresholds_are_refused(numbers):
    with pytest.raises(InputError):
        Gate(*numbers)


GATES = st.integers(1, 4).flatmap(lambda n: st.builds(Gate, st.just(n), st.integers(0, n)))
FEW = st.sampled_from([0, 0, 0, 1, 1, 2, 3, 4, 5])
SUPPORTS = st.tuples(FEW, st.lists(FEW, min_size=1, max_size=3, unique=True), st.booleans())


@settings(max_examples=250, derandomize=True, database=None, deadline=None)
@given(GATES, st.lists(SUPPORTS, max_size=14))
def test_the_gate_agrees_with_brute_force(gate, supports):
    witnesses = evidence(gate, supports).witnesses()
    assert reference.is_a_case([supports[witness.transition] for witness in witnesses])
    assert gate.admits(witnesses) == reference.passes(gate, supports)
