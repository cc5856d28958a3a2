"""What holds for every format: detection, folders, skipping, and counting nothing twice."""

import gzip
import json
from pathlib import Path

import pytest

from rulekit import InputError, learn, read_log
from rulekit.exchange.importing import import_logs
from tests.exchange.talk import CALLS, chat

GOOD = '{"episode": 1, "action": "a", "after": ["p"]}'
HOUSE = """You are in the middle of a room. Looking quickly around you, you see a drawer 1.
Your task is to: put a mug in drawer.
> go to drawer 1
The drawer 1 is closed.
> close drawer 1
Nothing happens.
"""


def write(name, records):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def talk(order, calls=2):
    return chat([(name, {"order_id": order}, result) for name, _, result in (CALLS * 2)[:calls]])


def imported(name):
    import_logs(name, output="imported")
    return "imported"


def recorded(*logs):
    """How many transitions a ledger took, and the steps of each episode that it now has."""
    replay, episodes = learn(*logs, ledger="ledger"), {}
    for transition in replay.beliefs.store.knowledge.transitions:
        episodes.setdefault(transition.episode, []).append(transition.step)
    return replay.transitions, list(episodes.values())


either_way = pytest.mark.parametrize("via", [str, imported], ids=["directly", "imported"])


def test_an_imported_log_reads_as_its_original():
    Path("house").write_text(HOUSE)
    originals = write("talk", [{"task_id": 1, "messages": chat()}]), "house"
    import_logs(*originals, output="out")
    rows = list(map(json.loads, Path("out").read_text().splitlines()))
    assert [row.keys() >= {"before", "after"} for row in rows] == [True] * 4
    assert read_log("out") == read_log(*originals)
    import_logs("out", output="again")
    assert Path("again").read_text() == Path("out").read_text()


def test_learning_gets_the_vocabulary_from_an_imported_log_too():
    Path("house").write_text(HOUSE)
    learn("house", output="direct.rules")
    learn(imported("house"), output="imported.rules")
    assert "type receptacle" in Path("direct.rules").read_text()
    assert Path("imported.rules").read_text() == Path("direct.rules").read_text()


def test_only_an_imported_line_names_a_world_and_only_a_shipped_one(caplog):
    Path("own.rules").write_text("fluent p\naction a\n")
    line = json.loads(GOOD)
    write("log", [line | {"world": "alfworld", "imported": "yes"}])
    assert not list(learn("log").beliefs.committed().vocabulary)
    write("log", [line | {"world": "own.rules", "imported": f"text:{'0' * 16}"}])
    assert not list(learn("log").beliefs.committed().vocabulary)
    assert "the log was read with `own.rules`; name it with --world" in caplog.text
    assert "p" in learn("log", world="own.rules").beliefs.committed().vocabulary.fluents


def test_files_that_are_alike_give_distinct_episodes():
    log = read_log(write("a/log", chat()), write("b/log", chat()))
    assert len({t.episode for t in log}) == 2


@either_way
def test_another_file_of_the_same_name_is_new_to_a_ledger(via):
    assert recorded(via(write("log", talk("W1")))) == (2, [[0, 1]])
    assert recorded(via(write("log", talk("W2")))) == (2, [[0, 1], [0, 1]])


@either_way
def test_a_file_that_gained_conversations_counts_only_those(via):
    old, new = {"messages": talk("W1")}, {"messages": talk("W2")}
    recorded(via(write("log", [old])))
    assert recorded("log")[0] == 0
    assert recorded(via(write("renamed", [new, old, old]))) == (4, [[0, 1]] * 3)


@either_way
def test_a_conversation_that_grew_continues_its_episode(via):
    for calls, new in ((1, 1), (3, 2), (3, 0), (4, 1)):
        assert recorded(via(write("log", talk("W1", calls)))) == (new, [list(range(calls))])


def test_a_call_that_was_pending_counts_once_its_result_is_logged():
    recorded(write("log", talk("W1")[:-1]))
    assert recorded("log")[0] == 0
    assert recorded(write("log", talk("W1"))) == (1, [[0, 1, 2]])


def test_a_finished_conversation_is_not_continued_by_a_longer_one():
    recorded(write("logs/a", talk("W1", 1)))
    write("logs/b", talk("W1", 2))
    assert recorded("logs") == (2, [[0], [0, 1]])


def test_a_folder_is_its_logs_in_name_order(caplog):
    write("logs/b.jsonl", chat())
    Path("logs/a.gz").write_bytes(gzip.compress(HOUSE.encode()))
    for name in ("README", ".hidden.json", "own.rules", "shopping"):
        Path("logs", name).write_text("milk")
    learn("logs", ledger="logs/ledger")
    assert [t.episode[0] for t in read_log("logs")] == list("aabb")
    assert set(caplog.messages) == {"logs/shopping: left out, as it does not look like a log"}
    with pytest.raises(InputError, match=r"b\.jsonl: this file is named twice"):
        import_logs("logs", output="logs/b.jsonl")


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        (chat(), "native", "log:1: the key `episode` is missing"),
        (chat(), "otel", "log:1: expected a span"),
        (chat(), "pddl", "log:1: this is JSON, which the format `pddl` is not"),
        (chat(), "opnai", "unknown format `opnai`; did you mean `openai`"),
        (HOUSE, "openai", "log:1: not valid JSON"),
        ("Dear diary", None, "log:1: not valid JSON .* nor is the text in a known format"),
    ],
)
def test_a_file_that_is_not_in_the_format_is_refused(read, content, format, message):
    with pytest.raises(InputError, match=message):
        read(content, format=format)


@pytest.mark.parametrize(
    "bad", [GOOD[:20], GOOD[:-3], GOOD[:-1], "oops", "{'a': 1}", '{"a": 1, "a": 2}', "{}"]
)
@pytest.mark.parametrize("frame", ["{}\n{}\n{}\n", "[\n  {},\n  {},\n  {}\n]", "[{}]\n[{}]\n[{}]"])
@pytest.mark.parametrize("position", range(3))
def test_skipping_loses_only_the_bad_record(read, caplog, bad, frame, position):
    records = [GOOD, GOOD]
    records.insert(position, bad)
    assert len(read(frame.format(*records), skip_unreadable=True)) == 2
    assert caplog.messages[-1] == "skipped 1 unreadable record"


def test_skipping_says_when_more_than_one_record_may_be_lost(read, caplog):
    assert len(read(f"[{GOOD}, oops, {GOOD}]", skip_unreadable=True)) == 1
    assert caplog.messages[0].endswith("the rest of its line is lost too")


def test_no_state_is_inherited_across_a_skipped_line(read):
    _, second, third = read(f"{GOOD}\noops\n{GOOD}\n{GOOD}", skip_unreadable=True)
    assert (second.before.listing(), bool(second.before.unknown)) == ([], True)
    assert third.before == second.after


def test_a_native_line_is_native_whatever_else_it_holds(read):
    [step] = read([{"episode": 1, "action": "a", "messages": chat()}], outcomes=False)
    assert str(step.action) == "a"


def test_a_file_without_actions_is_named(caplog):
    assert len(read_log(write("a", chat()), write("b", chat([])))) == 2
    assert caplog.messages == ["found no action in b"]


def test_a_vocabulary_is_not_overwritten():
    Path("own.rules").write_text("fluent p\naction a\n")
    with pytest.raises(InputError, match="named twice"):
        learn(write("log", [json.loads(GOOD)]), world="own.rules", output="own.rules")


def test_a_misspelt_option_is_refused(read):
    with pytest.raises(TypeError, match="formt"):
        read(GOOD, formt="native")
