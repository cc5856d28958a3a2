"""ALFWorld's household tasks, played in the real TextWorld engine.

Importing this package needs no extra. Only making an `ALFWorld` does.
"""

from rulekit.worlds.alfworld.adapter import ALFWorld
from rulekit.worlds.alfworld.laws import LAWS

__all__ = ["LAWS", "ALFWorld"]
