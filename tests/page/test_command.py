"""`rulekit report` and `rulekit demo --report`, and the file that they write."""

import os
import sqlite3
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import pytest

from rulekit.report.page.writing import html_report
from tests.beliefs.doors import lived, push
from tests.page.ledgers import BIG, MARKUP, SPELT_OUT, data_of, hostile, reported


@pytest.fixture(autouse=True)
def _audited(rulekit):
    rulekit("audit doors.rules doors.jsonl --ledger l")


def tags_of(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(html)
    return tags


def test_it_writes_the_page_and_changes_nothing_else(rulekit, folder):
    before = folder()
    done = rulekit("report l -o out.html")
    assert (done.code, done.out) == (0, "Wrote out.html, with 23 transitions.\n")
    assert folder() == before | {"out.html": html_report("l").encode()}
    assert "toggle(door_1)" in Path("out.html").read_text("utf-8")


def test_it_says_what_it_kept(rulekit):
    assert "with 5 of 23 transitions" in rulekit("report l -o out.html --transitions 5").out
    done = rulekit("report l -o out.html --all --title Doors --json")
    assert done.json["coverage"]["transitions"] == {"kept": 23, "total": 23}
    assert "<title>Doors</title>" in Path(done.json["output"]).read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report l -o l", "would be overwritten"),
        ("report l -o link", "would be overwritten"),
        ("report link -o l-wal", "would be overwritten"),
        ("report l -o other", "would be overwritten"),
        ("report l -o no/out", "does not exist"),
        ("report absent -o out", "no such ledger"),
        ("report doors.rules -o out", "not a rulekit ledger"),
        ("report l -o out --episode e99", "no episode"),
        ("report l -o out --transitions -1", "0 or more"),
        ("report l", "-o"),
        ("demo --ledger new --report new", "would be overwritten"),
        ("demo --report no/out", "does not exist"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(rulekit, folder, line, message):
    os.symlink("l", "link")
    Path("other").write_bytes(Path("l").read_bytes())
    before = folder()
    done = rulekit(line)
    assert (done.code, done.out, folder()) == (2, "", before)
    assert message in done.err


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("observed", "'{'"),
        ("observed", "json_set(body, '$.transition.step', 7)"),
        ("judged", "json_set(body, '$.version', 9)"),
        ("moved", "json_set(body, '$.evidence[0]', 999)"),
    ],
)
def test_damage_behind_a_checkpoint_is_bad_input(rulekit, kind, damage):
    rulekit("ledger rebuild l")
    with closing(sqlite3.connect("l")) as db, db:
        for (name,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            db.execute(f"DROP TRIGGER {name}")
        first = f"SELECT min(id) FROM events WHERE kind = '{kind}'"
        db.execute(f"UPDATE events SET body = {damage} WHERE id = ({first})")
    done = rulekit("report l -o out")
    assert done.code == 2
    assert "rulekit ledger verify" in done.err


@pytest.mark.parametrize("options", ["", "--ledger kept", "--json"])
def test_the_demo_writes_one(rulekit, folder, options):
    before = folder()
    done = rulekit(f"demo --report demo.html {options}")
    assert folder().keys() - before.keys() == {"demo.html", *options.split()[1:]}
    assert len(done.json["episodes"]) == 40 if options == "--json" else "demo.html" in done.out
    assert len(data_of(Path("demo.html").read_text("utf-8"))["drifts"]) == 1


def test_users_text_adds_no_markup_and_loses_nothing():
    hostile("hostile").close()
    html = html_report("hostile", title=MARKUP)
    assert tags_of(html) == tags_of(html_report("l"))
    assert "<!--" not in html
    names = [episode["name"] for episode in data_of(html)["episodes"]]
    assert names == [MARKUP + SPELT_OUT, "__proto__", str(BIG), "logged"]


def test_a_very_long_text_says_how_much_is_cut():
    data = reported(lived([push("e" * 1500, "d")]))
    assert data["episodes"][0]["name"] == "e" * 1000 + "… (500 more characters)"
