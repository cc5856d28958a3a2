"""Local processes behave as a plain loop does, and leave nothing behind."""

import os
import signal
import socket
import subprocess
import sys
from itertools import count, islice
from pathlib import Path

import pytest

from rulekit import InputError, RuleError, RunError
from rulekit.parallel import hire
from tests.parallel import jobs

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def pair():
    with hire(2) as workers:
        yield workers


@pytest.fixture(params=["serial", "processes"])
def workers(request, pair):
    return pair if request.param == "processes" else hire()


def test_results_come_in_order_from_other_processes(pair):
    waits, pids = zip(*pair.map(jobs.slowly, [0.3, 0, 0.1, 0, 0]), strict=True)
    assert waits == (0.3, 0, 0.1, 0, 0)
    assert len(set(pids) - {os.getpid()}) == 2


@pytest.mark.parametrize(("ahead", "taken"), [(None, 6), (1, 3), (10, 12)])
def test_only_so_many_items_are_taken_ahead(pair, ahead, taken):
    items = count()
    assert list(islice(pair.map(str, items, ahead), 3)) == ["0", "1", "2"]
    assert next(items) == taken


def test_a_message_may_be_larger_than_a_pipe(pair):
    large = [b"a" * 3_000_000, b"b" * 3_000_000]
    assert list(pair.map(bytes.upper, large)) == [each.upper() for each in large]


def test_warnings_and_an_error_come_where_a_loop_has_them(workers, caplog):
    results = workers.map(jobs.noisily, [1, 2, 0, 4])
    assert list(islice(results, 2)) == [1, 0.5]
    with pytest.raises(ZeroDivisionError, match="division by zero"):
        next(results)
    assert caplog.messages == ["100% sure of 1", "100% sure of 2", "100% sure of 0"]


def test_a_bad_item_comes_after_the_results_before_it(workers):
    results = workers.map(str, (1 // n for n in (1, 2, 0)))
    assert list(islice(results, 2)) == ["1", "0"]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_diagnostics_arrive_whole(pair):
    with pytest.raises(RuleError) as here:
        jobs.parse("rule r { when }")
    with pytest.raises(RuleError) as there:
        list(pair.map(jobs.parse, ["rule r { when }"]))
    assert (str(there.value), there.value.diagnostics) == (str(here.value), here.value.diagnostics)


def test_an_error_that_does_not_pickle_keeps_its_name_and_message(workers):
    with pytest.raises(Exception, match="this and that") as caught:
        list(workers.map(jobs.awkwardly, [1]))
    assert caught.type.__name__ == "AwkwardError"


def test_what_a_task_prints_goes_to_standard_error(capfd):
    with hire(2) as workers:
        assert list(workers.map(jobs.noisily, [4])) == [0.25]
    assert capfd.readouterr() == ("", "printed 4\n")


def test_a_killed_workers_task_is_done_again(pair, tmp_path):
    marks = [None, tmp_path / "a", None, tmp_path / "b", None]
    assert list(pair.map(jobs.die_once, marks)) == marks
    assert all(mark.exists() for mark in marks if mark)


def test_a_task_that_kills_every_worker_fails_the_run(pair):
    with pytest.raises(RunError, match="lost its worker 4 times: the last was ended by signal 9"):
        list(pair.map(jobs.die, [1]))
    assert list(pair.map(str, [1])) == ["1"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_nothing_outlives_the_parent(sent, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    marks = [tmp_path / "a", tmp_path / "b"]
    script = (
        "import sys; from rulekit.parallel import hire; from tests.parallel.jobs import hang\n"
        "with hire(2) as workers: list(workers.map(hang, sys.argv[1:]))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, *marks],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        jobs.until(lambda: all(map(Path.exists, marks)))
        pids = [pid for mark in marks for pid in mark.read_text().split()]
        assert [jobs.is_running(pid) for pid in pids] == [True] * 4
        parent.send_signal(sent)
    jobs.until(lambda: not any(map(jobs.is_running, pids)))
    assert os.listdir(scratch) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"jobs": 0}, "1 or more"),
        ({"jobs": 2.5}, "a whole number"),
        ({"jobs": 2, "ray": "127.0.0.1:1"}, "leave out the jobs"),
        ({"ray": ""}, "write HOST:PORT"),
        ({"ray": "127.0.0.1"}, "write HOST:PORT"),
        ({"ray": "127.0.0.1:port"}, "write HOST:PORT"),
        ({"ray": "http://127.0.0.1:1"}, "write HOST:PORT"),
        ({"ray": "127.0.0.1:1"}, r'pip install "\.\[ray\]"'),
    ],
)
def test_what_cannot_be_hired(arguments, complaint, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=complaint):
        hire(**arguments)


@pytest.mark.ray
def test_a_cluster_that_is_not_there_is_a_failed_run():
    pytest.importorskip("ray")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(RunError, match=r"cannot join Ray at 127.0.0.1:\d+: Connection refused"):
            hire(ray=f"127.0.0.1:{deaf.getsockname()[1]}")
