"""What a transition says about a rule: support, counterexample or nothing either way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rulekit.engine.compiler import Compilation
from rulekit.engine.situations import encode, mentions, solve_by_action
from rulekit.engine.solving import deduce
from rulekit.language.facts import ANY, Fact, Pattern, Value
from rulekit.language.program import Program
from rulekit.language.rules import Does, Rule
from rulekit.language.states import Change, State, Transition

Binding = tuple[tuple[str, Value], ...]
"""Variables by name, with their values."""

Result = Change | bool
"""Something that an action brought about: a change, or whether it was accepted."""

_MISTAKES = (Does.REMOVE, Does.ADD, Does.REVEAL)  # as solver/verdicts.lp numbers them


class Finding(StrEnum):
    SUPPORT = "support"
    COUNTEREXAMPLE = "counterexample"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True)
class Verdict:
    """A finding, the bindings behind it, and what the rule got right and got wrong."""

    finding: Finding
    bindings: tuple[Binding, ...] = ()
    foreseen: frozenset[Result] = frozenset()
    mistakes: tuple[str, ...] = ()
    """The predictions that failed, as a `then` line would write them."""


def judge(
    program: Program, rules: Sequence[Rule], transitions: Sequence[Transition]
) -> list[Mapping[str, Verdict]]:
    """For each transition, the verdicts by rule name. A rule that cannot apply has none.

    `program` supplies the vocabulary and the derived predicates; its own rules play no part.
    """
    cases = ((transition.action, transition) for transition in transitions)
    found = solve_by_action(program, rules, cases, _Case.of, _solve)
    return [found.get(position, {}) for position in range(len(transitions))]


def results(transition: Transition) -> list[Result]:
    """All that a rule could have foreseen of this transition."""
    return [*transition.changes(), *([] if transition.ok is None else [transition.ok])]


class _Case(NamedTuple):
    before: State
    action: Fact
    after: State
    ok: bool | None
    kind: int | None
    is_evidence: bool

    @classmethod
    def of(cls, compiled: Compilation, transition: Transition) -> "_Case":
        before = compiled.before.part_of(transition.before, transition.action, transition.before)
        after = compiled.after.part_of(transition.after, transition.action, transition.before)
        kind = compiled.kind(transition.error) if compiled.names_kinds else None
        return cls(before, transition.action, after, transition.ok, kind, transition.is_evidence)


def _solve(
    compiled: Compilation, rules: Sequence[Rule], cases: Sequence[_Case]
) -> list[dict[str, Verdict]]:
    lines = list(compiled.lines)
    for s, case in enumerate(cases):
        lines.append(f"situation({s}). action({s},{compiled.symbols.term(case.action)}).")
        lines += encode(compiled, s, case.before, (case.action, *mentions(case.after)))
        lines += encode(compiled, f"after({s})", case.after, (case.action, *mentions(case.before)))
        if case.ok is not None:
            lines.append(f"ok({s},{int(case.ok)}).")
        if case.kind is not None:
            lines.append(f"error({s},{case.kind}).")
    answer = deduce(["states", "risk", "verdicts"], lines, compiled.symbols.tests)

    findings: dict[tuple[int, int], Finding] = {}
    bindings = defaultdict(list)
    for shown, finding in (("right", Finding.SUPPORT), ("wrong", Finding.COUNTEREXAMPLE)):
        for s, rule, *numbers in answer[shown]:
            findings[s, rule] = finding
            bindings[s, rule].append(compiled.binding(rule, numbers))
    foreseen: dict[tuple[int, int], set[Result]] = defaultdict(set)
    for s, rule, became, *numbers in answer["foresaw"]:
        foreseen[s, rule].add(Change(compiled.symbols.fact(numbers), bool(became)))
    for s, rule, ok in answer["foresaw_outcome"]:
        foreseen[s, rule].add(bool(ok))
    missed = defaultdict(set)
    for s, rule, kind, *numbers in answer["mistake"]:
        missed[s, rule, kind].add(compiled.symbols.pattern(numbers))
    mistakes: dict[tuple[int, int], set[str]] = defaultdict(set)
    for (s, rule, kind), patterns in missed.items():
        mistakes[s, rule].update(f"{_MISTAKES[kind].value}{p}" for p in _widest(patterns))
    for s, rule, ok in answer["mistake_outcome"]:
        mistakes[s, rule].add("succeeds" if ok else _failure(rules[rule]))

    verdicts: list[dict[str, Verdict]] = [{} for _ in cases]
    for s, rule in answer["concerned"]:
        verdict = Verdict(Finding.INCONCLUSIVE)
        if cases[s].is_evidence:
            verdict = Verdict(
                findings.get((s, rule), Finding.INCONCLUSIVE),
                tuple(sorted(bindings[s, rule], key=binding_order)),
                frozenset(foreseen[s, rule]),
                tuple(sorted(mistakes[s, rule])),
            )
        verdicts[s][rules[rule].name] = verdict
    return verdicts


def _failure(rule: Rule) -> str:
    return rule.outcome_text if rule.error and not rule.requires else "fails"


def _widest(patterns: set[Pattern]) -> Iterator[Pattern]:
    """`in(_, box)` speaks for its instances, which depend on what else was in the solver call."""
    for pattern in patterns:
        name, args = pattern
        named = (i for i, arg in enumerate(args) if arg is not ANY)
        if patterns.isdisjoint(Pattern(name, (*args[:i], ANY, *args[i + 1 :])) for i in named):
            yield pattern


def binding_order(binding: Binding) -> list[tuple[str, bool, Value]]:
    return [(name, isinstance(value, str), value) for name, value in binding]
