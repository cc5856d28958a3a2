"""What the keys of a line mean, and what a line inherits."""

import re
from pathlib import Path

import pytest

from rulekit import Fact, InputError, State

REFUSED = [
    ({"episode": None}, "the key `episode` is missing; the line has `action`, `after`"),
    ({"action": None}, "the key `action` is missing"),
    ({"after": None}, "the key `after` is missing; if nothing was seen"),
    ({"befor": []}, "unknown key `befor`; did you mean `before`?"),
    ({"grup": "g"}, "unknown key `grup`; did you mean `group`?"),
    ({"OK": True}, "unknown key `OK`; did you mean `ok`?"),
    ({"unknownAfter": []}, "unknown key `unknownAfter`; did you mean `unknown_after`?"),
    ({"episode": True}, "`episode` must be a string or a whole number, not `true`"),
    ({"episode": 10**1000}, "`episode` has more than the limit of 1,000 digits"),
    ({"step": 1.5}, "`step` must be a whole number, not `1.5`"),
    ({"step": "1"}, "`step` must be a whole number, not the string `1`"),
    ({"step": float("nan")}, "`step` must be a whole number, not `NaN`"),
    ({"ok": "false"}, "`ok` must be true or false, not the string `false`"),
    ({"ok": 0}, "`ok` must be true or false, not `0`"),
    ({"error": {}}, "`error` must be a string, not an object"),
    ({"before": "lit"}, "`before` must be a list of facts, not the string `lit`"),
    ({"before": [["lit"]]}, "`before` must list facts as strings, not a list"),
    ({"influenced_by": [1]}, "`influenced_by` must list rule names as strings, not `1`"),
    ({"action": "go north"}, "in `action`, `go north` is not a fact"),
    ({"after": ["at(Room)"]}, "in `after`, `at(Room)` is not a fact: `Room` is no lower-case"),
    ({"after": ["at(_)"]}, "in `after`, `at(_)` is not a fact: `_` belongs only in unknown"),
    ({"after": ["p", "not p"]}, "in `after`, `p` is listed as both true and false"),
    ({"unknown_before": ["hot(X)"]}, "in `unknown_before`, `hot(X)`"),
    ({"group": "g"}, "episode `e` began in no group"),
]


def line(**keys):
    return {"episode": "e", "action": "a", "after": []} | keys


@pytest.mark.parametrize(("keys", "message"), REFUSED, ids=[m for _, m in REFUSED])
def test_a_bad_line_is_refused_with_the_cause(read, keys, message):
    with pytest.raises(InputError) as raised:
        read([line(), line(**keys)])
    assert str(raised.value).startswith(f"log:2: {message}")


def test_a_line_must_be_an_object(read):
    with pytest.raises(InputError, match=r"log:1: expected an object .*, not the string `a`"):
        read(["a"])


def test_interleaved_episodes_inherit_their_own_state_step_and_group(read):
    log = read(
        [
            line(after=["p", "not hot(a)"], unknown_after=["hot(_)"], group="g"),
            line(episode="f", after=["q"]),
            line(),
            line(episode="f", unknown_before=["r"]),
            line(episode="f", before=["s"], step=9),
        ]
    )
    assert [(t.step, t.group) for t in log] == [(0, "g"), (0, None), (1, "g"), (1, None), (9, None)]
    assert [t.before for t in log] == [
        State(),
        State(),
        State.of(["p", "not hot(a)"], ["hot(_)"]),
        State.of(["q"], ["r"]),
        State.of(["s"]),
    ]


def test_an_empty_before_inherits_nothing(read):
    assert read([line(after=["p"], unknown_after=["_"]), line(before=[])])[1].before == State()


def test_a_lone_wildcard_makes_everything_unlisted_unknown(read):
    [transition] = read([line(after=["p", "not q"], unknown_after=["_"])])
    truths = [transition.after.truth(Fact.parse(fact)) for fact in ("p", "q", "r(a, 1)")]
    assert truths == [True, False, None]


def test_without_outcomes_a_missing_after_is_unknown_to_the_next_line_too(read):
    log = read([line(before=["p"], after=None), line(after=None)], outcomes=False)
    assert log[1].before.truth(Fact("p")) is None


def test_what_a_data_frame_writes(read):
    blank = dict.fromkeys(["before", "ok", "unknown_after", "influenced_by"])
    log = read([line(episode=1.0, step=3.0, group="", error="", **blank), line(episode="1")])
    assert log[0] == read([line(episode=1, step=3)])[0]
    assert log[1].step == 1


def test_a_whole_number_is_exact_however_it_is_written(read):
    text = '{"episode": 9007199254740993.0, "action": "a", "after": []}'
    assert read(text)[0].episode == 9007199254740993


def test_an_episode_cannot_change_its_group(read):
    with pytest.raises(InputError, match="log:3: episode `e` began in group `1`"):
        read([line(group=1), line(group="1"), line(group=2)])


@pytest.mark.parametrize(
    ("error", "counts"),
    [("Timeout", False), ("rate_limit", False), (429, False), ("locked", True), (404, True)],
)
def test_errors_of_the_channel_are_not_evidence(read, error, counts):
    assert read([line(ok=False, error=error)])[0].is_evidence is counts


def test_a_transition_written_out_reads_back_the_same(read):
    log = read(
        [
            line(after=['p("a\\u0000", 1e400)', "not q"], unknown_after=["q"], influenced_by=["r"]),
            line(ok=False, error="full"),
        ]
    )
    assert read([transition.to_json() for transition in log]) == log


def test_the_logs_in_the_manual_are_valid(read):
    page = (Path(__file__).parents[2] / "docs/logs.md").read_text("utf-8")
    blocks = re.findall(r"(?ms)^```json\n(.*?)^```", page)
    assert blocks
    assert all(map(read, blocks))
