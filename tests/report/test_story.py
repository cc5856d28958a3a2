"""The story that `why` tells of a rule."""

import json
from dataclasses import replace

import pytest

from rulekit import Beliefs, InputError, why
from tests.beliefs.doors import OPENS, lived, push, pushes

NARROWED = """\
opens is committed (version 2).

rule opens {
  when   push(D)
  unless jammed(D)
  then   open(D)
}

It was supplied by a person, so the whole ledger counts.

What became of it:
  episode e1, step 0: committed: 2 supports differ in binding and episode, 2 independent
  episode e2, step 0: narrowed: added `unless jammed(D)`, which keeps 2 of 2 supports

It has 3 supports in 3 episodes, 2 independent:
  episode e0, step 0: push(d0); independent, counted by the gate
  episode e1, step 0: push(d1); independent, counted by the gate
  episode live, step 0: push(x); the rule had shaped this episode

It met 1 counterexample:
  episode e2, step 0: push(d2); this did not bear out `open(d2)`

Tables count the rule as first written, which has 3 supports and 1 counterexample.

It shaped 1 decision:
  episode live, step 0: prediction push(x)"""


@pytest.fixture
def narrowed():
    beliefs = lived(pushes("++j"))
    episode = beliefs.episode("live")
    episode.predict("push(x)")
    episode.record("push(x)", ["open(x)"])
    return why(beliefs, "opens")


def test_the_whole_story(narrowed):
    assert str(narrowed) == NARROWED


def test_the_story_as_data(narrowed):
    data = json.loads(json.dumps(narrowed.to_json()))
    assert (data["status"], data["author"], data["lacks"]) == ("committed", "a person", None)
    assert (len(data["versions"]), data["support"], data["counterexamples"]) == (2, 3, 1)
    assert [u["event"] for u in data["history"]] == ["proposed", "committed", "refuted", "narrowed"]
    assert [s["independent"] for s in data["surviving_support"]] == [True, True, False]
    assert [(c["episode"], c["bindings"]) for c in data["refutations"]] == [("e2", [{"D": "d2"}])]
    assert [(d["purpose"], d["version"]) for d in data["decisions"]] == [("prediction", 2)]


SHAPED = [push(door, door, influenced_by=("opens",)) for door in "ab"]


@pytest.mark.parametrize(
    ("log", "sentence"),
    [
        ([], "It still lacks 2 supports, 1 of them independent."),
        ([push(1, "a"), push(1, "b")], "It still lacks 1 more support in another episode."),
        ([push(1, "a"), push(2, "a")], "It still lacks 1 more support with another binding."),
        (SHAPED, "It still lacks independent support."),
        (pushes("++-"), "No support counts for it (2 superseded or lost in narrowing)."),
        (pushes("++-++-++-++"), "it was demoted three times without explanation."),
        (pushes("----"), "retired: 4 counterexamples in a row, and no support left"),
        (pushes("+"), "It shaped no decision."),
    ],
)
def test_where_a_rule_stands(log, sentence):
    assert sentence in str(why(lived(log), "opens"))


def test_a_proposal_says_where_its_evidence_starts():
    beliefs = lived(pushes("++"), rules="")
    beliefs.propose(OPENS, author="a model")
    origin = "It was proposed by a model (episode e1, step 0). Only later evidence counts."
    assert origin in str(why(beliefs, "opens"))


def test_a_learned_rule_says_what_prompted_it():
    beliefs = Beliefs()
    beliefs.record(pushes("++++"))
    assert "The inducer proposed it when push(d" in str(why(beliefs, next(iter(beliefs)).name))


def test_a_retired_rule_names_its_successor():
    rules = """
        rule opens { when push(D) if jammed(D) then open(D) }
        rule heir { when push(D) unless jammed(D) then open(D) }
    """
    beliefs = lived(pushes("jjjj++"), rules)
    assert "Its successor is heir." in str(why(beliefs, "opens"))
    assert "succeeds: takes the place of opens" in str(why(beliefs, "heir"))


def test_values_that_the_action_does_not_show_are_given():
    beliefs = lived([push(1, "a", "has(k)")], "rule opens { when push(D) if has(K) then open(D) }")
    assert "push(a) with K = k;" in str(why(beliefs, "opens"))


def test_long_lists_are_abridged_unless_asked_for():
    story = why(lived(pushes("+" * 30)), "opens")
    assert (str(story).count("push(d"), story.text(full=True).count("push(d")) == (8, 30)
    assert "... 22 more ..." in str(story)


def test_control_characters_never_reach_a_terminal():
    beliefs = lived(pushes("+"), rules="")
    beliefs.propose(OPENS, author="\x1b[2J")
    beliefs.record([push("\x1b[2J", "a"), replace(push(2, r'"\u001b"'), episode="\r")])
    beliefs.episode("\x07").decide("\x1b[2J", "opens", r'say("\u001b")')
    assert str(why(beliefs, "opens")).replace("\n", "").isprintable()


def test_an_unknown_name_gets_a_hint():
    with pytest.raises(InputError, match="no rule called `opnes`; did you mean `opens`"):
        why(lived([]), "opnes")
