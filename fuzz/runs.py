"""Trying inputs on one target for a time, in a process that does nothing else.

A finding does not end the run. The shortest input for each place that fails is kept.
"""

import json
import logging
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from fuzz.seeds import ROOT
from fuzz.targets import TARGETS
from rulekit import RulekitError

MAX_SECONDS = 5  # of CPU time, for one input
MAX_MEMORY = 2 << 30


class Hang(BaseException):
    """No `except Exception` on the way may catch it."""


class Run:
    """When its time is up, it prints its counts as JSON and ends the process."""

    def __init__(self, name: str, seconds: float, folder: Path) -> None:
        self._target, self._seconds, self._folder = TARGETS[name], seconds, folder / "findings"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._scratch = tempfile.TemporaryDirectory()
        self._executions = self._accepted = 0
        self._findings: dict[str, int] = {}
        logging.disable()
        sys.addaudithook(_stay_inside)
        signal.signal(signal.SIGPROF, _interrupt)
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
        self._start = time.process_time()

    def try_input(self, data: bytes) -> bool:
        """Whether the input is accepted."""
        if time.process_time() - self._start >= self._seconds:
            self._finish()
        self._executions += 1
        signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
        try:
            with suppress(RulekitError):
                self._target.run(data, Path(self._scratch.name))
                self._accepted += 1
                return True
        except (Exception, Hang) as error:
            self.keep(_place(error), data, "".join(traceback.format_exception(error)))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        return False

    def keep(self, place: str, data: bytes, report: str) -> None:
        if len(data) < self._findings.get(place, sys.maxsize):
            self._findings[place] = len(data)
            (self._folder / place).write_bytes(data)
            (self._folder / f"{place}.txt").write_text(report, "utf-8", "backslashreplace")

    def _finish(self) -> None:
        """libFuzzer never returns, and its own limit is on the wall clock."""
        counts = {"executions": self._executions, "accepted": self._accepted}
        seconds = time.process_time() - self._start
        print(json.dumps({"seconds": seconds, **counts, "findings": [*self._findings]}), flush=True)
        self._scratch.cleanup()
        os._exit(0)


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename.startswith(str(ROOT)) and ".venv" not in f.filename]
    last = next((f for f in reversed(own) if f.filename != __file__), frames[-1])
    return f"{Path(last.filename).stem}-{last.lineno}-{type(error).__name__}"


def _stay_inside(event: str, _: tuple[Any, ...]) -> None:
    if event.startswith(("socket.", "subprocess.", "os.system", "os.exec")):
        raise AssertionError(f"a parser tried {event}")


def _interrupt(*_: object) -> None:
    raise Hang(f"more than {MAX_SECONDS} seconds")
