from decimal import Decimal

import pytest

from rulekit import Beliefs, Gate, Program
from rulekit.engine.narrowing import Past, narrow
from rulekit.engine.numbers.quantities import Sighting, is_serial
from rulekit.engine.numbers.rounding import roundest
from rulekit.engine.search.thresholds import bounds_in
from rulekit.language.rules import leaves
from tests.numbers.logs import are, heating, learned, log, rule

DECOMPOSES = "heat(X) if temperature(X, T), T > 100 then decomposed(X)"
GATES = pytest.mark.parametrize("gate", [None, Gate(noise=0)], ids=["count", "statistical"])


@pytest.mark.parametrize(
    ("near", "far", "expected"),
    [
        (97, 104, 100),
        (100, 104, 100),
        (-3, 8, 0),
        (41, 62, 50),
        (30, 250, 100),
        (250, 30, 200),
        (-41, -62, -50),
        (Decimal("0.071"), Decimal("0.078"), Decimal("0.075")),
        (Decimal("7.25"), Decimal("7.25"), Decimal("7.25")),
        (10**25 + 1, 10**25 + 3, 10**25 + 1),
    ],
)
def test_the_roundest_number_in_a_gap(near, far, expected):
    assert roundest(near, far) == expected


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([7, 8, 9, 10], True),
        ([5012, 5100, 5333], True),
        ([20, 40, 60, 80, 100], False),
        ([150, 31, 97], False),
        ([4, 9, 1, 7, 3, 8, 2, 6, 5], False),
    ],
)
def test_serial_numbers_are_told_by_their_values(numbers, expected):
    assert is_serial([Sighting(str(i), i, n) for i, n in enumerate(numbers)]) is expected


@GATES
def test_a_threshold_is_learned_among_other_numbers(gate):
    assert are(learned(log(heating, 120), gate=gate), DECOMPOSES)


def test_a_band_takes_two_thresholds():
    def sowing(draw, n):
        facts = [f"temp(s{n}, {(heat := draw.randint(0, 60))})"]
        return facts, f"sow(s{n})", facts + [f"grown(s{n})"] * (20 < heat <= 40)

    assert are(learned(log(sowing, 120)), "sow(S) if temp(S, T), T > 20, T <= 40 then grown(S)")


def test_an_argument_gets_a_threshold():
    def paying(draw, n):
        amount = Decimal(draw.randint(1, 99999)) / 100
        return [], f"pay(c{n}, {amount})", [], amount <= 500

    assert are(
        learned(log(paying, 100)),
        "pay(C, N) if N > 500 then fails",
        "pay(C, N) if N <= 500 then succeeds",
    )


@pytest.mark.parametrize(("name", "step"), [("badge", 1), ("order_id", 37)])
def test_a_serial_number_does_not_explain_a_change_in_the_world(name, step):
    def pushing(draw, n):
        facts = [f"{name}(d{n}, {step * n})"]
        return facts, f"push(d{n})", facts + [f"open(d{n})"] * (n < 30)

    beliefs = Beliefs()
    beliefs.add("rule opens { when push(D) then open(D) }")
    beliefs.record(log(pushing, 60))
    assert beliefs["opens"].status == "retired"
    assert not any(bounds_in(leaves(belief.rule.conditions)) for belief in beliefs)


@GATES
def test_an_audit_gains_the_threshold_and_no_other(gate):
    beliefs = Beliefs(learn=False, gate=gate)
    beliefs.add("rule decomposes { when heat(X) then decomposed(X) }")
    beliefs.record(log(heating, 150, seed=1))
    assert are(beliefs.committed().rules, DECOMPOSES)


def samples(*readings):
    def world(_, n):
        heat, mass = readings[n]
        facts = [f"temperature(s{n}, {heat})", f"mass(s{n}, {mass})"]
        return facts, f"heat(s{n})", facts + [f"decomposed(s{n})"] * (heat > 100)

    return log(world, len(readings))


def test_narrowing_finds_a_threshold_and_later_moves_it():
    hot, hotter, cold, warm = samples((130, 5), (180, 9), (20, 7), (95, 6))
    first = narrow(Program(), rule("heat(X) then decomposed(X)"), [hot, hotter], cold)
    assert ", ".join(map(str, first.added)) == "temperature(X, Temperature), Temperature > 100"
    loose = rule("heat(X) if temperature(X, T), 50 < T then decomposed(X)")
    assert are([narrow(Program(), loose, [hot, hotter], warm).rule], DECOMPOSES)


def test_a_threshold_that_accounts_for_the_whole_record_replaces_a_guess():
    uses = samples((130, 70), (20, 7), (180, 90), (150, 4), (60, 55))
    guess = rule("heat(X) if mass(X, M), M > 50 then decomposed(X)")
    past = Past(rule("heat(X) then decomposed(X)"), uses)
    assert are([narrow(Program(), guess, [uses[0], uses[2]], uses[-1], past).rule], DECOMPOSES)
