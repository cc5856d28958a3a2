"""One statement as lines: a heading, a declaration, or a keyword and its list.

A line breaks only at a seam: after a comma, or before an operator, a `|`, a `for` or a description.
A comment anywhere else moves to the nearest seam, and comments never change their order.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rulekit.language.comments import Word
from rulekit.language.diagnostics import width_of

WIDTH = 100

_STEP = 2
_VALUES = ("NAME", "VARIABLE", "WILDCARD", "NUMBER", "STRING", "CLOSE")
_CALLED = ("NAME", "WILDCARD", "COUNT", "FOLD")
_CLOSERS = ("COMMA", "CLOSE", "PERCENT")

# The lower the rank of a seam, the sooner the line breaks there. Brackets add to it.
_DESCRIPTION, _FOR, _COMMA, _BRACKET = 0, 1, 2, 10
_BEFORE = {"FOR": _FOR, "VBAR": _COMMA, "OPERATOR": 3, "PLUS": 4, "MINUS": 4, "TIMES": 5, "OVER": 5}


class Line(NamedTuple):
    code: str
    comment: str = ""


@dataclass(slots=True)
class _Run:
    """The text from one seam to the next, and the comments around it."""

    rank: int
    text: str
    above: list[str]
    beside: str = ""
    opens_line: bool = False


def wrap(words: list[Word], indent: int, hang: int, *, breakable: bool = True) -> list[Line]:
    """The first line starts at `indent`. Its first word is padded to `hang`, where the rest start.

    A list that is too long for one line, or has a comment, keeps the breaks that its author put
    between the entries. The comments above the first word are the caller's to place.
    """
    runs = _runs(words, hang - indent, breakable)
    has_comments = any(run.above for run in runs[1:]) or any(run.beside for run in runs)
    is_one_line = not has_comments and _length(runs) <= WIDTH - indent
    for previous, run in pairwise(runs):
        is_authors = run.opens_line and run.rank <= _COMMA and not is_one_line
        run.opens_line = is_authors or bool(previous.beside or run.above)
    return list(_fill(runs, indent, hang))


def _runs(words: list[Word], padding: int, breakable: bool) -> list[_Run]:
    _slide_past_closers(words)
    runs = [_Run(0, words[0].text.ljust(padding - 1), [], words[0].beside)]
    for word, space, rank in _joints(words):
        run = runs[-1]
        if rank is not None and breakable:
            above = list(filter(None, word.above))
            runs.append(_Run(rank, word.text, above, word.beside, word.opens_line))
        else:
            run.above += filter(None, (run.beside, *word.above))
            run.text += " " * space + word.text
            run.beside = word.beside
    return runs


def _slide_past_closers(words: list[Word]) -> None:
    """`a # note` and then `, b` is `a, # note`, and a comment above that comma is about `b`."""
    for word, closer, following in zip(words, words[1:], [*words[2:], None], strict=False):
        if closer.kind == "COMMA" and following and not closer.beside:
            following.above[:0], closer.above = closer.above, []
            following.opens_line |= closer.opens_line
        if closer.kind in _CLOSERS and not closer.beside and not any(closer.above):
            word.beside, closer.beside = "", word.beside


def _joints(words: list[Word]) -> Iterator[tuple[Word, bool, int | None]]:
    """Each word but the first, whether a space precedes it, and the rank of the seam there."""
    opening = words[0].kind
    depth, after_sign = 0, False
    for previous, word in pairwise(words):
        depth += _BRACKET * ((previous.kind == "LPAR") - (previous.kind == "CLOSE"))
        rank = None
        if previous.kind == "COMMA":
            rank = depth + _COMMA
        elif word.kind in _BEFORE and previous.kind in _VALUES:
            rank = depth + _BEFORE[word.kind]
        elif word.kind == "STRING" and opening in ("TYPE", "FLUENT", "ACTION"):
            rank = None if previous.kind in ("EQUAL", "VBAR") else _DESCRIPTION
        is_tight = (
            word.kind in _CLOSERS
            or previous.kind == "LPAR"
            or (word.kind == "LPAR" and previous.kind in _CALLED)
            or (after_sign and word.kind != "NUMBER")  # `-1` would be another token
        )
        after_sign = word.kind == "MINUS" and previous.kind not in _VALUES
        yield word, not is_tight, rank


def _fill(runs: list[_Run], indent: int, hang: int) -> Iterator[Line]:
    """As many parts to a line as fit. A part that needs several lines has them to itself."""
    if len(runs) == 1 or _fits(runs, indent):
        yield from (Line(" " * indent + comment) for comment in runs[0].above)
        yield Line(" " * indent + " ".join(run.text for run in runs), runs[-1].beside)
        return
    weakest = min(run.rank for run in runs[1:])
    cuts = [i for i, run in enumerate(runs) if i and run.rank == weakest]
    line: list[_Run] = []
    for start, end in pairwise([0, *cuts, len(runs)]):
        part = runs[start:end]
        if line and not _fits(line + part, indent):
            yield from _fill(line, indent, hang + _STEP * _is_nested(line))
            line, indent = [], hang
        line += part
    yield from _fill(line, indent, hang + _STEP * _is_nested(line))


def _is_nested(runs: list[_Run]) -> bool:
    """Whether these would break inside one entry of a list."""
    return min((run.rank for run in runs[1:]), default=0) > _COMMA


def _fits(runs: list[_Run], indent: int) -> bool:
    return not any(run.opens_line for run in runs[1:]) and _length(runs) <= WIDTH - indent


def _length(runs: list[_Run]) -> int:
    return sum(width_of(run.text) + 1 for run in runs) - 1
