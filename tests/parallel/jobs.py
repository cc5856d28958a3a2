"""Functions for workers to call, and ways to watch processes."""

import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from rulekit import parse_rules
from rulekit.beliefs.ledger import FileLedger


def slowly(seconds):
    time.sleep(seconds)
    return seconds, os.getpid()


def noisily(number):
    print("printed", number)
    logging.getLogger("rulekit.jobs").warning("100%% sure of %d", number)
    return 1 / number


def parse(text):
    return len(parse_rules(text).rules)


class AwkwardError(Exception):
    def __init__(self, one, other):
        super().__init__(f"{one} and {other}")


def awkwardly(_):
    raise AwkwardError("this", "that")


def die_once(mark):
    """The first worker to be given this file is killed."""
    if mark and not os.path.exists(mark):
        Path(mark).touch()
        die(None)
    return mark


def die(_):
    os.kill(os.getpid(), signal.SIGKILL)


def hang(mark):
    """Start a process, write down its id and this one's, and wait."""
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    Path(f"{mark}.tmp").write_text(f"{os.getpid()} {child.pid}")
    Path(f"{mark}.tmp").rename(mark)
    time.sleep(120)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_running(pid):
    """A process that has ended may wait long for someone to collect it."""
    listed = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return listed.stdout.strip()[:1] not in ("", "Z")


def records(ledger):
    """All of a ledger's events."""
    opened = FileLedger(ledger, create=False)
    try:
        return list(opened.read(0))
    finally:
        opened.close()
