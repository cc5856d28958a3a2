"""A policy forbids what its author meant, and for no longer than they want."""

import functools

import pytest

from rulekit import InputError, parse_rules
from rulekit.cli import main
from rulekit.guard import Mapping, Vetoed
from tests.guard.shop import POLICY, RULE, steps

LARGE = ("refund", {"amount": 500})


def test_a_deleted_policy_is_pointed_out_and_can_be_withdrawn(guarded, caplog):
    running = guarded(rules=POLICY)
    assert not caplog.text
    guard = guarded(rules=RULE)
    assert "policy small_refunds is not in the rules" in caplog.text
    assert not guard.check(*LARGE).is_allowed
    with pytest.raises(InputError, match="did you mean `small_refunds`"):
        guard.withdraw_policy("small_refund")
    guard.withdraw_policy("small_refunds")
    assert all(each.check(*LARGE).is_allowed for each in (guard, running, guarded()))
    assert not guarded(rules=POLICY).check(*LARGE).is_allowed


def test_the_command_withdraws_all_or_nothing(guarded, ledger, capsys):
    guard = guarded(rules=POLICY)
    command = ["mcp", "--withdraw-policy=small_refunds"]
    assert main(command) == 2
    assert main([*command, f"--ledger={ledger}", "--withdraw-policy=other"]) == 2
    assert not guard.check(*LARGE).is_allowed
    assert main([*command, f"--ledger={ledger}"]) == 0
    assert capsys.readouterr().out == "No longer in force: small_refunds.\n"
    assert guard.check(*LARGE).is_allowed


def test_a_deleted_derivation_excuses_nothing(guarded):
    def allowed(*friends):
        ways = "".join(f"derive friend(Call) {{ if to(Call, {name}) }}" for name in friends)
        guard = guarded(rules=parse_rules(ways + "policy p { when send(C) requires friend(C) }"))
        return [name for name in ("ann", "bob") if guard.check("send", {"to": name}).is_allowed]

    for friends in (["ann"], ["bob"], ["ann", "bob"], ["ann"]):
        assert allowed(*friends) == friends


def test_a_default_argument_does_not_slip_through(guarded):
    guard = guarded(rules=POLICY)
    refund = guard.tool(lambda order_id, amount=500: "done", name="refund")
    with pytest.raises(Vetoed, match=r"argument `amount` \(500\) > 100"):
        refund("W1")
    assert refund("W1", 5) == "done"
    assert not guard.check("refund", {}, defaults={"amount": 500}).is_allowed


def test_an_empty_default_is_no_argument_and_no_default_is_recorded(guarded):
    guard = guarded(rules=parse_rules("policy p { when buy(Call) if coupon(Call, _) }"))
    for nothing in (None, "", object()):
        assert guard.tool(lambda coupon=nothing, speed="slow": "done", name="buy")() == "done"
    assert not any(fact.name == "speed" for step in steps(guard) for fact in step.before.true)


@pytest.mark.parametrize(
    "policy",
    [
        str(POLICY),
        "policy p { when refund(C) if sum(A for amount(C, A)) > 100 }",
        "derive due(C, A) { if amount(C, A) } policy p { when refund(C) if due(C, A), A > 100 }",
    ],
)
def test_a_number_in_quotes_is_still_an_amount(guarded, policy):
    guard = guarded(rules=parse_rules(policy))
    amounts = ["500", " 100.5", "1e3", "1_000", "100", "-500", "many"]
    vetoed = [a for a in amounts if not guard.check("refund", {"amount": a}).is_allowed]
    assert vetoed == amounts[:4]


def test_an_id_of_digits_stays_text(guarded):
    policy = "policy p { when refund(C) if order_id(C, O) requires known status(O, _) }"
    guard = guarded(rules=parse_rules(f"{policy}{POLICY}"))
    guard.record(guard.check("get_order", {"order_id": "7"}), {"status": "new"})
    assert guard.check("refund", {"order_id": "7", "amount": "5"}).is_allowed


def test_a_function_whose_decorator_supplies_an_argument_is_guarded(guarded):
    def refund(database, order_id, amount):
        return "done"

    guard = guarded(rules=POLICY)
    tool = guard.tool(functools.wraps(refund)(lambda *args, **kw: refund("db", *args, **kw)))
    for call in (lambda: tool("W1", 500), lambda: tool("W1", amount=500)):
        with pytest.raises(Vetoed):
            call()
    assert tool(order_id="W1", amount=5) == tool("W1", 5) == "done"
    first, second = steps(guard)
    assert first.action == second.action


@pytest.mark.parametrize(
    ("body", "mapping", "warning"),
    [
        ("sendMail(C)", {}, "whose action is `send_mail(Call)`"),
        ("send_mail(To, Key)", {}, "whose action is `send_mail(Call)`"),
        ("send_mail(C) if toAddress(C, x)", {}, "is spelt `to_address`"),
        ("send_mail(C) if to_adress(C, x)", {}, "did you mean `to_address`"),
        ("send_mail(To) if blocked(To)", {}, "it has no argument `blocked`"),
        ("send_mail(C)", {"ignore_tools": ("send_*",)}, "which the mapping ignores"),
        ("send_mail(C) if to_address(C, x)", {"omit": ("to_*",)}, "omits `to_address`"),
        ("send_mail(C) if api_key(C, x)", {}, "`api_key` is redacted"),
        ("send_mail(C) if to_address(C, To), blocked(To), api_key(C, _)", {}, None),
    ],
)
def test_a_policy_that_cannot_work_is_pointed_out_once(guarded, caplog, body, mapping, warning):
    guard = guarded(rules=parse_rules(f"policy p {{ when {body} }}"), mapping=Mapping(**mapping))
    tool = guard.tool(lambda to_address, api_key: "sent", name="sendMail")
    assert tool("x", "x") == tool("x", "x") == "sent"
    assert [warning in message for message in caplog.messages] == [True] * bool(warning)
