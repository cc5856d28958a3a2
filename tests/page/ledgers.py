"""Ledgers of many kinds, and the data that their pages embed."""

import json
import re
from dataclasses import replace

from rulekit import Beliefs, Fact, Gate, State, Transition, parse_rules
from rulekit.guard import Guard
from rulekit.report.page.writing import html_report
from tests.beliefs.doors import OPENS, lived, push, pushes

MARKUP = '</script><!--<script><img src=x onerror="console.error(1)">&amp; $data'
INVISIBLE = "\u2028\u202e\u200f\ud800\0"
SPELT_OUT = r"\u2028\u202e\u200f\ud800\x00"
BIG = 10**30 + 1


def data_of(html):
    return json.loads(re.search(r'(?s)id="data">(.*?)</script>', html)[1])


def reported(ledger, **options):
    return data_of(html_report(ledger, **options))


def rule_of(data, name="opens"):
    return next(rule for rule in data["rules"] if rule["name"] == name)


def hostile(path=None):
    """Markup and invisible characters wherever a user's text can go."""
    text = MARKUP + INVISIBLE
    quoted = json.dumps(text)
    beliefs = Beliefs(path, learn=False)
    beliefs.add(
        f"""rule constructor {quoted} {{ when push(D) then open(D), said({quoted}) }}
            policy toString {quoted} {{ when kick({quoted}) }}""",
        author=text,
        reason=text,
    )
    for name in (text, "__proto__", BIG):
        episode = beliefs.episode(name, [f"mass({quoted}, {BIG})"])
        episode.decide(text, ["constructor"], f"push({quoted})")
        episode.record(f"push({quoted})", [f"open({quoted})", f"said({quoted})"])
        episode.record(f"push({BIG})", [], ok=False, error=text)
    beliefs.record([replace(push("logged", "d", step=BIG), influenced_by=("__proto__", text))])
    beliefs.strike(text, 1, author=text, reason=text)
    return beliefs


def corrected():
    """A misread demotes `opens`, and is struck two steps later. A person retires another rule."""
    beliefs = lived(pushes("++++++-+"), OPENS + "rule rings { when ring(B) then loud(B) }")
    beliefs.strike("e6", 0, author="Ann", reason="the sensor was off")
    beliefs.record(pushes("++", start=8))
    beliefs.retire("rings", author="Bob", reason="there are no bells")
    return beliefs


def by_chance():
    return lived(pushes("++++++++-" * 12), gate=Gate(noise=0))


def guarded(path):
    """A policy's veto before a step, one after the last, and an episode of nothing else."""
    rules = parse_rules("policy small { when refund(C) if amount(C, N), N > 100 }")
    with Guard(path, rules=rules, learn=False) as guard:
        with guard.episode("monday"):
            guard.check("refund", {"amount": 500})
            guard.record(guard.check("refund", {"amount": 50}), {"refunded": 50})
            guard.check("refund", {"amount": 600})
        with guard.episode("tuesday"):
            guard.check("refund", {"amount": 700})
    return path


def crowded(path=None, rules=300):
    """Hundreds of rules, in one long episode that ends in a huge state."""
    beliefs = Beliefs(path, learn=False)
    beliefs.add("".join(f"rule r{n} {{ when a{n}(X) then done(X) }}" for n in range(rules)))
    steps = [
        Transition("long", n, State(), Fact(f"a{n % rules}", (n,)), State.of([f"done({n})"]))
        for n in range(2 * rules)
    ]
    huge = State.of(["wanted(x)", *(f"filler({n})" for n in range(3000))])
    beliefs.record([*steps, Transition("long", len(steps), huge, Fact("a0", ("x",)), State())])
    return beliefs
