"""Rule text as words, each with the comments that belong to it."""

import re
from dataclasses import dataclass, field
from itertools import chain

from rulekit.language.parser import Lexeme, lexemes

BLANK = ""
"""Among a word's comments, an empty line."""

_COMMENT = re.compile(r"#.*")


@dataclass(slots=True)
class Word:
    """A token, with the comments on the lines `above` it and the one `beside` it."""

    kind: str
    text: str
    above: list[str] = field(default_factory=list)
    beside: str = ""
    opens_line: bool = False


def words_of(text: str) -> list[Word]:
    """The words of text that parses. The last has no text, and holds the closing comments."""
    words: list[Word] = []
    position = 0
    for kind, start, end in chain(lexemes(text), [Lexeme("END", len(text), len(text))]):
        lines = [_comment(line) for line in text[position:start].split("\n")]
        opens_line = len(lines) > 1
        if words:
            words[-1].beside = lines.pop(0)
        if lines and not lines[-1]:  # only the indentation of this word
            lines.pop()
        above = [line for i, line in enumerate(lines) if line or not i or lines[i - 1]]
        words.append(Word(kind, text[start:end], above, opens_line=opens_line))
        position = end
    return words


def comments_of(words: list[Word]) -> list[str]:
    """Every comment, in order."""
    return [comment for word in words for comment in (*word.above, word.beside) if comment]


def _comment(line: str) -> str:
    found = _COMMENT.search(line)
    return found[0].rstrip() if found else BLANK
