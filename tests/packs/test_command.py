from pathlib import Path

import pytest

from rulekit import parse_rules
from rulekit.exchange.packs import Pack


@pytest.fixture(autouse=True)
def _with_packs(_beside_the_example, rulekit):
    rulekit("audit doors.rules doors.jsonl --ledger ledger")
    assert rulekit("pack create ledger -o earned").code == 0
    assert rulekit("pack create doors.rules -o written").code == 0


def test_show_lists_evidence_and_in_full_is_a_rules_file(rulekit):
    pack = Pack.load("earned")
    assert pack.digest in rulekit("pack show earned").out
    assert "narrowed 1 time" in rulekit("pack show -", stdin=Path("earned").read_bytes()).out
    assert parse_rules(rulekit("pack show earned --full").out) == pack.program
    for line in ("pack show earned --json", "pack --json show earned"):
        assert [rule["supports"] for rule in rulekit(line).json["rules"]] == [4, 3]


def test_import_is_explicit_about_trust(rulekit):
    line = "pack import earned --ledger new"
    assert "no authority until it passes the gate" in rulekit(line).out
    assert "Nothing changed" in rulekit(line).out
    rules = rulekit(line, "--trust", "--json").rules.values()
    assert {(rule["status"], rule["trusted"]) for rule in rules} == {("committed", True)}
    assert "on trust" in rulekit("why new").out


def test_a_conflict_is_exit_1_until_it_is_settled(rulekit):
    line = "pack merge earned written -o both"
    refused = rulekit(line)
    assert (refused.code, Path("both").exists()) == (1, False)
    assert "written: `key_opens_door` has two different texts" in refused.out
    assert [c["kind"] for c in rulekit(line, "--json").json["conflicts"]] == ["name"]
    assert len(rulekit(line, "--keep-first", "--json").json["rules"]) == 4
    assert rulekit("pack rename written --rule key_opens_door=any_key -o written").code == 0
    assert len(rulekit(line, "--json").json["rules"]) == 5


def test_a_pack_can_follow_the_one_that_it_replaces(rulekit):
    assert rulekit("pack create ledger -o earned --follows earned --json").json["version"] == 2


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("pack", "ACTION"),
        ("pack create missing -o out", "missing: cannot read it"),
        ("pack create ledger -o ledger", "would be overwritten"),
        ("pack create doors.jsonl -o out", "from a ledger or a rules file"),
        ("pack show ledger", "this is a ledger"),
        ("pack import doors.rules --ledger out", "not a rule pack"),
        ("pack import earned --ledger earned", "would be overwritten"),
        ("pack import earned --ledger written", "ledger"),
        ("pack rename earned --predicate open -o out", "expected OLD=NEW"),
        ("pack rename earned --predicate open=a --predicate open=b -o out", "cannot become both"),
        ("pack merge earned -o out", "at least two"),
        ("run minigrid-drift --no-trust", "no pack"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(rulekit, folder, line, complaint):
    before, done = folder(), rulekit(line)
    assert (done.code, done.out, folder()) == (2, "", before)
    assert complaint in done.err
