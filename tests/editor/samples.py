"""Rule text on which every reader of the language must agree with the parser."""

import re
from pathlib import Path

from rulekit.language.parser import lexemes, parse

ROOT = Path(__file__).parents[2]

_TERMINAL = r'(?m)^[A-Z_]+(?:\.\d+)?: /(?:\(\?:)?([a-z|]+)|^[^/\n]*?"([a-z]+)"'
KEYWORDS = {
    word
    for found in re.findall(_TERMINAL, (ROOT / "grammar/rules.lark").read_text("utf-8"))
    for word in "".join(found).split("|")
}

EVERY_KEYWORD = r"""
import "other.rules"  # rule, "if"
type thing  type key is thing "It \"opens\" # if."
type colour = red | "dark green" | -3
fluent painted(thing, one colour)  fluent hot(thing) is hidden
action wipe(thing) is irreversible and costs 5
derive above(X, Y) "if" { if on(X, Y) unless X = Y }
goal Done { if known lit(_), unknown hot(X), not lit(X), red = X }
goal bare { if count(not lit) < sum(1 for lit), count(apples, 3), max(lit) }
policy few { when book(C) requires count(seat(C, _), not free(C)) < known max(P for at(P), P > 0) }
rule pay {
  when   pay(Card, Amount)
  if     (sum(A * (A - 1) for debt(A)) + 1) / 2 >= min(-A for not paid, debt(A)),
         # then
         ключ(Ключ)
  chance >= 80%, about 0.9
  then   left(Card, _) falls by(Amount + 1) within 0.5, heat(_) rises, age(_) becomes 1e3,
         reveals in(_, Card), not lit, succeeds
}
rule refuse{when pay(_, _)then fails "no"}
test paying {
  given  lit, not hot(a), unknown _, known in(_, a)
  when   pay(a, 3)
  expect pay applies, Refuse does not apply, lit unchanged, forbidden by few, allowed, nothing
  expect not lit, left(a, _) falls by 3
}
"""

_AS_A_NAME = (
    "type @ is @ = @ | @",
    "fluent @(@, one @)",
    "action @",
    "derive @(X) { if @(X, @), not @(X) unless X = @, count(@(X)) > sum(X for @(X)) }",
    "rule @ { when @(@) if lit,\n  @(X) then @(X), not @(_) }",
    "test @ { given @(@) when @ expect @(a), @(a) unchanged, forbidden by @ }",
    "goal g { if @, lit, @}",
)


def _samples():
    yield "every keyword", EVERY_KEYWORD
    for word in sorted(KEYWORDS):
        pieces = (piece.replace("@", word) for piece in _AS_A_NAME)
        yield f"{word} as a name", "\n".join(filter(_parses, pieces))
    for path in sorted([*ROOT.glob("examples/**/*.rules"), *ROOT.glob("agents/worlds/*.rules")]):
        yield path.name, path.read_text("utf-8")
    for path in sorted(ROOT.glob("docs/*.md")):
        blocks = re.findall(r"(?s)```rules\n(.*?)```", path.read_text("utf-8"))
        if text := "".join(filter(_parses, blocks)):
            yield path.name, text


def _parses(text):
    return not parse(text, "sample")[1]


def keywords_in(text):
    """Each word that the parser takes for a keyword, with its offset."""
    words = ((start, text[start:end]) for kind, start, end in lexemes(text) if kind != "NAME")
    return [(start, word) for start, word in words if word in KEYWORDS]


def at_cursor(marked):
    """A text without its `^`, and the offset at which that stood."""
    return marked.replace("^", ""), marked.index("^")


SAMPLES = dict(_samples())
