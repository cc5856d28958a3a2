"""The quick way to read a line agrees with the careful way, to the letter of each message."""

import json
from pathlib import Path
from random import Random

import pytest

from rulekit import InputError
from rulekit.exchange import records
from rulekit.exchange.logs import Logs
from rulekit.exchange.shortcut import Shortcut
from rulekit.language.facts import _parse_any_fact, parse_fact

FACTS = ["p", "p(a)", "q(a,b)", "n(1.0)", "n(1)", "not r(a)", 'say("a: \\"b\\":")', "鍵(é)"]
ODD_VALUES = [
    *("null", "true", "0", "-0", "3.0", "3.5", "1e2", "1e999", "NaN", "9" * 20, "9" * 1001),
    *('""', '"x"', '"a:b"', '"\\ud800"', '"\\ud83d\\ude00"', '"\udcff"', '"a\tb"', '"\\u0000"'),
    *("[]", '["_"]', '["r(_)"]', '["_(a)"]', '["Bad"]', '["p", "not p"]', "[1]", '["p",]'),
    *(
        "{}",
        '{"a": 1}',
        '{"a": 1, "a": 2}',
        '[{"a" : 1, "\\u0061" : 2}]',
        '"text:' + "0" * 16 + '"',
    ),
    *("[" * 99 + "]" * 99, "[" * 100 + "]" * 100),
]
KEYS = [
    *("episode", "step", "action", "before", "after", "ok", "error", "group", "influenced_by"),
    *("unknown_before", "unknown_after", "complete_before", "complete_after", "imported", "world"),
    *("extra", "extra", "befor", "o\\u006b"),
]
ENDS = ["\n"] * 20 + ["\r\n", " \n", "\n\n  ", ",\n", "\n,", " ", "\n\ufeff", "\u2028\n", "\n}"]


def random_log(random):
    text, state = "", []
    for _ in range(random.randint(1, 8)):
        fields = {"episode": random.choice([1, "1", "e"]), "action": random.choice(FACTS[:5])}
        if random.random() < 0.7:
            fields["before"] = random.choice([state, state, random.sample(FACTS, 2)])
        fields["after"] = state = random.choice([state, random.sample(FACTS, 3)])
        pairs = [(key, json.dumps(value, ensure_ascii=False)) for key, value in fields.items()]
        for _ in range(random.choice([0, 0, 1, 1, 2])):
            key = random.choice(KEYS)
            pairs = [pair for pair in pairs if pair[0] != key or random.random() < 0.3]
            values = ['["r(_)"]', "[]"] if "_" in key and random.random() < 0.8 else ODD_VALUES
            pairs += [(key, random.choice(values))] * random.choice([0, 1, 1, 1, 2])
        colon = random.choice([":", ": ", " : "])
        line = "{" + ", ".join(f'"{key}"{colon}{value}' for key, value in pairs) + "}"
        text += random.choice([line] * 30 + [f"[{line}]", line[:-9]]) + random.choice(ENDS)
    return text


def outcome(outcomes, skip):
    logs = Logs(["log"], {"skip_unreadable": skip}, outcomes=outcomes, once=True)
    try:
        lines = logs.lines()
    except InputError as error:
        return str(error)
    return lines, [(type(line.episode), type(line.step)) for line in lines], logs.unreadable


@pytest.mark.parametrize("block", [1 << 18, 150])
def test_both_ways_agree(monkeypatch, block):
    monkeypatch.setattr(records, "_BLOCK", block)
    random, read, taken = Random(block), Shortcut.__call__, []

    def noting(*args):
        taken.append(read(*args))
        return taken[-1]

    for _ in range(600):
        Path("log").write_bytes(random_log(random).encode(errors="surrogateescape"))
        options = random.random() < 0.7, random.random() < 0.7
        monkeypatch.setattr(Shortcut, "__call__", lambda *_: None)
        careful = outcome(*options)
        monkeypatch.setattr(Shortcut, "__call__", noting)
        assert outcome(*options) == careful
    assert 0.2 < taken.count(None) / len(taken) < 0.8


@pytest.mark.parametrize(
    "extra", [{}, {"at": "12:30:00"}, {"meta": {"tags": [{"a": 1.5}]}}, {"unknown_after": ["_"]}]
)
def test_ordinary_lines_take_the_shortcut(extra):
    line = {"episode": 1, "before": ["p", "not q"], "action": 'go("http://a")', "after": []}
    assert Shortcut(outcomes=True)("log:1", json.dumps(line | extra))


def test_a_state_that_is_listed_again_is_one_object(read):
    lines = [
        {"episode": episode, "before": [f"at({n})"], "action": "go", "after": [f"at({n + 1})"]}
        for n in range(2)
        for episode in "ab"
    ]
    first, _, third, _ = read(lines)
    assert third.before is first.after


def test_both_ways_to_read_a_fact_agree():
    def parsed(parse, text):
        try:
            return repr(parse(text))
        except InputError as error:
            return str(error)

    random = Random(0)
    parts = [*'aB_é1-.e(),," \n\x1c\xa0', "not", "1e" + "9" * 19, "9" * 20, "a," * 63]
    for _ in range(10_000):
        inner = "".join(random.choices(parts, k=random.randrange(4)))
        text = random.choice(["p(", "p(", "p(a, ", " p(", "p (", "P(", "("]) + f"{inner})"
        assert parsed(parse_fact, text) == parsed(_parse_any_fact, text)
