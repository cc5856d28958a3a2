"""rulekit's side: the two commands that a user would run."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import rulekit


class Learned(NamedTuple):
    model: str
    seconds: float | None = None
    """CPU time without imports."""
    with_imports: float | None = None


def by_commands(traces: Sequence[str], noise: float, scratch: Path) -> Learned:
    """The best fit. The same work is then timed again in this process, which has its imports."""
    rules, options = scratch / "learned.rules", ["--noise", str(noise)] * bool(noise)
    start = _children_seconds()
    _run("learn", *traces, "--include-candidates", *options, "-o", rules)
    model = _run("export", rules, "--to", "pddl")
    with_imports, start = _children_seconds() - start, time.process_time()
    rulekit.learn(*traces, output=rules, include_candidates=True, gate=_gate(noise))
    if rulekit.export(rules, "pddl").text != model:
        raise AssertionError("the commands and the functions disagree")
    return Learned(model, time.process_time() - start, with_imports)


def committed_only(traces: Sequence[str], noise: float) -> Learned:
    program = rulekit.learn(*traces, gate=_gate(noise)).beliefs.committed()
    return Learned(rulekit.export(program, "pddl").text)


def _gate(noise: float) -> rulekit.Gate:
    return rulekit.Gate(noise=noise or None)


def _run(*arguments: object) -> str:
    command = [sys.executable, "-m", "rulekit", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
