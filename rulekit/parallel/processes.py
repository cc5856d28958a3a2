"""The back end for one machine: child processes, each served by a thread over a pair of pipes.

`ProcessPoolExecutor` would lose every task when one worker dies, could not stop a task that has
begun, and would run the caller's script again in each worker.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from rulekit.errors import RunError
from rulekit.parallel.child import receive, send
from rulekit.parallel.workers import ATTEMPTS, Remote, lost

_SERVE = "import sys; sys.path[:] = sys.argv[2:]; from rulekit.parallel.child import serve; serve()"


class Processes(Remote[Future[bytes]]):
    """A process is started only when a task finds no idle one."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size, "rulekit-worker")
        self._lock = threading.Lock()
        self._all: set[_Child] = set()
        self._idle: list[_Child] = []
        self._is_closed = False

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for child in self._all:
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._all:
            self._all.pop().bury()

    def _submit(self, task: bytes) -> Future[bytes]:
        return self._threads.submit(self._perform, task)

    def _reply(self, ticket: Future[bytes]) -> bytes:
        return ticket.result()

    def _perform(self, task: bytes) -> bytes:
        for attempt in range(ATTEMPTS):
            child = self._take(must_be_new=attempt > 0)  # the idle ones may have died too
            try:
                reply = child.ask(task)
            except (EOFError, OSError):
                with self._lock:
                    self._all.remove(child)
                    child.kill()
                fate = child.bury()
            else:
                self._idle.append(child)
                return reply
        raise lost(f"the last {fate}")

    def _take(self, *, must_be_new: bool) -> "_Child":
        with self._lock:
            if self._is_closed:
                raise RunError("the workers were stopped")
            if self._idle and not must_be_new:
                return self._idle.pop()
            try:
                self._all.add(child := _Child())
            except OSError as error:
                raise RunError(f"cannot start a worker: {error.strerror or error}") from error
            return child


class _Child:
    """It has a session and a temporary folder of its own, so that all it leaves can be found.

    Ctrl-C therefore reaches only the parent.
    """

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="rulekit-", ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-c", _SERVE, self._scratch.name, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )

    def ask(self, task: bytes) -> bytes:
        assert self._process.stdin
        assert self._process.stdout
        send(self._process.stdin, task)
        return receive(self._process.stdout)

    def kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def bury(self) -> str:
        """Clear up after it, and say how it ended."""
        with suppress(OSError), self._process:
            pass
        self._scratch.cleanup()
        if (code := self._process.wait()) >= 0:
            return f"exited with code {code}"
        return f"was ended by signal {-code} ({signal.strsignal(-code)})"
