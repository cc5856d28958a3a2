"""Telling whether a world shows, the second time through an episode, what it showed the first."""

import hashlib
import json

from rulekit.beliefs.events import Acted
from rulekit.errors import InputError
from rulekit.loop.world import Observation


def fingerprint(shown: Observation) -> str:
    """A digest of what the adapter gave, before any model has read it.

    The text counts only where there are no facts, since it may list the same things in any order.
    """
    state = shown.state
    situation = [state.listing() or shown.text, sorted(map(str, state.unknown))]
    parts = [*situation, shown.ok, shown.error, shown.done, shown.task, shown.scope]
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]


def require_match(step: Acted, recorded: str, found: str) -> None:
    if found != recorded:
        action = step.choices[-1]["action"]
        raise InputError(
            f"episode {step.episode} was interrupted and cannot be resumed: at step {step.step}, "
            f"`{action}`, the world does not show what the ledger has; use the same recipe and "
            "options as before, or give the episode up with --no-resume"
        )
