"""Trajectories of planning domains."""

import tarfile
from pathlib import Path

import pytest

from rulekit import Fact, InputError, learn, predict, read_log

BODY = """
(:state (Clear B1) (hand-empty) (not (holding b1)) (= (fuel f0-1) 2.5)) ; a remark (
(:action (PICK-UP b1))
(:state (holding b1))
)
"""


def test_names_become_valid_and_values_keep_their_text(read):
    [step] = read(f"; made by hand\n(:trajectory{BODY}")
    assert (str(step.action), step.ok) == ('pick_up("B1")', True)
    assert step.before.listing() == ['clear("B1")', 'fuel("f0-1", 2.5)', "hand_empty"]


@pytest.mark.parametrize(
    ("heading", "unlisted"), [(":trajectory", False), ("observation", None), (":observation", None)]
)
def test_the_heading_says_what_an_unlisted_fact_is(read, heading, unlisted):
    [step] = read(f"({heading}{BODY}")
    assert step.before.truth(Fact("holding", ("B1",))) is False
    assert step.after.truth(Fact("hand_empty")) is unlisted


def test_nothing_is_known_across_a_gap(read):
    parts = "(:state (p)) (:action (a)) (:action (b)) (:state (q)) (:state (r)) (:action (c))"
    a, b, c = read(f"(:trajectory {parts})")
    assert a.after.truth(Fact("p")) is b.before.truth(Fact("p")) is None
    assert (b.after.listing(), c.before.listing()) == (["q"], ["r"])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("(:state (p)", "log:7: a `\\)` is missing"),
        ("(:state (p) (not (p))))", "log:7: `p` is both true and false"),
        ("(:state p))", "log:7: `p` is not a fact in brackets"),
        ("(:state (p (q))))", "log:7: expected `\\(NAME OBJECT"),
        ("(:state (1p)))", "log:7: `1p` is not a name"),
        ("(:action (pick_up b)))", "log:7: `pick-up` and `pick_up` would both be `pick_up`"),
        ("(:goal (p)))", "log:7: expected `\\(:state"),
        ("))", "log:7: `\\)` is outside any"),
        ("(" * 5000, "log:7: a `\\)` is missing"),
    ],
    ids=range(9),
)
def test_a_bad_trace_is_named_and_skipped_only_on_request(read, bad, message):
    text = f"(:trajectory{BODY}(:trajectory\n{bad}\n(:trajectory{BODY}"
    with pytest.raises(InputError, match=message):
        read(text)
    assert len({t.episode for t in read(text, skip_unreadable=True)}) == 2


def test_rules_are_learned_from_real_partial_traces(outside_data):
    with tarfile.open(outside_data("action-traces/traces.tar.xz")) as archive:
        for member in archive:
            if member.isfile() and "partial/0.5/" in member.name:
                Path(Path(member.name).name).write_bytes(archive.extractfile(member).read())
    assert len(read_log(".")) == 100
    rules = learn(".").beliefs.committed()
    state = ["clear(a)", "ontable(a)", "handempty"]
    assert Fact("holding", ("a",)) in predict(rules, state, "pick_up(a)").add
