"""Which rules and policies some test exercised, and which of their exceptions."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from rulekit.language.conditions import Literal, Unless, join, leaves
from rulekit.language.diagnostics import Span
from rulekit.language.program import Program
from rulekit.language.rules import Policy, Rule
from rulekit.testing.results import place, place_json
from rulekit.testing.scenes import Scene


@dataclass(slots=True)
class Guard:
    """An `unless` line, or the `requires` lines together, and whether a test saw it decide.

    `unless` decides when it alone excludes a binding. A rule's `requires` decides when it is known
    false, and a policy's when it is met: the side that applying or forbidding does not show.
    """

    keyword: str
    literals: tuple[Literal, ...]
    is_covered: bool = False

    @property
    def span(self) -> Span:
        return next(leaves(self.literals)).span

    def __str__(self) -> str:
        return f"{self.keyword} {join(self.literals)}"


@dataclass(slots=True)
class Entry:
    """A rule, with the tests in which it applied, or a policy, with those in which it forbade."""

    block: Rule | Policy
    guards: list[Guard]
    tests: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return "rule" if isinstance(self.block, Rule) else "policy"

    def to_json(self) -> dict[str, Any]:
        lines = [
            {"text": str(guard), "line": guard.span.line, "covered": guard.is_covered}
            for guard in self.guards
        ]
        named = {"name": self.block.name, "kind": self.kind, **place_json(self.block.span)}
        return named | {"covered": bool(self.tests), "tests": self.tests, "lines": lines}


class Coverage:
    """A block that several files import is one entry."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, int], Entry] = {}

    @property
    def entries(self) -> list[Entry]:
        return [self._entries[key] for key in sorted(self._entries)]

    @property
    def covered(self) -> int:
        return sum(bool(entry.tests) for entry in self._entries.values())

    @property
    def percent(self) -> float:
        """Of the rules and policies. It is 0 if there are none."""
        return 100 * self.covered / max(len(self._entries), 1)

    def include(self, program: Program) -> None:
        blocks: list[Rule | Policy] = [*program.rules, *program.policies]
        for block in blocks:
            self._entries.setdefault(identity(block.span), Entry(block, list(_guards(block))))

    def record(self, test: str, scene: Scene) -> None:
        """The scene's program has been included."""
        exercised: list[Rule | Policy] = [*(each.rule for each in scene.applied), *scene.forbidding]
        for block in exercised:
            self._entries[identity(block.span)].tests.append(test)
        blocks: list[Rule | Policy] = [*scene.program.rules, *scene.program.policies]
        for block in blocks:
            for guard in self._entries[identity(block.span)].guards:
                guard.is_covered = guard.is_covered or _decides(guard, block, scene)

    def gaps(self) -> Iterator[str]:
        """A line for each thing that no test exercised."""
        for entry in self.entries:
            name, is_rule = entry.block.name, entry.kind == "rule"
            if not entry.tests:
                verb = "applied" if is_rule else "forbade anything"
                yield f"{place(entry.block.span)}: {entry.kind} {name} never {verb}"
                continue
            for guard in (each for each in entry.guards if not each.is_covered):
                unseen = "was never met" if guard.keyword == "requires" and not is_rule else ""
                yield f"{place(guard.span)}: `{guard}` {unseen or 'never blocked'} in {name}"

    def to_json(self) -> dict[str, Any]:
        rules = [entry.to_json() for entry in self.entries]
        return {
            "percent": self.percent,
            "covered": self.covered,
            "total": len(rules),
            "rules": rules,
        }

    def __str__(self) -> str:
        guards = [guard for entry in self._entries.values() for guard in entry.guards]
        has_policies = any(entry.kind == "policy" for entry in self._entries.values())
        what = "rules and policies" if has_policies else "rules"
        text = f"{self.covered:,} of {len(self._entries):,} {what} ({int(self.percent)}%)"
        seen = sum(guard.is_covered for guard in guards)
        return text + f", {seen:,} of {len(guards):,} `unless` and `requires` lines" * bool(guards)


def identity(span: Span) -> tuple[str, int]:
    """The same for one place, by whatever path its file was reached."""
    return os.path.realpath(span.file), span.start


def _guards(block: Rule | Policy) -> Iterator[Guard]:
    yield from (Guard("unless", c.literals) for c in block.conditions if isinstance(c, Unless))
    if block.requires:
        yield Guard("requires", block.requires)


def _decides(guard: Guard, block: Rule | Policy, scene: Scene) -> bool:
    if guard.keyword == "unless":
        others = tuple(each for each in block.conditions if each != Unless(guard.literals))
        return _bindings(replace(block, conditions=others), scene) > _bindings(block, scene)
    if isinstance(block, Policy):
        return scene.ask(block, (*block.conditions, *block.requires)).truth is True
    return scene.ask(block, block.clauses()[1].conditions).truth is True


def _bindings(block: Rule | Policy, scene: Scene) -> int:
    clauses = (block.as_rule() if isinstance(block, Policy) else block).clauses()
    return sum(len(scene.ask(block, clause.conditions).ways) for clause in clauses)
