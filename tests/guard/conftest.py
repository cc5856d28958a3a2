import sqlite3
from contextlib import ExitStack

import pytest

from rulekit.beliefs.ledger import FileLedger
from rulekit.guard import Guard


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "guard.ledger"


@pytest.fixture
def guarded(ledger):
    """Makes guards on one ledger. They propose no rules unless told to."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Guard(ledger, **{"learn": False} | options))


@pytest.fixture
def fill_the_disk(monkeypatch):
    def append(self, events):
        if events:
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error

    return lambda: monkeypatch.setattr(FileLedger, "append", append)
