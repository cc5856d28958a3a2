import pytest

from rulekit import Beliefs
from tests.beliefs.doors import OPENS, pushes
from tests.cli.conftest import _beside_the_example, folder, rulekit, write  # noqa: F401


@pytest.fixture
def doors(rulekit):  # noqa: F811
    """The example, audited into `doors.ledger`. The result asks `why` of it."""
    rulekit("audit doors.rules doors.jsonl --ledger doors.ledger")
    return lambda line, *more: rulekit(f"why doors.ledger {line}", *more)


@pytest.fixture
def live():
    """An open `live.ledger` in which `opens` is committed."""
    with Beliefs("live.ledger", learn=False) as beliefs:
        beliefs.add(OPENS)
        beliefs.record(pushes("++"))
        yield beliefs
