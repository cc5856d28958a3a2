"""`--noise`, `--alpha` and `chance`, as a user meets them."""

from pathlib import Path

import pytest

from tests.beliefs.doors import OPENS, push, pushes


@pytest.fixture(autouse=True)
def _a_flaky_door(_beside_the_example, write):
    write("flaky.jsonl", [step.to_json() for step in pushes("++++++-" * 20)])
    write("law.rules", OPENS)


def test_the_count_gate_says_which_option_to_use(rulekit):
    assert "`chance >= 0.8`" in rulekit("audit law.rules flaky.jsonl --ledger l").err
    assert "--noise 0.05" in rulekit("why l opens").out
    assert "`chance >= 0.8`" in rulekit("why l").err
    assert "`--noise 0`" in rulekit("learn flaky.jsonl -o out.rules --json").err


@pytest.mark.parametrize(
    ("script", "is_told"),
    [("-+--+-" * 10, True), ("j+jj+j" * 10, False), ("+" * 30 + "-" * 30, False)],
)
def test_it_says_so_too_when_no_rule_can_even_be_proposed(rulekit, write, script, is_told):
    write("log.jsonl", [step.to_json() for step in pushes(script)])
    assert ("`--noise 0`" in rulekit("learn log.jsonl -o out.rules").err) == is_told


def test_alpha_alone_is_not_mistaken_for_the_statistical_gate(rulekit):
    assert "--alpha has no effect" in rulekit("learn flaky.jsonl -o out.rules --alpha 0.01").err
    assert not rulekit("learn flaky.jsonl -o out.rules --alpha 0.01 --noise 0").err


def test_a_ledger_goes_on_with_its_own_rate_however_that_is_written(rulekit):
    command = "audit law.rules flaky.jsonl --ledger l"
    codes = [rulekit(f"{command} {rate}").code for rate in ("--noise 10.1%", "--noise 0.101", "")]
    assert codes == [0, 0, 0]
    result = rulekit(f"{command} --noise 0")
    assert result.code == 2
    assert "use a new ledger for the statistical gate at noise 0\n" in result.err


def test_repeats_that_were_no_trials_are_accounted_for(rulekit, write):
    write("log.jsonl", [push("e", "d", opens=False, step=n).to_json() for n in range(50)])
    result = rulekit("audit law.rules log.jsonl --noise 0.05 --ledger l")
    assert "1 trial, since the rest were repeats" in result.out
    assert "49 repeats" in rulekit("why l opens").out


@pytest.mark.parametrize(
    ("chance", "code", "status"), [(0.7, 0, "committed"), (0.98, 1, "retired")]
)
def test_an_audit_says_no_only_to_a_chance_that_is_too_high(rulekit, write, chance, code, status):
    write("c.rules", OPENS.replace("}", f"chance >= {chance} }}"))
    result = rulekit("audit c.rules flaky.jsonl --json")
    rule = result.rules["opens"]
    assert (result.code, rule["status"], rule["counterexamples"]) == (code, status, 20)
    assert not result.err


def test_an_audit_tells_misreads_from_a_rule_that_is_no_law(rulekit):
    assert rulekit("audit law.rules flaky.jsonl --noise 15%").code == 0
    result = rulekit("audit law.rules flaky.jsonl --noise 0.01")
    assert result.code == 1
    assert "misreads do not explain its misses: chance 0.86" in result.out


def test_learned_rules_carry_their_chance_and_predict_the_likelier_result(rulekit):
    result = rulekit("learn flaky.jsonl -o out.rules --noise 0 --json")
    (rule,) = (rule for rule in result.json["rules"] if rule["status"] == "committed")
    assert rule["interval"][0] < 6 / 7 < rule["interval"][1]
    assert f"about {rule['chance']:.2f}" in Path("out.rules").read_text("utf-8")
    predictions = rulekit("predict out.rules flaky.jsonl --json").json["predictions"]
    assert predictions[6]["add"] == ["open(d6)"]


@pytest.mark.parametrize("option", ["--noise 0.7", "--noise some", "--alpha 0", "--noise nan"])
def test_a_bad_rate_is_refused_and_leaves_nothing(rulekit, folder, option):
    before = folder()
    result = rulekit(f"learn flaky.jsonl -o out.rules --ledger l {option}")
    assert (result.code, folder()) == (2, before)
    assert option.split()[0].lstrip("-") in result.err


def test_a_run_on_misread_facts_is_told_which_gate_it_needs(rulekit):
    line = "run lamps.toml --episodes 1 --misread 0.01"
    assert "try --noise 0.01" in rulekit(line).err
    assert "--noise" not in rulekit(f"{line} --noise 0.01").err
