import json
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from rulekit import Beliefs, InputError, learn, parse_rules
from rulekit.exchange.packs import Pack, Record, import_pack, merge_packs, rename_pack
from rulekit.exchange.packs.pack import _digest
from tests.beliefs.doors import OPENS, lived, pushes
from tests.packs.packing import POLICY, earned, written


def rich():
    merged = merge_packs(earned("++j", f"{OPENS} {POLICY}"), earned("+++j", origin="später")).pack
    return rename_pack(merged, {"open": "ajar"}, rules={"opens": "yields"})


def test_the_shipped_pack_keeps_its_digest_and_its_bytes():
    shipped = files("rulekit.agents") / "packs" / "alfworld.json"
    pack = Pack.load(str(shipped))
    assert pack.digest == json.loads(shipped.read_text("utf-8"))["digest"]
    pack.save("copy.json")
    assert Path("copy.json").read_bytes() == shipped.read_bytes()


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True).encode(),
        lambda text: json.dumps(json.loads(text), separators=(",", ":")).encode(),
    ],
)
def test_layout_is_no_part_of_a_pack(rewrite):
    rich().save("p")
    Path("p").write_bytes(rewrite(Path("p").read_text("utf-8")))
    assert Pack.load("p") == rich()
    assert Pack.load("p").digest == rich().digest


@pytest.mark.parametrize("word", ["glass", "jammed", "renamed", '"supports": 3'])
def test_the_digest_covers_policies_rules_lineage_and_evidence(word):
    rich().save("p")
    Path("p").write_text(Path("p").read_text("utf-8").replace(word, f"{word}0"), "utf-8")
    with pytest.raises(InputError, match="changed after it was written"):
        Pack.load("p")


@pytest.mark.parametrize(
    "damage",
    [
        lambda pack: pack["rules"][0].update(supports="many"),
        lambda pack: pack.update(lineage=[1]),
        lambda pack: pack["lineage"]["steps"][0].update(packs=[{"origin": 1, "digest": 2}]),
        lambda pack: pack.update(version="next"),
        lambda pack: pack.update(policies=[[None]]),
    ],
)
def test_a_right_digest_does_not_excuse_a_wrong_shape(damage):
    content = rich().to_json()
    del content["digest"]
    damage(content)
    Path("p").write_text(json.dumps(content | {"digest": _digest(content)}))
    with pytest.raises(InputError, match="damaged"):
        Pack.load("p")


def test_a_ledger_gives_its_committed_rules_with_evidence_and_earlier_versions():
    pack = earned("++j", f"{OPENS} rule shuts {{ when pull(D) then not open(D) }} {POLICY}")
    assert pack.records == {"opens": Record("a person", 2, 2, 2, 1, "e1")}
    assert pack.lineage.descent("opens").versions == (str(parse_rules(OPENS).rules[0]),)
    assert [policy.name for policy in pack.program.policies] == ["gently"]


def test_a_rule_remembers_the_retired_one_that_it_replaced():
    beliefs = learn("doors.jsonl").beliefs
    heir = next(b for b in beliefs if b.predecessors and b.status == "committed")
    descent = Pack.from_ledger(beliefs).lineage.descent(heir.name)
    assert descent.predecessors == tuple(str(beliefs[name].rule) for name in heir.predecessors)


def test_a_pack_names_the_pack_that_its_ledger_imported_and_counts_only_its_own_evidence():
    first, beliefs = earned("+++++"), Beliefs(learn=False)
    import_pack(first, beliefs)
    beliefs.record(pushes("++"))
    second = Pack.from_ledger(beliefs)
    assert [(s.kind, s.packs) for s in second.lineage.steps] == [("imported", (first.source,))]
    assert second.lineage.descent("opens").packs == (first.digest,)
    assert second.records["opens"] == Record("a pack", 1, 2, 2, 0, "e1")


def test_the_next_version_differs_in_few_lines():
    first = earned("++")
    second = earned("+++").following(first)
    assert (second.version, second.lineage.steps[-1].packs) == (2, (first.source,))
    first.save("1")
    second.save("2")
    gone = set(Path("1").read_text().splitlines()) - set(Path("2").read_text().splitlines())
    assert {line.split('"')[1] for line in gone} == {"supports", "episodes", "digest"}


def test_a_pack_that_could_not_be_read_back_is_not_written():
    beliefs = lived(pushes("++"))
    beliefs.add("fluent open(any, any)")
    with pytest.raises(InputError, match="`open` takes 2 arguments, not 1"):
        Pack.from_ledger(beliefs).save("p")
    assert not Path("p").exists()


def test_a_changed_pack_has_another_digest():
    pack = written()
    assert pack.digest != replace(pack, origin="elsewhere").digest
