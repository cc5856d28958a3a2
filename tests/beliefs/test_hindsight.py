"""The rules at a past moment are what a replay of as many records makes of them."""

from random import Random

import pytest

from rulekit import Beliefs
from rulekit.beliefs.events import Reheard, Settled, Status
from rulekit.beliefs.hindsight import Hindsight
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.ledger import FileLedger
from tests.beliefs.doors import OPENS, pushes


def records_of(path):
    ledger = FileLedger(path, create=False)
    records = list(enumerate(ledger.read(0), 1))
    ledger.close()
    return records


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_a_replay_at_every_record(seed, tmp_path):
    random = Random(seed)
    log = pushes("++" + "".join(random.choices("+++j-", k=10)))
    with Beliefs(tmp_path / "l", learn=False) as beliefs:
        beliefs.add(OPENS)
        beliefs.record(log[:8])
        beliefs.add(OPENS.replace("opens", "late"))
        for position in random.sample(range(8), 3):
            beliefs.strike(f"e{position}", 0, author="ann", reason="misread")
        beliefs.record(log[8:])
    records = records_of(tmp_path / "l")
    hindsight, replay, hearings = Hindsight(records), Knowledge(), 0
    for record, event in records:
        replay.apply(event)
        hearings += isinstance(event, Reheard) - isinstance(event, Settled)
        if not hearings:
            stages = hindsight.rules(record).items()
            assert {name: (s.rule, s.version, s.status) for name, s in stages} == {
                name: (b.rule, b.version, b.status) for name, b in replay.beliefs.items()
            }
            assert hindsight.program(record) == replay.program(Status.COMMITTED)


def test_a_stage_names_the_correction_behind_it(tmp_path):
    with Beliefs(tmp_path / "l", learn=False) as beliefs:
        beliefs.add(OPENS)
        beliefs.record(pushes("++"))
        beliefs.strike("e1", 0, author="ann", reason="misread")
        beliefs.retire("opens", author="bo", reason="obsolete")
    stages = Hindsight(records_of(tmp_path / "l")).stages["opens"]
    assert [(s.status, s.position, s.edit and s.edit.author) for s in stages] == [
        ("candidate", None, None),
        ("committed", 1, None),
        ("candidate", None, "ann"),
        ("retired", None, "bo"),
    ]
