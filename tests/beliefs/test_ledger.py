"""The ledger file."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from rulekit import Beliefs, Fact, Gate, InputError, RunError
from rulekit.beliefs import ledger
from rulekit.beliefs.migrations import MIGRATIONS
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
    "statement",
    [
        "UPDATE events SET body = '{}'",
        "DELETE FROM events",
        "REPLACE INTO events VALUES (1, 'configured', '{}')",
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

    def test_an_older_file_gets_the_rest(self, path, monkeypatch):
        expected = reopened(path)
        monkeypatch.setattr(ledger, "MIGRATIONS", [*MIGRATIONS, ("CREATE TABLE notes (text)",)])
        assert reopened(path) == expected
        assert sql(path, "SELECT * FROM notes", "PRAGMA user_version") == [(len(MIGRATIONS) + 1,)]

    def test_a_file_from_before_policies_takes_them_and_rules_that_compute(
        self, tmp_path, monkeypatch
    ):
        with monkeypatch.context() as older:
            older.setattr(ledger, "MIGRATIONS", MIGRATIONS[:2])
            with Beliefs(path := tmp_path / "l", learn=False) as beliefs:
                for n in (1, 2):
                    beliefs.episode(n).record(f"pay({n}e40)", [], ok=False, error="Too much")
        with Beliefs(path) as beliefs:
            beliefs.add("policy p { when pay(N) if N > count(coin(_)) }")
            beliefs.add('rule r { when pay(N) if M = N / 8, M > 1 then fails "too much" }')
            expected = beliefs.committed()
        with Beliefs(path) as beliefs:
            assert beliefs.committed() == expected
        assert (len(expected.rules), len(expected.policies)) == (1, 1)
        assert sql(path, "SELECT text FROM definitions") == [(str(expected.policies[0]),)]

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

    def test_a_damaged_schema_is_refused(self, path):
        path.write_bytes(path.read_bytes().replace(b"CREATE VIEW", b"CREATE V\xffEW"))
        assert_refused(path, "damaged")

    def test_reading_creates_nothing(self, tmp_path):
        with pytest.raises(InputError, match="no such ledger"):
            Beliefs(tmp_path / "l", create=False)
        assert not list(tmp_path.iterdir())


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
        monkeypatch.setattr(ledger, "_LOCK_TIMEOUT", 0)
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
