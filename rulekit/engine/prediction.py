"""What a set of rules expects of an action."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

from rulekit.engine.chances import chance_of, ranks, row
from rulekit.engine.compiler import Compilation, with_implied
from rulekit.engine.cuts import hear
from rulekit.engine.footprints import Footprint
from rulekit.engine.questions import Question, Stencil, places, silence
from rulekit.engine.rulebook import Rulebook, rulebook
from rulekit.engine.situations import Essence, attempts
from rulekit.engine.solving import Answer, deduce
from rulekit.language.facts import ANY, Fact, Signature
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Does, Moves, Rule, Shift, kind_of
from rulekit.language.states import State, as_fact, as_state

Case = tuple[State, Fact]


@dataclass(frozen=True, slots=True)
class Prediction:
    """`ok` is None where no rule speaks of the outcome, or rules conflict.

    `add` and `remove` hold every effect that the rules state, whether or not it holds already,
    less those on which they conflict. `rules` names the rules that apply. `error` is the kind of
    failure, if a failure is expected and the rules that name a kind agree.

    The likelier of two rules wins a conflict, and one that is not likely is passed over. `chance`
    is that of the whole prediction: the product over the likeliest rule behind each of its parts.
    It is None if no rule that applies states one, or nothing is expected. `trends` holds the
    numeric effects that have no amount, such as `temperature(pot, _) rises`. `stopped` names the
    rules that were too costly to work out here, and had no say.
    """

    ok: bool | None = None
    add: frozenset[Fact] = frozenset()
    remove: frozenset[Fact] = frozenset()
    rules: tuple[str, ...] = ()
    error: str | None = None
    chance: float | None = None
    trends: frozenset[Shift] = frozenset()
    stopped: tuple[str, ...] = ()


def predict(
    program: Program, state: State | Iterable[str | Fact], action: str | Fact
) -> Prediction:
    """What the program's rules expect of one action. Every rule in it is trusted."""
    return predict_each(program, [(as_state(state), as_fact(action))])[0]


def predict_each(program: Program, cases: Sequence[tuple[State, Fact]]) -> list[Prediction]:
    """Like `predict`, for many states and actions at once."""
    book, tries = _likely_rules(program), [Essence(*case) for case in cases]
    claims, untraced = _PREDICT.survey(book, tries)
    found, joint, whole = [_NOTHING] * len(cases), {}, {}
    for at, each in enumerate(claims):
        if at in untraced:
            whole[at] = [*each, *untraced[at]]
        elif len(each) == 1:
            found[at] = _named(next(iter(each.values())), each)
        elif each:
            panel = book.panels[tries[at].action.signature]
            rules = tuple(map(panel.rules.__getitem__, each))
            if not _interfere(book.definitions, rules):
                found[at] = _pooled(each)
            elif any(shift.amount is None for rule in rules for shift in rule.shifts):
                whole[at] = list(each)  # footprints do not compare one rule's number with another's
            else:
                joint[at] = list(each)
    for at, claim in _PREDICT.jointly(book, tries, joint) if joint else ():
        assert claim
        found[at] = _named(claim, joint[at])
    for at, (claim, cost) in hear(_solve, book, tries, whole, judges=False).items():
        names = book.panels[tries[at].action.signature].rules
        left_out = {*cost.stopped, *cost.crowded}
        found[at] = replace(claim.expected, stopped=tuple(n for n in names if n in left_out))
    return [_unaliased(each, book.aliases) for each in found] if book.aliases else found


class _Claim(NamedTuple):
    """What some rules lead one to expect, and all that they say, conflicts included."""

    expected: Prediction
    adds: frozenset[Fact]
    removes: frozenset[Fact]
    outcomes: frozenset[bool]


_NOTHING = Prediction()


@lru_cache(maxsize=64)
def _likely_rules(program: Program) -> Rulebook:
    return rulebook(program, tuple(rule for rule in program.rules if rule.is_likely))


def _named(claim: _Claim, names: Iterable[str]) -> Prediction:
    of = claim.expected
    return Prediction(of.ok, of.add, of.remove, tuple(names), of.error, of.chance, of.trends)


def _unaliased(prediction: Prediction, aliases: Mapping[str, str]) -> Prediction:
    def named(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(aliases.get(name, name) for name in names)

    return replace(prediction, rules=named(prediction.rules), stopped=named(prediction.stopped))


def _pooled(claims: Mapping[str, _Claim]) -> Prediction:
    """The claims of rules that do not interfere, less the very facts and outcomes in dispute."""
    expected, *said = zip(*claims.values(), strict=True)
    adds, removes, outcomes = (frozenset().union(*each) for each in said)
    ok = next(iter(outcomes)) if len(outcomes) == 1 else None
    errors = [each.error for each in expected if each.error]
    return Prediction(
        ok,
        adds - removes,
        removes - adds,
        tuple(claims),
        errors[0] if ok is False and _agree(errors) else None,
        trends=frozenset().union(*(each.trends for each in expected)),
    )


@lru_cache(maxsize=4096)
def _interfere(definitions: Program, rules: tuple[Rule, ...]) -> bool:
    """Whether it takes the solver to weigh these rules against one another.

    It does where one states a chance, or a wildcard or a number meets what another rule writes.
    """

    def sweeps(rule: Rule) -> set[Signature]:
        effects = with_implied(definitions.vocabulary, rule.effects)
        wide = (e.atom for e in effects if e.does is Does.REMOVE and ANY in e.atom.args)
        return {atom.signature for atom in (*wide, *(shift.atom for shift in rule.shifts))}

    def puts(rule: Rule) -> set[Signature]:
        added = (effect.atom for effect in rule.effects if effect.does is Does.ADD)
        return {atom.signature for atom in (*added, *(shift.atom for shift in rule.shifts))}

    pairs = permutations([(sweeps(rule), puts(rule)) for rule in rules], 2)
    return any(rule.chance for rule in rules) or any(a[0] & b[1] for a, b in pairs)


def _stencil(claim: _Claim, footprint: Footprint) -> Stencil[_Claim]:
    expected, outcomes = claim.expected, claim.outcomes
    if not expected.rules:
        return silence
    ok, error, chance = expected.ok, expected.error, expected.chance
    sets = (expected.add, expected.remove, claim.adds, claim.removes)
    holes = [[(fact.name, places(footprint, fact.args)) for fact in facts] for facts in sets]
    slots = [(t.atom.name, places(footprint, t.atom.args), t.moves) for t in expected.trends]
    if not slots and not any(holes):
        return lambda matches, values: claim

    def fill(_: object, values: list[Any]) -> _Claim:
        value = values.__getitem__
        add, remove, adds, removes = (
            frozenset([Fact(name, tuple(map(value, at))) for name, at in each]) for each in holes
        )
        trends = frozenset([Shift(Atom(n, tuple(map(value, at))), way) for n, at, way in slots])
        return _Claim(
            Prediction(ok, add, remove, (), error, chance, trends), adds, removes, outcomes
        )

    return fill


def _solve(compiled: Compilation, rules: Sequence[Rule], cases: Sequence[Essence]) -> list[_Claim]:
    answer = _deduce(compiled, rules, cases)
    outcomes = {s: bool(ok) for s, ok in answer["expected_outcome"]}
    facts, said_outcomes = defaultdict(set), defaultdict(set)
    for shown in ("expected", "said"):
        for s, truth, *numbers in answer[shown]:
            facts[shown, s, bool(truth)].add(compiled.symbols.fact(numbers))
    for s, ok in answer["said_outcome"]:
        said_outcomes[s].add(bool(ok))
    speakers = defaultdict(list)
    for s, rule in sorted(answer["speaks"]):
        speakers[s].append(rules[rule].name)
    errors: dict[int, list[str | None]] = defaultdict(list)
    for s, rule in sorted(answer["names_a_kind"]):
        errors[s].append(rules[rule].error)
    trends = _trends(compiled, rules, answer)
    chances = _chances(rules, answer, trends)
    return [
        _Claim(
            Prediction(
                outcomes.get(s),
                frozenset(facts["expected", s, True]),
                frozenset(facts["expected", s, False]),
                tuple(speakers[s]),
                errors[s][0] if outcomes.get(s) is False and _agree(errors[s]) else None,
                chances.get(s),
                frozenset(trends[s]),
            ),
            frozenset(facts["said", s, True]),
            frozenset(facts["said", s, False]),
            frozenset(said_outcomes[s]),
        )
        for s in range(len(cases))
    ]


_PREDICT = Question(_solve, _stencil)


def _deduce(compiled: Compilation, rules: Sequence[Rule], cases: Sequence[Essence]) -> Answer:
    encodings = ["states", "expectations", "prediction"]
    lines = [*compiled.lines, f"trusted(0..{len(rules) - 1}).", *attempts(compiled, cases)]
    has_chances = any(rule.chance for rule in rules)
    if has_chances or compiled.columns:
        lines += ranks(rules)
    if has_chances:
        encodings.append("chances")
        lines.append("#show rests_on(S,Rule) : bears(S,Rule,_,_).")
    if compiled.columns:
        encodings += ["shifts", "shift_expectations", "shift_prediction"]
    return deduce(encodings, lines, compiled.symbols.tests)


def _agree(errors: Iterable[str | None]) -> bool:
    return len(set(map(kind_of, errors))) == 1


def _trends(
    compiled: Compilation, rules: Sequence[Rule], answer: Answer
) -> dict[int, dict[Shift, int]]:
    """For each case, the directions to expect, each with the likeliest rule that says so."""
    places = {rule: place for place, rule in enumerate(row(rules))}
    trends: dict[int, dict[Shift, int]] = defaultdict(dict)
    for s, rule, up, *numbers in sorted(answer["expected_trend"], key=lambda t: places[t[1]]):
        slot = Atom(*compiled.symbols.pattern(numbers))
        trends[s].setdefault(Shift(slot, Moves.RISES if up else Moves.FALLS), rule)
    return trends


def _chances(
    rules: Sequence[Rule], answer: Answer, trends: dict[int, dict[Shift, int]]
) -> dict[int, float]:
    bearers = defaultdict(set, {s: set(each.values()) for s, each in trends.items()})
    for s, rule in answer["rests_on"]:
        bearers[s].add(rule)
    stated = {s for s, rule in answer["speaks"] if rules[rule].chance and bearers[s]}
    return {s: chance_of((rules[rule], True) for rule in bearers[s]) for s in stated}
