"""Laws of tools unlike the shop's, learned from some conversations and tried on others."""

from dataclasses import replace
from random import Random

import pytest

from rulekit import Beliefs
from rulekit.engine.prediction import predict_each
from rulekit.engine.requests.paths import Request
from tests.calls.test_mapping import play


def file_names(random, n):
    return [
        f"{a}{b}.txt" for a, b in zip(*(random.sample("abcdefgh", n) for _ in "ab"), strict=True)
    ]


def listed_files(random):
    locked, *free, missing = names = file_names(random, 4)
    files = [{"name": name, "locked": name == locked} for name in (locked, *free)]
    yield "list_files", {}, {"files": random.sample(files, 3)}
    errors = {locked: "Error: locked", missing: "Error: no such file"}
    for name in random.sample(names, 3):
        yield "open", {"name": name}, errors.get(name, "")


def edits(random):
    names = file_names(random, 3)
    yield "read", {"path": names[0]}, "some text"
    for name in random.sample(names, 2):
        yield "edit", {"path": name}, "" if name == names[0] else "Error: read it first"


def currencies(random):
    accounts = {id: random.choice(["EUR", "USD", "GBP"]) for id in random.sample(range(99), 4)}
    yield "list_accounts", {}, [{"id": id, "currency": each} for id, each in accounts.items()]
    for a, b in (random.sample(list(accounts), 2) for _ in range(4)):
        yield "move", {"source": a, "target": b}, "" if accounts[a] == accounts[b] else "Error: no"


def tickets(random):
    for n in random.sample(range(1, 9), 3):
        status = random.choice(["open", "closed"])
        yield "get_ticket", {"number": n}, {"number": n, "status": status}
        yield "comment", {"number": n}, "Error: closed" if status == "closed" else ""


def log(world, seeds):
    return [replace(step, episode=seed) for seed in seeds for step in play(*world(Random(seed)))]


@pytest.mark.parametrize("world", [listed_files, edits, currencies, tickets])
def test_every_failure_in_other_conversations_is_foreseen_and_no_other(world):
    beliefs = Beliefs()
    beliefs.record(log(world, range(25)))
    others = log(world, range(100, 115))
    expected = predict_each(beliefs.committed(), [(step.before, step.action) for step in others])
    assert [prediction.ok is False for prediction in expected] == [not step.ok for step in others]


def test_a_request_leaves_out_what_was_done_to_other_things():
    *_, step = play(*(("read", {"id": id}, "") for id in "abc"), ("edit", {"id": "b"}, ""))
    assert set(Request(step).successes) == {("read",), ("read", "b")}
