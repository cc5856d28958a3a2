"""What a whole process costs. Its peak memory starts from its parent's, so keep that small."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def cost_of(
    *arguments: object, output: Path | None = None, prepare: Callable[[], None] | None = None
) -> Cost:
    """Run Python with these arguments. `audit` may end in 1, having met a counterexample."""
    command = [sys.executable, *map(str, arguments)]
    # An installed package has its bytecode, so a checkout must be allowed to keep its own.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with open(output or os.devnull, "w") as out, tempfile.TemporaryFile("w+") as errors:
        start = perf_counter()
        process = subprocess.Popen(
            command, stdout=out, stderr=errors, env=environment, preexec_fn=prepare
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, "audit" in command):
            errors.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed: {errors.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
