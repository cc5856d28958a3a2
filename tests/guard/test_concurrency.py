"""Threads and tasks keep their own episodes, and nobody waits for another's tool."""

import asyncio
import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import pytest

from rulekit import Beliefs
from rulekit.guard import Guard, Vetoed
from tests.guard.shop import RULE, Shop, purposes, steps

PATIENCE = 60  # seconds after which a test that hangs fails


def test_threads_are_inside_their_tools_at_once_and_keep_their_episodes(guarded):
    guard, together = guarded(), threading.Barrier(6, timeout=PATIENCE)

    @guard.tool
    def meet(user_id, turn):
        together.wait()

    def converse(user_id):
        with guard.episode(group=user_id):
            for turn in range(3):
                meet(user_id, turn)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(converse, range(6)))
    for user_id in range(6):
        own = [step for step in steps(guard) if step.group == user_id]
        assert [step.step for step in own] == [0, 1, 2]
        assert {f.args[1] for f in own[-1].after.true if f.name == "user_id"} == {user_id}


def test_threads_and_guards_share_one_budget(guarded, ledger):
    shops = [Shop(guarded(rules=RULE, retry_every=4)) for _ in range(2)]
    shops[0].visits(2)
    shops[0].guard.rules()
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(Shop.visit, shops * 8))
    assert outcomes.count("failed") == purposes(ledger).count("experiment") == 4


def test_tasks_keep_their_episodes(guarded):
    shop = Shop(guarded(rules=RULE))
    shop.visits(2)

    @shop.guard.tool
    async def get_order(order_id, status):
        await asyncio.sleep(0)
        return {"order_id": order_id, "status": status}

    @shop.guard.tool
    async def refund(order_id):
        return "done"

    async def converse(status):
        with shop.guard.episode():
            await asyncio.create_task(get_order("same", status))
            return await refund("same")

    async def all_at_once():
        conversations = map(converse, ["delivered", "pending"] * 3)
        return await asyncio.gather(*conversations, return_exceptions=True)

    assert list(map(type, asyncio.run(all_at_once()))) == [Vetoed, str] * 3


def test_the_event_loop_runs_while_the_guard_is_busy(guarded):
    guard, release = guarded(), threading.Event()

    @guard.tool
    async def ping():
        return "pong"

    async def main():
        busy = guard.desk.worker.submit(lambda _: release.wait(PATIENCE))
        call = asyncio.create_task(ping())
        await asyncio.sleep(0)
        assert not call.done()
        release.set()
        return await call, busy.result()

    assert asyncio.run(main()) == ("pong", True)


def test_a_result_does_not_wait_for_learning(guarded):
    guard, release = guarded(), threading.Event()
    busy = guard.tool(
        lambda: guard.desk.worker.submit(lambda _: release.wait(PATIENCE)), name="go"
    )()
    release.set()
    assert busy.result()
    assert len(steps(guard)) == 1


def test_a_cancelled_call_is_no_evidence(guarded):
    guard = guarded()

    async def main():
        started = asyncio.Event()

        @guard.tool
        async def wait():
            started.set()
            await asyncio.Future()

        task = asyncio.create_task(wait())
        await started.wait()
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert [step.is_evidence for step in steps(guard)] == [False]


def test_a_forgotten_guard_lets_its_thread_go():
    before = set(threading.enumerate())
    guard = Guard()
    guard.record(guard.check("ping"), "pong").result()
    (thread,) = set(threading.enumerate()) - before
    del guard
    gc.collect()
    thread.join(PATIENCE)
    assert not thread.is_alive()


def test_a_program_that_never_closes_its_guard_loses_nothing(ledger):
    script = """if True:
        import os, sys, threading
        from rulekit.guard import Guard

        guard = Guard(sys.argv[1])
        ping = guard.tool(lambda n: n, name="ping")
        if hasattr(os, "fork"):
            if os.fork() == 0:
                os._exit("fork" not in guard.check("ping").fault)
            assert os.wait()[1] == 0

        def outlive():
            threading.main_thread().join()
            ping(1), ping(2)

        threading.Thread(target=outlive).start()
    """
    subprocess.run([sys.executable, "-c", script, ledger], check=True, timeout=PATIENCE)
    with Beliefs(ledger) as beliefs:
        assert len(beliefs.store.knowledge.transitions) == 2


def test_a_callback_of_a_record_may_use_the_guard():
    guard, go, seen = Guard(rules=RULE), threading.Event(), SimpleQueue()
    check = guard.check("ping")
    guard.desk.worker.submit(lambda _: go.wait(PATIENCE))
    guard.record(check, "pong").add_done_callback(lambda _: seen.put(guard.rules()))
    go.set()
    assert seen.get(timeout=PATIENCE)[0].name == "too_late"
    guard.close()
