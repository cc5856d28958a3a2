"""What a language model does for an agent. It reads; it never gives a rule authority.

Importing this package needs neither the `llm` extra, a key nor a network.
"""

from rulekit.llm.examples import Example
from rulekit.llm.perceiver import Perceiver

__all__ = ["Example", "Perceiver"]
