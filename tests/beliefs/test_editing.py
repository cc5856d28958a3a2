"""A person adds, retires, strikes and reinstates, and statuses follow."""

from dataclasses import replace
from random import Random

import pytest

from rulekit import Beliefs, Gate, InputError, Pack, import_pack, parse_rules
from rulekit.beliefs import checkpoints
from rulekit.beliefs.events import Reheard, Settled, Status, Struck
from rulekit.beliefs.redaction import Without
from rulekit.beliefs.verification import verify
from tests.beliefs.doors import OPENS, events, lived, push, pushes, stories
from tests.beliefs.test_ledger import sql
from tests.beliefs.test_state_machine import FACTS, RULES

BY = {"author": "auditor", "reason": "misread"}


def standing(belief):
    return (
        belief.status,
        belief.rule,
        (belief.support, belief.counterexamples, belief.inconclusive),
        list(belief.evidence.supports),
        [verdict.position for verdict in belief.refutations],
        (belief.chance, belief.streak, belief.unexplained_demotions),
    )


@pytest.mark.parametrize(
    ("script", "struck", "before", "after"),
    [
        ("++", "e1", "committed", "candidate"),
        ("+++", "e1", "committed", "committed"),
        ("++-", "e2", "demoted", "committed"),
        ("----", "e0", "retired", "candidate"),
        ("++--+--", "e4", "demoted", "retired"),
    ],
)
def test_the_status_follows_a_strike_and_its_undoing(script, struck, before, after):
    beliefs = lived(pushes(script))
    rule = beliefs["opens"]
    first, history = standing(rule), events(rule)
    assert rule.status == before
    updates = beliefs.strike(struck, 0, **BY)
    assert rule.status == after
    assert [update.event for update in updates] == ["reheard", after][: 1 + (before != after)]
    assert updates[0].reason == f"auditor struck step 0 of episode {struck}: misread"
    assert events(rule).startswith(history)
    beliefs.reinstate(struck, 0, **BY)
    assert standing(rule) == first


def test_a_narrowing_that_a_misread_caused_is_taken_back_as_a_new_version():
    beliefs = lived(pushes("++j+"))
    first, narrowed = beliefs["opens"].versions
    beliefs.strike("e0", 0, **BY)
    assert beliefs["opens"].versions == [first, narrowed]
    beliefs.strike("e2", 0, **BY)
    assert beliefs["opens"].versions == [first, narrowed, first]
    beliefs.strike("e1", 0, **BY)
    assert beliefs["opens"].versions == [first, narrowed, first]
    beliefs.record(pushes("+j", start=4))
    assert beliefs["opens"].versions == [first, narrowed, first, narrowed]
    elsewhere = Beliefs()
    import_pack(Pack.from_ledger(beliefs, "doors"), elsewhere, trust=True)
    assert elsewhere.committed().rules == (narrowed,)


def messy_log(random, length):
    fault = random.choice([0.05, 0.2])
    for step in range(length):
        facts = {fact for fact in FACTS if random.random() < 0.3}
        opens = ("jammed(@)" in facts) == (random.random() < fault)
        shaped = tuple(random.sample(sorted(RULES), random.random() < 0.1))
        door, episode = random.choice("abcdef"), random.randint(1, length // 3)
        yield push(
            episode, door, "; ".join(facts), opens=opens, ok=opens, step=step, influenced_by=shaped
        )


@pytest.mark.parametrize("seed", range(12))
def test_a_struck_step_is_as_good_as_a_time_out(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "INTERVAL", 60)
    monkeypatch.setattr(checkpoints, "ROOM", 500)
    random, gate = Random(seed), Gate(noise=0) if seed % 3 == 0 else Gate()
    log, path = list(messy_log(random, 120 if seed % 3 == 0 else 30)), tmp_path / "ledger"
    rules, half = "\n".join(RULES.values()), 2 * len(log) // 3
    # `opens` has a verdict on each of these, and it is the rule that is compared.
    misread = random.sample(log[:half], 3)
    with Beliefs(path, learn=False, gate=gate) as beliefs:
        beliefs.add(rules)
        beliefs.record(log[:half])
        for step in misread:
            beliefs.strike(step.episode, step.step, **BY)
        beliefs.reinstate(misread[0].episode, misread[0].step, **BY)
    with Beliefs(path, learn=False) as beliefs:
        beliefs.record(log[half:])
        timed_out = [replace(t, error="timeout") if t in misread[1:] else t for t in log]
        expected = lived(timed_out, rules, gate=gate)
        assert standing(beliefs["opens"]) == standing(expected["opens"])
        assert [standing(b)[2] for b in beliefs] == [standing(b)[2] for b in expected]
        told = stories(beliefs)
    assert verify(path).problem is None
    sql(path, "DELETE FROM checkpoints")
    with Beliefs(path) as replayed:
        assert stories(replayed) == told


def test_a_rehearing_spends_no_more_alpha():
    beliefs = lived(pushes("+" * 30), gate=Gate(noise=0))
    for episode in range(5):
        beliefs.strike(f"e{episode}", 0, **BY)
    assert (beliefs.store.knowledge.tests, beliefs["opens"].status) == (1, "committed")


def test_a_proposal_is_reheard_only_from_its_origin():
    beliefs = lived(pushes("++"), rules="")
    beliefs.propose(OPENS, author="a model")
    beliefs.record(pushes("+-", start=2))
    assert beliefs.strike("e0", 0, **BY) == []
    beliefs.strike("e3", 0, **BY)
    assert (beliefs["opens"].status, beliefs["opens"].support) == ("candidate", 1)


def test_trust_that_a_misread_broke_is_restored():
    beliefs = Beliefs(learn=False)
    import_pack(Pack.from_rules(parse_rules(OPENS)), beliefs, trust=True)
    beliefs.record(pushes("-"))
    assert beliefs["opens"].status == "demoted"
    beliefs.strike("e0", 0, **BY)
    assert beliefs["opens"].is_on_trust


def test_a_struck_step_is_no_evidence_for_later_rules_or_for_learning():
    beliefs = lived(pushes("+-+"), rules="")
    beliefs.strike("e1", 0, **BY)
    beliefs.add(OPENS)
    assert (beliefs["opens"].status, beliefs["opens"].counterexamples) == ("committed", 0)
    assert list(beliefs.store.knowledge.uses["push", 1]) == [0, 2]


def test_learning_goes_on_after_every_use_of_an_action_is_struck():
    beliefs = Beliefs()
    beliefs.record(pushes("+-"))
    for episode in ("e0", "e1"):
        beliefs.strike(episode, 0, **BY)
    beliefs.record(pushes("++++", start=2))
    assert len(beliefs.committed().rules) == 1


def test_a_revived_rule_has_no_successor():
    heir = "rule heir { when push(D) if oiled(D) then open(D) }"
    oiled = [push(f"o{n}", f"o{n}", "oiled(@)") for n in range(2)]
    beliefs = lived([*pushes("----"), *oiled], f"{OPENS} {heir}")
    assert beliefs["opens"].successor == "heir"
    beliefs.strike("e0", 0, **BY)
    assert (beliefs["opens"].successor, beliefs["heir"].predecessors) == (None, [])


def test_what_a_person_retires_is_neither_revived_nor_learned_again(tmp_path):
    with Beliefs(tmp_path / "ledger") as beliefs:
        beliefs.record(pushes("++++"))
        [rule] = beliefs.committed().rules
        [update] = beliefs.retire(rule.name, author="auditor", reason="a quirk of the test rig")
        assert (update.event, update.reason) == ("retired", "by auditor: a quirk of the test rig")
        beliefs.strike("e2", 0, **BY)
        beliefs.record(pushes("++++", start=4))
        assert beliefs.committed().rules == ()
        with pytest.raises(InputError, match="which a person retired"):
            beliefs.propose(str(replace(rule, name="again")), author="a model")
        beliefs.add(str(replace(rule, name="again")), author="auditor", reason="it was right")
        assert beliefs["again"].status == "committed"
    assert verify(tmp_path / "ledger").problem is None


def test_a_policy_is_added_and_retired_on_record(tmp_path):
    with Beliefs(path := tmp_path / "ledger") as beliefs:
        for _ in range(2):
            beliefs.add("policy gently { when kick(_) }", author="owner", reason="new doors")
        beliefs.retire("gently", author="owner", reason="old doors")
        assert beliefs.committed().policies == ()
    assert sql(path, "SELECT kind, author, reason, subjects FROM edits") == [
        ("added", "owner", "new doors", '["gently"]'),
        ("withdrawn", "owner", "old doors", '["gently"]'),
    ]
    assert verify(path).problem is None


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda b: b.strike("e9", 0, **BY), "no episode `e9`"),
        (lambda b: b.strike("e1", 0, 4, **BY), "has no step 4"),
        (lambda b: b.strike("e1", **BY), "at least one step"),
        (lambda b: b.strike("e0", 0, **BY), "step 0 of episode e0 is struck already"),
        (lambda b: b.reinstate("e1", 0, **BY), "is not struck"),
        (lambda b: b.retire("open", **BY), "did you mean `opens`"),
        (lambda b: b.retire("opens", author=" ", reason="why"), "needs an author"),
        (lambda b: b.add("", reason=""), "needs a reason"),
    ],
)
def test_a_bad_edit_changes_nothing(edit, message):
    beliefs = lived(pushes("+++"))
    beliefs.strike("e0", 0, **BY)
    records = beliefs.store.knowledge.events
    with pytest.raises(InputError, match=message):
        edit(beliefs)
    assert beliefs.store.knowledge.events == records


@pytest.mark.parametrize(
    "forged",
    [
        [Struck("someone", "misread", "", (1,))],
        [Reheard("opens"), Settled("opens", Status.CANDIDATE, "")],
    ],
    ids=["a strike without its consequences", "a rehearing without a cause"],
)
def test_verifying_holds_edits_to_their_consequences(forged, tmp_path):
    with Beliefs(path := tmp_path / "ledger", learn=False) as beliefs:
        beliefs.add(OPENS)
        beliefs.record(pushes("++"))
        with beliefs.store.writing() as knowledge:
            for event in forged:
                knowledge.add(event)
    assert "`opens` reheard" in verify(path).problem


def test_another_process_sees_a_strike(tmp_path):
    with Beliefs(path := tmp_path / "ledger", learn=False) as agent:
        agent.add(OPENS)
        agent.record(pushes("++-"))
        with Beliefs(path) as auditor:
            auditor.strike("e2", 0, **BY)
        agent.record(pushes("+", start=3))
        assert (agent["opens"].status, len(agent["opens"].evidence.supports)) == ("committed", 3)


@pytest.mark.parametrize("seed", range(5))
def test_positions_without_some_read_like_a_list(seed):
    random = Random(seed)
    positions, struck = sorted(random.sample(range(40), 20)), random.sample(range(40), 15)
    view = Without(positions, struck)
    positions.append(99)
    kept = [at for at in positions if at not in struck]
    assert (list(view), view[-1], view[-5:], view[2:7]) == (kept, 99, kept[-5:], kept[2:7])
