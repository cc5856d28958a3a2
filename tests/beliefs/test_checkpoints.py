"""A checkpoint changes what a ledger costs, and nothing that it says."""

import copy
import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest

from rulekit import Beliefs, Gate, InputError, why
from rulekit.beliefs import checkpoints
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.ledger import FileLedger
from rulekit.beliefs.storage import packing
from tests.beliefs.doors import OPENS, push, pushes

LOCKED = "rule locked { when push(D) if locked(D) then fails }"


@pytest.fixture(autouse=True)
def often(monkeypatch):
    """Checkpoints every few records, and hardly anything at hand."""
    monkeypatch.setattr(checkpoints, "INTERVAL", 25)
    monkeypatch.setattr(checkpoints, "ROOM", 400)
    monkeypatch.setattr("rulekit.beliefs.store.CHUNK", 20)
    small = packing.TRANSITIONS._replace(page=4, at_hand=3)
    monkeypatch.setattr("rulekit.beliefs.knowledge.TRANSITIONS", small)
    monkeypatch.setattr(
        "rulekit.beliefs.belief.SUPPORTS", packing.SUPPORTS._replace(page=3, at_hand=1)
    )


def eventful(length, seed=0):
    """Episodes that interleave and repeat themselves, with jammed doors, bad luck and influence."""
    random, log = Random(seed), []
    for step in range(length):
        episode, door = step // 10 + random.randrange(3), random.choice("abcd")
        shaped = ("opens",) if random.random() < 0.1 else ()
        if (draw := random.random()) < 0.15:
            log.append(push(episode, door, "locked(@); open(@)", ok=False))
        elif draw < 0.3 and step > length // 3:
            log.append(push(episode, door, "jammed(@)", opens=False))
        else:
            log.append(push(episode, door, opens=draw < 0.97, influenced_by=shaped))
    return log


def told(beliefs):
    return [(b.to_json(), b.history, why(beliefs, b.name).to_json()) for b in beliefs]


def unaided(monkeypatch, log, **options):
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "is_overdue", lambda knowledge: False)
        patch.setattr(checkpoints, "INTERVAL", 10**9)
        beliefs = Beliefs(**options)
        beliefs.add(OPENS + LOCKED)
        beliefs.record(log)
    assert beliefs.store.knowledge.shelf.event == 0
    return beliefs


def filled(path, length=120):
    with Beliefs(path, learn=False) as beliefs:
        beliefs.add(OPENS + LOCKED)
        for step in eventful(length):
            beliefs.record([step])
        return told(beliefs)


def change(path, *statements):
    with closing(sqlite3.connect(path)) as database, database:
        for statement in statements:
            database.execute(statement)


@pytest.mark.parametrize("learn", [False, True])
@pytest.mark.parametrize("gate", [Gate(), Gate(noise=0)], ids=["count", "statistical"])
def test_reopening_again_and_again_ends_as_one_unbroken_life(tmp_path, monkeypatch, gate, learn):
    log, path = eventful(90 if learn else 200), tmp_path / "a.ledger"
    for start in range(0, len(log), 13):
        with Beliefs(path, learn=learn, gate=gate) as beliefs:
            beliefs.add(OPENS + LOCKED)
            beliefs.record(log[start : start + 13])
    expected = unaided(monkeypatch, log, learn=learn, gate=gate)
    with Beliefs(path) as beliefs:
        assert beliefs.store.knowledge.shelf.event > 150
        assert told(beliefs) == told(expected)
        assert checkpoints.difference(beliefs.store.knowledge, expected.store.knowledge) is None


@pytest.mark.parametrize("size", [1, 200])
def test_a_ledger_in_memory_gives_the_same(monkeypatch, size):
    log, beliefs = eventful(200), Beliefs(learn=False)
    beliefs.add(OPENS + LOCKED)
    updates = [u for at in range(0, 200, size) for u in beliefs.record(log[at : at + size])]
    expected = unaided(monkeypatch, log, learn=False)
    assert beliefs.store.knowledge.shelf.event > 200
    assert told(beliefs) == told(expected)
    assert updates == expected.store.knowledge.updates[2:]
    assert beliefs.store.knowledge.transitions == log


def test_a_rule_that_comes_late_lives_through_the_shelved_past(tmp_path, monkeypatch):
    log = [replace(step, influenced_by=()) for step in eventful(150)]
    with Beliefs(tmp_path / "a.ledger", learn=False) as beliefs:
        beliefs.record(log)
        beliefs.add(OPENS + LOCKED)
    with Beliefs(tmp_path / "a.ledger") as beliefs:
        assert told(beliefs) == told(unaided(monkeypatch, log, learn=False))


def test_opening_applies_only_the_records_since_the_checkpoint(tmp_path, monkeypatch):
    filled(tmp_path / "a.ledger")
    applied, apply = [], Knowledge.apply
    monkeypatch.setattr(Knowledge, "apply", lambda self, e: applied.append(e) or apply(self, e))
    with Beliefs(tmp_path / "a.ledger") as beliefs:
        assert len(applied) < checkpoints.INTERVAL < beliefs.store.knowledge.events / 5


def test_writers_use_each_others_checkpoints(tmp_path, monkeypatch):
    log, random = eventful(200), Random(1)
    writers = [Beliefs(tmp_path / "a.ledger", learn=False) for _ in range(3)]
    reader = Beliefs(tmp_path / "a.ledger")
    writers[0].add(OPENS + LOCKED)
    for step in log:
        random.choice(writers).record([step])
    expected = told(unaided(monkeypatch, log, learn=False))
    for beliefs in (*writers, reader):
        with beliefs:
            beliefs.store.seek(None)
            assert not checkpoints.is_due(beliefs.store.knowledge)
            assert told(beliefs) == expected


@pytest.mark.parametrize("file", [None, "a.ledger"])
def test_a_failure_undoes_the_checkpoints_of_its_transaction(tmp_path, monkeypatch, file):
    log = eventful(200)

    def failing():
        yield from eventful(150, seed=5)
        raise InputError("a bad line")

    with Beliefs(file and tmp_path / file, learn=False) as beliefs:
        beliefs.add(OPENS + LOCKED)
        beliefs.record(log[:100])
        with pytest.raises(InputError, match="bad line"):
            beliefs.record(failing())
        beliefs.record(log[100:])
        assert told(beliefs) == told(unaided(monkeypatch, log, learn=False))


@pytest.mark.parametrize("back", [3, 40, 200])
def test_going_back_sees_nothing_of_later_checkpoints(tmp_path, back):
    filled(tmp_path / "a.ledger")
    with Beliefs(tmp_path / "a.ledger") as beliefs:
        events, replayed = beliefs.store.knowledge.events - back, Knowledge()
        with closing(FileLedger(tmp_path / "a.ledger", create=False)) as ledger:
            for event in list(ledger.read(0))[:events]:
                replayed.apply(event)
        beliefs.store.seek(events)
        assert checkpoints.difference(beliefs.store.knowledge, replayed) is None


@pytest.mark.parametrize(
    "damage",
    ["DELETE FROM checkpoints", "UPDATE checkpoints SET body = x'00' WHERE key LIKE '%/state'"],
)
def test_without_a_usable_checkpoint_the_records_are_read_and_one_is_made(tmp_path, damage):
    expected = filled(path := tmp_path / "a.ledger")
    change(path, damage)
    for _ in range(2):
        with Beliefs(path) as beliefs:
            assert told(beliefs) == expected
            assert beliefs.store.knowledge.shelf.event == beliefs.store.knowledge.events


def test_a_damaged_page_is_refused_with_the_remedy(tmp_path):
    filled(path := tmp_path / "a.ledger")
    change(path, "UPDATE checkpoints SET body = x'00' WHERE key LIKE '%/transitions/2'")
    with Beliefs(path) as beliefs, pytest.raises(InputError, match="rulekit ledger rebuild"):
        beliefs.store.knowledge.transitions[8]


def test_checkpoints_that_vanish_are_not_taken_for_an_episode_without_a_past(tmp_path):
    filled(path := tmp_path / "a.ledger")
    with Beliefs(path) as beliefs:
        change(path, "DELETE FROM checkpoints")
        with pytest.raises(InputError, match="rebuilt while it was open"):
            beliefs.episode(0)


def test_records_missing_from_under_a_checkpoint_are_noticed(tmp_path):
    filled(path := tmp_path / "a.ledger")
    change(path, "DROP TRIGGER no_delete", "DELETE FROM events WHERE id > 100")
    with pytest.raises(InputError, match="cut short"):
        Beliefs(path)


def test_a_forged_checkpoint_differs_from_a_replay(monkeypatch):
    honest, forged = (unaided(monkeypatch, eventful(40), learn=False) for _ in range(2))
    forged.store.knowledge.latest.positions["0"] = 39
    assert checkpoints.difference(forged.store.knowledge, honest.store.knowledge) == "latest"
    forged["opens"].streak += 1
    assert checkpoints.difference(forged.store.knowledge, honest.store.knowledge) == "rules"


def test_the_past_can_be_read_from_another_thread_and_after_closing(tmp_path):
    expected = filled(tmp_path / "a.ledger")
    with Beliefs(tmp_path / "a.ledger") as beliefs, ThreadPoolExecutor(1) as pool:
        assert pool.submit(told, beliefs).result() == expected
    Beliefs(tmp_path / "a.ledger").close()
    with Beliefs(tmp_path / "a.ledger") as beliefs:
        pass
    assert told(beliefs) == expected


def test_rules_and_a_ledger_in_memory_can_be_copied(tmp_path, monkeypatch):
    log, beliefs = eventful(200), Beliefs(learn=False)
    beliefs.add(OPENS + LOCKED)
    beliefs.record(log[:150])
    assert pickle.loads(pickle.dumps(beliefs["opens"])).history == beliefs["opens"].history
    twin = copy.deepcopy(beliefs)
    twin.record(log[150:])
    assert told(twin) == told(unaided(monkeypatch, log, learn=False))
    assert len(beliefs.store.knowledge.transitions) == 150


def test_a_reader_that_lags_behind_a_narrowing_still_has_its_history(tmp_path):
    with Beliefs(tmp_path / "l", learn=False) as writer:
        writer.add(OPENS)
        writer.record(pushes("+" * 20))
        with Beliefs(tmp_path / "l") as reader:
            before = writer["opens"].history
            writer.add(LOCKED)
            writer.record(pushes("j" + "+" * 20, start=20))
            assert len(writer["opens"].versions) == 2
            assert reader["opens"].history == before
