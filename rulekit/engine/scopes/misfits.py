"""Whether misreading can be blamed for all that a schema gets wrong."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import log

from rulekit.engine.scopes.schemas import Schema, liftings
from rulekit.engine.scopes.timelines import Timeline, reading
from rulekit.language.facts import Fact, Signature
from rulekit.language.states import Transition

_SIGNIFICANT = 12.0  # nats, since every fact of every action is tested
_LEEWAY = 1.5  # for a rate of noise that was stated too low

_Schemas = Mapping[Signature, Schema]


def misfits(lines: Sequence[Timeline], schemas: _Schemas, noise: float) -> set[Signature]:
    """The actions that do more or less than their schemas say."""
    steps = [step for line in lines for step in line.steps]
    if not noise:
        return {s.action.signature for s in steps if _belies(s, schemas[s.action.signature])}
    found = set(_lasting_changes(lines, schemas))
    for action, schema in schemas.items():
        uses = [step for step in steps if step.action.signature == action]
        if any(_is_excess(*case) for case in _errors(uses, schema, noise)):
            found.add(action)
    return found


def _outcome(step: Transition, schema: Schema) -> dict[Fact, int]:
    """The reading that each effect should have."""
    removed = {lifted.ground(step.action): -1 for lifted in schema.removes}
    return removed | {lifted.ground(step.action): 1 for lifted in schema.adds}


def _flips(step: Transition) -> Iterator[Fact]:
    before, after = step.before, step.after
    return (f for f in before.true ^ after.true if reading(before, f) and reading(after, f))


def _belies(step: Transition, schema: Schema) -> bool:
    outcome = _outcome(step, schema)
    is_wrong = any(reading(step.after, fact) == -sign for fact, sign in outcome.items())
    return is_wrong or any(fact not in outcome for fact in _flips(step))


def _errors(
    uses: Sequence[Transition], schema: Schema, noise: float
) -> Iterator[tuple[int, int, float]]:
    """How often something went wrong, in how many uses, and the rate that noise would explain.

    That is an effect that did not come, another fact about the arguments that changed, or a
    number that did.
    """
    outcomes = [_outcome(use, schema) for use in uses]
    for lifted in schema.effects:
        facts = [lifted.ground(use.action) for use in uses]
        cases = zip(facts, uses, outcomes, strict=True)
        agree = Counter(reading(use.after, fact) * outcome[fact] for fact, use, outcome in cases)
        yield agree[-1], agree[-1] + agree[1], noise

    flipped, renumbered = Counter[object](), Counter[object]()
    for use, outcome in zip(uses, outcomes, strict=True):
        things = set(use.action.args)
        others = [fact for fact in _flips(use) if fact not in outcome]
        flipped.update(liftings((f for f in others if things.issuperset(f.args)), use.action))
        numbers = (f for f in others if f.args and not isinstance(f.args[-1], str))
        holders = (Fact(f.name, f.args[:-1]) for f in numbers if f in use.before.true)
        renumbered.update({h for h in liftings(holders, use.action) if not h.constants})
    for n in (*flipped.values(), *renumbered.values()):
        yield n, len(uses), 2 * noise * (1 - noise)


def _lasting_changes(lines: Sequence[Timeline], schemas: _Schemas) -> Iterator[Signature]:
    """The actions after which other facts stay changed.

    The misreadings of a steady fact come in any order, so of four readings, false, false, true,
    true is exactly as likely as true, false, true, false. A real change gives only the first.
    """
    lasting, fleeting = Counter[tuple[Signature, str]](), Counter[tuple[Signature, str]]()
    for line in lines:
        outcomes = [_outcome(step, schemas[step.action.signature]) for step in line.steps]
        for at, step in enumerate(line.steps[1:-1], 1):
            touched = set().union(*outcomes[at - 1 : at + 2])
            for fact in (step.before.true ^ step.after.true) - touched:
                a, b, c, d = (reading(state, fact) for state in line.states[at - 1 : at + 3])
                if b == -c and a == -d != 0:
                    (lasting if a == b else fleeting)[step.action.signature, fact.name] += 1
    yield from (key[0] for key, n in lasting.items() if _surprise(n, n + fleeting[key], 0.5))


def _is_excess(errors: int, trials: int, rate: float) -> bool:
    return _surprise(errors, trials, _LEEWAY * rate)


def _surprise(hits: int, trials: int, rate: float) -> bool:
    """Whether so many hits are too many for this rate, by Chernoff's bound."""
    if hits <= rate * trials:
        return False
    sides = ((hits, rate), (trials - hits, 1 - rate))
    return sum(n * log(n / (trials * p)) for n, p in sides if n) > _SIGNIFICANT
