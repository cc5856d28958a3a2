"""Transcripts that a model reads. Here it is a scripted one."""

import pytest

from rulekit import Fact, InputError, RunError, learn, parse_rules
from rulekit.exchange.formats.transcripts.forms import Forms
from rulekit.language.reports import Report
from tests.llm import scripted

CELLAR = """
type jar
type shelf
type size = small | large
fluent holding(jar)
fluent on(jar, shelf)
action lift(jar) "pick up JAR"
action stow(shelf, jar) "set JAR on or under SHELF"
action pour(jar, number)
action order(size)
action ask(text) "Asks the keeper a question."
action go_home
"""
TEXT = """A cellar with jar 1 on shelf 1.
Your task is to: lift jar 7.
> pick up jar 9
There is no jar 9 here.
> dance
Pardon?
> pick up jar 1
You have jar 1.
"""
READINGS = {
    "A cellar with jar 1 on shelf 1.": Report.of(["on(jar_1, shelf_1)", "not holding(_)"]),
    "There is no jar 9 here.": Report.of(["not holding(jar_9)"], ok=False),
    "Pardon?": Report(ok=False),
    "You have jar 1.": Report.of(["holding(jar_1)"], ok=True),
}


def reader(request):
    return scripted.reports(READINGS[request.text.rpartition("\n")[2]])


@pytest.fixture
def options(tmp_path):
    (world := tmp_path / "cellar.rules").write_text(CELLAR)
    return lambda server: {"world": str(world), "model": "openai/scripted", "base_url": server.url}


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("Pick up the Jar 1.", "lift(jar_1)"),
        ("lift jar 1", "lift(jar_1)"),
        ("set jar 1 under top shelf", "stow(top_shelf, jar_1)"),
        ("set jar 1 on/under shelf 2", "stow(shelf_2, jar_1)"),
        ("pour(jar 1, 0.5)", "pour(jar_1, 0.5)"),
        ("Ask[Who, and why?]", 'ask("Who, and why?")'),
        ("order Large", "order(large)"),
        ("go home", "go_home"),
        ("GoHome()", "go_home"),
        *((bad, "None") for bad in ("order huge", "pour[jar 1, lots]", "lift[]", "fly[up]", "")),
    ],
)
def test_commands_become_actions_by_the_vocabulary(command, action):
    assert str(Forms(parse_rules(CELLAR).vocabulary).action_in(command)) == action


def test_a_model_reads_the_replies(read, options):
    with scripted.ScriptedServer(reader) as server:
        steps = read(TEXT, **options(server))
    assert [(str(step.action), step.ok, step.error) for step in steps] == [
        ("lift(jar_9)", False, None),
        ("command(dance)", False, "malformed command"),
        ("lift(jar_1)", True, None),
    ]
    assert list(map(str, steps[-1].changes())) == ["holding(jar_1)"]
    assert Fact.parse("jar(jar_9)") not in steps[-1].after.true


def test_rules_are_learned_in_the_vocabulary(options, tmp_path):
    def lifts(request):
        jar = "jar_" + request.text.rstrip(".")[-1]
        seen = [f"holding({jar})"] if request.text.startswith(">") else ["not holding(_)"]
        return scripted.reports(Report.of([f"jar({jar})", *seen], ok=True))

    games = (f"You see jar {n}.\n> pick up jar {n}\nYou have jar {n}.\n---\n" for n in range(1, 7))
    (log := tmp_path / "log.txt").write_text("".join(games))
    with scripted.ScriptedServer(lifts) as server:
        learned = learn(log, **options(server)).beliefs.committed()
    assert "holding(Jar)" in [str(effect) for rule in learned.rules for effect in rule.effects]
    assert len(server.requests) < 12  # templates read the rest


def test_a_reply_that_the_model_cannot_read_is_no_evidence(read, options):
    with scripted.ScriptedServer(reader, scripted.says("no", "refused"), reader) as server:
        missed, _, last = read(TEXT, **options(server))
    assert (missed.ok, missed.error) == (None, "unobserved")
    assert (last.ok, last.changes()) == (True, [])


@pytest.mark.parametrize("fault", [scripted.says("no", "refused"), scripted.fails(401)])
def test_a_model_that_keeps_failing_stops_the_import(read, options, fault):
    with scripted.ScriptedServer(fault) as server, pytest.raises(RunError):
        read(TEXT, skip_unreadable=True, **options(server))
    assert len(server.requests) <= 3


@pytest.mark.parametrize("content", [TEXT, {"traj": TEXT}])
def test_without_a_model_the_error_says_what_to_pass(read, content):
    with pytest.raises(InputError, match=r"pass --world FILE\.rules and --model"):
        read(content, skip_unreadable=True)
