"""What a transition says about a rule: support, counterexample or nothing either way."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

from rulekit.engine.compiler import Compilation
from rulekit.engine.footprints import Binding as Binding
from rulekit.engine.footprints import Footprint, Match
from rulekit.engine.questions import Question, Stencil, ask_each, places, silence
from rulekit.engine.rulebook import rulebook
from rulekit.engine.situations import Essence, encode, mentions
from rulekit.engine.solving import Answer, deduce
from rulekit.language.arithmetic import Ratio
from rulekit.language.facts import ANY, Fact, Pattern, Value
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Does, Moves, Operation, Rule, Shift
from rulekit.language.states import Change, Transition

Result = Change | bool
"""Something that an action brought about: a change, or whether it was accepted."""

_Mistake = tuple[Callable[..., str], Sequence[Any]]
"""A way to word a mistake, and the values to word it with."""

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
    stopped: str | None = None
    """Why the rule was too costly to check here, if it was. The finding is then inconclusive."""


def judge(
    program: Program,
    rules: Sequence[Rule],
    transitions: Sequence[Transition],
    *,
    briefly: bool = False,
) -> list[Mapping[str, Verdict]]:
    """For each transition, the verdicts by rule name. A rule that cannot apply has none.

    `program` supplies the vocabulary and the derived predicates; its own rules play no part.
    `briefly` is quicker, and lets a verdict leave out the changes that were `foreseen`.
    """
    book = rulebook(program, tuple(rules))
    question = _JUDGE_BRIEFLY if briefly else _JUDGE
    found = ask_each(question, book, transitions, attrgetter("verdict"), _stopped)
    return [
        verdicts if step.is_evidence else _discounted(verdicts)
        for step, verdicts in zip(transitions, found, strict=True)
    ]


def results(transition: Transition) -> list[Result]:
    """All that a rule could have foreseen of this transition."""
    return [*transition.changes(), *([] if transition.ok is None else [transition.ok])]


def _stopped(why: str | None) -> Verdict:
    return Verdict(Finding.INCONCLUSIVE, stopped=why)


def _discounted(verdicts: Mapping[str, Verdict]) -> Mapping[str, Verdict]:
    return {name: _stopped(verdict.stopped) for name, verdict in verdicts.items()}


@dataclass
class _Ruling:
    """A verdict as the solver gives it, with its values not yet worked into text."""

    finding: Finding = Finding.INCONCLUSIVE
    matches: list[Match] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    outcomes: list[bool] = field(default_factory=list)
    mistakes: list[_Mistake] = field(default_factory=list)

    @cached_property
    def verdict(self) -> Verdict:
        return Verdict(
            self.finding,
            tuple(sorted((binding for _, binding in self.matches), key=binding_order)),
            frozenset([*self.changes, *self.outcomes]),
            tuple(sorted({word(*values) for word, values in self.mistakes})),
        )


def _solve(
    compiled: Compilation, rules: Sequence[Rule], cases: Sequence[Essence]
) -> list[dict[str, _Ruling]]:
    answer, symbols = _deduce(compiled, cases), compiled.symbols
    rulings = {(s, rule): _Ruling() for s, rule in answer["concerned"]}
    for shown, finding in (("right", Finding.SUPPORT), ("wrong", Finding.COUNTEREXAMPLE)):
        for s, rule, *numbers in answer[shown]:
            rulings[s, rule].finding = finding
            rulings[s, rule].matches.append((numbers[0], compiled.binding(rule, numbers)))
    for s, rule, became, *numbers in answer["foresaw"]:
        rulings[s, rule].changes.append(Change(symbols.fact(numbers), bool(became)))
    for s, rule, ok in answer["foresaw_outcome"]:
        rulings[s, rule].outcomes.append(bool(ok))
    missed = defaultdict(set)
    for s, rule, kind, *numbers in answer["mistake"]:
        missed[s, rule, kind].add(symbols.pattern(numbers))
    for (s, rule, kind), patterns in missed.items():
        for name, args in _widest(patterns):
            rulings[s, rule].mistakes.append((partial(_effect, _MISTAKES[kind], name), args))
    for s, rule, ok in answer["mistake_outcome"]:
        text = "succeeds" if ok else _failure(rules[rule])
        rulings[s, rule].mistakes.append((partial(str, text), ()))
    for s, rule, site, target, *numbers in answer["mistake_shift"]:
        values = (symbols.amount(target), *symbols.pattern(numbers).args)
        rulings[s, rule].mistakes.append((partial(_worked_out, symbols.shifts[site]), values))

    found: list[dict[str, _Ruling]] = [{} for _ in cases]
    for (s, rule), ruling in rulings.items():
        found[s][rules[rule].name] = ruling
    return found


def _deduce(compiled: Compilation, cases: Sequence[Essence]) -> Answer:
    lines = list(compiled.lines)
    for s, case in enumerate(cases):
        lines.append(f"situation({s}). action({s},{compiled.symbols.term(case.action)}).")
        lines += encode(compiled, s, case.before, (case.action, *mentions(case.after)))
        lines += encode(compiled, f"after({s})", case.after, (case.action, *mentions(case.before)))
        if case.ok is not None:
            lines.append(f"ok({s},{int(case.ok)}).")
        if (kind := compiled.kind(case.error)) is not None:
            lines.append(f"error({s},{kind}).")
    numeric = ["shifts", "shift_verdicts"] if compiled.columns else []
    return deduce(["states", "risk", "verdicts", *numeric], lines, compiled.symbols.tests)


def _stencil(briefly: bool, rulings: dict[str, _Ruling], footprint: Footprint) -> Stencil[Verdict]:
    if not rulings:
        return silence
    (ruling,) = rulings.values()
    finding, outcomes = ruling.finding, frozenset[Result](ruling.outcomes)
    chosen = list(map(footprint[1].index, ruling.matches))
    told = [] if briefly else ruling.changes
    changes = [(c.fact.name, places(footprint, c.fact.args), c.became) for c in told]
    errors = [(word, places(footprint, values)) for word, values in ruling.mistakes]

    def fill_binding(matches: list[Match], _: object) -> Verdict:
        return Verdict(finding, (matches[chosen[0]][1],), outcomes)

    def fill(matches: list[Match], values: list[Any]) -> Verdict:
        value = values.__getitem__
        bindings = [matches[i][1] for i in chosen]
        if len(bindings) > 1:
            bindings.sort(key=binding_order)
        foreseen = [Change(Fact(n, tuple(map(value, at))), became) for n, at, became in changes]
        mistakes = sorted({word(*map(value, at)) for word, at in errors}) if errors else ()
        return Verdict(finding, tuple(bindings), outcomes.union(foreseen), tuple(mistakes))

    return fill if changes or errors or len(chosen) != 1 else fill_binding


_JUDGE = Question(_solve, partial(_stencil, False), judges=True)
_JUDGE_BRIEFLY = Question(_solve, partial(_stencil, True), judges=True)


def _effect(does: Does, name: str, *args: Any) -> str:
    return f"{does.value}{Pattern(name, args)}"


def _failure(rule: Rule) -> str:
    return rule.outcome_text if rule.error and not rule.requires else "fails"


def _worked_out(shift: Shift, target: Value | Ratio, *slot: Any) -> str:
    """The effect with its values filled in, and any amount as the number that it leads to."""
    shift = replace(shift, atom=Atom(shift.atom.name, slot))
    if shift.amount is None:
        return str(shift)
    if isinstance(target, Ratio):
        quotient = Operation("/", (target.numerator, target.denominator))
        return str(replace(shift, moves=Moves.BECOMES, amount=quotient))
    return str(replace(shift, moves=Moves.BECOMES, amount=target))


def _widest(patterns: set[Pattern]) -> Iterator[Pattern]:
    """`in(_, box)` speaks for its instances, which depend on what else was in the solver call."""
    for pattern in patterns:
        name, args = pattern
        named = (i for i, arg in enumerate(args) if arg is not ANY)
        if patterns.isdisjoint(Pattern(name, (*args[:i], ANY, *args[i + 1 :])) for i in named):
            yield pattern


def binding_order(binding: Binding) -> list[tuple[str, bool, Value]]:
    return [(name, isinstance(value, str), value) for name, value in binding]
