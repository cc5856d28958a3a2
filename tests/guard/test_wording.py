"""What a veto says, for each kind of condition."""

import pytest

from rulekit import Fact, State, parse_rules
from rulekit.guard import Guard
from rulekit.guard.reasons import Case

USER = {"user_id": "ann", "cards": ["visa", "gift"], "tier": "silver", "balance": 50}
BOOKING = {
    "user_id": "ann",
    "card": "amex",
    "amount": 80,
    "people": [{"age": 7}, {"age": 40, "name": "Bo"}],
    "address": {"country": "fr"},
}
UNLISTED = (
    "`cards` of ann does not include amex (it has gift, visa)",
    "argument `card` is one of gift, visa",
)
CALLS = {
    "if user_id(Call, U), card(Call, C), not cards(U, C)": UNLISTED,
    "requires user_id(Call, U), card(Call, C), cards(U, C)": UNLISTED,
    "if user_id(Call, U) requires tier(U, gold)": (
        "`tier` of ann is not gold (it is silver)",
        "`tier` of ann is gold",
    ),
    "if user_id(Call, U), amount(Call, A) requires balance(U, B), A * 2 <= B": (
        "argument `amount` (80) * 2 > `balance` of ann (50)",
        "argument `amount` * 2 <= `balance` of ann (50)",
    ),
    "if amount(Call, A), Total = A + 5, Total > 10": ("Total (85) > 10", "Total (85) <= 10"),
    "if count(people(Call, _)) > 1": (
        "the number of values in argument `people` (2) > 1",
        "the number of values in argument `people` <= 1",
    ),
    "if sum(A for people(Call, P), age(P, A)) > 10": (
        "sum(A for people(this call, P), age(P, A)) > 10",
        "sum(A for people(this call, P), age(P, A)) <= 10",
    ),
    "if people(Call, P), age(P, A), A < 18": (
        "argument `people[0].age` (7) < 18",
        "argument `people[0].age` >= 18",
    ),
    "requires reason(Call, R)": ("argument `reason` has no value", "argument `reason` has a value"),
    "if card(Call, C)": ("argument `card` is amex", "argument `card` has no value"),
    "if address(Call, country, fr)": (
        "argument `address.country` is fr",
        "argument `address.country` is not fr",
    ),
    "if user_id(Call, U) requires succeeded(verify, U)": (
        "verify has not succeeded for ann",
        "verify has succeeded for ann",
    ),
    "requires called(get_user), called(verify), called(log_in)": (
        "it is not so that verify has been called and log_in has been called",
        "verify has been called and log_in has been called",
    ),
    "if user_id(Call, U) requires known email(U, _)": (
        "`email` of ann is not known",
        "`email` of ann is known",
    ),
}


@pytest.mark.parametrize("conditions", CALLS)
def test_a_call_is_told_in_its_arguments(conditions):
    policy = parse_rules(f"policy p {{ when book(Call) {conditions} }}")
    with Guard(rules=policy, learn=False) as guard:
        guard.record(guard.check("get_user", {"user_id": "ann"}), USER)
        check = guard.check("book", BOOKING)
    (reason,) = check.reasons
    assert (reason.because[-1], *reason.remedies) == CALLS[conditions]
    assert "call_" not in check.message


@pytest.mark.parametrize(
    ("conditions", "remedies"),
    [
        ("if holding(Other)", ["not holding(_)"]),
        ("if heavy(Thing) unless strong", ["not heavy(box)", "strong"]),
        ("if holding(Key) requires fits(Key, Thing)", ["fits(key, box)"]),
        ("if weight(Thing, Kilos), Kilos > 5", ["Kilos (9) <= 5"]),
        ("", []),
    ],
)
def test_an_action_is_told_in_facts(conditions, remedies):
    case = Case(State.of(["holding(key)", "heavy(box)", "weight(box, 9)"]), Fact("take", ("box",)))
    with Guard(rules=parse_rules(f"policy p {{ when take(Thing) {conditions} }}")) as guard:
        (reason,) = guard.desk.check_case(guard.episode(), case).reasons
    assert list(reason.remedies) == remedies


def test_a_derived_condition_is_told_with_the_facts_beneath_it():
    rules = parse_rules("""
        derive modest(User) { if balance(User, 50), not tier(User, gold) }
        policy p { when book(Call) if user_id(Call, User), modest(User) }
    """)
    with Guard(rules=rules, learn=False) as guard:
        guard.record(guard.check("get_user", {"user_id": "ann"}), USER)
        (reason,) = guard.check("book", BOOKING).reasons
    assert reason.because[1:] == (
        "modest(ann)",
        "`balance` of ann is 50",
        "`tier` of ann is not gold",
    )
