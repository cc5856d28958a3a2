"""Putting learned actions under a domain's declarations, which the metrics need.

The other learners are given a domain's types, predicates and parameters. rulekit is given only the
traces, which have no types, so its actions get theirs afterwards. No literal is added or dropped.
"""

import re
from collections.abc import Mapping
from typing import Any

_Tree = Any  # a word, or a list of trees


def under_signature(domain: str, learned: str = "(define (domain none))") -> str:
    """`domain` with the bodies of `learned`. An action that was not learned needs and does nothing.

    The constants that `learned` names and `domain` lacks stay undeclared, and so count against it.
    """
    _, title, *sections = _parse(domain)
    bodies = {s[1]: _fields(s) for s in _parse(learned)[2:] if s[0] == ":action"}
    lines = [f"(define {_text(title)}"]
    for section in sections:
        if section[0] == ":action":
            lines.append(_action(section[1], _fields(section)[":parameters"], bodies))
        elif section[0] == ":requirements":
            lines.append("(:requirements :strips :typing :negative-preconditions :equality)")
        else:
            lines.append(_rows(section))
    return "\n\n".join([*lines, ")\n"])


def _action(name: str, parameters: list[str], bodies: Mapping[str, dict[str, _Tree]]) -> str:
    body = bodies.get(name, {":parameters": [], ":precondition": ["and"], ":effect": ["and"]})
    ours, theirs = ([w for w in ws if w[0] == "?"] for ws in (body[":parameters"], parameters))
    renaming = dict(zip(ours, theirs, strict=False))
    parts = (f"  {key} {_text(body[key], renaming)}" for key in (":precondition", ":effect"))
    return "\n".join([f"(:action {name}", f"  :parameters {_text(parameters)}", *parts]) + ")"


def _rows(section: list[_Tree]) -> str:
    """The learners read types and predicates by the line."""
    rows = " ".join(map(_text, section[1:]))
    rows = re.sub(r"\) ", ")\n  ", rows) if "(" in rows else re.sub(r"(- \S+) ", "\\1\n  ", rows)
    return f"({section[0]}\n  {rows}\n)"


def _fields(action: list[_Tree]) -> dict[str, _Tree]:
    return dict(zip(action[2::2], action[3::2], strict=True))


def _parse(text: str) -> _Tree:
    stack: list[list[_Tree]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text).lower()):
        if token == "(":
            stack.append([])
        else:
            tree = stack.pop() if token == ")" else token
            stack[-1].append(tree)
    return stack[0][0]


def _text(tree: _Tree, renaming: Mapping[str, str] | None = None) -> str:
    if isinstance(tree, str):
        return (renaming or {}).get(tree, tree)
    return f"({' '.join(_text(part, renaming) for part in tree)})"
