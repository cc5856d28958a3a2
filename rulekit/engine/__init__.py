"""Verdicts, prediction, planning, narrowing and induction. It knows no world and keeps no state."""
