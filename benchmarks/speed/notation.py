"""The part of the rule language that the workloads use, read without rulekit.

It has facts, `not` facts, comparisons of two terms, `unless` lines, effects and outcomes. Values
are names and small whole numbers, and a variable that is local to a `not` is written `_`.
"""

import re
from typing import NamedTuple

_RULE = re.compile(r"rule\s+(\w+)\s*\{(.*?)\}", re.DOTALL)
_KEYWORD = re.compile(r"\b(when|if|unless|then)\b")
_LITERAL = re.compile(r"(\w+)\s*([<>!]?=|[<>])\s*(\w+)|(not\s+)?(\w+)(?:\(([^)]*)\))?")


class Literal(NamedTuple):
    """A fact or its negation. A comparison has its operator for a name."""

    name: str
    args: tuple[str, ...]
    holds: bool = True

    @property
    def is_comparison(self) -> bool:
        return not self.name[0].isalpha()

    @property
    def variables(self) -> set[str]:
        return {arg for arg in self.args if arg[0].isupper()}


class Law(NamedTuple):
    name: str
    action: Literal
    conditions: list[Literal]
    exceptions: list[list[Literal]]
    effects: list[Literal]
    ok: bool | None


def read_laws(text: str) -> list[Law]:
    return [_law(name, body) for name, body in _RULE.findall(re.sub("#.*", "", text))]


def _law(name: str, body: str) -> Law:
    parts = _KEYWORD.split(body)
    lines: dict[str, list[list[Literal]]] = {"when": [], "if": [], "unless": [], "then": []}
    for keyword, line in zip(parts[1::2], parts[2::2], strict=True):
        lines[keyword].append([_literal(*found) for found in _LITERAL.findall(line)])
    conditions, results = ([each for line in lines[key] for each in line] for key in ("if", "then"))
    outcomes = {"fails": False, "succeeds": True}
    ok = next((outcomes[each.name] for each in results if each.name in outcomes), None)
    effects = [each for each in results if each.name not in outcomes]
    return Law(name, lines["when"][0][0], conditions, lines["unless"], effects, ok)


def _literal(left: str, operator: str, right: str, negation: str, name: str, args: str) -> Literal:
    if operator:
        return Literal(operator, (left, right))
    return Literal(name, tuple(re.findall(r"\w+", args)), not negation)
