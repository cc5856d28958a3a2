"""A guarded function behaves as the function does, whatever it takes, returns and raises."""

import asyncio
import copy
import enum
import inspect
import pickle
from collections import namedtuple
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import PurePosixPath
from types import SimpleNamespace

import numpy as np
import pytest

from rulekit import InputError, RunError
from rulekit.guard import Vetoed
from rulekit.guard.replies import MAX_VALUES, plain
from tests.guard.shop import POLICY, RULE, Shop, steps


def facts(step):
    return {str(fact).replace(str(step.action.args[0]), "call") for fact in step.after.true}


def test_the_signature_and_the_docstring_stay(guarded):
    def refund(order_id: str, *, amount: int = 1) -> str:
        """Refund an order."""

    async def fetch(url: str) -> bytes: ...

    guard = guarded()
    for function in (refund, fetch):
        for tool in (guard.tool(function), guard.tool(on_veto=str)(function)):
            assert (tool.__name__, tool.__doc__) == (function.__name__, function.__doc__)
            assert inspect.signature(tool) == inspect.signature(function)
            assert inspect.iscoroutinefunction(tool) == (function is fetch)
    assert copy.deepcopy(guard) is guard
    with pytest.raises(InputError, match="name="):
        guard.tool(partial(refund, "W1"))


def test_a_call_is_the_same_however_its_arguments_are_passed(guarded):
    guard = guarded()

    class Desk:
        @guard.tool
        def send(self, to, urgent=False, **headers):
            return to

    assert Desk().send("ann", subject="hi") == Desk().send(subject="hi", to="ann") == "ann"
    guard.record(guard.check("send", '{"subject": "hi", "to": "ann"}'), "ann")
    with pytest.raises(TypeError, match="missing 1 required"):
        Desk().send()
    assert len(steps(guard)) == 3
    assert len({step.action for step in steps(guard)}) == 1


def test_a_veto_may_be_returned_or_pickled(guarded):
    guard = guarded(rules=POLICY)

    async def refund(amount): ...

    async def told(check):
        return check.message

    assert asyncio.run(guard.tool(refund, on_veto=told)(500)).startswith("Vetoed")
    assert Shop(guard, on_veto=lambda check: check.decision).refund("W0", 500) == "veto"
    with pytest.raises(Vetoed) as veto:
        asyncio.run(guard.tool(refund)(500))
    assert pickle.loads(pickle.dumps(veto.value)).check == veto.value.check


class ReadTimeout(Exception):
    pass


class HTTPError(Exception):
    def __init__(self, status):
        self.response = SimpleNamespace(status_code=status)


@pytest.mark.parametrize(
    ("error", "kind", "is_evidence"),
    [
        (ValueError("Order W1 is closed."), "order _ is closed", True),
        (KeyError("W1"), "keyerror _", True),
        (HTTPError(404), "httperror _", True),
        (HTTPError(429), "rate limit", False),
        (HTTPError(503), "unobserved", False),
        (TimeoutError(), "timeout", False),
        (ReadTimeout("no answer came"), "timeout", False),
        (RuntimeError("Too many requests"), "rate limit", False),
        (BrokenPipeError(), "unobserved", False),
        (asyncio.CancelledError(), "unobserved", False),
        (KeyboardInterrupt(), "unobserved", False),
    ],
)
def test_an_exception_is_recorded_and_raised_again(guarded, error, kind, is_evidence):
    guard = guarded()

    @guard.tool
    def work():
        raise error

    with pytest.raises(type(error)) as raised:
        work()
    assert raised.value is error
    assert [(step.error, step.is_evidence) for step in steps(guard)] == [(kind, is_evidence)]


def test_a_veto_inside_another_tool_is_no_evidence_about_that(guarded):
    shop = Shop(guarded(rules=POLICY))
    with pytest.raises(Vetoed):
        shop.guard.tool(lambda: shop.refund("W0", 500), name="settle")()
    assert [step.is_evidence for step in steps(shop.guard)] == [False]


def test_a_result_that_says_error_is_a_failure(guarded):
    guard = guarded()
    assert guard.tool(lambda: {"error": "sold out"}, name="book")() == {"error": "sold out"}
    assert [(step.ok, step.error) for step in steps(guard)] == [(False, "sold out")]


class State(enum.Enum):
    SENT = "sent"


@dataclass(slots=True)
class Order:
    order_id: str
    status: State


class Row:
    __slots__ = ("order_id", "status")

    def __init__(self, order_id, status):
        self.order_id, self.status = order_id, status


def model(**fields):
    pydantic = pytest.importorskip("pydantic")
    return pydantic.create_model("Order", order_id=str, status=State)(**fields)


@pytest.mark.parametrize(
    "kind", [dict, Order, Row, SimpleNamespace, namedtuple("Order", "order_id status"), model]
)
def test_any_object_is_a_result(guarded, kind):
    guard, result = guarded(), kind(order_id="W1", status=State.SENT)
    assert guard.tool(lambda: result, name="get_order")() is result
    assert 'status("W1", sent)' in facts(steps(guard)[0])


def test_awkward_values_become_plain_ones():
    loop = {"day": date(2024, 5, 15), 1: {2, 1}, "raw": b"\xff", "path": PurePosixPath("/a")}
    loop |= {"self": loop, "thing": object(), "array": np.arange(2), "mean": np.float64(0.5)}
    assert plain(loop) == {
        "day": "2024-05-15",
        "1": [1, 2],
        "raw": "\ufffd",
        "path": "/a",
        "self": "...",
        "thing": "object",
        "array": [0, 1],
        "mean": 0.5,
    }


def test_a_result_is_recorded_as_it_was_returned(guarded):
    guard = guarded()
    result = guard.tool(lambda: {"order_id": "W1", "status": "new"}, name="get_order")()
    result["status"] = "changed"
    assert 'status("W1", new)' in facts(steps(guard)[0])


def test_a_stream_is_not_consumed_and_a_huge_listing_is_not_kept(guarded):
    guard = guarded()
    assert list(guard.tool(lambda: iter("ab"), name="stream")()) == ["a", "b"]
    guard.tool(lambda: {"total": 7, "rows": list(range(MAX_VALUES))}, name="query")()
    stream, query = steps(guard)
    assert not stream.is_evidence
    assert query.ok
    assert {"total"} == {fact.name for fact in query.after.true - query.before.true}


def test_secrets_stay_out_of_the_ledger(guarded, ledger):
    with guarded() as guard:
        guard.tool(lambda password: {"api_key": "sesame-2"}, name="log_in")("sesame-1")
    assert b"log_in" in ledger.read_bytes()
    assert b"sesame" not in ledger.read_bytes()


def test_a_coroutine_behind_a_plain_function_is_recorded_when_it_ends(guarded):
    guard = guarded()

    async def fail():
        raise ValueError("not now")

    with pytest.raises(ValueError, match="not now"):
        asyncio.run(guard.tool(lambda: fail(), name="later")())
    assert [step.ok for step in steps(guard)] == [False]


@pytest.mark.parametrize("on_error", ["allow", "veto"])
def test_a_failure_to_record_loses_no_result(guarded, fill_the_disk, caplog, on_error):
    shop = Shop(guarded(on_error=on_error))
    fill_the_disk()
    assert (shop.refund(shop.order("pending")), shop.runs) == ("done", 1)
    assert steps(shop.guard) == []
    assert "could not record refund" in caplog.text


def test_a_result_that_cannot_be_read_is_still_returned(guarded, caplog):
    class Broken:
        def model_dump(self):
            raise RuntimeError("detached")

    assert isinstance(guarded().tool(Broken)(), Broken)
    assert "detached" in caplog.text


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ({"on_error": "allow"}, "failed"),
        ({"on_error": "veto"}, "vetoed"),
        ({"on_error": "veto", "mode": "watch"}, "failed"),
    ],
)
def test_the_user_chooses_what_a_fault_leads_to(guarded, caplog, options, outcome):
    shop = Shop(guarded(**options))
    shop.guard.close()
    assert shop.attempt(shop.order()) == outcome
    assert shop.runs == (outcome == "failed")
    assert "the guard is closed" in caplog.text
    with pytest.raises(RunError, match="closed"):
        shop.guard.rules()


def test_a_policy_holds_while_the_ledger_fails_and_a_rule_does_not(guarded, fill_the_disk):
    guarded(rules=POLICY)
    shop = Shop(guarded(rules=RULE))
    assert shop.visits(3)[-1] == "vetoed"
    fill_the_disk()
    assert shop.attempt(shop.order(), amount=500) == "vetoed"
    assert shop.visit() == "failed"


def test_a_call_counts_once(guarded):
    guard = guarded()
    check = guard.check("ping")
    assert guard.record(check, "pong").result() == []
    with pytest.raises(InputError, match="recorded already"):
        guard.record(check, "pong").result()
    assert len(steps(guard)) == 1


@pytest.mark.parametrize("arguments", ['{"order_id": ', "[1]", 7])
def test_malformed_arguments_are_no_evidence(guarded, arguments):
    guard = guarded(rules=RULE, on_error="veto")
    check = guard.check("refund", arguments)
    guard.record(check, error="invalid JSON")
    assert check.is_allowed
    assert [step.is_evidence for step in steps(guard)] == [False]


def test_a_future_has_not_succeeded_yet(guarded):
    guard = guarded()

    async def start():
        return await guard.tool(lambda: asyncio.ensure_future(asyncio.sleep(0, 7)), name="task")()

    assert asyncio.run(start()) == 7
    guard.tool(Future)()
    assert [step.is_evidence for step in steps(guard)] == [False, False]


def test_what_a_dataclass_hides_stays_hidden():
    @dataclass
    class Account:
        owner: str = "ann"
        _session: str = "sesame"
        pin: str = field(default="1234", repr=False)

    assert plain(Account()) == {"owner": "ann"}
