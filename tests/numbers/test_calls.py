from random import Random

from rulekit import Beliefs, Gate
from rulekit.beliefs import repeats
from tests.calls.test_learning import conversation
from tests.numbers.logs import are


def found(answer, size, gate=None):
    """The search's committed rules for a tool, with two calls in each conversation."""
    draw, beliefs = Random(0), Beliefs(gate=gate)
    for n in range(size):
        exchanges = []
        for i in range(2):
            card = {"card_id": f"card_{n}_{i}", "age": draw.randint(1, 90)}
            call = {
                "card_id": card["card_id"],
                "amount": draw.randint(1, 1000),
                "ticket": 2 * n + i,
            }
            call["region"] = draw.choice(["east", "west", "north"])
            result = "paid" if answer(draw, card | call) else "Error: refused"
            exchanges += [("get_card", {"card_id": card["card_id"]}, card), ("pay", call, result)]
        beliefs.record(conversation(n, *exchanges))
    return [r for r in beliefs.committed().rules if beliefs[r.name].author != repeats.AUTHOR]


def test_an_amount_over_a_limit_is_refused():
    rules = found(lambda _, call: call["amount"] <= 500, 40)
    assert are(rules, 'pay(C) if amount(C, A), A > 500 then fails "refused"')


def test_a_field_gets_a_threshold():
    [law] = found(lambda _, call: call["age"] > 20, 60)
    assert [str(c) for c in law.conditions[1:]] == ["age(Card, Age)", "Age <= 20"]


def test_a_counter_gets_no_threshold():
    rules = found(lambda _, call: call["ticket"] < 30, 30)
    assert not any("ticket" in str(rule) for rule in rules)


def test_a_tool_is_flaky_under_a_condition():
    def answer(draw, call):
        return draw.random() > (0.85 if call["region"] == "east" else 0.03)

    rules = found(answer, 90, Gate(noise=0))
    assert are(rules, 'pay(C) if region(C, east) then fails "refused"')
    assert 0.75 < rules[0].chance.about < 0.95


def test_a_tool_that_fails_at_random_gets_no_rule():
    assert not found(lambda draw, _: draw.random() < 0.6, 40, Gate(noise=0))
