"""`rulekit fmt`: what it writes, and what it leaves alone."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from rulekit.errors import RunError
from rulekit.language.rewriting import format_file

MESSY = "rule r{when go(X) then at(X)} # é\n"
TIDY = "rule r {\n  when   go(X)\n  then   at(X)\n}  # é\n"


@pytest.fixture(autouse=True)
def _messy(write):
    write("a.rules", MESSY)


def text(name):
    return Path(name).read_text("utf-8")


def test_it_rewrites_once_and_then_leaves_the_file_untouched(rulekit):
    result = rulekit("fmt a.rules ./a.rules")
    assert (result.code, result.out, result.err) == (0, "a.rules\n", "1 file formatted\n")
    assert text("a.rules") == TIDY
    os.utime("a.rules", (1, 1))
    assert rulekit("fmt a.rules").err == "1 file already formatted\n"
    assert os.stat("a.rules").st_mtime == 1


@pytest.mark.parametrize("option", ["--check", "--diff"])
def test_a_dry_run_writes_nothing(rulekit, folder, option):
    before = folder()
    result = rulekit(f"fmt {option} a.rules doors.test.rules")
    assert (result.code, "a.rules" in result.out, "doors" in result.out) == (1, True, False)
    assert folder() == before
    assert rulekit(f"fmt {option} doors.test.rules").code == 0


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_the_diff_is_a_patch(rulekit, write):
    write("a.rules", "\t" + MESSY.rstrip())
    diff = rulekit("fmt --diff a.rules").out
    subprocess.run(["patch", "-p0"], input=diff.encode(), check=True)
    assert text("a.rules") == TIDY


def test_a_terminal_gets_no_control_characters_from_a_diff(rulekit):
    shown = rulekit("fmt --diff -", stdin=b"type  a # \x1b[2J\n", columns=80).out
    assert "+type a  # \\x1b[2J" in shown


def test_standard_input(rulekit):
    result = rulekit("fmt -", stdin=MESSY.encode())
    assert (result.code, result.out, result.err) == (0, TIDY, "")
    assert rulekit("fmt - --check", stdin=MESSY.encode()).out == "<stdin>\n"
    assert rulekit("fmt - --json", stdin=MESSY.encode()).json["files"][0]["text"] == TIDY
    broken = rulekit("fmt -", stdin=b"rule {")
    assert (broken.code, broken.out) == (2, "")
    assert rulekit("fmt - a.rules").code == 2


def test_a_folder_is_every_visible_rules_file_below_it(rulekit, write):
    for name in ("d/b.rules", "d/e/c.rules", "d/.git/x.rules", "d/notes.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        write(name, MESSY)
    assert rulekit("fmt d").out.split() == ["d/b.rules", "d/e/c.rules"]
    Path("empty").mkdir()
    result = rulekit("fmt --check empty")
    assert (result.code, "no .rules file" in result.err) == (2, True)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "bom"),
    [
        *((each, "\ufeff") for each in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")),
        ("utf-16-be", ""),
    ],
)
def test_a_file_is_saved_as_it_was(rulekit, encoding, bom, newline):
    Path("a.rules").write_bytes((bom + MESSY).replace("\n", newline).encode(encoding))
    assert rulekit("fmt a.rules").code == 0
    assert Path("a.rules").read_bytes() == (bom + TIDY).replace("\n", newline).encode(encoding)
    assert rulekit("fmt --check a.rules").code == 0


def test_links_and_permissions_stay(rulekit):
    os.chmod("a.rules", 0o640)
    os.symlink("a.rules", "link.rules")
    assert rulekit("fmt link.rules").code == 0
    assert (os.readlink("link.rules"), text("a.rules")) == ("a.rules", TIDY)
    assert os.stat("a.rules").st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"rule r { when }", "bad.rules:1:15: error: expected a name"),
        (b"type a\n# caf\xe9", "bad.rules:2: not UTF-8"),
        (b"\xff\xfe#\0\0\xd8", "the text is damaged"),
        (gzip.compress(b"type  a", mtime=0), "compressed"),
    ],
)
def test_a_bad_file_is_left_alone_while_the_others_go_on(rulekit, content, told):
    Path("bad.rules").write_bytes(content)
    result = rulekit("fmt bad.rules gone.rules a.rules")
    assert (result.code, told in result.err, "gone.rules: cannot" in result.err) == (2, True, True)
    assert (Path("bad.rules").read_bytes(), text("a.rules")) == (content, TIDY)


def test_a_failed_write_is_exit_3_and_loses_nothing(rulekit, monkeypatch):
    def full(*_):
        raise RunError("a.rules: cannot write it: No space left on device")

    monkeypatch.setattr("rulekit.drafts.Draft.publish", full)
    result = rulekit("fmt a.rules")
    assert (result.code, "No space" in result.err, text("a.rules")) == (3, True, MESSY)


def test_json(rulekit, write):
    write("bad.rules", "type")
    document = rulekit("fmt --diff --json a.rules bad.rules").json
    [row], [error] = document["files"], document["errors"]
    assert (row["file"], row["changed"], row["diff"][:11]) == ("a.rules", True, "--- a.rules")
    assert (error["file"], error["diagnostics"][0]["code"]) == ("bad.rules", "syntax")


def test_check_takes_a_folder_as_fmt_does(rulekit, write):
    Path("book").mkdir()
    write("book/one.rules", "rule r { when take(Item) then holding(Itme) }")
    result = rulekit("check book --json")
    assert [each["file"] for each in result.json["diagnostics"]] == ["book/one.rules"]


def test_a_name_with_a_space_ends_in_a_tab_as_patch_wants(write):
    write("a b.rules", MESSY)
    assert format_file("a b.rules").diff().startswith("--- a b.rules\t\n+++ a b.rules\t\n")
