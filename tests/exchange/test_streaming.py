"""A native log is not held in memory, and is as safe to read as if it were."""

import gc
import io
import json
from pathlib import Path
from random import Random

import pytest

from rulekit import InputError, audit, import_logs, learn, parse_rules, read_log
from rulekit.beliefs.intake import CHUNK
from rulekit.cli import main
from rulekit.exchange import latest
from rulekit.exchange.inheritance import Resolver
from rulekit.exchange.lines import Line
from rulekit.exchange.logs import Logs
from rulekit.language.states import Transition
from tests.exchange.talk import chat

RULES = "rule lights { when press(L) then lit(L) }"


def presses(numbers):
    lines = ({"episode": n, "action": f"press(l{n})", "after": [f"lit(l{n})"]} for n in numbers)
    return "".join(f"{json.dumps(line)}\n" for line in lines)


@pytest.fixture
def pipe(monkeypatch):
    def feed(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return "-"

    return feed


def test_lines_and_transitions_are_let_go(monkeypatch):
    def held():
        return sum(isinstance(each, Line | Transition) for each in gc.get_objects())

    Path("log").write_text(presses(range(500)))
    at_first = held()
    steps = map(Resolver(), Logs(["log"], {}))
    assert next(step for step in steps if step.episode == 499)
    assert held() - at_first < 10


def test_an_episode_that_left_memory_goes_on_as_it_was(read, monkeypatch):
    random = Random(0)
    lines = [
        {
            "episode": (episode := random.choice([*range(9), "\ud800", 10**30])),
            "group": f"g{episode}",
            "action": "a",
            "after": random.sample(["p(1.50)", 'q("A\\ud800")', "not r(a)", "s"], 2),
            "unknown_after": random.choice([[], ["_"], ["r(_)"]]),
            "complete_after": random.choice([[], ["_(a)"]]),
        }
        for _ in range(200)
    ]
    expected = read(lines)
    monkeypatch.setattr(latest, "IN_MEMORY", 2)
    assert read(lines) == expected


def test_interleaved_transcripts_are_known_again(monkeypatch):
    Path("talk").write_text("\n".join(json.dumps({"id": n, "messages": chat()}) for n in range(9)))
    learn("talk", ledger="l")
    import_logs("talk", output="log")
    lines = sorted(Path("log").read_text().splitlines(), key=lambda line: json.loads(line)["step"])
    Path("log").write_text("\n".join(lines))
    monkeypatch.setattr(latest, "IN_MEMORY", 2)
    replay = learn("log", ledger="l")
    assert (replay.transitions, replay.skipped) == (0, len(lines))


def test_a_pipe_counts_nothing_twice(pipe):
    audit(parse_rules(RULES), pipe(presses(range(3))), ledger="l")
    replay = learn(pipe(presses(range(5))), ledger="l")
    assert (replay.skipped, replay.transitions, replay.beliefs["lights"].support) == (3, 2, 5)


@pytest.mark.parametrize("bad", ["{", '{"episode": 9, "group": 1, "action": "a", "after": []}'])
@pytest.mark.parametrize(
    "command",
    ["audit r log --ledger l", "predict r log --json", "import log -o out", "import log -o -"],
)
def test_a_bad_last_line_leaves_nothing(capsys, command, bad):
    Path("r").write_text(RULES)
    Path("log").write_text(presses(["_a"]))
    audit("r", "log", ledger="l")
    Path("log").write_text(presses(range(2 * CHUNK + 1)) + bad)
    files = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(command.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.startswith(f"error: log:{2 * CHUNK + 2}: ")) == ("", True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == files


def test_a_log_that_grows_is_read_as_it_first_was():
    Path("log").write_text(presses(range(3)))
    logs = Logs(["log"], {})
    first = logs.lines()
    Path("log").write_text(presses(range(4))[:-9])
    assert logs.lines() == first
    for changed in (range(2), range(1, 4)):
        Path("log").write_text(presses(changed))
        with pytest.raises(InputError, match="log: the log was changed while it was being read"):
            logs.lines()


def test_a_skipped_record_is_named_once_however_often_it_is_passed(caplog):
    Path("log").write_text(f"{presses([1])}oops\n{presses([2])}")
    replay = learn("log", ledger="l", skip_unreadable=True)
    assert (replay.transitions, len(replay.unreadable), len(caplog.messages)) == (2, 1, 2)


def test_a_pipe_is_imported_to_standard_output(pipe, capsysbinary):
    assert main(["import", pipe(presses(range(3))), "-o", "-"]) == 0
    Path("log").write_bytes(capsysbinary.readouterr().out)
    assert read_log("log") == read_log(pipe(presses(range(3))))
