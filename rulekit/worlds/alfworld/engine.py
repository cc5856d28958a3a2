"""One play of a game, on TextWorld's grammar and Fast Downward's state. It needs the extra.

This does what TextWorld's `PddlEnv` does under ALFWorld's demangler, text for text. It leaves out
what costs that class nearly all of its time: translating each game four times, and putting every
admissible command into words after every step.
"""

import re

from rulekit.errors import InputError
from rulekit.worlds.alfworld.commands import NAME, REFUSAL
from rulekit.worlds.alfworld.dynamics import Dynamics
from rulekit.worlds.alfworld.games import Script, damaged
from rulekit.worlds.alfworld.laws import Law
from rulekit.worlds.alfworld.narrator import Narrator
from rulekit.worlds.alfworld.translation import translate


class Engine:
    """A game under a law, from its start. Raises `InputError` if it cannot be played."""

    def __init__(self, script: Script, law: Law) -> None:
        try:
            translation = translate(law.rewrite(script.domain), script.problem)
            self._narrator = Narrator(script.grammar, script.sentence, translation)
        except ValueError as error:
            raise damaged(script.path, str(error)) from error
        if "begin_operator" not in translation.sas:  # what the translator makes of a hopeless goal
            raise InputError(f"{script.path}: this game cannot be won under the law in force")
        self._dynamics = Dynamics(translation.sas)
        self._parameters = translation.parameters
        self._facts = set(map(tuple, translation.facts))
        self.opening = self._narrator.opening()

    @property
    def is_won(self) -> bool:
        return self._dynamics.is_won

    def hidden_facts(self) -> list[tuple[str, ...]]:
        """The whole state, as PDDL predicates followed by names such as `mug 1`."""
        names = self._narrator.names
        return [(name, *(names[thing] for thing in things)) for name, *things in self._facts]

    def step(self, command: str) -> str:
        """The game's reply to any text."""
        command, narrator = command.strip(), self._narrator
        named = set(re.findall(NAME, command))
        for move in self._dynamics.moves(narrator.actions_for(command.partition(" ")[0])):
            if not named <= {narrator.names.get(thing) for thing in move.args}:
                continue
            binding = dict(zip(self._parameters[move.action], move.args, strict=False))
            if narrator.command(move.action, binding) == command:
                effects = self._dynamics.apply(move)
                self._facts -= {fact for fact, holds in effects if not holds}
                self._facts |= {fact for fact, holds in effects if holds}
                narrator.follow(effects)
                return narrator.reply(move.action, binding)
        return REFUSAL
