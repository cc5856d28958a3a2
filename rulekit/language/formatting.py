"""Rule text in the standard layout. Only spaces and line breaks change."""

from collections.abc import Collection, Iterator
from itertools import groupby, pairwise

from rulekit.errors import InputError, RunError
from rulekit.language.comments import BLANK, Word, comments_of, words_of
from rulekit.language.diagnostics import RuleError, width_of
from rulekit.language.parser import parse
from rulekit.language.rules import keyword_width
from rulekit.language.sources import MAX_CHARACTERS
from rulekit.language.wrapping import Line, wrap

_BLOCKS = ("RULE", "POLICY", "DERIVE", "GOAL", "TEST")
_ITEMS = (*_BLOCKS, "TYPE", "FLUENT", "ACTION", "IMPORT", "END")
_LINES = ("WHEN", "IF", "UNLESS", "REQUIRES", "THEN", "CHANCE", "GIVEN", "EXPECT")
_INDENT = 2


def format_text(text: str, name: str = "<text>") -> str:
    """The same items and comments, in the same order and spelling, laid out as `str(rule)` does.

    Raises `RuleError` if the text does not parse. Nothing else about it is checked, and imports are
    not read. Every line ends as the first one did, with LF or CRLF.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters")
    items, problems = parse(text, name)
    if problems:
        raise RuleError(sorted(problems, key=lambda problem: problem.span.start))
    words = words_of(text)
    comments = comments_of(words)
    newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"
    result = "".join(line + newline for line in _aligned(_file(words)))
    if result == text:
        return text
    if len(result) > MAX_CHARACTERS:
        raise InputError(f"{name}: formatted, it would be over {MAX_CHARACTERS:,} characters long")
    if parse(result, name) != (items, []) or comments_of(words_of(result)) != comments:
        raise RunError(f"{name}: it cannot be formatted without changing what it says")
    return result


def _file(words: list[Word]) -> list[Line]:
    """An empty line stands around each block, and wherever the author left some between items."""
    lines: list[Line] = []
    follows_block = False
    for item in _split(words, _ITEMS):
        first = item[0]
        is_block = first.kind in _BLOCKS
        needs_space = (is_block or follows_block) and first.kind != "END"
        if needs_space and BLANK not in first.above:
            lines.append(Line(BLANK))
        lines += map(Line, first.above)
        if is_block:
            lines += _block(item)
        elif first.kind != "END":
            lines += wrap(item, 0, _INDENT)
        follows_block = is_block
    filled = [place for place, line in enumerate(lines) if line.code]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _block(words: list[Word]) -> Iterator[Line]:
    *inside, closing = words
    if inside[-1].text in ("not", "reveals") and inside[-2].kind in (*_LINES, "COMMA"):
        inside[-1].text += "()"  # a fact so far only because no space followed
    heading, *body = _split(inside, _LINES)
    hang = _INDENT + keyword_width(line[0].text for line in body) + 1
    yield from wrap(heading, 0, _INDENT, breakable=False)
    for line in body:
        yield from _indented(line[0].above)
        yield from wrap(line, _INDENT, hang)
    yield from _indented(closing.above)
    yield Line("}", closing.beside)


def _indented(comments: list[str]) -> Iterator[Line]:
    return (Line(" " * _INDENT + comment) for comment in comments if comment)


def _split(words: list[Word], openers: Collection[str]) -> list[list[Word]]:
    starts = [place for place, word in enumerate(words) if not place or word.kind in openers]
    return [words[start:end] for start, end in pairwise([*starts, len(words)])]


def _aligned(lines: list[Line]) -> Iterator[str]:
    """The comments at the ends of consecutive lines start in one column."""
    for has_comment, group in groupby(lines, key=lambda line: bool(line.comment)):
        neighbours = list(group)
        column = max(width_of(line.code) for line in neighbours) + 2 if has_comment else 0
        for code, comment in neighbours:
            yield code + " " * (column - width_of(code)) + comment
