"""Paying, asking and remembering, apart from any actor."""

import io
import math
import sqlite3
import sys
from contextlib import closing

import pytest

from rulekit import Beliefs, Fact, InputError, State, Transition
from rulekit.loop.risk.budget import Budget, Limits
from rulekit.loop.risk.marks import Marks
from rulekit.loop.risk.tally import Tally


def budget_of(beliefs=None, budget=0, costs=None, approve=None):
    return Budget((beliefs or Beliefs()).store, Limits.of(budget, costs, ["wipe"], approve))


def clears(budget, action, purpose="explore"):
    return budget.clears("e", 0, Fact.parse(action), purpose, ())


def wait(beliefs, steps):
    beliefs.record([Transition("e", n, State(), Fact("idle", ()), State()) for n in range(steps)])


def test_only_experiments_with_marked_actions_count():
    budget = budget_of(costs={"ship": 1})
    for purpose in ("explore", "experiment", "retest", "retry"):
        assert not clears(budget, "ship(a)", purpose)
        assert clears(budget, "walk(a)", purpose)
    assert all(clears(budget, a, p) for a in ("ship(a)", "wipe(a)") for p in ("plan", "model"))
    assert budget.account().experiments == budget.account().requests == ()


def test_tenths_add_up_and_a_reopened_ledger_goes_on(ledger):
    for expected in ([True, True], [True, False]):
        with Beliefs(ledger) as beliefs:
            budget = budget_of(beliefs, 0.3, {"ship": 0.1})
            assert [clears(budget, "ship(a)") for _ in expected] == expected
            account = budget.account()
    assert (account.spent, account.left, account.unaffordable) == (0.3, 0, ("ship",))


def test_two_processes_cannot_both_have_the_last_of_it(ledger):
    with Beliefs(ledger) as one, Beliefs(ledger) as other:
        budgets = [budget_of(each, 1, {"ship": 1}) for each in (one, other)]
        assert [clears(budget, "ship(a)") for budget in budgets] == [True, False]


def test_nobody_is_asked_about_what_cannot_be_paid_for():
    asked = []
    assert not clears(budget_of(None, 1, {"wipe": 2}, asked.append), "wipe(a)")
    assert asked == []


def fails(request):
    raise RuntimeError("the pager is off")


@pytest.mark.parametrize(
    ("approve", "fault"),
    [
        (None, "nobody to ask"),
        ("terminal", "nobody to ask"),
        (fails, "the pager is off"),
        (lambda request: sys.exit(), "SystemExit"),
        (lambda request: "no", "not True or False"),
        (lambda request: None, "not True or False"),
        (lambda request: 1, "not True or False"),  # as a dialog's exit status, it means no
    ],
)
def test_without_an_answer_it_is_no(approve, fault, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("yes\n"))
    budget = budget_of(approve=approve)
    assert not clears(budget, "wipe(a)")
    (request,) = budget.account().requests
    assert not request.is_granted
    assert fault in request.fault


class Screen(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("typed", "expected"), [(" Y\n", True), ("yes\n", True), ("\n", False), ("", False)]
)
def test_the_prompt(typed, expected, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Screen(typed))
    monkeypatch.setattr(sys, "stderr", screen := Screen())
    budget = budget_of(None, 5, {"wipe": 2}, "terminal")
    assert clears(budget, "wipe(a)") is expected
    assert "wipe(a) cannot be undone, and costs 2." in screen.getvalue()
    assert budget.account().requests[0].fault == (None if typed else "the input had ended")


def test_a_no_stands_and_each_one_buys_a_longer_rest():
    beliefs, asked = Beliefs(learn=False), []
    budget = budget_of(beliefs, approve=lambda request: asked.append(request.action) or False)
    for steps, disk in [(0, "a"), (9, "b"), (1, "a"), (0, "c"), (99, "d"), (1, "e")]:
        wait(beliefs, steps)
        assert not clears(budget, f"wipe({disk})")
    assert asked == ["wipe(a)", "wipe(c)", "wipe(e)"]


def test_a_yes_is_for_one_step_and_an_empty_room_is_no_refusal(ledger):
    with Beliefs(ledger) as beliefs:
        assert not clears(budget_of(beliefs), "wipe(a)")
        budget = budget_of(beliefs, approve=lambda request: True)
        assert [clears(budget, "wipe(a)") for _ in range(2)] == [True, True]
    with closing(sqlite3.connect(ledger)) as db:
        requests = db.execute("SELECT action, asked_of, granted FROM requests").fetchall()
        spending = db.execute("SELECT action, cost, irreversible FROM spending").fetchall()
    assert requests == [("wipe(a)", "nobody", 0), *[("wipe(a)", "callback", 1)] * 2]
    assert spending == [("wipe(a)", 0, 1)] * 2


def test_an_interrupted_question_is_on_record_as_a_no():
    def interrupt(request):
        raise KeyboardInterrupt

    budget = budget_of(approve=interrupt)
    with pytest.raises(KeyboardInterrupt):
        clears(budget, "wipe(a)")
    assert not clears(budget, "wipe(a)")
    assert [request.fault for request in budget.account().requests] == ["no answer came"]


def test_a_vocabulary_marks_too_and_nothing_unmarks_the_irreversible():
    beliefs = Beliefs()
    budget = Budget(beliefs.store, Limits.of(costs={"ship": 2, "burn": 0}))
    beliefs.add("action ship(any) costs 9\naction burn(any) is irreversible\naction pay is costly")
    assert budget.marks.risks == {"pay": 1, "ship": 2, "burn": 4}
    assert Marks({"pay": 100, "ship": 200}).risks == {"pay": 1, "ship": 2}


async def later(request):
    return True


@pytest.mark.parametrize(
    "limits",
    [
        *({"budget": budget} for budget in (-1, math.nan, "5", True, 10**400)),
        *({"costs": costs} for costs in (["ship"], {"ship": -1}, {"ship": math.inf}, {1: 1})),
        *({"irreversible": names} for names in ("wipe", [1], True, {"wipe": False})),
        *({"approve": approve} for approve in (True, "yes", later)),
    ],
)
def test_bad_limits(limits):
    with pytest.raises(InputError):
        Limits.of(**limits)


def test_past_risks_are_read_once_and_not_kept(monkeypatch):
    beliefs, read = Beliefs(), []
    note = Tally._note
    monkeypatch.setattr(
        Tally, "_note", lambda tally, entry: (read.append(entry), note(tally, entry))
    )
    for n in range(30):
        assert clears(budget_of(beliefs, approve=lambda _: True), f"wipe(d{n})")
    assert len(Tally.of(beliefs.store.knowledge).questions) == 1
    assert read == list(beliefs.store.knowledge.risks)
