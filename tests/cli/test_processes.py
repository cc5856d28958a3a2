"""What only a real process shows: imports, signals, encodings and closed streams."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rulekit import load_rules

RULEKIT = [sys.executable, "-m", "rulekit"]
HEAVY = {"clingo", "networkx", "minigrid", "gymnasium", "numpy", "pygame"}
HEAVY |= {"openai", "anthropic", "instructor", "pydantic"}


@pytest.fixture(autouse=True)
def _as_a_user(monkeypatch, _beside_the_example):
    monkeypatch.delenv("RULEKIT_TRACEBACK")


def run(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*RULEKIT, *line.split()], timeout=120, **options)


@pytest.mark.parametrize("line", ["--help", "run --help", "--version", "check doors.rules"])
def test_light_commands_load_nothing_heavy(monkeypatch, line):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run(line, text=True)
    loaded = {row.rpartition("|")[2].strip().partition(".")[0] for row in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "argparse" in loaded
    assert not loaded & HEAVY


def test_an_ascii_terminal_and_a_real_pipe(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    lines = [{"episode": f"鍵{n}", "action": f"开(d{n})", "after": [f"门(d{n})"]} for n in range(4)]
    log = "\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode()
    Path("out").write_bytes(run("learn - -o -", input=log).stdout)
    assert load_rules("out").rules[0].action.name == "开"
    done = run("predict out -", input=log)
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u95e8(d3)" in done.stdout


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("predict doors.rules doors.jsonl", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_exit_3():
    with open("/dev/full", "wb") as full:
        done = run("check doors.rules", stdout=full)
    assert (done.returncode, done.stderr) == (3, b"error: No space left on device\n")


@pytest.mark.parametrize(("closed", "file", "code"), [(1, "doors.rules", 0), (2, "nope", 2)])
def test_a_closed_stream_changes_nothing_else(closed, file, code):
    done = run(f"check {file} --json", preexec_fn=lambda: os.close(closed))
    assert (done.returncode, done.stdout, done.stderr) == (code, b"", b"")


def test_the_file_behind_standard_input_is_not_overwritten(folder):
    before = folder()
    with open("doors.jsonl") as log:
        assert run("learn - -o doors.jsonl", stdin=log).returncode == 2
    assert folder() == before


def test_ctrl_c_leaves_nothing_behind(folder):
    before = folder()
    os.mkfifo("log")
    process = subprocess.Popen(
        [*RULEKIT, "learn", "log", "-o", "out", "--ledger", "l"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with open("log", "w"):  # returns once the command has the other end open
        process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=120)
    assert (process.returncode, err, folder()) == (130, b"interrupted\n", before)


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="needs /dev/stdout")
def test_a_bad_log_is_not_half_imported_to_a_redirected_standard_output():
    log = Path("doors.jsonl").read_bytes() + b'{"episode": 1, "action": "Bad", "after": []}\n'
    with open("out", "wb") as output:
        done = run("import - -o /dev/stdout", input=log, stdout=output)
    assert (done.returncode, Path("out").read_bytes()) == (2, b"")
