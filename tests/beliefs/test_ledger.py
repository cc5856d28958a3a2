"""The ledger file."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import pytest

from rulekit import Beliefs, Fact, Gate, InputError, RunError
from rulekit.beliefs import database, ledger
from rulekit.beliefs.encoding import decode, encode
from rulekit.beliefs.events import Decided, Judged, Spent
from rulekit.beliefs.migrations import MIGRATIONS
from rulekit.engine.verdicts import Finding
from tests.beliefs.doors import OPENS, lived, push, pushes, stories


@pytest.fixture
def path(tmp_path):
    """A ledger in which `opens` was committed and then narrowed."""
    path = tmp_path / "doors.db"
    lived(pushes("++j"), ledger=path).close()
    return path


def sql(path, *statements):
    with closing(sqlite3.connect(path)) as db, db:
        return [db.execute(statement).fetchall() for statement in statements][-1]


def older(path, format):
    """A ledger with the same records, in a format without hashes."""
    old = path.with_name("old")
    sql(
        old,
        *(step for migration in MIGRATIONS[:format] for step in migration),
        f"PRAGMA application_id = {ledger.APPLICATION_ID}",
        f"PRAGMA user_version = {format}",
        f"ATTACH '{path}' AS new",
        "INSERT INTO main.events SELECT id, kind, body FROM new.events",
    )
    return old


def reopened(path):
    with Beliefs(path, create=False) as beliefs:
        return stories(beliefs)


def assert_refused(path, message):
    content = path.read_bytes()
    with pytest.raises(InputError, match=message):
        Beliefs(path)
    assert path.read_bytes() == content
    assert list(path.parent.iterdir()) == [path]


def test_reopening_gives_the_same_rules_and_writes_nothing(path):
    content = path.read_bytes()
    assert reopened(path) == stories(lived(pushes("++j")))
    assert path.read_bytes() == content


def test_reopening_continues_and_only_appends(path):
    rows = sql(path, "SELECT * FROM events")
    for transition in pushes("-++----", start=3):
        with Beliefs(path, learn=False) as beliefs:
            beliefs.record([transition])
    assert reopened(path) == stories(lived(pushes("++j-++----")))
    assert sql(path, "SELECT * FROM events")[: len(rows)] == rows


def test_an_episode_goes_on_where_the_ledger_left_it(path):
    with Beliefs(path) as beliefs:
        episode = beliefs.episode("e2")
    assert (episode.step, episode.state.listing()) == (1, ["jammed(d2)"])


def test_definitions_and_awkward_values_survive(tmp_path):
    rules = "derive heavy(D) { if mass(D, M), M > 1e40 }"
    rules += r'rule opens "\ud800\n" { when push(D) if heavy(D), mass(D, M) then open(D) }'
    log = []
    for door in ("a\0b", "\ud800", "not", '"\t'):
        before = [Fact("mass", (door, 10**40 + 1))]
        step = push("\0", "x", "?hot(_); not hot(x)", group=door, error="\udfff")
        step = replace(step, action=Fact("push", (door,)))
        after = replace(step.after, true=frozenset({Fact("open", (door,))}))
        log.append(replace(step, before=replace(step.before, true=frozenset(before)), after=after))
    with lived(log, rules, ledger=tmp_path / "l") as first, Beliefs(tmp_path / "l") as second:
        assert first["opens"].status == "committed"
        assert (stories(second), second.committed()) == (stories(first), first.committed())
        assert second.store.knowledge.transitions == log


@pytest.mark.parametrize(
    "event",
    [
        Decided(10**40, -(2**63) - 1, "\ud800", "é\u2028\0", {"r": 1}, (1,)),
        Spent("e", 0, 0, "pay", "pay", "test", {}, float("inf"), False),
        Judged("r", 1, 0, Finding.SUPPORT, ((("A", "1"), ("B", 1), ("C", Decimal("1e-99"))),)),
    ],
)
def test_an_awkward_record_reads_back(event):
    assert decode(*encode(event)) == event


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET body = '{}'",
        "DELETE FROM events",
        "REPLACE INTO events VALUES (1, 'configured', '{}', x'00')",
        "INSERT INTO events (kind, body) VALUES ('configured', '{}')",
    ],
)
def test_the_file_is_append_only(path, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(path, statement)


def test_the_views_answer_questions(path):
    assert sql(path, "SELECT name, position, status, evidence FROM status_changes") == [
        ("opens", 1, "committed", "[0,1]")
    ]
    refuting = "SELECT line FROM verdicts JOIN transitions USING (position) WHERE finding LIKE 'c%'"
    assert [json.loads(line) for (line,) in sql(path, refuting)] == [pushes("++j")[2].to_json()]
    assert ["jammed" in rule for (rule,) in sql(path, "SELECT rule FROM versions")] == [False, True]
    with Beliefs(path) as beliefs:
        beliefs.episode("live").show()
    assert sql(path, "SELECT purpose, rules FROM decisions") == [("prompt", '{"opens":2}')]


def test_the_gate_is_fixed_when_the_ledger_is_created(tmp_path):
    Beliefs(tmp_path / "l", gate=Gate(3, 2)).close()
    with lived(pushes("++"), ledger=tmp_path / "l") as beliefs:
        assert beliefs["opens"].status == "candidate"
    with pytest.raises(InputError, match="was created with"):
        Beliefs(tmp_path / "l", gate=Gate())


class TestFormat:
    def test_an_empty_file_gets_every_migration(self, tmp_path):
        (path := tmp_path / "l").touch()
        Beliefs(path).close()
        assert sql(path, "PRAGMA user_version") == [(len(MIGRATIONS),)]
        assert sql(path, "PRAGMA application_id") == [(ledger.APPLICATION_ID,)]

    def test_a_new_file_takes_nothing_from_the_log_of_a_deleted_one(self, path):
        wal = path.with_name(f"{path.name}-wal")
        with Beliefs(path) as beliefs:
            for transition in pushes("+" * 8, start=3):
                beliefs.record([transition])
            left = wal.read_bytes()
        path.unlink()
        wal.write_bytes(left)
        with Beliefs(path) as beliefs:
            assert not list(beliefs)
        assert sql(path, "SELECT kind FROM events") == [("configured",)]

    def test_an_older_file_gets_the_rest(self, path, monkeypatch):
        expected = reopened(path)
        monkeypatch.setattr(ledger, "MIGRATIONS", [*MIGRATIONS, ("CREATE TABLE notes (text)",)])
        assert reopened(path) == expected
        assert sql(path, "SELECT * FROM notes", "PRAGMA user_version") == [(len(MIGRATIONS) + 1,)]

    def test_a_file_from_before_policies_takes_them_and_rules_that_compute(self, tmp_path):
        with Beliefs(tmp_path / "new", learn=False) as beliefs:
            for n in (1, 2):
                beliefs.episode(n).record(f"pay({n}e40)", [], ok=False, error="Too much")
        path = older(tmp_path / "new", 2)
        with Beliefs(path) as beliefs:
            beliefs.add("policy p { when pay(N) if N > count(coin(_)) }")
            beliefs.add('rule r { when pay(N) if M = N / 8, M > 1 then fails "too much" }')
            expected = beliefs.committed()
        with Beliefs(path) as beliefs:
            assert beliefs.committed() == expected
        assert (len(expected.rules), len(expected.policies)) == (1, 1)
        assert sql(path, "SELECT text FROM definitions") == [(str(expected.policies[0]),)]

    def test_an_older_file_gets_the_hashes_that_it_would_have_had(self, path):
        assert reopened(old := older(path, 4)) == reopened(path)
        assert sql(old, "SELECT * FROM events") == sql(path, "SELECT * FROM events")

    def test_a_damaged_older_file_is_not_migrated(self, path):
        sql(path, "DROP TRIGGER no_update", "UPDATE events SET body = '{' WHERE id = 3")
        older(path, 4).replace(path)
        assert_refused(path, "record 3 is damaged")

    def test_a_failed_migration_is_undone(self, path, monkeypatch):
        twice = ("CREATE TABLE notes (text)",) * 2
        monkeypatch.setattr(ledger, "MIGRATIONS", [*MIGRATIONS, twice])
        assert_refused(path, "damaged")

    def test_a_newer_file_is_refused(self, path):
        sql(path, f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
        assert_refused(path, "upgrade rulekit")

    def test_another_database_is_refused(self, tmp_path):
        sql(tmp_path / "l", "CREATE TABLE events (id, kind, body)")
        assert_refused(tmp_path / "l", "not a rulekit ledger")

    @pytest.mark.parametrize("content", [b"\n", OPENS.encode(), bytes(4096)])
    def test_another_kind_of_file_is_refused(self, tmp_path, content):
        (tmp_path / "l").write_bytes(content)
        assert_refused(tmp_path / "l", "not a rulekit ledger")

    @pytest.mark.parametrize("kept", [16, 100, 4096, 5000, -4096, -2000, -1])
    def test_a_truncated_file_is_refused(self, path, kept):
        path.write_bytes(path.read_bytes()[:kept])
        assert_refused(path, "ledger")

    @pytest.mark.parametrize(
        ("damage", "message"),
        [
            ("DELETE FROM events WHERE id = 4", "record 4 is missing"),
            ("UPDATE events SET body = '{' WHERE id = 3", "record 3 is damaged"),
            ("UPDATE events SET kind = 'rumour' WHERE id = 3", "record 3 is damaged"),
            (
                "UPDATE events SET body = replace(body, 'opens', 'x') WHERE id = 4",
                "record 4 is dam",
            ),
            ("UPDATE events SET body = CAST(x'ff' AS TEXT) WHERE id = 3", "damaged"),
            ("DROP TABLE events", "damaged"),
        ],
    )
    def test_a_damaged_file_is_refused(self, path, damage, message):
        sql(path, "DROP TRIGGER no_update", "DROP TRIGGER no_delete", damage)
        assert_refused(path, message)

    def test_nothing_is_appended_where_the_last_records_are_missing(self, path):
        sql(path, "DROP TRIGGER no_delete", "DELETE FROM events WHERE id > 4")
        with Beliefs(path) as beliefs, pytest.raises(InputError, match="last records are missing"):
            beliefs.record(pushes("+", start=3))

    def test_a_damaged_schema_is_refused(self, path):
        path.write_bytes(path.read_bytes().replace(b"CREATE VIEW", b"CREATE V\xffEW"))
        assert_refused(path, "damaged")

    def test_reading_creates_nothing(self, tmp_path):
        with pytest.raises(InputError, match="no such ledger"):
            Beliefs(tmp_path / "l", create=False)
        assert not list(tmp_path.iterdir())


class TestCheckpoints:
    @pytest.fixture
    def file(self, path):
        with closing(ledger.FileLedger(path, create=False)) as file:
            with file.writing():
                file.forget()
                for event in (2, 4, 6):
                    file.save(event, {"a": b"%d" % event, f"b/{event}\ud800\0": b""})
            yield file

    def test_a_key_gives_its_latest_row_up_to_a_record(self, file):
        found = [file.load("a", event) for event in (1, 2, 5, None)]
        assert found == [None, (2, b"2"), (4, b"4"), (6, b"6")]

    def test_keys_are_listed_once_across_batches(self, file, monkeypatch):
        monkeypatch.setattr(ledger, "_BATCH", 1)
        assert list(file.keys("", 4)) == ["a", "b/2\ud800\0", "b/4\ud800\0"]
        assert list(file.keys("a", 6)) == ["a"]

    def test_pruning_keeps_the_latest_rows_of_one_key(self, file):
        with file.writing():
            file.prune("a", 2)
        assert (file.load("a", 3), file.load("a", 4)) == (None, (4, b"4"))
        assert len(list(file.keys("b/", 6))) == 3

    def test_an_older_file_that_is_only_read_has_none(self, path):
        with closing(ledger.FileLedger(older(path, 4), create=False, migrate=False)) as file:
            assert (file.load("a", None), list(file.keys("", 9))) == (None, [])


class TestTransactions:
    @pytest.mark.parametrize("in_memory", [True, False])
    def test_a_failure_undoes_the_whole_call(self, tmp_path, in_memory):
        def interrupt(done):
            raise KeyboardInterrupt

        with lived(pushes("++"), ledger=None if in_memory else tmp_path / "l") as beliefs:
            with pytest.raises(KeyboardInterrupt):
                beliefs.record(pushes("----", start=2), progress=interrupt)
            assert stories(beliefs) == stories(lived(pushes("++")))
            beliefs.record(pushes("j", start=2))
            assert stories(beliefs) == stories(lived(pushes("++j")))
        assert in_memory or reopened(tmp_path / "l") == stories(beliefs)

    def test_a_refused_rule_takes_the_others_with_it(self, path):
        with Beliefs(path) as beliefs:
            with pytest.raises(InputError):
                beliefs.add("rule new { when go(X) then fails } rule opens { when go then fails }")
            assert "new" not in beliefs
        assert len(reopened(path)) == 1

    def test_closing_a_ledger_in_memory_does_not_lose_its_past(self):
        beliefs = lived(pushes("++"))
        beliefs.close()
        with pytest.raises(InputError):
            beliefs.add("rule new { when go(X) then fails } rule opens { when go then fails }")
        assert beliefs["opens"].status == "committed"

    @pytest.mark.parametrize("action", [Fact("Push"), "push(d)"])
    def test_what_could_not_be_read_back_is_not_written(self, path, action):
        expected = reopened(path)
        with Beliefs(path) as beliefs, pytest.raises(InputError):
            beliefs.record([push("e", "d"), replace(push("e", "d"), action=action)])
        assert reopened(path) == expected

    def test_a_locked_file_is_a_failed_run(self, path, monkeypatch):
        monkeypatch.setattr(database, "_LOCK_TIMEOUT", 0)
        with Beliefs(path) as beliefs, closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(RunError, match="locked"):
                beliefs.record(pushes("+", start=3))

    def test_writers_catch_up_with_each_other(self, tmp_path):
        with lived([], ledger=tmp_path / "l") as one, lived([], ledger=tmp_path / "l") as other:
            one.record(pushes("+"))
            assert [update.event for update in other.record(pushes("+", start=1))] == ["committed"]

    def test_writers_may_create_a_file_together(self, tmp_path):
        def write(n):
            lived(pushes("+", start=n), ledger=tmp_path / "l").close()

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, range(4)))
        assert [story["support"] for story in reopened(tmp_path / "l")] == [4]


def test_only_a_person_changes_the_marks_on_an_action_and_silence_keeps_them():
    beliefs, words = Beliefs(learn=False), "type disk action wipe(disk)"
    beliefs.add(words)
    beliefs.add(f"{words} is irreversible")
    beliefs.add(words)
    beliefs.propose(f"{words} costs 1", author="a model")
    assert "action wipe(disk) is irreversible\n" in str(beliefs.committed())
