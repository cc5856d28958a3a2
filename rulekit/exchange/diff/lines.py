"""Two texts of an item, line against line."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

_WIDTH = 100
_KEYWORD = re.compile(r" +\w+ +")
_MARKS = re.compile(r'"(?:[^"\\]|\\.)*"|[(),]')


def line_diff(old: str, new: str) -> list[str]:
    """Each line after `-`, `+` or a space. If one is long, each condition gets its own."""
    sides = [text.split("\n") if text else [] for text in (old, new)]
    if any(len(line) > _WIDTH and _KEYWORD.match(line) for side in sides for line in side):
        sides = [[part for line in side for part in _broken(line)] for side in sides]
    before, after = sides
    found: list[str] = []
    for tag, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag == "equal":
            found += (f"  {line}" for line in before[i:j])
        else:
            found += (f"- {line}" for line in before[i:j])
            found += (f"+ {line}" for line in after[k:m])
    return found


def _broken(line: str) -> Iterator[str]:
    """A line of a block's body, cut after each comma that is in no brackets and no string."""
    keyword = _KEYWORD.match(line)
    indent, start, depth = "", 0, 0
    for mark in _MARKS.finditer(line):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if keyword and mark[0] == "," and not depth:
            yield indent + line[start : mark.end()]
            indent, start = " " * keyword.end(), mark.end() + 1
    yield indent + line[start:]
