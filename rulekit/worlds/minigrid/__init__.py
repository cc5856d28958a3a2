"""A MiniGrid room in which the law of the lock changes without notice."""

from rulekit.worlds.minigrid.adapter import MiniGridDrift
from rulekit.worlds.minigrid.laws import SWITCHES

__all__ = ["SWITCHES", "MiniGridDrift"]
