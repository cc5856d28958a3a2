"""What a page says is what the ledger says."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit import Beliefs, Gate, InputError, State, run
from rulekit.report.page.writing import html_report
from tests.beliefs.doors import OPENS, lived, push, pushes
from tests.page.ledgers import by_chance, corrected, guarded, reported, rule_of

FIXTURES = sorted(Path(__file__).parents[1].glob("fixtures/*.ledger"))


def assert_agrees(data, beliefs):
    for belief in beliefs:
        rule = rule_of(data, belief.name)

        def listed(kind, evidence=rule["evidence"]):
            return [(e["position"], e["isIndependent"]) for e in evidence if e["kind"] == kind]

        assert rule["status"] == rule["lane"]["spans"][-1][1] == belief.status
        assert len(rule["versions"]) == len(belief.versions)
        for kind, supports in (("support", belief.evidence.supports), ("spent", belief.spent)):
            assert listed(kind) == sorted((s.transition, s.independent) for s in supports)
            assert all(
                (e["use"] is None) == e["isIndependent"]
                for e in rule["evidence"]
                if e["kind"] == kind
            )
        assert listed("counterexample") == [(v.position, None) for v in belief.refutations]
        history = [update.event for update in belief.history if update.event != "refuted"]
        assert [turn["event"] for turn in rule["history"]["early"]] == history


def one_step(rule, before, after, **outcome):
    beliefs = Beliefs(learn=False, gate=Gate(0, 0))
    beliefs.add(f"rule r {{ when act(X) {rule} }}")
    beliefs.episode("e", before).record("act(a)", after, **outcome)
    return reported(beliefs)["steps"][0]


class TestRules:
    def test_the_demo_agrees_with_its_ledger(self, demo_ledger):
        with Beliefs(demo_ledger) as beliefs:
            assert_agrees(reported(beliefs), beliefs)

    @pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
    def test_older_ledgers_are_read_as_they_are(self, fixture):
        ledger = Path(shutil.copy(fixture, "old.ledger"))
        data = reported(ledger)
        assert ledger.read_bytes() == fixture.read_bytes()
        with Beliefs(ledger) as beliefs:
            assert_agrees(data, beliefs)
        purposes = [d["purpose"] for step in data["steps"] for d in step["decisions"]["items"]]
        assert "approval asked of callback: granted" in purposes

    @settings(max_examples=40, deadline=None)
    @given(st.text("++-j", min_size=1, max_size=14), st.lists(st.integers(0, 13), max_size=3))
    def test_any_life_agrees_through_strikes_and_reinstatements(self, script, toggled):
        beliefs, struck = lived(pushes(script)), set()
        for done, at in enumerate(n % len(script) for n in toggled):
            edit = beliefs.reinstate if at in struck else beliefs.strike
            edit(f"e{at}", 0, author="Ann", reason="misread")
            struck ^= {at}
            beliefs.record(pushes("+", start=20 + done))
        assert_agrees(reported(beliefs), beliefs)

    def test_versions_are_diffs_and_a_candidate_says_what_it_lacks(self):
        rule = rule_of(reported(lived(pushes("+j"))))
        assert [line for line in rule["versions"][1]["diff"] if line[0] != " "] == [
            ["+", "  unless jammed(D)"]
        ]
        assert rule["lacks"].startswith("1 more support")

    def test_a_rule_on_trial_has_its_chance(self):
        trial = rule_of(reported(beliefs := by_chance()))["trial"]
        assert (trial["held"], trial["total"], trial["bar"]) == (96, 108, 0.6)
        assert tuple(trial["interval"]) == beliefs["opens"].interval

    def test_an_empty_ledger(self):
        data = reported(Beliefs())
        assert (data["rules"], data["steps"], data["curves"]) == ([], [], [])

    def test_a_file_and_memory_give_one_page(self):
        with Beliefs("l", learn=False) as stored:
            stored.add(OPENS)
            stored.record(pushes("++j+-"))
        ours, theirs = reported("l"), reported(lived(pushes("++j+-")))
        assert len(ours["ledger"].pop("head")) == 64
        assert theirs["ledger"].pop("head") is None
        assert ours == theirs

    def test_a_long_ledger_without_a_file_is_refused(self):
        beliefs = lived(pushes("+" * 2100))
        beliefs.record(pushes("+", start=2100))
        with pytest.raises(InputError, match="give `Beliefs` a path"):
            html_report(beliefs)


class TestTimeline:
    def test_the_demo_drifts_just_after_its_law_changes(self, demo_ledger):
        data = reported(demo_ledger)
        (drift,), won = data["drifts"], data["curves"][0]
        assert data["axis"] == {"length": 40, "countsEpisodes": True}
        assert 20 / 40 <= drift["from"] < drift["to"] <= 24 / 40
        (fall,) = drift["falls"]
        assert fall["recovery"]["rule"] == rule_of(data, fall["rule"])["successor"]
        results = [episode["result"] == "won" for episode in data["episodes"]]
        assert (won["measure"], [hits for *_, hits, _ in won["bins"]]) == ("won", results)

    @pytest.mark.parametrize(
        ("script", "drifts"),
        [("+++++-", 1), ("++-", 0), ("+++++j", 0), ("+++++-" * 2, 2), ("+++++-" * 3, 0)],
        ids=["a fall", "a lucky guess", "narrowed", "two falls", "no law"],
    )
    def test_what_counts_as_drift(self, script, drifts):
        assert len(reported(lived(pushes(script)))["drifts"]) == drifts

    def test_a_successor_that_was_ready_before_the_fall_takes_over(self):
        heir = "rule heir { when push(D) if oiled(D) then open(D) }"
        oiled = [push(f"o{n}", f"o{n}", "oiled(@)") for n in range(2)]
        log = [*pushes("+++++"), *oiled, *pushes("----", start=5)]
        rules = f"rule opens {{ when push(D) unless oiled(D) then open(D) }} {heir}"
        (drift,) = reported(lived(log, rules))["drifts"]
        assert drift["falls"][0]["recovery"]["rule"] == "heir"

    def test_a_log_has_actions_accepted_in_the_place_of_wins(self):
        log = [push("e", f"d{n}", step=n, ok=n != 1) for n in range(3)]
        log.append(push("e", "d", step=3, ok=False, error="timeout"))
        assert reported(lived(log))["curves"] == [
            {"measure": "accepted", "bins": [[0, 1, 1, 1], [1, 2, 0, 1], [2, 3, 1, 1]]}
        ]

    def test_predictions_count_only_while_a_rule_is_committed(self):
        (curve,) = reported(lived(pushes("+++-+")))["curves"]
        assert curve == {"measure": "borne out", "bins": [[2, 3, 1, 1], [3, 4, 0, 1]]}

    def test_a_run_of_one_episode_is_laid_out_by_its_steps(self):
        (outcome,) = run("lamps.toml", episodes=1, ledger="l").episodes
        assert reported("l")["axis"] == {"length": outcome.steps, "countsEpisodes": False}

    def test_a_correction_comes_when_it_was_made_and_leaves_the_past(self):
        data = reported(corrected())
        assert rule_of(data)["lane"] == {
            "spans": [[0, "candidate"], [0.2, "committed"], [0.7, "demoted"], [0.8, "committed"]],
            "marks": [[0.8, "reheard"]],
            "misses": [0.65],
        }
        assert (data["drifts"], rule_of(data)["counts"]["counterexamples"]) == ([], 0)
        assert [(e["did"], e["author"], e["at"]) for e in data["edits"]] == [
            ("struck", "Ann", 0.8),
            ("withdrawn", "Bob", 1),
        ]
        assert rule_of(data, "rings")["history"]["early"][-1]["place"] is None

    def test_a_late_rule_had_no_authority_over_the_past(self):
        beliefs = Beliefs(learn=False)
        beliefs.record(pushes("++++"))
        beliefs.add(OPENS)
        data = reported(beliefs)
        assert (rule_of(data)["lane"]["spans"], data["curves"]) == ([[1, "committed"]], [])
        last = data["steps"][-1]
        assert (last["estimate"]["rules"], last["verdicts"][0]["status"]) == ([], None)


class TestSteps:
    @pytest.mark.parametrize(
        ("rule", "before", "after", "lines"),
        [
            ("then p(X)", [], ["p(a)"], [["p(a)", "p(a)", "right"]]),
            ("then p(X)", [], ["q"], [["p(a)", "not p(a)", "wrong"], [None, "q", "surprise"]]),
            ("then p(X)", ["p(a)"], ["p(a)"], [["p(a)", "p(a)", "held already"]]),
            ("then p(X)", [], State.of([], ["p(_)"]), [["p(a)", None, "not seen"]]),
            ("then not p(_)", ["p(b)"], ["p(b)"], [["not p(b)", "p(b)", "wrong"]]),
            (
                "then n(X, _) rises",
                ["n(a, 2)"],
                ["n(a, 1)"],
                [["n(a, _) rises", "n(a, 1); it was n(a, 2)", "wrong"]],
            ),
            (
                "then n(X, _) rises by 5 within 2",
                ["n(a, 2)"],
                ["n(a, 8)"],
                [["n(a, 7) within 2", "n(a, 8); it was n(a, 2)", "right"]],
            ),
            (
                "then reveals in(_, X)",
                State.of([], ["in(_, _)"]),
                ["in(k, a)"],
                [["reveals in(_, a)", "in(k, a)", "right"]],
            ),
        ],
    )
    def test_predicted_beside_observed(self, rule, before, after, lines):
        step = one_step(rule, before, after)
        assert step["estimate"]["lines"]["items"] == lines
        assert step["verdicts"][0]["lines"]["items"] == [line for line in lines if line[0]]

    @pytest.mark.parametrize(
        ("ok", "error", "result"),
        [
            (False, "FULL", "right"),
            (True, None, "wrong"),
            (False, "other", "open"),
            (False, "timeout", "open"),
            (None, None, "not seen"),
        ],
    )
    def test_outcomes(self, ok, error, result):
        step = one_step('then fails "full"', [], [], ok=ok, error=error)
        assert [line[::2] for line in step["estimate"]["lines"]["items"]] == [
            ['fails "full"', result]
        ]

    def test_an_unlikely_rule_makes_no_estimate_and_still_has_its_claim(self):
        step = one_step("then p(X) chance 0.3", [], [])
        assert step["estimate"]["rules"] == []
        assert step["verdicts"][0]["lines"]["items"] == [["p(a)", "not p(a)", "wrong"]]

    def test_the_estimate_is_by_the_rules_committed_at_the_time(self):
        steps = reported(lived(pushes("+++-+")))["steps"]
        assert [len(step["estimate"]["rules"]) for step in steps] == [0, 0, 1, 1, 0]

    def test_a_struck_step_keeps_its_verdict_of_then(self):
        steps = reported(corrected())["steps"]
        assert steps[6]["struck"] == {"author": "Ann", "reason": "the sensor was off"}
        assert [(v["finding"], v["status"]) for v in steps[6]["verdicts"]] == [
            ("counterexample", "committed"),
            ("inconclusive", None),
        ]
        assert len(steps[5]["verdicts"]) == 1

    def test_what_became_known_and_what_a_policy_forbids(self):
        beliefs = Beliefs(learn=False)
        beliefs.add("policy no_peeking { when peek(B) if sealed(B) }")
        episode = beliefs.episode("e", State.of(["sealed(b)"], ["in(_, _)"]))
        episode.record("peek(b)", State.of(["in(k, b)", "not in(m, b)"], ["in(_, _)"]))
        episode.record("peek(b)", episode.state)
        assert [(s["revealed"]["items"], s["forbiddenBy"]) for s in reported(beliefs)["steps"]] == [
            (["in(k, b)", "not in(m, b)"], ["no_peeking"]),
            ([], []),
        ]

    def test_a_models_estimate_and_the_veto_before_it(self, model_ledger):
        step = (data := reported(model_ledger))["steps"][1]
        (veto,) = (each for each in step["decisions"]["items"] if each["isVeto"])
        assert step["remarks"]["estimate"] == ["holding(egg_1)"]
        assert [data["texts"][n] for n in veto["rules"]["items"]] == ["held"]

    def test_vetoes_that_no_transition_followed(self):
        data = reported(guarded("l"))
        assert data["coverage"]["vetoes"] == [3, 3]
        assert data["steps"][0]["action"] == "refund(amount=50)"
        assert [(e["name"], e["length"], len(e["closing"]["items"])) for e in data["episodes"]] == [
            ("monday", 1, 1),
            ("tuesday", 0, 1),
        ]
