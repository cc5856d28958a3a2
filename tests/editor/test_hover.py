"""What is said of the word at `^`, and where it is defined."""

import pytest

from rulekit.editor.documents import Document
from rulekit.editor.hover import explain
from rulekit.editor.navigation import defined_at, outline
from tests.editor.samples import at_cursor

WORLD = """type thing
type key is thing "Opens a door."
type colour = red | green
fluent holding(one thing) "It is <carried>."
fluent goal(thing)
action goal(key)
derive armed(X) { if holding(X) }
derive armed(X) "Or near." { if goal(X) }
policy gently { when goal(K) if armed(K) }
rule lifts "Keys are light." { when goal(K) requires not holding(_) then holding(K) }
"""


def pointed(marked):
    text, offset = at_cursor(WORLD + marked)
    document = Document(text)
    return document, document.word_at(offset)


@pytest.mark.parametrize(
    ("marked", "said"),
    [
        ("goal g { if hol^ding(", "```rules\nfluent holding(one thing)\n```\n\nIt is \\<carried>."),
        ("fluent f(key^)", "```rules\ntype key is thing\n```\n\nOpens a door."),
        ("goal g { if X = ^red", "```rules\ntype colour = red | green\n```"),
        ("^goal g {", "A situation to bring about."),
        ("goal g { if ^goal(X) }", "```rules\nfluent goal(thing)\n```"),
        ("rule r { when ^goal(X)", "```rules\naction goal(key)\n```"),
        ("fluent f(^text)", "A name or a string."),
        ("fluent f(thing) is ^named", "This fact is read from the thing's name."),
        ("goal g { if holding(^X), key(X)", "`X` is of type `key`."),
        ("goal g { if holding(^X), not key(X)", "`X` is of type `thing`."),
        ("goal g { if holding(^X) unless key(X)", "`X` is of type `thing`."),
        ("goal g { if not holding(^X)", "`X` is of type `thing`."),
        ("goal g { if lit(^X)", "`X` is a variable."),
        ("goal g { if ^lit(X), lit(Y) }", "A fact that is not declared, with 2 uses."),
        ("goal ^g { if armed(X) }", "`g` is reached if `armed(X)`."),
        ("rule ^unfinished { when", ""),
        ("test t { when goal(k) expect forbidden by ^gently", "Never do `goal(K)` if `armed(K)`."),
        (
            "test t { when goal(k) expect ^lifts applies",
            "Keys are light.\n\n`goal(K)` fails unless there is no `holding(_)`. "
            "`goal(K)` makes `holding(K)` true if there is no `holding(_)`.",
        ),
        (
            "goal g { if ^armed(",
            "```rules\nderive armed(X) {\n  if     holding(X)\n}\n```\n\n"
            "```rules\nderive armed(X) {\n  if     goal(X)\n}\n```\n\nOr near.",
        ),
    ],
)
def test_hover(marked, said):
    assert explain(*pointed(marked)) == said


def test_a_comment_is_no_word():
    assert pointed("# ^rule")[1] is None


@pytest.mark.parametrize(
    ("marked", "places"),
    [
        ("goal g { if ^armed(", [(7, 8), (8, 8)]),
        ("rule r { when ^goal(", [(6, 8)]),
        ("rule r { when goal(K) then holding(^K)", [(11, 20)]),
        ("test t { when goal(k) expect ^lifts applies }", [(10, 6)]),
        ("goal g { if ^lit }", []),
        ('import ^"missing.rules"', []),
    ],
)
def test_definitions(marked, places):
    assert [(span.line, span.column) for span in defined_at(*pointed(marked))] == places


def test_the_outline_holds_unfinished_items():
    headings = outline(Document("type t # one\nrule r { when\ntest s { when a expect b }\ngoal {"))
    assert [(each.keyword, each.name.text, each.whole.text) for each in headings] == [
        ("type", "t", "type t"),
        ("rule", "r", "rule r { when"),
        ("test", "s", "test s { when a expect b }"),
    ]
