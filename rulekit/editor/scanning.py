"""The words of a rules file, each with its part in the text, however broken that is.

The parser gives nothing for a block that is half typed, which is when an editor has the most
questions. This reads on through any error, and judges nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from rulekit.editor.places import AGGREGATES, ITEMS, LINES, Bracket, Place, Slot
from rulekit.language.limits import MAX_NESTING

_WORD = re.compile(
    r'(?P<comment>#.*+)|(?P<string>"(?:[^"\\\n]|\\.)*+"?)|(?P<number>[0-9][\w.]*+)'
    r"|(?P<name>\w[^\s\ufeff\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]*+)|[^\s\ufeff]"
)

# What follows a word decides whether it is a keyword or a name.
_AN_OPERATOR = re.compile(r"\s*+[-+*/<>=!]")
_A_WORD = re.compile(r'[ \t]++[\w"]')
_A_VERDICT = re.compile(r"\s++(?:applies|does)\b")
_NO_BRACKET = re.compile(r"(?!\s*+\()")
_AN_OPERAND = re.compile(r"(?=[\s#])\s*+(?![(),}<>=!]|(?:if|unless|requires|then|for)\s)")
_MORE_THAN_TERMS = re.compile(r'\s*+\((?!(?:\s*+(?:"[^"]*"|[-+\w.]*+)\s*+(?:,|(?=\))))*+\))')
_SEQUELS = {
    **dict.fromkeys(("not", "reveals", "known", "unknown", "one"), _AN_OPERAND),
    **dict.fromkeys(("fails", "succeeds", "nothing", "allowed", "forbidden"), _NO_BRACKET),
    **dict.fromkeys(AGGREGATES, _MORE_THAN_TERMS),
    "days": re.compile(r"\s*+\("),
}
_A_CALL_IN_A_COMPARISON = re.compile(r"\s*+\([^()]*+\)" + _AN_OPERATOR.pattern)

_AFTER = {
    **dict.fromkeys(ITEMS, Slot.NEW_NAME),
    **dict.fromkeys(("if", "unless", "requires", "for"), Slot.CONDITION),
    **dict.fromkeys(("derive", "not", "known", "unknown", "reveals"), Slot.FACT),
    **dict.fromkeys(("by", "becomes"), Slot.VALUE),
    **dict.fromkeys(("chance", "about", "within", "costs"), Slot.LITERAL),
    **dict.fromkeys(("is", "and"), Slot.MARK),
    "import": Slot.PATH,
    "when": Slot.ACTION,
    "then": Slot.EFFECT,
    "given": Slot.PREMISE,
    "expect": Slot.EXPECTATION,
    "one": Slot.TYPE,
}


class Role(Enum):
    KEYWORD = auto()
    LABEL = auto()  # the name of a block
    PATH = auto()
    TYPE = auto()
    MARK = auto()
    ACTION = auto()
    FACT = auto()
    VARIABLE = auto()
    CONSTANT = auto()
    COMMENT = auto()
    PUNCTUATION = auto()


_DECLARED = {"type": Role.TYPE, "fluent": Role.FACT, "action": Role.ACTION}
_ROLES = {
    **dict.fromkeys((Slot.FACT, Slot.CONDITION, Slot.EFFECT), Role.FACT),
    **dict.fromkeys((Slot.PREMISE, Slot.EXPECTATION), Role.FACT),
    **dict.fromkeys((Slot.TYPE, Slot.PARAMETER), Role.TYPE),
    Slot.ACTION: Role.ACTION,
    Slot.MARK: Role.MARK,
}


@dataclass(frozen=True, slots=True)
class Word:
    """`place` is where it stands, and `after` is where it leads."""

    text: str
    start: int
    role: Role
    place: Place
    after: Place

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def opens_an_item(self) -> bool:
        return self.role is Role.KEYWORD and self.text in ITEMS


def scan(text: str, start: int = 0) -> Iterator[Word]:
    """Every word, mark of punctuation and comment from `start`, which lies between items."""
    place, previous = Place(), None
    for found in _WORD.finditer(text, start):
        if found["comment"]:
            yield Word(found[0], found.start(), Role.COMMENT, place, place)
            continue
        role = _role(found, place, previous)
        after = _next(found[0], role, place, previous)
        previous, place = Word(found[0], found.start(), role, place, after), after
        yield previous


def _role(found: re.Match[str], place: Place, previous: Word | None) -> Role:
    if found["string"] or found["number"]:
        return Role.PATH if found["string"] and place.expects is Slot.PATH else Role.CONSTANT
    if not found["name"]:
        return Role.PUNCTUATION
    if place.expects is Slot.EXPECTATION and _A_VERDICT.match(found.string, found.end()):
        return Role.LABEL
    if _is_keyword(found, place) or _starts_afresh(found, place, previous):
        return Role.KEYWORD
    if place.expects is Slot.NEW_NAME:
        return _DECLARED.get(place.item, Role.LABEL)
    if place.expects is Slot.POLICY:
        return Role.LABEL
    if found[0][0].isupper():
        return Role.VARIABLE
    if place.expects is Slot.CONDITION and _AN_OPERATOR.match(found.string, found.end()):
        return Role.CONSTANT
    return _ROLES.get(place.expects, Role.CONSTANT)


def _is_keyword(found: re.Match[str], place: Place) -> bool:
    word, text, end = found[0], found.string, found.end()
    if word in AGGREGATES and place.expects is Slot.FACT:  # `known count(...)`
        return place.is_negated and bool(_SEQUELS[word].match(text, end))
    if word == "days" and place.expects is Slot.CONDITION:
        return bool(_A_CALL_IN_A_COMPARISON.match(text, end))
    return word in place.keywords and (
        word not in _SEQUELS or bool(_SEQUELS[word].match(text, end))
    )


def _starts_afresh(found: re.Match[str], place: Place, previous: Word | None) -> bool:
    """Whether a keyword opens an item or a line, though what came before is unfinished."""
    if not previous or found[0] not in (*ITEMS, *LINES.get(place.item, ())):
        return False
    if place.expects is Slot.MORE:  # no name could stand here
        return True
    is_first = "\n" in found.string[previous.end : found.start()]
    return is_first and bool(_A_WORD.match(found.string, found.end()))


def _next(text: str, role: Role, place: Place, previous: Word | None) -> Place:
    if role is Role.KEYWORD:
        return _after_keyword(text, place, previous.text if previous else "")
    if role is Role.PUNCTUATION:
        return _after_punctuation(text, place, previous)
    return replace(place, expects=Slot.MORE)


def _after_keyword(word: str, place: Place, previous: str) -> Place:
    expects = _AFTER.get(word, Slot.MORE)
    if word in ITEMS:
        return Place(expects, word)
    if word in LINES.get(place.item, ()):
        return Place(expects, place.item, word)
    if word == "for":
        brackets = (*place.brackets[:-1], Bracket(word, Slot.CONDITION))
        return replace(place, expects=expects, brackets=brackets)
    if word == "is" and place.item == "type":
        return replace(place, expects=Slot.TYPE)
    if word == "by" and previous in ("allowed", "forbidden"):
        return replace(place, expects=Slot.POLICY)
    if word == "not" and previous == "does":
        return place
    return replace(place, expects=expects, is_negated=expects is Slot.FACT)


def _after_punctuation(mark: str, place: Place, previous: Word | None) -> Place:
    outer = place.brackets[:-1]
    match mark:
        case "{" if place.item in LINES:
            return Place(item=place.item, line="{")
        case "}":
            return Place()
        case "(" if len(outer) <= MAX_NESTING:
            bracket = _opened(place, previous)
            return replace(place, expects=bracket.holds, brackets=(*place.brackets, bracket))
        case ")":
            return replace(place, expects=Slot.MORE, brackets=outer)
        case "," if place.brackets:
            bracket = replace(place.brackets[-1], index=place.brackets[-1].index + 1)
            return replace(place, expects=bracket.holds, brackets=(*outer, bracket))
        case "," if place.line != "chance":
            return Place(_AFTER.get(place.line, Slot.MARK), place.item, place.line)
        case "=" | "|" if place.item == "type":
            return replace(place, expects=Slot.LITERAL)
    if _AN_OPERATOR.match(mark) and place.line != "chance":
        is_sign = place.argument or place.expects is Slot.LITERAL
        return place if is_sign else replace(place, expects=Slot.VALUE)
    return replace(place, expects=Slot.MORE) if mark == "," else place


def _opened(place: Place, previous: Word | None) -> Bracket:
    if previous and place.item in _DECLARED:
        return Bracket(previous.text, Slot.PARAMETER)
    if previous and (previous.role in (Role.FACT, Role.ACTION) or previous.text == "days"):
        return Bracket(previous.text, Slot.ARGUMENT)
    return Bracket("", Slot.CONDITION if previous and previous.text == "count" else Slot.VALUE)
