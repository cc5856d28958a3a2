"""A policy forbids what its author meant, and for no longer than they want."""

import pytest

from rulekit import InputError, parse_rules
from rulekit.cli import main
from tests.guard.shop import POLICY, RULE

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
