import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from rulekit import Beliefs, InputError
from rulekit.exchange.export import export

PACK = Path(__file__).parents[2] / "agents/packs/alfworld.json"
FORMATS = ["pddl", "asp", "markdown", "json"]


def test_a_rules_file_gives_every_rule_and_a_ledger_its_committed_ones(rulekit):
    rulekit("audit doors.rules doors.jsonl --ledger doors.db")
    assert len(rulekit("export doors.rules --to json").rules) == 4
    rules = rulekit("export doors.db --to json").rules
    assert list(rules) == ["key_opens_door", "hands_full"]
    assert "jammed" in rules["key_opens_door"]["text"]
    markdown = rulekit("export doors.db --to markdown").out
    assert "(`hands_full`: held " in markdown
    assert "with 1 counterexample in all its versions" in markdown


def test_an_export_leaves_a_writer_in_the_same_process_its_lock(tmp_path):
    intruder = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    with Beliefs(ledger := tmp_path / "live.db") as beliefs, beliefs.store.writing():
        export(ledger, "markdown")
        other = subprocess.run([sys.executable, "-c", intruder, ledger], capture_output=True)
    assert b"database is locked" in other.stderr


def test_a_source_is_known_by_its_content(rulekit):
    rulekit("audit doors.rules doors.jsonl --ledger ledger.rules")
    shutil.copy("doors.rules", "rules.json")
    Path("pack.db").write_bytes(gzip.compress(PACK.read_text("utf-8").encode("utf-16")))
    names = ("ledger.rules", "rules.json", "pack.db")
    sizes = [len(rulekit(f"export {name} --to json").rules) for name in names]
    assert sizes == [2, 4, len(json.loads(PACK.read_bytes())["rules"])]
    assert len(rulekit("export - --to json", stdin=Path("doors.rules").read_bytes()).rules) == 4


def test_a_ledger_of_an_older_format_is_read_and_left_as_it_was(rulekit, folder):
    rulekit("audit doors.rules doors.jsonl --ledger doors.db")
    with closing(sqlite3.connect("doors.db")) as db:
        db.executescript("DROP VIEW steps; DROP VIEW endings; PRAGMA user_version = 1")
    before = folder()
    assert len(rulekit("export doors.db --to json").rules) == 2
    assert folder() == before


@pytest.mark.parametrize("to", FORMATS)
def test_a_file_holds_what_standard_output_would(rulekit, write, to):
    write("keys.rules", 'rule 鍵 "é" { when a(X) then 開(X) }')
    printed = rulekit(f"export keys.rules --to {to}")
    assert rulekit(f"export keys.rules --to {to} -o out --strict").code == printed.code == 0
    assert Path("out").read_text("utf-8") == printed.out == export("keys.rules", to).text
    assert rulekit(f"export keys.rules --to {to} --json").json["text"] == printed.out


@pytest.mark.parametrize("to", FORMATS)
def test_a_source_without_rules_is_exported_with_a_warning(rulekit, write, to):
    write("empty.rules", "# Nothing yet.\n")
    result = rulekit(f"export empty.rules --to {to}")
    assert (result.code, result.err) == (0, "warning: the source has no rules to export\n")
    assert result.out


def test_an_omission_is_reported_three_ways_and_fails_strict(rulekit, write):
    write("pay.rules", "rule overdraft { when pay(N) if N > 0.5 then fails }")
    result = rulekit("export pay.rules --to asp --json")
    (omission,) = result.json["omissions"]
    line = f"left out rule overdraft: {omission['reason']}\n"
    assert (result.code, result.err) == (0, f"warning: {line}")
    assert f"% {line}" in result.json["text"]
    assert rulekit("export pay.rules --to asp --strict -o pay.lp").code == 1
    assert Path("pay.lp").read_text() == result.json["text"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing.rules --to asp", "missing.rules: cannot read it"),
        (". --to asp", "cannot read it"),
        ("doors.jsonl --to asp", "this is not a rule pack"),
        ("broken.rules --to asp -o doors.rules", "broken.rules:1:"),
        ("other.db --to asp", "not a rulekit ledger"),
        ("- --to asp", "name a pack by its path"),
        ("doors.rules --to asp -o doors.rules", "would be overwritten"),
        ("doors.rules --to asp -o no/folder.lp", "does not exist"),
        ("doors.rules --to yaml", "invalid choice"),
        ("doors.rules", "--to"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(rulekit, write, folder, line, message):
    write("broken.rules", "rule r { when }")
    with closing(sqlite3.connect("other.db")) as db:
        db.execute("CREATE TABLE t (x)")
    before = folder()
    result = rulekit(f"export {line}", stdin=b'{"rulekit_pack": 1}')
    assert (result.code, result.out, folder()) == (2, "", before)
    assert message in result.err


def test_the_function_refuses_an_unknown_format():
    with pytest.raises(InputError, match="use one of pddl, asp, markdown, json"):
        export("doors.rules", "yaml")


def test_a_ledger_gives_its_policies(rulekit):
    with Beliefs("orders.db") as beliefs:
        beliefs.add("policy gentle { when kick(_) }")
    assert "- Never do `kick(_)`." in rulekit("export orders.db --to markdown").out
