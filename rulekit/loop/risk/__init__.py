"""Experiments with actions that are costly or irreversible. See docs/risk.md."""
