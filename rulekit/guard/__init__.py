"""Stop a live agent from making calls that are known to fail, and learn from those it makes.

The Gymnasium wrapper is `rulekit.guard.gym.GuardedEnv`.
"""

from rulekit.exchange.calls.mapping import Mapping
from rulekit.guard.checks import Check, Reason, Vetoed
from rulekit.guard.guard import Guard

__all__ = ["Check", "Guard", "Mapping", "Reason", "Vetoed"]
