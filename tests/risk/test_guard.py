"""The guard's retries of marked tools, and its vetoes by chance."""

import asyncio
import json
import sys
import threading

import gymnasium
import pytest

from rulekit import Gate, InputError, parse_rules
from rulekit.guard import Guard
from tests.guard.shop import RULE, Shop, purposes
from tests.guard.test_gym import DOWN, FALLS, RIGHT, UP, cliff, fall_twice, walk


def shop_of(guarded, **options):
    """A shop whose rule has just been committed."""
    shop = Shop(guarded(**{"rules": RULE, "retry_every": 2} | options))
    assert shop.visits(2) == ["failed"] * 2
    return shop


def test_retries_stop_when_the_budget_does_and_guards_share_it(guarded):
    options = {"costs": {"Refund": 2}, "budget": 5}
    assert shop_of(guarded, **options).visits(2) == ["vetoed", "failed"]
    other = Shop(guarded(retry_every=2, **options))
    assert other.visits(5) == ["vetoed", "failed", "vetoed", "vetoed", "vetoed"]
    assert other.visit("pending") == "refunded"
    assert (other.guard.risk().spent, other.guard.risk().left) == (4, 1)


@pytest.mark.parametrize("name", ["*", "refund,ship", ""])
def test_a_mark_that_can_name_no_tool(name):
    for marks in ({"irreversible": [name]}, {"costs": {name: 1}}):
        with pytest.raises(InputError, match="one tool in full"):
            Guard(**marks)


def test_with_nobody_to_ask_the_veto_stands(guarded, ledger):
    shop = shop_of(guarded, irreversible=["refund"])
    assert shop.visits(6) == ["vetoed"] * 6
    assert [request.fault for request in shop.guard.risk().requests] == ["there was nobody to ask"]
    assert purposes(ledger) == ["veto"] * 6


def test_the_person_sees_the_call_and_keeps_nobody_waiting(guarded, ledger):
    seen = []

    def approve(request):
        other = threading.Thread(target=lambda: seen.append(shop.visit("pending")))
        other.start()
        other.join()
        seen.append((request.action, request.rules, guarded().risk().requests[0].fault))
        return True

    shop = shop_of(guarded, irreversible=["refund"], approve=approve)
    assert shop.visit() == "vetoed"
    with shop.guard.episode():
        order = shop.get_order(shop.order())["order_id"]
        check = shop.guard.check("refund", {"order_id": order, "amount": 2.5, "password": "hush"})
    assert check.retried == ("too_late",)
    other, (action, rules, meanwhile) = seen
    assert (other, rules, meanwhile) == ("refunded", ("too_late",), "no answer came")
    assert action.startswith(f'refund(amount=2.5, order_id="{order}"')
    assert "hush" not in action
    assert purposes(ledger) == ["veto", "experiment"]


@pytest.mark.parametrize("answer", [True, False])
def test_an_async_check_asks_outside_the_event_loop(guarded, answer):
    def approve(request):
        return threading.current_thread() is not threading.main_thread() and answer

    shop = shop_of(guarded, irreversible=["refund"], approve=approve, retry_every=1)
    with shop.guard.episode():
        order = shop.get_order(shop.order())["order_id"]
        assert asyncio.run(shop.guard.acheck("refund", {"order_id": order})).is_allowed is answer


def test_a_fault_lets_no_marked_retry_through(guarded, fill_the_disk):
    def approve(request):
        fill_the_disk()
        return True

    shop = shop_of(guarded, irreversible=["refund"], approve=approve, retry_every=1)
    with shop.guard.episode():
        order = shop.get_order(shop.order())["order_id"]
        assert [shop.attempt(order) for _ in range(2)] == ["vetoed"] * 2


def test_nor_does_closing_the_guard(guarded):
    options = {"irreversible": ["refund"], "retry_every": 1}
    shop = shop_of(guarded, approve=lambda request: shop.guard.close() or False, **options)
    assert shop.visit() == "vetoed"


@pytest.mark.parametrize("answer", [True, False])
def test_nor_does_a_fault_in_the_second_look_and_the_answer_is_kept(guarded, monkeypatch, answer):
    def approve(request):
        monkeypatch.setattr("rulekit.guard.referee.predict_each", lambda *_: 1 / 0)
        return answer

    shop = shop_of(guarded, irreversible=["refund"], approve=approve, retry_every=1)
    assert shop.visit() == "vetoed"
    assert [(r.is_granted, r.fault) for r in shop.guard.risk().requests] == [(answer, None)]


def test_a_no_stands_although_the_rule_fell_meanwhile(guarded):
    def approve(request):
        other = Shop(guarded(retry_every=1))
        other.is_strict = False
        assert other.visits(3) == ["refunded"] * 3
        return False

    shop = shop_of(guarded, irreversible=["refund"], approve=approve, retry_every=1)
    assert (shop.visit(), shop.runs) == ("vetoed", 2)
    assert [(r.is_granted, r.fault) for r in shop.guard.risk().requests] == [(False, None)]


class TestGymnasium:
    def test_a_retry_is_paid_for_when_it_is_taken(self, guarded):
        guard = guarded(rules=FALLS, retry_every=1, costs={"go": 1}, budget=1)
        fall_twice(env := cliff(guard))
        assert walk(env, UP, RIGHT)["action_mask"][DOWN]
        assert env.check(DOWN).retried
        assert guard.risk().spent == 0
        env.step(DOWN)
        assert not walk(env, UP, RIGHT)["action_mask"][DOWN]
        assert guard.risk().spent == 1

    def test_a_yes_keeps_one_retry_open_until_it_is_taken(self, guarded):
        fall_twice(cliff(guarded(rules=FALLS, retry_every=0)))
        answers = iter([True, False, True, False])
        guard = guarded(retry_every=1, irreversible=["go"], approve=lambda _: next(answers))
        env = cliff(guard)
        assert walk(env)["action_mask"][RIGHT]
        assert env.step(DOWN)[-1]["action_mask"][RIGHT]
        assert not env.step(RIGHT)[-1]["action_mask"][RIGHT]
        risk = guard.risk()
        assert (risk.irreversible, len(risk.requests), risk.refused) == (1, 2, 1)

    def test_a_step_that_raises_has_been_paid_for_and_has_used_its_yes(self, guarded, monkeypatch):
        fall_twice(cliff(guarded(rules=FALLS, retry_every=0)))
        answers = iter([True, False])
        marks = {"irreversible": ["go"], "costs": {"go": 1}, "budget": 5}
        env = cliff(guard := guarded(retry_every=1, approve=lambda _: next(answers), **marks))
        assert walk(env)["action_mask"][RIGHT]
        monkeypatch.setattr(env.env, "step", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            env.step(RIGHT)
        assert not env.check(RIGHT).is_allowed
        assert (guard.risk().spent, guard.risk().refused) == (1, 1)

    def test_nobody_is_asked_once_the_episode_is_over(self, guarded):
        fall_twice(cliff(guarded(rules=FALLS, retry_every=0)))
        env = cliff(guard := guarded(retry_every=1, irreversible=["go"], approve=lambda _: True))
        env.env = gymnasium.wrappers.TimeLimit(env.env, 1)
        walk(env, RIGHT)
        assert len(guard.risk().requests) == guard.risk().irreversible == 1

    def test_with_nothing_else_left_it_still_needs_a_yes(self, guarded):
        rules = parse_rules("rule stuck { when go(Way) then fails }")
        guard = guarded(rules=rules, irreversible=["go"], gate=Gate(0, 0))
        assert not walk(cliff(guard))["action_mask"].any()
        assert guard.risk().refused == 1


class TestChance:
    def committed(self, guarded, **options):
        shop = Shop(guarded(**{"rules": RULE, "retry_every": 3} | options))
        failures = next(n for n in range(60) if shop.visit() == "vetoed")
        assert failures > 2
        return shop

    def test_a_veto_gives_the_chance_and_outlasts_one_miss(self, guarded):
        shop = self.committed(guarded, gate=Gate(noise=0))
        shop.is_strict = False
        assert shop.visits(2) == ["vetoed", "refunded"]
        shop.is_strict = True
        assert shop.visits(2) == ["failed", "vetoed"]
        (reason,) = shop.veto.check.reasons
        assert 0.8 < reason.chance < 1
        assert f"to fail, with a chance of about {reason.chance:.0%}." in str(shop.veto)
        assert "wrong 1 time; its chance is between" in reason.evidence

    def test_a_lifted_restriction_is_noticed(self, guarded):
        shop = self.committed(guarded, gate=Gate(noise=0))
        shop.is_strict = False
        assert shop.visits(25)[1:] == ["refunded"] * 24
        assert shop.guard.rules()[0].status != "committed"

    def test_a_stated_chance_under_the_count_gate(self, guarded):
        rules = parse_rules(str(RULE).replace("fails", "fails chance >= 0.7"))
        assert "with a chance of about" in str(self.committed(guarded, rules=rules).veto)

    def test_a_gate_is_a_gate(self):
        with pytest.raises(InputError, match="Gate"):
            Guard(gate=0.05)


def test_the_server_takes_the_same_options(guarded, ledger):
    mcp = pytest.importorskip("mcp")
    TestChance().committed(guarded, gate=Gate(noise=0.01))
    options = f"--ledger={ledger}", "--noise=0.01", "--retry-every=1", "--cost=refund=2"
    command = ["-m", "rulekit", "mcp", "--no-learn", "--budget=3", *options]
    call = {"arguments": {"order_id": "X1"}}

    async def session():
        server = mcp.StdioServerParameters(command=sys.executable, args=command)
        async with mcp.Client(server, read_timeout_seconds=120) as client:
            shown = {"tool": "get_order", "result": json.dumps({"status": "delivered"})}
            await client.call_tool("record_call", call | shown)
            asks = [await client.call_tool("check_call", call | {"tool": "refund"}) for _ in "12"]
            return [each.structured_content for each in asks]

    retry, veto = asyncio.run(session())
    assert (retry["retried"], veto["decision"]) == (["too_late"], "veto")
    assert veto["reasons"][0]["chance"] == 1
