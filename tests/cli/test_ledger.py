"""`rulekit ledger`, and what every command does with a file that is no ledger for it."""

import re
from pathlib import Path

import pytest

from tests.beliefs.test_ledger import sql
from tests.cli.conftest import EXAMPLES

COMMANDS = [
    "ledger verify l",
    "ledger rebuild l",
    "ledger edits l",
    "ledger strike l --episode e1 --step 0 --reason misread",
    "why l",
    "audit doors.rules doors.jsonl --ledger l",
    "learn doors.jsonl -o out.rules --ledger l",
    "run lamps.toml --ledger l",
    "export l --to json",
    "pack create l -o out.json",
    "pack import doors.pack --ledger l",
    "mcp --ledger l --withdraw-policy p",
]


@pytest.fixture(autouse=True)
def _ledger(_beside_the_example, rulekit):
    rulekit("audit doors.rules doors.jsonl --ledger l")


def test_a_sound_ledger_gives_a_head_to_hold_it_to(rulekit):
    result = rulekit("ledger verify l")
    assert (result.code, result.out.splitlines()[0]) == (
        0,
        "l is sound: 48 records, 23 transitions; rules: 1 candidate, 2 committed, 1 retired.",
    )
    head = result.out.split()[-1]
    assert rulekit("ledger verify l --json").json["head"] == head
    assert "unchanged up to record 48" in rulekit("ledger verify l --head", head.upper()).out
    assert rulekit("ledger verify l --head", "0" * 64).code == 1
    assert rulekit("ledger verify l --head", head[:12]).code == 2


def test_a_changed_record_is_named(rulekit, folder):
    sql("l", "DROP TRIGGER no_update", "UPDATE events SET body = body || ' ' WHERE id = 7")
    before, result = folder(), rulekit("ledger verify l")
    assert (result.code, result.out) == (1, "l is not sound: record 7 does not match its hash.\n")
    found = rulekit("ledger --json verify l").json
    assert (found["sound"], found["record"], folder()) == (False, 7, before)


def test_a_damaged_checkpoint_is_rebuilt(rulekit):
    expected = rulekit("why l key_opens_door").out
    assert rulekit("ledger rebuild l --json").json == {"records": 48}
    sql("l", "UPDATE checkpoints SET body = x'00' WHERE key LIKE '%transitions%'")
    result = rulekit("ledger verify l")
    assert (result.code, "`rulekit ledger rebuild`" in result.out) == (1, True)
    assert rulekit("ledger rebuild l").out == "l has a new checkpoint, of 48 records.\n"
    assert (rulekit("ledger verify l").code, rulekit("why l key_opens_door").out) == (0, expected)


def test_the_manual_shows_what_is_printed_and_how_the_head_is_made(rulekit, capsys):
    page = (EXAMPLES.parent / "docs/ledger.md").read_text("utf-8")
    Path("l").rename("doors.ledger")
    assert (printed := rulekit("ledger verify doors.ledger").out) in page
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    assert printed.endswith(f"head {capsys.readouterr().out}")


def test_verifying_creates_nothing(rulekit):
    assert (rulekit("ledger verify none").code, Path("none").exists()) == (2, False)


def cut(kept):
    return lambda path: path.write_bytes(path.read_bytes()[:kept])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (cut(-1), "cut short"),
        (cut(-8192), "cut short"),
        (cut(200), "cut short"),
        (lambda path: sql(path, "PRAGMA application_id = 1"), "not a rulekit ledger"),
        (lambda path: sql(path, "PRAGMA user_version = 99"), "upgrade rulekit"),
        (lambda path: sql(path, "PRAGMA journal_mode = WAL", "PRAGMA user_version = 99"), "upgr"),
    ],
)
def test_every_command_refuses_an_unfit_file_and_leaves_it(rulekit, folder, spoil, message):
    rulekit("pack create l -o doors.pack")
    spoil(Path("l"))
    before = folder()
    for command in COMMANDS:
        result = rulekit(command)
        assert (result.code, message in result.err, folder() == before) == (2, True, True), command
