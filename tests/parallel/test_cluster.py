"""The commands on a real Ray cluster of two nodes, whose workers and then a node are killed."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.speed import workload
from tests.parallel.jobs import is_running, records, until
from tests.parallel.loopback import two_nodes

pytestmark = [
    pytest.mark.ray,
    pytest.mark.skipif(not find_spec("ray"), reason='needs the ray extra: pip install ".[ray]"'),
]


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as started:
        yield started


@contextmanager
def started(cluster, line, program=("-m", "rulekit")):
    with subprocess.Popen(
        [sys.executable, *program, *line.split(), "--ray", cluster.address],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={name: v for name, v in cluster.environment.items() if name != "RULEKIT_TRACEBACK"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def hanging():
    """The id of the worker that has met a `hang-` file."""
    until(Path("hanging").exists)
    return int(Path("hanging").read_text())


def test_an_audit_in_shards_survives_a_killed_worker(cluster, rulekit):
    rules, log = workload.write(Path(), "hard", 300)
    serial = rulekit(f"audit {rules} {log} --json --ledger serial")
    Path("die-in-shard").touch()
    program = ["-m", "tests.parallel.doomed"]
    with started(cluster, f"audit {rules} {log} --json --ledger sharded", program) as process:
        assert finish(process)[:2] == (serial.code, serial.out)
    assert not Path("die-in-shard").exists()
    assert records("sharded") == records("serial")


def test_a_failed_run_has_its_message_and_exit_code(cluster):
    Path("fail-0").touch()
    with started(cluster, "sweep frail.toml --seeds 0") as process:
        code, out, err = finish(process)
    assert (code, out) == (3, "")
    assert err.endswith("error: frail.seed-0: the world failed: ValueError: no power\n")


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_task_does_not_outlive_the_command(cluster, sent, code):
    Path("hang-0").touch()
    with started(cluster, "sweep frail.toml --seeds 0") as process:
        worker = hanging()
        process.send_signal(sent)
        assert finish(process)[0] == code
    until(lambda: not is_running(worker), seconds=30)


def test_a_sweep_survives_a_killed_worker_and_a_killed_node(cluster, rulekit):
    """It comes last, as it leaves the cluster with one node."""
    line = "sweep frail.toml --seeds 0-3 --episodes 3 --json"
    serial = rulekit(f"{line} -o serial")
    os.remove("played")
    Path("die-0").touch()
    Path("hang-second").touch()
    with started(cluster, f"{line} -o spread") as process:
        worker = hanging()
        cluster.kill_second_node()
        assert finish(process)[:2] == (0, serial.out)
    assert not is_running(worker)
    played = [line.split() for line in Path("played").read_text().splitlines()]
    assert len(played) >= 4 + 2
    assert {node for _, node in played} == {"first", "second"}
    for seed in range(4):
        name = f"frail.seed-{seed}.ledger"
        assert records(f"spread/{name}") == records(f"serial/{name}")
