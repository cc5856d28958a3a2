"""Rules from a scripted model: what it is shown, what is sent back, and what enters the ledger."""

import json

import pytest

from rulekit import Beliefs, Fact, InputError, RunError, State, parse_rules, why
from rulekit.cli import main
from rulekit.llm import Model, Proposer
from tests.beliefs.doors import OPENS, lived, push, pushes
from tests.llm.scripted import ScriptedServer, rules, says

WORDS = "type door\nfluent open(door)\nfluent locked(door)\naction push(door)"


def proposer(beliefs, server, model="openai/scripted"):
    return Proposer(beliefs, Model(model, base_url=server.url))


def test_a_sentence_is_judged_on_the_whole_ledger(model):
    beliefs = lived(pushes("++"), WORDS)
    with ScriptedServer(rules(OPENS)) as server:
        updates = proposer(beliefs, server, model).translate("Pushing a door\nopens it.")
    assert [update.event for update in updates] == ["proposed", "committed"]
    assert (beliefs["opens"].author, beliefs["opens"].rule.description) == (
        model,
        "Pushing a door opens it.",
    )
    assert "d0" not in json.dumps(server.requests[0].body)


def test_an_explanation_is_judged_only_on_what_comes_later():
    beliefs = lived(pushes("+j+"), "")
    with ScriptedServer(rules(OPENS)) as server:
        proposer(beliefs, server).explain()
    opens = beliefs["opens"]
    assert (opens.status, opens.support, opens.counterexamples) == ("candidate", 0, 0)
    assert "proposed by openai/scripted" in str(why(beliefs, "opens"))
    assert server.requests[0].text.split("\n\n")[1:] == [
        "Before: nothing\nAction: push(d2)\nResult: open(d2)",
        "Before: nothing\nAction: push(d0)\nResult: open(d0)",
        "Before: jammed(d1)\nAction: push(d1)\nResult: nothing changed",
    ]


def test_a_guess_may_use_a_fact_that_has_not_been_seen():
    beliefs = Beliefs()
    [goal] = parse_rules("goal out { if open(_) }").goals
    with ScriptedServer(rules(OPENS)) as server:
        proposer(beliefs, server).unblock(
            goal, State.of(["shut(d)"], ["locked(_)"]), [Fact.parse("push(d)")]
        )
    assert "shut(d); unknown: locked(_)" in server.requests[0].text
    assert beliefs["opens"].status == "candidate"


@pytest.mark.parametrize(
    ("words", "text", "complaint"),
    [
        (WORDS, "rule r { when push(D) then opn(D) }", "did you mean `open`"),
        (WORDS, "rule r { when push(D) then open(E) }", "at `E`"),
        (WORDS, "rule r { when push(D) then open(D)", "rule 1: at"),
        (WORDS, "rule r { when push(d0) then open(d0) }", "never have two bindings"),
        (WORDS, "rule r { when push(D) if locked(D), not locked(D) then fails }", "never apply"),
        (WORDS, f"fluent ajar(door)\n{OPENS}", "rules and nothing else"),
        (WORDS, f'import "other.rules" {OPENS}', "import"),
        (WORDS, "if locked(D) then open(D)", "a whole rule in each string"),
        (WORDS, "# " + "x" * 5000, "longer than"),
        ("", "rule r { when psh(D) then open(D) }", "no action `psh` with 1 argument"),
        ("", "rule r { when push(D) then opened(D) }", "no fluent `opened`"),
    ],
)
def test_the_checkers_words_go_back_for_repair(words, text, complaint):
    beliefs = lived(pushes("+"), words)
    with ScriptedServer(rules(text), rules(OPENS)) as server:
        proposer(beliefs, server).explain()
    assert complaint in server.requests[1].text
    assert [belief.name for belief in beliefs] == ["opens"]


@pytest.mark.parametrize("reply", [rules(), rules(OPENS, "rule"), says("Doors open.")])
def test_a_model_that_never_gets_it_right_adds_nothing(model, reply):
    beliefs = lived([], WORDS)
    with ScriptedServer(reply) as server, pytest.raises(RunError, match="no valid reply in 4"):
        proposer(beliefs, server, model).prior()
    assert not list(beliefs)


CROWD = [Fact("door", (f"d{n}",)) for n in range(60)]
WIDE = "rule wide { when push(D) if door(A), door(B), door(C), door(E) then open(D) }"


def test_the_model_is_told_of_a_rule_that_would_explode(caplog):
    beliefs, better = lived([], WORDS), "rule held { when push(D) if locked(D) then fails }"
    with ScriptedServer(rules(WIDE, OPENS), rules(better)) as server:
        proposer(beliefs, server).prior([Fact.parse("push(d0)")], CROWD)
    assert "rule wide was stopped: its conditions would take" in server.requests[1].text
    assert "rule wide was stopped" in caplog.text
    assert [belief.name for belief in beliefs] == ["wide", "opens", "held"]


@pytest.mark.parametrize("second", [rules(WIDE, OPENS), says("No.")])
def test_the_other_rules_stand_if_the_model_does_no_better(second):
    beliefs = lived([], WORDS)
    with ScriptedServer(rules(WIDE, OPENS), second) as server:
        proposer(beliefs, server).prior([Fact.parse("push(d0)")], CROWD)
    assert [belief.name for belief in beliefs] == ["wide", "opens"]


def test_a_repeat_is_dropped_and_a_taken_name_is_changed():
    beliefs = lived([], f"{WORDS}\n{OPENS}")
    other = "rule opens { when push(D) if locked(D) then fails }"
    with ScriptedServer(rules("rule again { when push(X) then open(X) }", other, other)) as server:
        proposer(beliefs, server).prior()
    assert [belief.name for belief in beliefs] == ["opens", "opens_2"]
    assert "opens" not in json.dumps(server.requests[0].body)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda proposer: proposer.translate(" "), "sentence is empty"),
        (lambda proposer: proposer.prior(), "no action"),
        (lambda proposer: proposer.explain(5), "no transition at position 5"),
        (lambda proposer: proposer.explain(), "no evidence"),
    ],
)
def test_a_question_with_nothing_in_it_is_not_asked(ask, message):
    beliefs = lived([push("e", "d", error="timeout")], "")
    with ScriptedServer(rules(OPENS)) as server, pytest.raises(InputError, match=message):
        ask(proposer(beliefs, server))
    assert not server.requests


def propose(server, *rest):
    return main(
        ["propose", "--model", "openai/scripted", "--base-url", server.url, *map(str, rest)]
    )


def test_the_command_prints_a_rules_file(capsys):
    text = "rule holds { when pickup(K) then holding(K) }"
    with ScriptedServer(rules(text)) as server:
        assert propose(server, "--world", "minigrid", "Picking up a key gets it.") == 0
    out, err = capsys.readouterr()
    assert out.startswith("# candidate; lacks 2 supports")
    assert parse_rules(out).rules[0].description == "Picking up a key gets it."
    assert "1 request, 1 token in and 1 out" in err


def test_the_command_explains_only_what_no_committed_rule_does(tmp_path, capsys):
    ledger = tmp_path / "doors.db"
    lived(pushes("++"), ledger=ledger).close()
    refuses = "rule refuses { when push(D) if jammed(D) then fails }"
    with ScriptedServer(rules(refuses)) as server:
        assert propose(server, "--ledger", ledger) == 0
        assert (server.requests, "no new rule" in capsys.readouterr().err) == ([], True)
        with Beliefs(ledger, learn=False) as beliefs:
            beliefs.record([push("e", "d", "jammed(@)", opens=False, ok=False)])
        assert propose(server, "--ledger", ledger, "--json") == 0
    [rule] = json.loads(capsys.readouterr().out)["rules"]
    assert (rule["name"], rule["status"], rule["support"]) == ("refuses", "candidate", 0)


def test_a_failed_command_leaves_no_ledger(tmp_path):
    with ScriptedServer(says("no", "refused")) as server:
        assert propose(server, "--world", "minigrid", "--ledger", tmp_path / "new.db") == 3
    assert not list(tmp_path.iterdir())
