from pathlib import Path

import pytest

from rulekit import Beliefs, InputError, run, why
from rulekit.exchange.packs import Pack, import_pack
from tests.beliefs.doors import OPENS, events, lived, push, pushes
from tests.packs.packing import POLICY, earned, written


def imported(pack, script="", **options):
    beliefs = Beliefs(learn=False)
    beliefs.record(pushes(script))
    return beliefs, import_pack(pack, beliefs, **options)


def test_evidence_from_elsewhere_gives_no_authority():
    beliefs, _ = imported(earned("++++++"))
    beliefs.record(pushes("+"))
    assert beliefs.committed().rules == ()
    beliefs.record(pushes("+", start=1))
    assert events(beliefs["opens"]) == "committed"


def test_the_whole_ledger_is_evidence():
    assert imported(written(), "++")[0]["opens"].status == "committed"


@pytest.mark.parametrize(
    ("script", "story"),
    [
        ("-", "committed refuted demoted"),
        ("j", "committed refuted demoted"),
        ("+j", "committed refuted narrowed demoted"),
        ("+++-", "committed refuted superseded demoted"),
    ],
)
def test_trust_ends_at_the_first_counterexample_even_if_it_is_explained(script, story):
    beliefs, _ = imported(earned("++++++"), trust=True)
    assert beliefs["opens"].is_on_trust
    beliefs.record(pushes(script))
    assert events(beliefs["opens"]) == story
    assert beliefs.committed().rules == ()


@pytest.mark.parametrize(("shaped", "status"), [((), "committed"), (("opens",), "demoted")])
def test_after_narrowing_only_the_gate_can_keep_a_rule_committed(shaped, status):
    beliefs, _ = imported(written(), trust=True)
    beliefs.record([push(e, e, influenced_by=shaped) for e in "ab"] + pushes("j"))
    assert (beliefs["opens"].status, beliefs["opens"].is_on_trust) == (status, False)


@pytest.mark.parametrize("script", ["-", "+j", "-+", "++-", "----"])
def test_a_rule_that_the_ledger_contradicts_is_not_trusted(script):
    beliefs, result = imported(written(), script, trust=True)
    assert beliefs.committed().rules == ()
    assert result.rules[0].is_contradicted


def test_nor_is_one_that_was_contradicted_before_it_was_proposed_here():
    beliefs = Beliefs(learn=False)
    beliefs.record(pushes("-+"))
    beliefs.propose(OPENS, author="a model")
    assert import_pack(written(), beliefs, trust=True).rules[0].is_contradicted
    assert beliefs.committed().rules == ()


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize("script", ["", "-", "+j", "----"])
def test_importing_twice_changes_nothing(trust, script):
    pack = written(f"{OPENS} {POLICY}")
    assert import_pack(pack, "ledger", trust=trust).changed
    with Beliefs("ledger", learn=False) as beliefs:
        beliefs.record(pushes(script))
    before = Path("ledger").read_bytes()
    assert not import_pack(pack, "ledger", trust=trust).changed
    assert Path("ledger").read_bytes() == before


def test_policies_need_trust_which_can_be_given_later():
    pack = written(f"{OPENS} {POLICY}")
    beliefs, result = imported(pack)
    assert (result.withheld, beliefs.committed().policies) == (("gently",), ())
    result = import_pack(pack, beliefs, trust=True)
    assert (result.policies, result.withheld) == (("gently",), ())
    assert beliefs.committed() == pack.program


def test_a_known_rule_is_not_added_and_a_namesake_gets_a_free_name():
    beliefs = lived([], "rule yields { when push(X) then open(X) } rule a { when a(X) then b(X) }")
    pack = written(f"{OPENS} rule a {{ when a(X) then c(X) }} rule a_2 {{ when d(X) then e(X) }}")
    for is_first in (True, False):
        found = [(r.name, r.belief.name, r.is_new) for r in import_pack(pack, beliefs).rules]
        assert found == [
            ("opens", "yields", False),
            ("a", "a_3", is_first),
            ("a_2", "a_2", is_first),
        ]


@pytest.mark.parametrize(
    ("own", "other", "complaint"),
    [
        ("fluent open(any)", "fluent open(any, any)", "--predicate open=NEW"),
        ("derive big(X) { if tall(X) }", "derive big(X) { if wide(X) }", "--predicate big=NEW"),
        (POLICY, "derive glass(X) { if door(X) }", "--predicate glass=NEW"),
        (POLICY, POLICY.replace("glass(", "wood("), "--rule gently=NEW"),
        ("fluent lit(any)", OPENS, "do not use the same words: unknown fluent `open`"),
    ],
)
def test_a_pack_cannot_change_what_the_ledger_means(own, other, complaint):
    beliefs = lived([], own)
    before = beliefs.store.knowledge.events
    with pytest.raises(InputError, match=complaint):
        import_pack(written(other), beliefs, trust=True)
    assert beliefs.store.knowledge.events == before


def test_descriptions_and_the_names_of_variables_do_not_clash():
    beliefs = lived([], 'fluent open(any) "Not shut." derive free(X) { if open(X) }')
    import_pack(written(f"fluent open(any) derive free(D) {{ if open(D) }} {OPENS}"), beliefs)
    assert "opens" in beliefs
    assert len(beliefs.committed().derivations) == 1


def test_a_rules_story_names_its_pack():
    pack = written()
    beliefs, _ = imported(pack, trust=True)
    assert f"trusted from a pack (written; sha256 {pack.digest[:12]})" in str(why(beliefs, "opens"))


@pytest.mark.parametrize(("trust", "status"), [(True, "committed"), (False, "candidate")])
def test_a_run_trusts_its_pack_unless_told_not_to_and_takes_no_policy(trust, status, caplog):
    rule = "rule takes { when pickup(K) if not holding(_) then holding(K) }"
    pack = written(f"{rule} policy idle {{ when drop }}")
    pack.save("p")
    options = {"episodes": 1, "split": "dev", "ledger": "ledger", "save_pack": "next"}
    assert run("minigrid-drift", pack="p", trust=trust, **options).rules[0].status == status
    assert "not its policies" in caplog.text
    saved = Pack.load("next")
    assert saved.program.policies == ()
    assert [step.packs for step in saved.lineage.steps] == [(pack.source,)] * trust
    assert not import_pack(pack, "ledger").changed
