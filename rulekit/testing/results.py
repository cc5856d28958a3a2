"""How one test fared, as data, as text and as JSON."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rulekit.engine.prediction import Prediction
from rulekit.language.conditions import join
from rulekit.language.diagnostics import Diagnostic, Span
from rulekit.language.rules import Policy
from rulekit.language.tests import Outcome, Test, span_of
from rulekit.testing.misses import Miss
from rulekit.testing.scenes import Applied

_LABEL = len("predicted")


@dataclass(frozen=True, slots=True)
class Result:
    """A test passes if it has no miss, `check` has no doubt of it, and nothing was `stopped`."""

    test: Test
    prediction: Prediction
    applied: tuple[Applied, ...]
    forbidding: tuple[Policy, ...]
    misses: tuple[Miss, ...]
    doubts: tuple[Diagnostic, ...]
    stopped: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not (self.misses or self.doubts or self.stopped)

    @property
    def predicted(self) -> list[str]:
        """The prediction, as a test would expect it."""
        of = self.prediction
        return [
            *sorted(map(str, of.add)),
            *sorted(f"not {fact}" for fact in of.remove),
            *sorted(map(str, of.trends)),
            *([] if of.ok is None else [str(Outcome(of.ok, of.error))]),
        ]

    @property
    def reason(self) -> str:
        """Why it failed, in one line. Empty if it passed."""
        reasons = [each.message for each in self.doubts]
        reasons += [f"`{name}` was stopped as too costly to check" for name in self.stopped]
        if self.misses:
            unmet = join(miss.expected for miss in self.misses)
            reasons.append(f"expected {unmet}; predicted {join(self.predicted) or 'nothing'}")
        return reasons[0] if reasons else ""

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.test.name,
            "description": self.test.description,
            **place_json(self.test.span),
            "passed": self.passed,
            "reason": self.reason,
            "action": str(self.test.action),
            "expected": list(map(str, self.test.expected)),
            "predicted": self.predicted,
            "rules": [each.rule.name for each in self.applied],
            "policies": [policy.name for policy in self.forbidding],
            "unmet": list(map(_miss_json, self.misses)),
            "diagnostics": [each.to_json() for each in self.doubts],
            "stopped": list(self.stopped),
        }

    def __str__(self) -> str:
        test = self.test
        heading = f"{place(test.span)}: {'ok' if self.passed else 'FAILED'} {test.name}"
        heading += f": {' '.join(test.description.split())}" if test.description else ""
        if self.passed:
            return heading
        lines = [f"  {label:<{_LABEL}}  {text}" for label, text in self._findings()]
        doubts = [f"  {line}" for doubt in self.doubts for line in str(doubt).split("\n")]
        return "\n".join([heading, *lines, *doubts])

    def _findings(self) -> Iterator[tuple[str, str]]:
        yield from (("stopped", f"{name} is too costly to check") for name in self.stopped)
        if not self.misses:
            return
        yield "when", str(self.test.action)
        yield "expected", join(self.test.expected)
        yield "predicted", join(self.predicted) or "nothing"
        for each in self.applied:
            yield "applied", f"{each.rule.name} ({place(each.rule.span)}): {each}"
        if not self.applied:
            yield "applied", "no rule"
        yield from (("forbidden", f"by {p.name} ({place(p.span)})") for p in self.forbidding)
        for miss in self.misses:
            yield "unmet", f"{miss.expected} (line {span_of(miss.expected).line})"
            for block, reason in ((each.block, each.reason) for each in miss.obstacles):
                yield "", f"  {block.name} ({place(block.span)}) would give it, but {reason}"
            if miss.hint:
                yield "", f"  {miss.hint}"


def file_of(span: Span) -> str:
    """Without the `tests/..` of an import, unless a link makes that another file."""
    short = os.path.normpath(span.file)
    return short if os.path.realpath(short) == os.path.realpath(span.file) else span.file


def place(span: Span) -> str:
    return f"{file_of(span)}:{span.line}"


def place_json(span: Span) -> dict[str, Any]:
    return {"file": file_of(span), "line": span.line}


def _miss_json(miss: Miss) -> dict[str, Any]:
    obstacles = [
        {"name": each.block.name, **place_json(each.block.span), **each.application.to_json()}
        | {"reason": each.reason}
        for each in miss.obstacles
    ]
    line = span_of(miss.expected).line
    return {"expected": str(miss.expected), "line": line, "obstacles": obstacles, "hint": miss.hint}
