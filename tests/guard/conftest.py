from contextlib import ExitStack

import pytest

from rulekit.guard import Guard


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "guard.ledger"


@pytest.fixture
def guarded(ledger):
    """Makes guards on one ledger. They propose no rules unless told to."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Guard(ledger, **{"learn": False} | options))
