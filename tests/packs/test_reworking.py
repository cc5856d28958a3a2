"""Renaming and merging."""

from dataclasses import replace
from importlib.resources import files

import pytest

from rulekit import Beliefs, InputError, parse_rules
from rulekit.exchange.packs import Pack, import_pack, merge_packs, rename_pack
from tests.beliefs.doors import OPENS
from tests.packs.packing import POLICY, earned, written

EVERYWHERE = """
type {thing}
type key is {thing}
fluent {open}({thing}) "open"
fluent weight({thing}, one number)
fluent called(any)
action {act}({thing})
derive free(X) {{ if {thing}(X) unless {open}(X) }}
goal done {{ if {open}(X) }}
policy once {{ when {act}(X) if called({act}) requires known {open}(X) }}
rule open "open" {{
  when {act}(X)
  if   count({open}(Y)) + 1 > sum(W for {open}(Z), weight(Z, W)), called(weight), X != open
  then {open}(X), reveals {open}(_)
}}
"""


def test_a_name_changes_wherever_it_has_that_role_and_nowhere_else():
    pack = written(EVERYWHERE.format(thing="thing", open="open", act="open"))
    renamed = rename_pack(pack, {"open": "ajar", "thing": "item"}, actions={"open": "pull"})
    assert renamed.program == parse_rules(EVERYWHERE.format(thing="item", open="ajar", act="pull"))
    [step] = renamed.lineage.steps
    assert (step.kind, step.packs, renamed.version) == ("renamed", (pack.source,), 2)
    assert "action open to pull" in step.notes


def test_two_names_can_swap_and_swap_back():
    pack = Pack.load(str(files("rulekit.agents") / "packs" / "alfworld.json"))
    swap = {"hot": "cold", "cold": "hot"}
    once = rename_pack(pack, swap)
    twice = rename_pack(once, swap)
    assert once.program != pack.program == twice.program
    assert (twice.records, twice.sightings) == (pack.records, pack.sightings)


def test_a_renamed_rule_keeps_its_evidence_and_remembers_its_name():
    pack = earned("++j")
    renamed = rename_pack(pack, rules={"opens": "yields"})
    assert renamed.records == {"yields": pack.records["opens"]}
    assert renamed.lineage.descent("yields").names == ("opens",)


@pytest.mark.parametrize(
    ("names", "complaint"),
    [
        ({}, "name a predicate"),
        ({"jamed": "stuck"}, "did you mean `jammed`"),
        ({"push": "shove"}, "rename it with --action"),
        ({"jammed": "open"}, "two of the pack's predicates would be called `open`"),
        ({"jammed": "a", "open": "a"}, "would be called `a`"),
        ({"open": "Ajar"}, "`Ajar` is no name"),
    ],
)
def test_a_renaming_that_would_change_the_meaning_is_refused(names, complaint):
    with pytest.raises(InputError, match=complaint):
        rename_pack(earned("++j"), names)


def test_equivalent_rules_are_kept_once_with_the_stronger_record():
    few, many = earned("++"), earned("+++", "rule yields { when push(X) then open(X) }")
    merge = merge_packs(few, many)
    assert (merge.conflicts, merge.shared) == ((), ("opens",))
    assert merge.pack.records == {"opens": many.records["yields"]}
    descent = merge.pack.lineage.descent("opens")
    assert (descent.names, descent.packs) == (("yields",), (few.digest, many.digest))
    assert descent.other_records == (few.records["opens"],)


def test_evidence_and_sightings_are_never_counted_twice():
    pack = Pack.load(str(files("rulekit.agents") / "packs" / "alfworld.json"))
    merged = merge_packs(merge_packs(pack, pack).pack, pack).pack
    assert (merged.program, merged.records) == (pack.program, pack.records)
    assert merged.sightings == pack.sightings
    assert not any(descent.other_records for descent in merged.lineage.rules.values())


BIG = "derive big(X) {{ if {}(X) }}"
USES_BIG = "derive huge(X) { if big(X) } rule r { when lift(X) if huge(X) then fails }"


@pytest.mark.parametrize(
    ("first", "second", "kind", "left_out"),
    [
        (OPENS, "rule opens { when push(D) then ajar(D) }", "name", "opens"),
        (POLICY, POLICY.replace("glass(", "wood("), "name", "gently"),
        (OPENS, "rule r { when push(D) if old(D) then not open(D) }", "contradiction", "r"),
        (
            "rule s { when a(X) then succeeds }",
            "rule r { when a(X) then fails }",
            "contradiction",
            "r",
        ),
        (BIG.format("tall"), f"{BIG.format('wide')} {USES_BIG}", "definition", "r"),
        (BIG.format("tall"), USES_BIG, "definition", "r"),
        (
            "action push(any)",
            "action push(any, any) rule r { when push(A, B) then fails }",
            "definition",
            "r",
        ),
        ("fluent lit(any)", OPENS, "definition", "opens"),
        (OPENS, "fluent lit(any) rule r { when a(X) then lit(X) }", "definition", "r"),
    ],
)
def test_a_conflict_is_reported_and_settled_for_the_earlier_pack(first, second, kind, left_out):
    merge = merge_packs(written(first), written(second))
    assert [(c.kind, c.pack, c.left_out) for c in merge.conflicts] == [(kind, 2, (left_out,))]
    assert merge.pack.program == parse_rules(first)
    assert merge.pack.lineage.steps[-1].notes == (f"left out {left_out} of pack 2",)


def test_what_a_conflict_does_not_touch_is_merged():
    second = written(f"{BIG.format('wide')} {USES_BIG} {OPENS} {POLICY}")
    merged = merge_packs(written(BIG.format("tall")), second).pack
    assert merged.program == parse_rules(f"{BIG.format('tall')} {OPENS} {POLICY}")


def test_renaming_reaches_numeric_effects_and_keeps_chances_and_marks():
    text = """action {act}(any) is irreversible and costs 5
        rule r {{ when {act}(X) then {n}(X, _) falls by sum(F for {fee}(F)) chance 80% }}"""
    pack = written(text.format(act="pay", n="balance", fee="fee"))
    renamed = rename_pack(pack, {"balance": "funds", "fee": "toll"}, actions={"pay": "spend"})
    assert renamed.program == parse_rules(text.format(act="spend", n="funds", fee="toll"))


def test_a_shared_rule_has_the_chance_of_its_strongest_record():
    guess, tried = (written(f"{OPENS.rstrip()[:-1]} chance >= {p} }}") for p in (0.9, 0.7))
    tried = replace(tried, records=earned("+++").records)
    for packs in ((guess, tried), (tried, guess)):
        merge = merge_packs(*packs)
        assert (merge.conflicts, merge.pack.program.rules) == ((), tried.program.rules)


def test_an_action_keeps_the_graver_of_its_marks():
    marks = ("costs 5", "is irreversible and costly", "")
    packs = [written(f"action push(any) {mark} {OPENS}") for mark in marks]
    merge, beliefs = merge_packs(*packs), Beliefs(learn=False)
    assert merge.conflicts == ()
    assert merge.pack.program.vocabulary.actions["push"].marks == "is irreversible and costs 5"
    for pack in (merge.pack, *packs):
        import_pack(pack, beliefs)
    assert Pack.from_ledger(beliefs).program.vocabulary == merge.pack.program.vocabulary
