"""A parser failure, told in the words of the rule language."""

import re
from collections import deque
from itertools import chain

from lark import UnexpectedInput, UnexpectedToken

from rulekit.language.diagnostics import Diagnostic, Span, error, nearest
from rulekit.language.facts import excerpt
from rulekit.language.vocabulary import MARKS

_ITEMS = ("rule", "policy", "derive", "goal", "test", "type", "fluent", "action", "import")
_LINES = ("when", "if", "requires", "unless", "then")
_TEST_LINES = ("given", "when", "expect")
_KEYWORDS = (*_ITEMS, "is", "given", *_LINES, "expect", "for")
_TERMINALS = {
    "NAME": "a name",
    "VARIABLE": "a variable",
    "NUMBER": "a number",
    "STRING": "a string",
    "FAILS": "`fails`",
    "SUCCEEDS": "`succeeds`",
    "COMMA": "`,`",
    "CLOSE": "`)`",
    "LBRACE": "`{`",
    "OPERATOR": "a comparison",
    **{keyword.upper(): f"`{keyword}`" for keyword in _KEYWORDS},
    "RBRACE": "`}`",
}
_SHAPES = {
    "rule": "a rule reads: rule NAME { when ACTION if CONDITIONS then EFFECTS }",
    "policy": "a policy reads: policy NAME { when ACTION if CONDITIONS }, with no `then`",
    "derive": "a derived predicate reads: derive FACT { if CONDITIONS }",
    "goal": "a goal reads: goal NAME { if CONDITIONS }",
    "test": "a test reads: test NAME { given FACTS when ACTION expect RESULTS }",
    "type": "a type reads: type NAME, type NAME is PARENT, or type NAME = A | B",
    "fluent": "a fluent reads: fluent NAME(TYPE, ...)",
    "action": "an action reads: action NAME(TYPE, ...)",
    "import": 'an import reads: import "FILE"',
}
_WORD = re.compile(r'#[^\n]*+|"(?:[^"\\\n]|\\.)*+"?|\w++(?:\.\w++)*+|[^\s\ufeff]')
_NEGATED_GROUP = re.compile(r"\bnot\s*\(\s*\w+$")

# Habits from other languages, by the text at which the parser stopped.
_HINTS = {
    **dict.fromkeys(("and", "&"), "separate conditions and effects with commas"),
    **dict.fromkeys(("or", "|"), "write one rule for each alternative"),
    **dict.fromkeys(("!", "~"), "negate a fact with `not`"),
    **dict.fromkeys((".", ";", ":"), "lines need no punctuation; remove it"),
    **dict.fromkeys(("/", "%"), "a comment starts with `#`"),
    **dict.fromkeys("'\u2018\u2019\u201c\u201d", 'strings take straight double quotes: "..."'),
    "else": "write a second rule; to say that the action fails otherwise, use `requires`",
    "-": "a name cannot contain `-`; use `_`, or double quotes for a value",
    "`": "remove the code fence, or the backticks",
    "?": "a variable starts with a capital letter",
}
_IN_TESTS = {
    **dict.fromkeys(("if", "unless", "requires"), "a test's state is in `given`, before `when`"),
    "given": "`given` comes first, before `when`",
    "then": "a test says `expect` where a rule says `then`",
    "chance": "only a rule has a chance",
}
_NEGATIONS = {"known": "unknown", "unknown": "known"}
_AGGREGATES = "aggregates read: count(CONDITIONS), or sum, min or max(VALUE for CONDITIONS)"
_CHANCE = "a chance reads: chance >= 0.8, or chance >= 0.8, about 0.85"
_SHIFT = "a numeric effect reads: level(Tank, _) rises, falls by N or becomes N, then within 0.5"
_MOVES = {
    **dict.fromkeys(("increases", "grows", "gains", "goes", "rise", "+"), "rises"),
    **dict.fromkeys(("decreases", "drops", "shrinks", "loses", "fall", "-"), "falls"),
    **dict.fromkeys(("is", "equals", "become", "="), "becomes"),
}


def explain(failure: UnexpectedInput, item: Span) -> Diagnostic:
    """Describe why `item.text` does not parse."""
    terminals = failure.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    accepted = {name.lstrip("_") for name in terminals}
    at_end = ends_early(failure)
    position = len(item.text) if at_end else failure.pos_in_stream or 0
    first, earlier, previous, found = _neighbours(item, position)
    if previous.text == ")" and "COMMA" in accepted:  # it closed a fact, and not a function
        accepted.discard("OPERATOR")
    expected = [words for name, words in _TERMINALS.items() if name in accepted] or [
        "`apply`" if "APPLY" in accepted else "`not`" if first.text == "test" else "`about`"
    ]
    wanted = " or ".join(filter(None, (", ".join(expected[:-1]), expected[-1])))
    shape = _SHAPES.get(first.text, _SHAPES["rule"])

    # The parser takes a keyword for a fact where it expects one, and so stops a word too late.
    lines = _TEST_LINES if first.text == "test" else _LINES
    if previous.text in lines and "LPAR" in accepted and "CLOSE" not in accepted:
        if earlier.text == ",":
            return _trailing_comma(earlier)
        if earlier.text in lines:
            return error("syntax", earlier, f"nothing follows `{earlier.text}`", shape)
    if previous.text == "," and found.text in (")", "}"):
        return _trailing_comma(previous)
    if at_end:
        hint = "close the block with `}`" if "RBRACE" in accepted else _unfinished(accepted, shape)
        return error("syntax", previous, f"expected {wanted} after {excerpt(previous.text)}", hint)
    message = f"expected {wanted}, found {excerpt(found.text)}"
    if found.text == "(" and _NEGATED_GROUP.search(item.text, max(0, position - 200), position):
        return error("syntax", found, message, "`not` takes one fact; for several, use `unless`")
    hint = (
        _test_hint(first.text, earlier.text, previous.text, found.text, accepted)
        or _chance_hint(first.text, earlier.text, previous.text, found.text, accepted)
        or _shift_hint(earlier.text, previous.text, found.text, accepted)
        or _computing_hint(earlier.text, previous.text, found.text, accepted)
        or _hint(previous.text, found.text, accepted)
        or _unfinished(accepted, shape)
    )
    return error("syntax", found, message, hint)


def ends_early(failure: UnexpectedInput) -> bool:
    return isinstance(failure, UnexpectedToken) and failure.token.type == "$END"


def _neighbours(item: Span, position: int) -> tuple[Span, Span, Span, Span]:
    """The first word of the item, the two words before a position, and the word at it."""
    text = item.text
    words = (word.span() for word in _WORD.finditer(text, 0, position) if word[0][0] != "#")
    first = next(words, (0, 0))
    earlier, previous = deque(chain([(0, 0), first], words), maxlen=2)
    found = word.span() if (word := _WORD.match(text, position)) else (position, position)
    return item.within(*first), item.within(*earlier), item.within(*previous), item.within(*found)


def _trailing_comma(comma: Span) -> Diagnostic:
    return error("syntax", comma, "nothing follows this comma", "remove it")


def _unfinished(accepted: set[str], shape: str) -> str:
    if {"COMMA", "CLOSE"} <= accepted:
        return "separate arguments with commas, and close the bracket"
    return "close the bracket" if {"CLOSE", "PLUS"} <= accepted else shape


def _test_hint(
    item: str, earlier: str, previous: str, found: str, accepted: set[str]
) -> str | None:
    if item != "test":
        return None
    if found in _IN_TESTS and "CLOSE" not in accepted:
        return _IN_TESTS[found]
    if {earlier, previous, found} & {"applies", "apply", "applied", "does", "doesn", "doesnt"}:
        return "write `RULE applies` or `RULE does not apply`"
    if previous == "unchanged" and "UNCHANGED" in accepted:
        return "`unchanged` follows its fact: locked(door_1) unchanged"
    if previous == "test" and found.startswith('"'):
        return 'a name comes before the description: test NAME "..." { ... }'
    if found in ("=", "<", ">") and "GIVEN" in accepted:
        return "a test compares nothing; write the fact with its value: level(tank_1, 3)"
    return None


def _chance_hint(
    item: str, earlier: str, previous: str, found: str, accepted: set[str]
) -> str | None:
    if found == "chance" and item == "policy":
        return "a policy is an order, which holds every time; remove the chance"
    if found == "chance" and item in ("derive", "goal"):
        return "only a rule has a chance"
    if found == "chance" and "WHEN" in accepted:
        return "`when` comes first; put the chance after it"
    if (earlier, previous) == (",", "chance") and "RISES" in accepted:
        return "the chance is a line of its own; remove the comma before it"
    awaits_share = "NUMBER" in accepted and "NAME" not in accepted and item == "rule"
    is_within = awaits_share or ("ABOUT" in accepted and found not in _LINES)
    return _CHANCE if is_within and previous != "within" else None


def _shift_hint(earlier: str, previous: str, found: str, accepted: set[str]) -> str | None:
    if "RISES" in accepted and previous == ")" and found in _MOVES:
        return f"did you mean `{_MOVES[found]}`? {_SHIFT}"
    if found in ("rises", "falls", "becomes") and "RISES" not in accepted:
        return f"`{found}` follows a plain fact in `then`; {_SHIFT}"
    if "within" in (earlier, previous) and "CLOSE" not in accepted and "LPAR" not in accepted:
        return "a tolerance is a plain number, in the units of the fact: within 0.5"
    return _SHIFT if "BY" in accepted and found not in _LINES else None


def _computing_hint(earlier: str, previous: str, found: str, accepted: set[str]) -> str | None:
    in_fact = {"COMMA", "CLOSE"} <= accepted and "PLUS" not in accepted
    if previous in _NEGATIONS and earlier == "not":
        return f"write `{_NEGATIONS[previous]}` for `not {previous}`"
    if previous == "not" and earlier in _NEGATIONS:
        return f"`{earlier}` takes a fact, and says nothing of whether it is true; remove `not`"
    if found == "for" or "FOR" in accepted or (found == "{" and previous in ("count", "sum")):
        return _AGGREGATES
    if in_fact and (found in ("+", "*", "/") or (found == "-" and previous[:1].isupper())):
        return "a fact takes no arithmetic; assign it to a variable first: if N = A + 1"
    if found == "%" and "OPERATOR" in accepted and "COMMA" not in accepted:
        return "the operators are `+`, `-`, `*` and `/`"
    if found in ("<", ">") and {"COMMA", "PLUS"} <= accepted:
        return "comparisons do not chain; write A < B, B < C"
    if found == "unless" and "CLOSE" in accepted and "COMMA" not in accepted:
        return "close the bracket; within an aggregate, negate a fact with `not`"
    return None


def _hint(previous: str, found: str, accepted: set[str]) -> str | None:
    if found == "(" and previous[:1].isupper():
        return f"a fact starts with a small letter: write {excerpt(previous.lower())}"
    if found in (*MARKS, "cost") and "COSTS" in accepted:
        return "write `is irreversible`, `is costly` or `costs 5`"
    if found == "(" and "CLOSE" in accepted:
        return "facts do not nest; join them through a variable"
    if found in _HINTS:
        return _HINTS[found]
    if found.startswith('"'):
        closed = re.fullmatch(r'"(?:[^"\\]|\\.)*+"', found)
        return None if closed else "close the string on the line where it starts"
    if found.startswith("_") and found != "_":
        return "a name starts with a letter; `_` stands alone"
    if found[:1].isdigit() and "NUMBER" in accepted:
        return "write a number as in JSON, and put any other value in double quotes"
    if found in _KEYWORDS or not found.isidentifier():
        return None
    if keyword := nearest(found, (k for k in _KEYWORDS if k.upper() in accepted)):
        return f"did you mean `{keyword}`?"
    if found[0].isupper() and "NAME" in accepted:
        return f"a name starts with a small letter: write {excerpt(found.lower())}"
    return "is a comma missing before it?" if "COMMA" in accepted else None
