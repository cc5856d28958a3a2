"""Rules as a PDDL domain."""
