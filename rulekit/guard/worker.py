"""The one thread that touches a guard's ledger, so that any other thread or task may use it."""

import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from rulekit.errors import RunError

Held = TypeVar("Held")
T = TypeVar("T")

_Job = tuple[Callable[[Any], Any], Future[Any]]


class Worker(Generic[Held]):
    """Opens something in a thread of its own, and runs jobs on it in the order of their coming.

    A `ThreadPoolExecutor` would refuse jobs once the main thread has ended, and so leave the
    agent's other threads unguarded. This finishes its jobs when it is closed, collected, or the
    interpreter exits.
    """

    def __init__(self, opening: Callable[[], AbstractContextManager[Held]]) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._lock, self._process = threading.Lock(), os.getpid()
        opened: Future[Held] = Future()
        self._thread = threading.Thread(
            target=_serve, args=(opening, opened, self._jobs), name="rulekit-guard", daemon=True
        )
        self._thread.start()
        self._stop = weakref.finalize(self, _stop, self._jobs, self._thread)
        self._held = opened.result()

    def submit(self, job: Callable[[Held], T], *, is_cancellable: bool = True) -> Future[T]:
        """Never raises: the future holds any failure."""
        future: Future[T] = Future()
        if not is_cancellable:
            future.set_running_or_notify_cancel()
        if os.getpid() != self._process:
            future.set_exception(RunError("a guard does not survive a fork; make one per process"))
            return future
        if threading.current_thread() is self._thread:  # a callback would wait for itself
            _work(self._held, (job, future))
            return future
        with self._lock:
            if self._stop.alive:
                self._jobs.put((job, future))
            else:
                future.set_exception(RunError("the guard is closed"))
        return future

    def run(self, job: Callable[[Held], T]) -> T:
        return self.submit(job).result()

    def close(self) -> None:
        with self._lock:
            stopping = self._stop.detach()
        if stopping:
            _stop(*stopping[2])


def _serve(
    opening: Callable[[], AbstractContextManager[Any]],
    opened: Future[Any],
    jobs: SimpleQueue[_Job | None],
) -> None:
    with ExitStack() as stack:
        try:
            held = stack.enter_context(opening())
        except BaseException as error:
            opened.set_exception(error)
            return
        opened.set_result(held)
        while _work(held, jobs.get()):
            pass


def _work(held: Any, item: _Job | None) -> bool:
    """Whether to go on. A function, so that no finished job keeps its guard from being freed."""
    if item is None:
        return False
    job, future = item
    if future.running() or future.set_running_or_notify_cancel():
        try:
            future.set_result(job(held))
        except BaseException as error:
            future.set_exception(error)
    return True


def _stop(jobs: SimpleQueue[_Job | None], thread: threading.Thread) -> None:
    jobs.put(None)
    if thread is not threading.current_thread():
        thread.join()
