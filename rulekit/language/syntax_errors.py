"""A parser failure, told in the words of the rule language."""

import re
from dataclasses import replace

from lark import UnexpectedInput, UnexpectedToken

from rulekit.language.diagnostics import Diagnostic, Span, error, nearest
from rulekit.language.facts import excerpt

MAX_REPORTED = 100

_KEYWORDS = (
    *("rule", "derive", "goal", "type", "fluent", "action", "import", "is"),
    *("when", "if", "requires", "unless", "then"),
)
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
_SHAPE = "a rule reads: rule NAME { when ACTION if CONDITIONS then EFFECTS }"
_WORD = re.compile(r"\w[\w.]*|.", re.DOTALL)

# Habits from other languages, by the text at which the parser stopped.
_HINTS = {
    **dict.fromkeys(("and", "&"), "separate conditions and effects with commas"),
    **dict.fromkeys(("or", "|"), "write one rule for each alternative"),
    **dict.fromkeys(("!", "~"), "negate a fact with `not`"),
    **dict.fromkeys((".", ";", ":"), "lines need no punctuation; remove it"),
    **dict.fromkeys(("/", "%"), "a comment starts with `#`"),
    **dict.fromkeys("'\u2018\u2019\u201c\u201d", 'strings take straight double quotes: "..."'),
    '"': "close the string on the line where it starts",
    "-": "a name cannot contain `-`; use `_`, or double quotes for a value",
    "(": "facts do not nest; join them through a variable",
    "?": "a variable starts with a capital letter",
}


def explain(failure: UnexpectedInput, item: Span) -> Diagnostic:
    """Describe why the text under `item` does not parse."""
    terminals = failure.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    accepted = {name.lstrip("_") for name in terminals}
    expected = [words for name, words in _TERMINALS.items() if name in accepted]
    wanted = " or ".join(filter(None, (", ".join(expected[:-1]), expected[-1])))
    if isinstance(failure, UnexpectedToken) and failure.token.type == "$END":
        last = replace(item, start=failure.token.start_pos or 0, end=failure.token.end_pos or 0)
        hint = "close the block with `}`" if "RBRACE" in accepted else _SHAPE
        return error("syntax", last, f"expected {wanted} after {excerpt(last.text)}", hint)
    start = failure.pos_in_stream or 0
    word = _WORD.match(item.source, start)
    span = replace(item, start=start, end=word.end() if word else start)
    message = f"expected {wanted}, found {excerpt(span.text)}"
    return error("syntax", span, message, _hint(span, accepted))


def _hint(span: Span, accepted: set[str]) -> str:
    found = span.text
    previous = span.source[max(0, span.start - 200) : span.start].rstrip()
    if found == "(" and (name := re.search(r"\b[A-Z]\w*$", previous)):
        return f"a fact starts with a small letter: write `{name[0].lower()}`"
    if found in _HINTS:
        return _HINTS[found]
    if keyword := nearest(found, (k for k in _KEYWORDS if k.upper() in accepted), cutoff=0.6):
        return f"did you mean `{keyword}`?"
    if previous.endswith(",") or re.search(r",\s*(then|unless|if|requires)$", previous):
        return "remove the comma that nothing follows"
    if "CLOSE" in accepted:
        return "separate arguments with commas, and close the bracket"
    if found[:1].isupper() and "NAME" in accepted:
        return f"a name starts with a small letter: write {excerpt(found.lower())}"
    if "COMMA" in accepted and found.isidentifier() and found not in _KEYWORDS:
        return "is a comma missing before it?"
    return _SHAPE
