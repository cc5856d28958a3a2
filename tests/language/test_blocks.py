"""What blocks cache must never show."""

import os
import pickle
import subprocess
import sys
from dataclasses import replace

from rulekit import parse_rules

TEXT = """
type door
derive shut(D) { if door(D), not open(D) }
goal done { if open(D) }
policy calm { when slam(D) requires shut(D) }
rule opens { when push(D) requires shut(D) then open(D) }
"""


def blocks(program):
    return [program, *program.derivations, *program.goals, *program.policies, *program.rules]


def test_equal_blocks_are_one_key_wherever_they_were_written():
    ours, theirs = blocks(parse_rules(TEXT)), blocks(parse_rules(f"\n\n{TEXT}", "other"))
    for _ in range(2):
        assert [ours.index(block) for block in theirs] == [0, 1, 2, 3, 4]
        assert len({*ours, *theirs}) == 5
    assert [rule.span.file for rule in (ours[-1], theirs[-1])] == ["<text>", "other"]


def test_a_changed_copy_inherits_nothing():
    rule = parse_rules(TEXT).rules[0]
    before = hash(rule), str(rule), rule.size, len(rule.clauses())

    plain = replace(rule, requires=())

    after = hash(plain), str(plain), plain.size, len(plain.clauses())
    assert plain != rule
    assert all(old != new for old, new in zip(before, after, strict=True))


def test_a_hash_does_not_travel_to_another_process():
    sent = blocks(parse_rules(TEXT))
    assert len(set(sent)) == 5
    script = (
        "import pickle, sys, rulekit\n"
        "p = rulekit.parse_rules(sys.argv[1])\n"
        "own = {p, *p.derivations, *p.goals, *p.policies, *p.rules}\n"
        "assert own == set(pickle.load(sys.stdin.buffer))"
    )
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    subprocess.run(
        [sys.executable, "-c", script, TEXT],
        input=pickle.dumps(sent),
        env=os.environ | {"PYTHONHASHSEED": seed},
        check=True,
    )
