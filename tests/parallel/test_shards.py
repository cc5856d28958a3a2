"""An audit in shards gives the serial one's output, exit code and ledger."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from benchmarks.speed import workload
from rulekit import Beliefs, Gate, audit, load_rules, read_log
from rulekit.beliefs import lookahead, shards, store
from rulekit.parallel import Workers
from tests.parallel.jobs import records


@pytest.fixture
def _short_shards(monkeypatch):
    monkeypatch.setattr(store, "CHUNK", 7)


@pytest.mark.usefixtures("_short_shards")
@pytest.mark.parametrize(
    "flags", ["doors.rules doors.jsonl", "printer.rules printer.jsonl --noise 0"]
)
def test_the_examples(rulekit, flags):
    serial = rulekit(f"audit {flags} --json --ledger serial")
    assert rulekit(f"audit {flags} --json --ledger sharded --jobs 2") == serial
    assert records("sharded") == records("serial")


@pytest.mark.parametrize(("size", "late"), [(1000, [1]), (1, [])])
def test_the_coordinator_judges_only_a_version_newer_than_its_shard(monkeypatch, size, late):
    monkeypatch.setattr(store, "CHUNK", size)
    judged = []

    def judge(definitions, versions, chunk, **options):
        judged.extend(versions)
        return shards.judge(definitions, versions, chunk, **options)

    monkeypatch.setattr(lookahead, "judge", judge)
    beliefs = Beliefs(learn=False)
    beliefs.add(load_rules("doors.rules"))
    beliefs.store.take(read_log("doors.jsonl"), None, partial(shards.check_ahead, Workers()))
    assert judged == [beliefs["key_opens_door"].versions[number] for number in late]


@pytest.mark.usefixtures("_short_shards")
@pytest.mark.parametrize(("world", "gate"), [("typical", Gate(noise=0.05)), ("hard", Gate())])
def test_fifty_rules(world, gate):
    files = workload.write(Path(), world, 100, seed=5)
    audit(*files, gate=gate, ledger="serial")
    audit(*files, gate=gate, ledger="sharded", jobs=2)
    assert records("sharded") == records("serial")


def test_a_ledger_is_continued_in_shards():
    lines = Path("doors.jsonl").read_text().splitlines(keepends=True)
    Path("log").write_text("".join(lines[:12]))
    for ledger in ("serial", "sharded"):
        audit("doors.rules", "log", ledger=ledger)
    Path("log").write_text("".join(lines))
    assert audit("doors.rules", "log", ledger="sharded", jobs=2).skipped == 12
    audit("doors.rules", "log", ledger="serial")
    assert records("sharded") == records("serial")


@pytest.mark.usefixtures("_short_shards")
def test_a_bad_line_is_the_same_error(rulekit, write):
    lines = Path("doors.jsonl").read_text().splitlines()
    write("log.jsonl", [*map(json.loads, lines), {"episode": "e9", "action": "Bad("}])
    serial = rulekit("audit doors.rules log.jsonl")
    assert serial.code == 2
    assert rulekit("audit doors.rules log.jsonl --jobs 2") == serial


def test_a_worker_is_killed_midway(rulekit, monkeypatch):
    rules, log = workload.write(Path(), "hard", 110)
    serial = rulekit(f"audit {rules} {log} --json")
    Path("die-in-shard").touch()
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    line = ["-m", "tests.parallel.doomed", "audit", rules, log, "--json", "--jobs", "2"]
    done = subprocess.run([sys.executable, *line], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (serial.code, serial.out)
    assert not Path("die-in-shard").exists()
