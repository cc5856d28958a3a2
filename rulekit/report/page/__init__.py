"""A ledger as one HTML page. Python works out all that it says, and `assets/` lays that out."""

TRANSITIONS = 2000
"""How many a page holds, unless it is told otherwise."""
