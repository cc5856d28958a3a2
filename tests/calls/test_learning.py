from dataclasses import replace

import pytest

from rulekit import Beliefs, Transition, parse_rules
from rulekit.engine.prediction import predict_each
from rulekit.exchange.calls.call import Call, Reply
from rulekit.exchange.calls.conversation import Conversation
from rulekit.exchange.calls.mapping import Mapping
from rulekit.language.subsumption import equivalent
from tests.calls import shop


@pytest.fixture(scope="module")
def learned():
    beliefs = Beliefs()
    beliefs.record(shop.log(range(30)))
    return beliefs.committed()


@pytest.mark.parametrize(
    "law",
    [
        "cancel_order(C) if order_id(C, O), status(O, S), S != pending"
        ' then fails "order _ is not pending"',
        "cancel_order(C) if order_id(C, O), status(O, pending) then status(O, cancelled)",
        'deliver(C) if not phone(C, _) then fails "a phone number is needed"',
        'deliver(C) if date(C, D), today(T), D < T then fails "_ is in the past"',
        'move(C) if not succeeded(verify) then fails "verify the user first"',
        "move(C) if user_id(C, U), city(C, To), succeeded(verify) then city(U, To)",
        'pay(C) if card_id(C, K), user_id(C, U), not cards(U, K) then fails "no card _"',
        "pay(C) if amount(C, A), card_id(C, K), balance(K, B), A > B"
        ' then fails "the balance is too low"',
        "track(C) if failed_before then fails",
    ],
)
def test_the_laws_of_a_shop_are_learned(learned, law):
    [expected] = parse_rules(f"rule law {{ when {law} }}").rules
    assert any(equivalent(rule, expected) for rule in learned.rules)


def test_no_call_that_works_is_expected_to_fail(learned):
    log = shop.log(range(100, 130))
    expected = predict_each(learned, [(step.before, step.action) for step in log])
    for step, prediction in zip(log, expected, strict=True):
        if step.ok or step.action.name != "track":
            assert (prediction.ok is False) == (step.ok is False), step.action


def test_repeats_of_one_task_commit_nothing():
    beliefs = Beliefs()
    beliefs.record(replace(step, group="one") for step in shop.log(range(10)))
    assert list(beliefs)
    assert not beliefs.committed().rules


def conversation(episode, *exchanges):
    talk = Conversation(Mapping())
    for step, (tool, arguments, result) in enumerate(exchanges):
        pending = talk.ask(Call(tool, arguments))
        answer = talk.answer(pending, Reply(result))
        yield Transition(episode, step, pending.before, pending.action, *answer)


def test_a_flaky_tool_loses_the_repeat_hypothesis():
    beliefs = Beliefs()
    for n in range(6):
        call = "fetch", {"page": n}
        beliefs.record(conversation(n, (*call, "Error: try again"), (*call, "fine")))
    assert beliefs["fetch_fails_again"].status == "retired"


def test_a_law_may_rest_on_what_a_tool_without_arguments_said():
    beliefs = Beliefs()
    for n in range(12):
        is_down = n % 3 == 0
        health = "health", {}, {"mode": "maintenance" if is_down else "normal"}
        deploy = "deploy", {"build": n}, "Error: closed" if is_down else "done"
        beliefs.record(conversation(n, health, deploy))
    [rule] = beliefs.committed().rules
    assert "mode(health, " in str(rule)


def test_a_tool_that_never_works_gets_a_rule_without_conditions():
    beliefs = Beliefs()
    for n in range(5):
        beliefs.record(conversation(n, ("print", {"page": n}, "Error: no such tool")))
    assert [rule.conditions for rule in beliefs.committed().rules] == [()]
