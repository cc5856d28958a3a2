"""The schemas that fit a whole log best."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rulekit.engine.requests.paths import is_request
from rulekit.engine.scopes.accidents import Survey
from rulekit.engine.scopes.exact import exact_schema
from rulekit.engine.scopes.likely import likely_schemas
from rulekit.engine.scopes.misfits import misfits
from rulekit.engine.scopes.schemas import Schema
from rulekit.engine.scopes.timelines import timelines
from rulekit.language.facts import Signature
from rulekit.language.states import Transition

_IDLE_USES = 3


def is_demonstration(step: Transition) -> bool:
    """Whether a step could be one of a plan: no failure, and no tool call."""
    return step.ok is not False and not step.error and not is_request(step)


def is_fully_seen(step: Transition) -> bool:
    return not step.before.unknown and not step.after.unknown


def best_schemas(
    steps: Sequence[Transition], noise: float, ignored: Collection[Signature] = ()
) -> dict[Signature, Schema | None]:
    """For each action of some demonstrations, its schema, or None if it does not follow one.

    No action gets one if any was silently refused, for then the log does show what fails.
    The `ignored` fluents are left to other rules.
    """
    whole = _by_action(steps)
    if ignored:
        steps = [_without(ignored, step) for step in steps]
    uses = _by_action(steps)
    schemas: dict[Signature, Schema | None]
    if noise or not all(map(is_fully_seen, steps)):
        likely = likely_schemas(lines := timelines(steps), noise)
        schemas = {**likely, **dict.fromkeys(misfits(lines, likely, noise))}
    else:
        schemas = {action: exact_schema(own) for action, own in uses.items()}
        if any(was_refused(whole[action], schema) for action, schema in schemas.items()):
            return dict.fromkeys(schemas)
    survey = Survey(steps, fluents_of(filter(None, schemas.values())), noise)
    return {
        action: s and survey.without_accidents(s, uses[action]) for action, s in schemas.items()
    }


def is_beyond(schema: Schema, step: Transition, ignored: Collection[Signature]) -> bool:
    """Whether a step that was read without error shows that a schema is too narrow, or wrong."""
    if not is_fully_seen(step):
        return False
    return not schema.accounts_for(_without(ignored, step) if ignored else step)


def was_refused(uses: Sequence[Transition], schema: Schema | None) -> bool:
    """Whether an action did nothing, and not because its effects held already."""
    idle = sum(use.before.true == use.after.true for use in uses)
    return not schema.effects and idle >= _IDLE_USES if schema else idle > 0


def fluents_of(schemas: Iterable[Schema]) -> set[Signature]:
    return {effect.signature for schema in schemas for effect in schema.effects}


def _by_action(steps: Iterable[Transition]) -> dict[Signature, list[Transition]]:
    uses = defaultdict(list)
    for step in steps:
        uses[step.action.signature].append(step)
    return uses


def _without(fluents: Collection[Signature], step: Transition) -> Transition:
    before, after = (
        replace(state, true=frozenset(f for f in state.true if f.signature not in fluents))
        for state in (step.before, step.after)
    )
    return replace(step, before=before, after=after)
