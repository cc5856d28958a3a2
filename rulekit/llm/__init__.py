"""What a language model does for an agent. It reads and proposes, but gives no rule authority.

Importing this package needs neither the `llm` extra, a key nor a network.
"""

from rulekit.llm.examples import Example
from rulekit.llm.model import Model
from rulekit.llm.perceiver import Perceiver
from rulekit.llm.proposer import Proposer
from rulekit.llm.usage import Usage

__all__ = ["Example", "Model", "Perceiver", "Proposer", "Usage"]
