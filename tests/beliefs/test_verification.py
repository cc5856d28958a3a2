"""Verifying a ledger: every honest one passes, and no forged one does."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from rulekit import Beliefs, Gate, InputError, Pack, RunError, import_pack, learn, run
from rulekit.beliefs import checkpoints, retrial
from rulekit.beliefs.chain import START, link
from rulekit.beliefs.verification import rebuild, verify
from tests.beliefs.doors import OPENS, lived, push, pushes
from tests.beliefs.test_ledger import older, sql
from tests.scopes.domains import MUSEUM

EXAMPLES = Path(__file__).parents[2] / "examples"
LIFE = "++j+-++----"  # committed, narrowed, demoted, committed again and retired
UNLOCKED = [f"DROP TRIGGER IF EXISTS {name}" for name in ("no_update", "no_delete", "hashed")]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("ledger") / "doors.db"
    lived(pushes(LIFE), ledger=path).close()
    return path


@pytest.fixture
def path(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def records(path):
    return [[kind, json.loads(body)] for kind, body in sql(path, "SELECT kind, body FROM events")]


def forge(path, rows):
    """Put these records in the ledger's place, with hashes that hold."""
    head = START
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(";".join(["PRAGMA synchronous = OFF", *UNLOCKED, "DELETE FROM events"]))
        db.execute("DELETE FROM checkpoints")
        for kind, fields in rows:
            head = link(head, kind.encode(), (body := json.dumps(fields)).encode())
            db.execute("INSERT INTO events (kind, body, hash) VALUES (?, ?, ?)", (kind, body, head))
        db.execute("UPDATE head SET records = ?, hash = ?", (len(rows), head))


def first(rows, kind, **fields):
    return next(
        i for i, (k, body) in enumerate(rows) if k == kind and fields.items() <= body.items()
    )


def moved(name, status, position=None, reason="it is right"):
    fields = {"name": name, "position": position, "status": status, "reason": reason}
    return ["moved", fields | {"evidence": []}]


def assert_sound(path):
    content = path.read_bytes()
    found = verify(path)
    assert (found.problem, found.records) == (None, len(records(path)))
    assert path.read_bytes() == content
    assert list(path.parent.glob(f"{path.name}*")) == [path]
    return found


class TestSound:
    @pytest.mark.parametrize("window", [1, 3, 500])
    def test_a_whole_life(self, path, monkeypatch, window):
        monkeypatch.setattr(retrial, "_WINDOW", window)
        monkeypatch.setattr(retrial, "_AHEAD", window)
        found = assert_sound(path)
        assert (found.transitions, found.statuses) == (len(LIFE), {"retired": 1})

    def test_rules_that_arrive_late(self, path):
        with Beliefs(path) as beliefs:
            beliefs.add("rule a { when push(D) if jammed(D) then not open(D) }")
            beliefs.add(OPENS.replace("opens", "b") + "rule idle { when wait then fails }")
            beliefs.propose(OPENS.replace("opens", "c"), author="a model")
            beliefs.episode("live").decide("prompt", ["c"])
            beliefs.record([push("live", "x"), *pushes("++", start=20)])
        assert_sound(path)

    def test_the_statistical_gate(self, tmp_path):
        rules = OPENS + "rule shuts { when push(D) then shut(D) }"
        log = pushes("+" * 40 + "+j" * 8 + "+" * 20 + "-" * 30)
        lived(log, rules, ledger=tmp_path / "l", gate=Gate(noise=0.01)).close()
        assert {"opened", "narrowed", "moved"} <= {kind for kind, _ in records(tmp_path / "l")}
        assert_sound(tmp_path / "l")

    def test_learning(self, tmp_path):
        learn(EXAMPLES / "doors.jsonl", ledger=tmp_path / "l")
        assert assert_sound(tmp_path / "l").statuses["retired"]

    def test_a_search_that_goes_back_over_plans(self, tmp_path):
        log = MUSEUM.walks(1)[:40]
        with Beliefs(tmp_path / "l") as beliefs:
            beliefs.store.knowledge.expects_plans = True
            beliefs.record([*log, replace(log[-1], step=99, after=log[-1].before, ok=False)])
        assert any("not the whole story" in str(row) for row in records(tmp_path / "l"))
        assert_sound(tmp_path / "l")

    def test_a_run(self, tmp_path):
        run(EXAMPLES / "lamps.toml", episodes=4, ledger=tmp_path / "l")
        assert_sound(tmp_path / "l")

    def test_trust_is_pointed_out(self, tmp_path):
        import_pack(Pack.from_ledger(lived(pushes("++"))), tmp_path / "l", trust=True)
        assert assert_sound(tmp_path / "l").on_trust == ["opens"]

    def test_a_rule_that_was_stopped(self, tmp_path):
        rule = "rule big { when push(D) if n(A), n(B), n(C), n(E), n(F), A < B then open(D) }"
        log = [push("e", "d", "; ".join(f"n({n})" for n in range(200)))]
        with lived(log, rule, ledger=(path := tmp_path / "l")) as beliefs:
            assert beliefs["big"].history[-1].reason.startswith("stopped")
        assert_sound(path)
        rows = records(path)[:-1]
        rows[-1][1]["finding"] = "support"
        forge(path, rows)
        with pytest.raises(RunError, match="record 4 cannot be checked; `big` is stopped"):
            verify(path)

    def test_an_older_format_has_the_head_that_it_will_get(self, path):
        assert assert_sound(older(path, 4)).head == verify(path).head

    def test_records_that_come_meanwhile_are_left_out(self, path, monkeypatch):
        monkeypatch.setattr("rulekit.beliefs.verification._REPORTED", 1)
        monkeypatch.setattr("rulekit.beliefs.ledger._BATCH", 1)
        monkeypatch.setattr(retrial, "_AHEAD", 1)
        expected = verify(path)
        with Beliefs(path, learn=False) as other:
            found = verify(path, progress=lambda _, n: other.record(pushes("+", start=100 + n)))
        assert found == expected


class TestChain:
    @pytest.mark.parametrize(
        ("damage", "problem"),
        [
            ("UPDATE events SET body = replace(body, 'e1', 'e7')", "record 5 does not match"),
            ("UPDATE events SET kind = 'ended' WHERE id = 3", "record 3 does not match"),
            ("UPDATE events SET body = CAST(x'ff' AS TEXT) WHERE id = 3", "record 3 does not"),
            ("UPDATE events SET hash = NULL WHERE id = 1", "record 1 does not match"),
            ("DELETE FROM events WHERE id = 4", "record 4 is missing"),
            ("DELETE FROM events WHERE id > 4", "record 5 is missing"),
            ("DELETE FROM events", "record 1 is missing"),
            ("UPDATE head SET records = 4", "record 5 is past"),
            ("UPDATE head SET hash = 'x'", "does not match the ledger's head"),
            ("DELETE FROM head", "record 1 is past"),
        ],
    )
    def test_the_first_bad_record_is_named(self, path, damage, problem):
        sql(path, *UNLOCKED, damage)
        assert problem in verify(path).problem

    def test_an_earlier_head_shows_a_past_that_was_rewritten_with_care(self, path):
        head, rows = bytes.fromhex(verify(path).head), records(path)
        lived(pushes("+", start=20), ledger=path).close()
        assert verify(path, head).anchor == len(rows)
        forge(path, rows[:4])
        assert (verify(path).sound, verify(path, head).sound) == (True, False)

    def test_a_damaged_page_is_refused(self, path):
        [(page,)] = sql(path, "SELECT rootpage FROM sqlite_master WHERE name = 'checkpoints'")
        [(size,)] = sql(path, "PRAGMA page_size")
        with open(path, "r+b") as file:
            file.seek((page - 1) * size)
            file.write(b"\xff")
        with pytest.raises(InputError, match="damaged"):
            verify(path)


class TestCheckpoint:
    def test_a_long_ledger_is_verified_and_rebuilt_in_pieces(self, path, monkeypatch):
        expected = verify(path)
        monkeypatch.setattr(checkpoints, "ROOM", 12)
        assert rebuild(path) == expected.records
        assert assert_sound(path) == expected

    def test_one_of_other_records(self, path, tmp_path):
        rebuild(path)
        rows = records(path)
        rows[first(rows, "moved", status="retired")][1]["status"] = "committed"
        forge(other := shutil.copy(path, tmp_path / "other"), rows)
        rebuild(other)
        sql(path, f"ATTACH '{other}' AS o", "REPLACE INTO checkpoints SELECT * FROM o.checkpoints")
        with Beliefs(path) as beliefs:
            assert beliefs["opens"].status == "committed"
        assert "checkpoint differs from the records" in verify(path).problem

    def test_any_row_that_is_damaged_or_lost(self, path, tmp_path):
        rebuild(path)
        for (row,) in sql(path, "SELECT rowid FROM checkpoints WHERE length(body)"):
            for damage in ("DELETE FROM checkpoints", "UPDATE checkpoints SET body = x'00'"):
                sql(copy := shutil.copy(path, tmp_path / "copy"), f"{damage} WHERE rowid = {row}")
                assert "checkpoint" in verify(copy).problem

    def test_one_from_beyond_the_records(self, path):
        rebuild(path)
        sql(path, "UPDATE checkpoints SET event = event + 1")
        assert "records that are not there" in verify(path).problem

    def test_a_ledger_that_has_lost_its_end_gets_none(self, path):
        sql(path, *UNLOCKED, "DELETE FROM events WHERE id > 9")
        content = path.read_bytes()
        with pytest.raises(InputError, match="has 9 records, and should have"):
            rebuild(path)
        assert path.read_bytes() == content

    def test_it_stays_if_the_records_cannot_make_another(self, path):
        rebuild(path)
        sql(path, *UNLOCKED, "UPDATE events SET body = replace(body, 'opens', 'x') WHERE id = 4")
        content = path.read_bytes()
        with pytest.raises(InputError, match="record 4 is damaged"):
            rebuild(path)
        assert path.read_bytes() == content


class TestForgery:
    @pytest.mark.parametrize(
        ("kind", "old", "new"),
        [
            ("judged", {"finding": "counterexample"}, {"finding": "support"}),
            ("judged", {"finding": "support"}, {"finding": "inconclusive"}),
            ("judged", {"independent": True}, {"independent": False}),
            ("judged", {}, {"bindings": [{"D": "other"}]}),
            ("judged", {}, {"position": 7}),
            ("moved", {"status": "demoted"}, {"status": "committed"}),
            ("moved", {"status": "retired"}, {"status": "demoted"}),
            ("moved", {}, {"evidence": [0]}),
            ("narrowed", {}, {"rule": "rule opens { when push(D) unless wet(D) then open(D) }"}),
            ("narrowed", {}, {"rule": "rule opens { when push(D) if wet(D) then open(D) }"}),
            ("narrowed", {}, {"rule": "rule opens { when push(D) unless jammed(D) then shut(D) }"}),
            ("proposed", {}, {"origin": 5}),
            ("configured", {}, {"supports": 99}),
            ("observed", {}, {"transition": None}),
        ],
    )
    def test_a_changed_record(self, path, kind, old, new):
        rows = records(path)
        rows[at := first(rows, kind, **old)][1].update(new)
        forge(path, rows)
        assert verify(path).record == at + 1

    def test_a_record_left_out_or_given_twice(self, path):
        rows = records(path)
        derived = [at for at, (kind, _) in enumerate(rows) if kind not in ("proposed", "observed")]
        assert {rows[at][0] for at in derived} >= {"judged", "moved", "narrowed", "superseded"}
        for at in derived:
            forge(path, rows[:at] + rows[at + 1 :])
            assert verify(path).record == at + 1
            forge(path, rows[: at + 1] + rows[at:])
            assert verify(path).record == at + 2

    @pytest.mark.parametrize(
        "row",
        [
            moved("opens", "committed"),
            moved("opens", "committed", 2),
            moved("opens", "committed", reason="trusted from a pack (x)"),
            moved("opens", "retired", 2),
            moved("nobody", "retired", 2),
            ["succeeded", {"name": "opens", "position": 2, "predecessor": "opens"}],
        ],
    )
    def test_a_status_from_nowhere(self, tmp_path, row):
        lived(pushes("+-+"), ledger=(path := tmp_path / "l")).close()
        forge(path, rows := [*records(path), row])
        assert verify(path).record == len(rows)

    def test_evidence_that_was_changed_under_its_verdict(self, path):
        rows = records(path)
        rows[first(rows, "observed")][1]["transition"]["after"] = []
        forge(path, rows)
        assert verify(path).problem == (
            "record 4 has the verdict `support` on `opens` for transition 0, "
            "but the evidence gives the verdict `counterexample` on `opens` for transition 0"
        )

    def test_a_late_rule_that_was_spared_the_past(self, path):
        rows = records(path)
        late = rows[first(rows, "proposed")][1] | {"rule": OPENS.replace("opens", "late")}
        forge(path, [*rows, ["proposed", late]])
        assert f"record {len(rows) + 2} is missing" in verify(path).problem

    def test_a_test_that_took_too_much_alpha(self, tmp_path):
        lived([], ledger=(path := tmp_path / "l"), gate=Gate(noise=0)).close()
        rows = records(path)
        rows[at := first(rows, "opened")][1]["portion"] = 0.9
        forge(path, rows)
        assert verify(path).record == at + 1

    def test_a_narrowing_that_another_release_found_is_none(self, path):
        rows = records(path)
        narrowed = rows[first(rows, "narrowed")][1]
        assert "unless jammed(D)" in narrowed["rule"]
        narrowed["rule"] = narrowed["rule"].replace("unless jammed(D)", "unless jammed(_)")
        forge(path, rows)
        assert_sound(path)

    def test_other_wording_is_none(self, path):
        rows = records(path)
        rows[first(rows, "moved")][1]["reason"] = "as an earlier release put it"
        forge(path, rows)
        assert_sound(path)
