"""States that fit in a table."""

from rulekit import State


def state(text):
    """`lit; not hot(a); ?hot(_)`: facts as a log lists them, and `?` before an unknown pattern."""
    parts = [part.strip() for part in text.split(";") if part.strip()]
    return State.of([p for p in parts if p[0] != "?"], [p[1:] for p in parts if p[0] == "?"])
