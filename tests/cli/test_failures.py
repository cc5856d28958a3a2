"""Whatever goes wrong, there is a message and an exit code, and no file has changed."""

import json
import os
import sqlite3
from pathlib import Path

import pytest

from rulekit.beliefs.ledger import FileLedger
from rulekit.cli import check

LEARN = "learn doors.jsonl -o out.rules --ledger l"

FULL = sqlite3.OperationalError("disk is full")
FULL.sqlite_errorcode = sqlite3.SQLITE_FULL

REFUSED = {
    "audit doors.rules nope --ledger l": "nope: cannot read it: No such file",
    "audit doors.rules sub": "sub: cannot read it: Is a directory",
    "audit doors.rules doors.jsonl bad.jsonl --ledger l": "bad.jsonl:2: in `action`",
    "audit doors.rules doors.jsonl regrouped.jsonl --ledger l": "regrouped.jsonl:1: episode `e1`",
    "learn bad.jsonl -o doors.rules --ledger l": "bad.jsonl:2: in `action`",
    "predict doors.rules bad.jsonl": "bad.jsonl:2: in `action`",
    "audit bad.rules doors.jsonl --ledger l": "bad.rules:2:",
    "audit doors.jsonl doors.rules": "doors.jsonl:1: this is JSON, not rules",
    "audit doors.rules doors.rules": "doors.rules:1: not valid JSON",
    "audit - -": "only one file can come from standard input",
    "check nope": "nope: cannot read it",
    "learn doors.jsonl -o ./doors.jsonl": "named twice",
    "learn doors.jsonl -o hard": "named twice",
    "learn doors.jsonl -o soft": "named twice",
    "learn doors.jsonl -o l --ledger l": "named twice",
    "audit doors.rules doors.jsonl --ledger doors.rules": "named twice",
    "learn doors.jsonl -o no/out --ledger l": "the folder no does not exist",
    "learn doors.jsonl -o sub": "sub: is a folder",
    "learn doors.jsonl -o new/": "new/: is a folder",
    "learn doors.jsonl -o loop": "loop: Too many levels",
    "learn doors.jsonl -o - --json": "cannot both go to standard output",
    "learn doors.jsonl -o out --ledger doors.rules": "doors.rules: not a rulekit ledger",
    "learn doors.jsonl -o out --ledger -": "a ledger is an ordinary file",
    "demo --ledger pipe": "a ledger is an ordinary file",
    "demo --ledger no/l": "the folder no does not exist",
    "why nope": "nope: there is no such ledger",
    "why doors.jsonl": "doors.jsonl: not a rulekit ledger",
    "run minigrid-drfit --ledger l": "did you mean `minigrid-drift`?",
    "run minigrid-drift --episodes 0 --ledger l": "at least 1",
    "run minigrid-drift --split tset --ledger l": "did you mean `test`?",
    "run minigrid-drift --set swich=mat --ledger l": "error: unknown option `swich`",
    "run minigrid-drift --set switch": "expected KEY=VALUE",
    "audti": "did you mean `audit`?",
    "audit doors.rules": "required: LOG",
    "audit doors.rules doors.jsonl --js": "unrecognized arguments: --js",
    "": "usage: rulekit",
}


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(("line", "message"), REFUSED.items(), ids=list(REFUSED))
def test_bad_input_is_exit_2(rulekit, write, folder, line, message):
    write("bad.rules", "\nrule r { when a then }")
    write("bad.jsonl", [{"episode": 1, "action": action, "after": []} for action in ("a", "a(")])
    write("regrouped.jsonl", [{"episode": "e1", "action": "a", "after": [], "group": "g"}])
    os.mkdir("sub")
    os.mkfifo("pipe")
    os.link("doors.jsonl", "hard")
    os.symlink("doors.jsonl", "soft")
    os.symlink("loop", "loop")
    before = folder()
    done = rulekit(line)
    assert (done.code, done.out) == (2, "")
    assert message in done.err
    assert folder() == before


def test_only_check_lists_every_error(rulekit, write):
    write("r", "".join(f"rule r{n} {{ when a(X) then p(Y) }}\n" for n in range(13)))
    err = rulekit("audit r doors.jsonl").err
    assert err.count("[unbound-variable]") == 10
    assert "and 3 more" in err
    assert rulekit("check r").out.count("[unbound-variable]") == 13


def test_a_changed_rule_leaves_the_ledger_alone(rulekit, write, folder):
    rulekit("audit doors.rules doors.jsonl --ledger l")
    write("r", "rule new { when a(X) then p(X) }\nrule hands_full { when take(X) then fails }")
    before = folder()
    done = rulekit("audit r doors.jsonl --ledger l")
    assert (done.code, folder()) == (2, before)
    assert "r:2:" in done.err


@pytest.mark.parametrize("existing", [False, True], ids=["new files", "old files"])
@pytest.mark.parametrize(
    ("owner", "step", "error", "code", "message"),
    [
        (os, "fsync", OSError(28, "No space left"), 3, "out.rules: cannot write it: No space left"),
        (os, "fsync", KeyboardInterrupt(), 130, "interrupted"),
        (FileLedger, "append", FULL, 3, "l: disk is full"),
        (FileLedger, "append", KeyboardInterrupt(), 130, "interrupted"),
    ],
    ids=["output full", "Ctrl-C in the output", "ledger full", "Ctrl-C in the ledger"],
)
def test_the_output_and_the_ledger_change_together_or_not_at_all(
    rulekit, write, folder, monkeypatch, existing, owner, step, error, code, message
):
    lines = Path("doors.jsonl").read_text().splitlines()
    write("doors.jsonl", [json.loads(line) for line in lines[:3]])
    if existing:
        assert rulekit(LEARN).code == 0
    write("doors.jsonl", [json.loads(line) for line in lines[:6]])
    before = folder()
    monkeypatch.setattr(owner, step, raising(error))
    done = rulekit(LEARN, "--include-candidates")
    assert (done.code, done.out, folder()) == (code, "", before)
    assert message in done.err


def test_a_folder_that_refuses_files_is_found_before_the_log_is_read(rulekit, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", raising(OSError(30, "Read-only file system")))
    done = rulekit("learn nope -o out")
    assert (done.code, done.err) == (3, "error: out: cannot write it: Read-only file system\n")


@pytest.mark.parametrize(
    ("error", "message"),
    [(KeyError("k"), "a fault in rulekit: KeyError: 'k'"), (MemoryError(), "out of memory")],
)
def test_an_unforeseen_fault_is_exit_3(rulekit, monkeypatch, error, message):
    monkeypatch.setattr(check, "run", raising(error))
    with pytest.raises(type(error)):
        rulekit("check doors.rules")
    monkeypatch.delenv("RULEKIT_TRACEBACK")
    done = rulekit("check doors.rules")
    assert done.code == 3
    assert done.err.startswith(f"error: {message}")
