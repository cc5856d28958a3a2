"""States that are made to order: one clause is to apply in them, and some others are not.

A sketch is a guess. It goes by a rough, two-valued reading of the rules and by seeded dice, and
counts for nothing until the engine has been asked about it.
"""
