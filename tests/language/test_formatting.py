"""The standard layout, and that nothing but the layout ever changes."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit.errors import RunError
from rulekit.language import formatting
from rulekit.language.comments import comments_of, words_of
from rulekit.language.diagnostics import RuleError
from rulekit.language.formatting import format_text
from rulekit.language.parser import parse
from rulekit.language.wrapping import WIDTH, Line
from tests.language.test_properties import items, seeded
from tests.language.test_valid import QUIET, ROOT

FACTS = [f"a_rather_long_fact(Thing, {n})" for n in range(5)]
LAYOUTS = {
    "a one-line rule becomes a block": (
        "rule r{when take( I )if holding(O) ,not a(_)then fails}",
        "rule r {\n  when   take(I)\n  if     holding(O), not a(_)\n  then   fails\n}\n",
    ),
    "spelling and the order of lines stay": (
        'rule r { when a() chance 80 % unless b("x", 1.50) requires X==+1 then c }',
        'rule r {\n  when     a()\n  chance   80%\n  unless   b("x", 1.50)\n'
        "  requires X == +1\n  then     c\n}\n",
    ),
    "signs keep their meaning": (
        "goal g { if A-1>-1*- 1- -(B)/-C }",
        "goal g {\n  if     A - 1 > -1 * - 1 - -(B) / -C\n}\n",
    ),
    "declarations keep their groups": (
        '\n\nimport  "gone.rules"\n\n\n\ntype a=b|c fluent f(one a,a)"F."\ngoal g{if a}action go',
        'import "gone.rules"\n\ntype a = b | c\nfluent f(one a, a) "F."\n\n'
        "goal g {\n  if     a\n}\n\naction go\n",
    ),
    "comments between items": (
        "# file\n\n\n  # of a  \ngoal a{if x} # beside\n# after a\n\ngoal b{if x}\n# of c\ntype c",
        "# file\n\n# of a\ngoal a {\n  if     x\n}  # beside\n# after a\n\n"
        "goal b {\n  if     x\n}\n\n# of c\ntype c\n",
    ),
    "comments in a list": (
        "goal g { # why\n# line\nif a, # one\nlonger # two\n, b,\n# three\nc\n# last\n}",
        "goal g {  # why\n  # line\n  if     a,       # one\n         longer,  # two\n"
        "         b,\n         # three\n         c\n  # last\n}\n",
    ),
    "a comment is not joined to the entry before": (
        "goal g { if a,\nb # about b\n}",
        "goal g {\n  if     a,\n         b  # about b\n}\n",
    ),
    "comments where no line can break": (
        "goal # one\ng { if # two\na, not # three\nb }",
        "# one\ngoal g {\n  # two\n  if     a,\n         # three\n         not b\n}\n",
    ),
    "a short list is joined": ("goal g { if a,\n\nb }", "goal g {\n  if     a, b\n}\n"),
    "a long list is filled": (
        f"goal g {{ if {', '.join(FACTS)} }}",
        f"goal g {{\n  if     {', '.join(FACTS[:3])},\n         {', '.join(FACTS[3:])}\n}}\n",
    ),
    "a long list keeps its author's breaks": (
        f"goal g {{ if {FACTS[0]},\n{', '.join(FACTS[1:4])} }}",
        f"goal g {{\n  if     {FACTS[0]},\n         {', '.join(FACTS[1:4])}\n}}\n",
    ),
    "a long comparison breaks before its operator": (
        f"goal g {{ if a, count({', '.join(FACTS[:2])}) > count({FACTS[2]}), b }}",
        f"goal g {{\n  if     a,\n         count({', '.join(FACTS[:2])})\n"
        f"           > count({FACTS[2]}),\n         b\n}}\n",
    ),
    "a long type breaks before a bar": (
        f'type t = {"a" * 50} | {"b" * 50} | "c" "Letters."',
        f'type t = {"a" * 50}\n  | {"b" * 50} | "c"\n  "Letters."\n',
    ),
    "a test": (
        "test t{given a,unknown _,known _ (x) when go expect r does  not\napply,a unchanged}",
        "test t {\n  given  a, unknown _, known _(x)\n  when   go\n"
        "  expect r does not apply, a unchanged\n}\n",
    ),
    "a fact that a space would make a keyword": (
        "goal g {if not}",
        "goal g {\n  if     not()\n}\n",
    ),
    "CRLF stays": ("type a # x\r\ntype b\n", "type a  # x\r\ntype b\r\n"),
    "only comments": ("\n# a\n\n\n# b", "# a\n\n# b\n"),
    "nothing": (" \n\n", ""),
}
SAMPLES = [
    *(text for text, _ in LAYOUTS.values() if "if not}" not in text),
    *QUIET.values(),
    *re.findall(r"(?s)```rules\n(.*?)```", (ROOT / "docs/language.md").read_text("utf-8")),
]


@pytest.mark.parametrize(("text", "formatted"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(text, formatted):
    assert format_text(text) == formatted
    assert format_text(formatted) == formatted


@settings(seeded, max_examples=60)
@given(st.lists(items, min_size=1, max_size=2))
def test_printed_items_are_formatted_already(drawn):
    text = "\n".join(f"{item}\n" for item in drawn)
    formatted = format_text(text)
    assert parse(formatted, "t") == (drawn, [])
    if all(len(line.encode()) <= WIDTH for line in text.split("\n")):
        assert formatted == text


@pytest.mark.parametrize("seed", range(6))
def test_comments_between_any_tokens_survive_in_order(seed):
    rng, checked = random.Random(seed), 0
    gaps = ["\n", "\n\n\t", " # {}\n", "\n# {}\n", '  #{} "x", }}\n\n  # more {} \n']
    for sample in SAMPLES:
        share = rng.choice([0.05, 0.3, 1])
        text = "".join(
            word.text + (rng.choice(gaps).format(n, n) if rng.random() < share else " ")
            for n, word in enumerate(words_of(sample))
        )
        found, problems = parse(text, "t")
        if problems:  # a comment after `count` or `one` hides what makes it a keyword
            continue
        checked += 1
        formatted = format_text(text)
        assert parse(formatted, "t") == (found, [])
        assert comments_of(words_of(formatted)) == comments_of(words_of(text))
        assert [w.text for w in words_of(formatted)] == [w.text for w in words_of(text)]
        assert format_text(formatted) == formatted
        assert not re.search(r"[ \t]\n|\n\n\n", formatted)
    assert checked > len(SAMPLES) * 0.8


@pytest.mark.parametrize("width", [20, 40])
def test_wrapping_at_any_width_is_final(monkeypatch, width):
    monkeypatch.setattr("rulekit.language.wrapping.WIDTH", width)
    for sample in [*SAMPLES, (ROOT / "examples/airline.rules").read_text("utf-8")]:
        formatted = format_text(sample)
        assert format_text(formatted) == formatted


def test_syntax_errors_are_raised_with_their_places():
    with pytest.raises(RuleError) as raised:
        format_text("rule a { when }\nrule b { when x then y, }", "f.rules")
    assert [str(each.span) for each in raised.value.diagnostics] == ["f.rules:1:15", "f.rules:2:23"]


@pytest.mark.parametrize("fault", [[Line("type b", "# x")], [Line("type a")], [Line("type")]])
def test_a_result_that_says_something_else_is_never_returned(monkeypatch, fault):
    monkeypatch.setattr(formatting, "wrap", lambda *_: fault)
    with pytest.raises(RunError, match="without changing what it says"):
        format_text("type a # x")
