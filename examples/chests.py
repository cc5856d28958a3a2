"""A new text world, with a vocabulary, three examples and no parser. A model reads the text.

python examples/chests.py openai/NAME [BASE_URL]
"""

import random
import sys

from rulekit import Beliefs, parse_rules
from rulekit.llm import Example, Perceiver

VOCABULARY = parse_rules("""
    type chest
    fluent locked(chest)
    fluent open(chest) "Its lid is up."
""").vocabulary
EXAMPLES = [
    Example("Chest 1 is locked.", ["chest(chest_1)", "locked(chest_1)"]),
    Example("Chest 2 is shut.", ["chest(chest_2)"]),
    Example("Chest 3 is open.", ["chest(chest_3)", "open(chest_3)"]),
]


class Cellar:
    """The game. It gives the agent nothing but words, and whether a command was accepted."""

    CHANGES = (("unlock", "locked", "shut"), ("open", "shut", "open"), ("close", "open", "shut"))

    def __init__(self, numbers):
        self.chests = {number: random.choice(["locked", "shut"]) for number in numbers}

    def look(self):
        return " ".join(f"Chest {number} is {how}." for number, how in self.chests.items())

    def do(self, verb, number):
        after = [new for v, old, new in self.CHANGES if (v, old) == (verb, self.chests[number])]
        self.chests[number] = after[0] if after else self.chests[number]
        return bool(after)


def main(model, base_url=None):
    perceiver = Perceiver(VOCABULARY, model, base_url=base_url, examples=EXAMPLES)
    beliefs = Beliefs()
    for number in range(1, 9):
        cellar = Cellar([2 * number, 2 * number + 1])
        episode = beliefs.episode(number, perceiver.read(cellar.look()))
        for _ in range(10):
            verb, chest = random.choice(Cellar.CHANGES)[0], random.choice([*cellar.chests])
            action = f"{verb}(chest_{chest})"
            if episode.predict(action).ok is not False or random.random() < 0.1:
                ok = cellar.do(verb, chest)
                episode.record(action, perceiver.read(cellar.look()), ok=ok)
    print(beliefs.committed())


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
