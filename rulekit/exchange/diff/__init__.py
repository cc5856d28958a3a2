"""What changed between two sets of rules, and a transition on which they disagree."""

from rulekit.exchange.diff.changes import Change, Diff, Predictions
from rulekit.exchange.diff.comparing import diff
from rulekit.exchange.diff.examples import Example

__all__ = ["Change", "Diff", "Example", "Predictions", "diff"]
