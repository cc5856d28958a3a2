from decimal import Decimal

import pytest

from benchmarks.number_worlds import World
from benchmarks.numbers import FOUND, score
from rulekit import Beliefs, Gate, predict
from rulekit.language.rules import Moves
from tests.numbers.logs import are, learned, log

GATES = pytest.mark.parametrize("gate", [None, Gate(noise=0)], ids=["count", "statistical"])


def clock(draw, n):
    time = draw.randint(0, 50)
    return [f"clock({time})"], "tick", [f"clock({time + 1})"]


def stove(draw, n):
    heat, power, is_lit = draw.randint(10, 90), draw.randint(1, 9), draw.random() < 0.6
    facts = [f"on(p{n}, s{n})", f"power(s{n}, {power})", f"power(t{n}, {draw.randint(1, 9)})"]
    facts += [f"lit(s{n})"] * is_lit + [f"lit(t{n})"] * (draw.random() < 0.5)
    after = heat + 2 * power * is_lit
    return [*facts, f"temp(p{n}, {heat})"], f"heat(p{n})", [*facts, f"temp(p{n}, {after})"]


def shopping(draw, n):
    cash, price, count = draw.randint(500, 900), Decimal(draw.randint(100, 999)) / 100, n % 9 + 1
    facts = [f"price(i{n}, {price})"]
    return (
        [*facts, f"cash({cash})"],
        f"buy(i{n}, {count})",
        [*facts, f"cash({cash - price * count})"],
    )


def batteries(draw, n):
    cells = [(f"b{n}_{i}", draw.randint(10, 99), draw.random() < 0.5) for i in range(3)]
    facts = [f"running({name})" for name, _, is_on in cells if is_on]
    before = [f"charge({name}, {charge})" for name, charge, _ in cells]
    after = [f"charge({name}, {charge - 2 * is_on})" for name, charge, is_on in cells]
    return facts + before, "tick", facts + after


def tank(draw, n):
    level, more = draw.randint(0, 99), draw.randint(1, 40)
    return (
        [f"level(t{n}, {level})"],
        f"fill(t{n}, {more})",
        [f"level(t{n}, {min(100, level + more)})"],
    )


def bank(draw, n):
    left, theirs, due = (Decimal(draw.randint(1, 99999)) / 100 for _ in range(3))
    paid = due * (due <= left)
    before = [f"balance(a{n}, {left})", f"balance(b{n}, {theirs})"]
    after = [f"balance(a{n}, {left - paid})", f"balance(b{n}, {theirs + paid})"]
    return before, f"send(a{n}, b{n}, {due})", after


def dial(draw, n):
    old, new = draw.sample(range(10, 30), 2)
    return [f"target(hall, {old})"], f"set(hall, {new})", [f"target(hall, {new})"]


def cooling(draw, n):
    heat, room = round(draw.uniform(30, 100), 1), round(draw.uniform(0, 25), 1)
    after = round(heat + 0.1 * (room - heat) + draw.gauss(0, 0.1), 2)
    facts = [f"room({room})"]
    return [*facts, f"temp(c{n}, {heat})"], f"wait(c{n})", [*facts, f"temp(c{n}, {after})"]


@GATES
@pytest.mark.parametrize(
    ("world", "law"),
    [
        (clock, "tick if clock(T) then clock(_) rises by 1"),
        (stove, "heat(P) if on(P, S), lit(S), power(S, W) then temp(P, _) rises by 2 * W"),
        (shopping, "buy(I, N) if price(I, P) then cash(_) falls by N * P"),
        (batteries, "tick if running(B) then charge(B, _) falls by 2"),
        (dial, "set(Room, N) then target(Room, _) becomes N"),
    ],
)
def test_an_exact_law_is_learned_with_its_conditions(world, law, gate):
    assert are(learned(log(world, 70), gate=gate), law)


@GATES
def test_one_transfer_moves_two_balances_if_the_amount_is_covered(gate):
    covered = "send(A, B, N) if balance(A, Left), N <= Left then"
    assert are(
        learned(log(bank, 100), gate=gate),
        f"{covered} balance(A, _) falls by N",
        f"{covered} balance(B, _) rises by N",
    )


def test_a_capacity_is_a_threshold_on_a_sum():
    assert are(
        learned(log(tank, 120)),
        "fill(T, N) if level(T, L), L + N <= 100 then level(T, _) rises by N",
        "fill(T, N) if level(T, L), L + N > 100 then level(T, _) becomes 100",
    )


def test_a_law_with_errors_gets_round_slopes_and_a_tolerance_with_a_margin():
    [law] = learned(log(cooling, 120))
    [shift] = law.shifts
    assert str(shift.amount) == "0.9 * Temp + 0.1 * Room"
    assert 0.35 < shift.within < 0.8


def test_a_log_computed_in_floats_gets_a_tolerance_that_small():
    def paying(draw, n):
        left, due = draw.uniform(100, 1000), draw.uniform(0, 50)
        return [f"balance(c{n}, {left})"], f"pay(c{n}, {due})", [f"balance(c{n}, {left - due})"]

    [[shift]] = (law.shifts for law in learned(log(paying, 60)))
    assert shift.moves is Moves.FALLS
    assert 0 < shift.within < 1e-6


def test_a_vocabulary_names_the_variables():
    vocabulary = """type pot  type stove  action heat(pot)
        fluent on(pot, stove)  fluent lit(stove)
        fluent power(stove, one number)  fluent temp(pot, one number)"""
    [law] = learned(log(stove, 60), vocabulary)
    assert (law.name, str(law.shifts[0])) == ("heat_raises_temp", "temp(Pot, _) rises by 2 * Power")


def test_a_direction_stands_in_for_a_changed_law_until_the_new_one_is_committed():
    def heating(draw, n):
        heat = draw.randint(10, 90)
        return [f"temp(p{n}, {heat})"], f"heat(p{n})", [f"temp(p{n}, {heat + (4, 10)[n < 40]})"]

    steps, beliefs = log(heating, 60), Beliefs()
    beliefs.record(steps[:43])
    assert are(beliefs.committed().rules, "heat(P) then temp(P, _) rises")
    beliefs.record(steps[43:])
    assert are(beliefs.committed().rules, "heat(P) then temp(P, _) rises by 4")
    assert list(map(str, predict(beliefs.committed(), ["temp(p, 5)"], "heat(p)").add)) == [
        "temp(p, 9)"
    ]


def test_a_direction_that_a_person_wrote_does_not_end_the_search():
    rules = learned(log(clock, 20), "rule on { when tick if clock(T) then clock(_) rises }")
    assert are(rules[1:], "tick if clock(T) then clock(_) rises by 1")


def test_a_live_agent_foresees_a_number_after_a_few_episodes():
    beliefs = Beliefs()
    for n, (left, due) in enumerate([(90, 35), (412, 77), (60, 12), (305, 140), (18, 7)]):
        episode = beliefs.episode(n, [f"balance(c{n}, {left})"])
        episode.record(f"pay(c{n}, {due})", [f"balance(c{n}, {left - due})"])
    expected = beliefs.episode("next", ["balance(c, 50)"]).predict("pay(c, 0.25)")
    assert list(map(str, expected.add)) == ["balance(c, 49.75)"]


def test_a_law_that_holds_by_chance_is_learned_with_that_chance():
    def paying(draw, n):
        left, due = draw.randint(100, 999), draw.randint(1, 90)
        after = left - due * (draw.random() < 0.85)
        return [f"balance(c{n}, {left})"], f"pay(c{n}, {due})", [f"balance(c{n}, {after})"]

    rules = learned(log(paying, 120), gate=Gate(noise=0))
    assert are(rules, "pay(C, N) then balance(C, _) falls by N")
    assert 0.75 < rules[0].chance.about < 0.95


def test_numbers_that_name_things_do_not_move():
    def walking(draw, n):
        here, there = draw.sample(range(1, 6), 2)
        rooms = [f"room({i})" for i in range(1, 6)]
        return [*rooms, f"at({here})"], f"go({there})", [*rooms, f"at({there})"]

    rules = learned(log(walking, 30))
    assert rules
    assert not any(rule.shifts for rule in rules)


def test_numbers_too_large_to_compute_with_get_no_law():
    def growing(draw, n):
        return [f"mass(s{n}, {n + 1}e999)"], f"grow(s{n}, 1e-999)", [f"mass(s{n}, {n + 2}e999)"]

    assert not any(rule.shifts for rule in learned(log(growing, 8)))


@pytest.mark.parametrize("kind", ["transfer", "noisy step"])
def test_a_generated_world_is_predicted_among_its_bystanders(kind):
    assert score(World.generate(kind, 1000), Gate()).right >= FOUND


def test_a_number_that_is_drawn_afresh_gets_no_rule():
    def shaking(draw, n):
        old, new = draw.sample(range(200), 2)
        return [f"face(d{n}, {old})"], f"shake(d{n}, {draw.randint(1, 99)})", [f"face(d{n}, {new})"]

    assert not learned(log(shaking, 100))
