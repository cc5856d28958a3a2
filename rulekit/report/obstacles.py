"""Whether a rule applies to an action in a state and, if it does not, what is in the way.

The engine decides every truth here. This module only chooses which questions to put to it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulekit.engine.verdicts import Binding
from rulekit.language.conditions import Known, aggregates_in, assignments
from rulekit.language.facts import ANY, Fact, Value
from rulekit.language.program import Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Computed,
    Condition,
    Not,
    Policy,
    Rule,
    Unless,
    Variable,
    bound_by,
    variables_in,
)
from rulekit.language.states import State
from rulekit.language.subsumption import Effort, substitute, substitute_atom
from rulekit.report.checks import Application, Attempt, Check, Mark
from rulekit.report.grounds import derivations_by_head, unified
from rulekit.report.probes import Answer, Probe, Values

_MAX_DETOURS = 100  # questions in search of a nearer miss than the first that was found
_MAX_WAYS = 20  # of meeting some conditions, tried for one that leaves the rest possible
_MAX_DEPTH = 3  # of derived predicates
_MAX_UNFOLDINGS = 16  # of `derive` blocks for one rule; the rest go unexplained


def explain(block: Rule | Policy, definitions: Program, state: State, action: Fact) -> Application:
    """Whether a rule applies, or a policy forbids, and how each of its conditions fares.

    Where it does not, the conditions are shown under the nearest miss: the binding that meets the
    most of them, as far as a bounded search can tell. Among equals it meets the earlier ones, since
    conditions tend to find things first and test them last.
    """
    clauses = (block.as_rule() if isinstance(block, Policy) else block).clauses()
    is_about = block.action.signature == action.signature
    if not is_about or (named := unified(block.action, action.args, {})) is None:
        return Application(clauses[0], applies=False)
    values, probe = _values(named), Probe(definitions, state, action)
    answers = [(clause, probe.ask(clause.conditions, values)) for clause in clauses]
    clause, answer = min(answers, key=lambda pair: [True, None, False].index(pair[1].truth))
    if answer.stopped:
        return Application(clause, None, stopped=answer.stopped)
    attempt = _Examiner(definitions, probe, values).attempt(clause.conditions, values, 0)
    return Application(clause, answer.truth, attempt, tuple(map(_binding, answer.ways)))


class _Examiner:
    def __init__(self, definitions: Program, probe: Probe, of_action: Values) -> None:
        self._probe, self._vocabulary = probe, definitions.vocabulary
        self._derivations = derivations_by_head(definitions)
        self._subjects = set(of_action.values())
        self._detours, self._unfoldings = Effort(_MAX_DETOURS), Effort(_MAX_UNFOLDINGS)

    def attempt(self, conditions: Sequence[Condition], given: Values, depth: int) -> Attempt:
        answer, needs = self._probe.ask(conditions, given), _needs(conditions, given)
        met, values = self._nearest(needs, given, answer)
        marks = dict.fromkeys(met, Mark.MET) | dict(self._marks(needs, met, values))
        checks = (
            self._check(c, marks[c], values, depth)
            if values.keys() >= needs[c]
            else Check(c, str(substitute(c, values)), marks[c])
            for c in dict.fromkeys(conditions)
        )
        return Attempt(answer.truth, _binding(values), tuple(checks))

    def _nearest(
        self, needs: dict[Condition, set[Variable]], given: Values, whole: Answer
    ) -> tuple[tuple[Condition, ...], Values]:
        """The most conditions that one binding meets, by branch and bound.

        If the whole is unknown, the binding must be one under which it is.
        """
        conditions = tuple(needs)
        if whole.truth:
            return conditions, whole.ways[0]

        def way_to_meet(some: tuple[Condition, ...]) -> Values | None:
            if not needs[some[-1]].issubset(bound_by(some[:-1])):
                return None
            ways = sorted(self._probe.ask(some, given).ways, key=_repeats)[:_MAX_WAYS]
            is_open = whole.truth is None
            return next((w for w in ways if not is_open or self._is_open(conditions, w)), None)

        best: tuple[tuple[Condition, ...], Values] | None = None
        branches: list[tuple[tuple[Condition, ...], Values, int]] = [((), given, 0)]
        while branches:
            met, values, done = branches.pop()
            if best and min(len(met) - done, -1) + len(conditions) <= len(best[0]):
                continue
            if done == len(conditions):
                best = met, values
            elif not best or self._detours.spend():
                branches.append((met, values, done + 1))
                if (way := way_to_meet(more := (*met, conditions[done]))) is not None:
                    branches.append((more, way, done + 1))
        assert best
        return best

    def _is_open(self, conditions: Sequence[Condition], values: Values) -> bool:
        return self._probe.ask(conditions, values).truth is None

    def _marks(
        self, needs: dict[Condition, set[Variable]], met: Sequence[Condition], values: Values
    ) -> Iterator[tuple[Condition, Mark]]:
        """Each is read with the unknown ones before it: two may be possible, but not together."""
        unknown: list[Condition] = []
        for condition in (each for each in needs if each not in met):
            wanted = needs[condition] - values.keys()
            if not wanted.issubset(bound_by(unknown)):
                yield condition, Mark.UNTESTED
            elif self._probe.ask([*unknown, condition], values).truth is False:
                yield condition, Mark.UNMET
            else:
                unknown.append(condition)
                alone = Answer(None) if wanted else self._probe.ask([condition], values)
                is_settled = alone.truth and values.keys() >= set(bound_by([condition]))
                yield condition, Mark.MET if is_settled else Mark.UNKNOWN

    def _check(self, condition: Condition, mark: Mark, values: Values, depth: int) -> Check:
        check = Check(condition, str(substitute(condition, values)), mark)
        match condition:
            case Atom():
                return self._fact(check, condition, values, depth)
            case Not(atom) | Unless((Atom() as atom,)):
                return self._denial(check, atom, values, depth)
            case Unless(literals):
                return replace(check, beneath=(self.attempt(literals, values, depth),))
            case Comparison():
                return self._comparison(check, condition, values)
            case Known(atom, negated) if mark is Mark.of(not negated):
                return replace(check, facts=self._probe.facts([atom], values))
        return check

    def _fact(self, check: Check, atom: Atom, values: Values, depth: int) -> Check:
        truth = {Mark.MET: True, Mark.UNMET: False}.get(check.mark)
        is_open = ANY in atom.args
        return replace(
            check,
            facts=self._probe.facts([atom], values) if truth and is_open else (),
            instead=self._instead(atom, values) if truth is False else (),
            beneath=self._derived(atom, truth, values, depth),
        )

    def _denial(self, check: Check, atom: Atom, values: Values, depth: int) -> Check:
        truth = {Mark.MET: False, Mark.UNMET: True}.get(check.mark)
        return replace(
            check,
            facts=self._probe.facts([atom], values) if truth else (),
            instead=self._instead(atom, values) if truth is False else (),
            beneath=self._derived(atom, truth, values, depth),
        )

    def _comparison(self, check: Check, comparison: Comparison, values: Values) -> Check:
        aggregates, filled = list(aggregates_in(comparison)), substitute(comparison, values)
        assert isinstance(filled, Comparison)
        parts = (*aggregates_in(filled), *(s for s in filled.args if isinstance(s, Computed)))
        amounts = {str(part): self._probe.value(part, {}) for part in parts}
        counted = (fact for each in aggregates for fact in self._probe.facts(each.literals, values))
        return replace(check, amounts=tuple(amounts.items()), facts=tuple(dict.fromkeys(counted)))

    def _instead(self, atom: Atom, values: Values) -> tuple[Fact, ...]:
        """The facts that differ in one argument, the last first.

        That some other door is locked says nothing of this one, so a fact keeps a first argument
        that the action names, unless it is declared `one`.
        """
        name, args = atom.name, substitute_atom(atom, values).args
        single = self._vocabulary.single_positions(*atom.signature)
        loose = [i for i in reversed(range(len(args))) if i or args[i] not in self._subjects]
        for i in () if name in self._vocabulary.types else single or loose:
            others = Atom(name, (*args[:i], ANY, *args[i + 1 :]))
            if isinstance(args[i], Value) and (rivals := self._probe.facts([others], {})):
                return rivals
        return ()

    def _derived(
        self, atom: Atom, truth: bool | None, values: Values, depth: int
    ) -> tuple[Attempt, ...]:
        """The `derive` blocks that make a fact what it is. One is enough for a true fact."""
        if depth == _MAX_DEPTH or atom.name in self._vocabulary.types:
            return ()
        attempts, args = [], substitute_atom(atom, values).args
        for way in self._derivations.get(atom.signature, ()):
            if (named := unified(way.head, args, {})) is None:
                continue
            given = _values(named)
            if self._probe.ask(way.conditions, given).truth is truth and self._unfoldings.spend():
                attempts.append(self.attempt(way.conditions, given, depth + 1))
                if truth:
                    break
        return tuple(attempts)


def _needs(conditions: Sequence[Condition], given: Values) -> dict[Condition, set[Variable]]:
    """The conditions, each after those that bind its variables, and which those variables are."""
    bound = set(bound_by(conditions)) - given.keys()
    assigned = {c: variable for variable, c in assignments(conditions, given).items()}
    needs: dict[Condition, set[Variable]] = {c: set() for c in conditions if isinstance(c, Atom)}
    for condition in (*assigned, *conditions):
        own = {assigned[condition]} if condition in assigned else set()
        needs.setdefault(condition, bound.intersection(variables_in([condition])) - own)
    return needs


def _repeats(values: Values) -> int:
    """A door has the colour of a door, but is not the key that anybody would look for."""
    return len(values) - len(set(values.values()))


def _values(named: dict[str, Value]) -> Values:
    return {Variable(name): value for name, value in named.items()}


def _binding(values: Values) -> Binding:
    return tuple((variable.name, value) for variable, value in values.items())
