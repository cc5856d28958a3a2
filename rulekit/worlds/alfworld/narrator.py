"""A game's text, derived by TextWorld from the game's grammar under ALFWorld's names."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import lru_cache
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from alfworld.agents.utils.misc import Demangler
from textworld.envs.pddl import logic, textgen
from textworld.generator.game import EntityInfo
from textworld.logic import GameLogic, Placeholder, Proposition, Rule, State, Type, Variable

from rulekit.worlds.alfworld.dynamics import Effect
from rulekit.worlds.alfworld.translation import Translation

Binding = Mapping[str, str]
"""The object that fills each of an action's parameters."""

# Games differ in their task sentence alone, so with this in its place one parse serves them all.
_BLANK = "UNKNOWN GOAL"


class Narrator:
    """Follows the facts of one play, and puts commands and replies into words.

    Raises `ValueError` if the grammar is invalid.
    """

    def __init__(self, grammar: str, sentence: str, translation: Translation) -> None:
        self._logic = _parsed(grammar.replace(f"to: {sentence}", f"to: {_BLANK}"))
        self._sentence, self._types = sentence, translation.types
        things = {thing for _, *args in translation.facts for thing in args}
        self._entities = {thing: EntityInfo(thing, self._types[thing]) for thing in things}
        demangler = Demangler(game_infos=self._entities)
        self.names: dict[str, str] = {t: demangler.demangle_alfred_name(t) for t in things}
        for thing, entity in self._entities.items():
            entity.name, entity.definite, entity.indefinite = self.names[thing], "the", "a"

        hierarchy = GameLogic()
        for name in sorted({"object", *self._types.values()}):
            hierarchy.types.add(Type(name, [] if name == "object" else ["object"]))
        # Most facts say what fits where, and the grammar never asks.
        asked = {name for name in {fact[0] for fact in translation.facts} if name in grammar}
        facts = (fact for fact in translation.facts if fact[0] in asked)
        self._state = State(hierarchy, [self._proposition(*fact) for fact in facts])

    def follow(self, effects: Iterable[Effect]) -> None:
        for fact, holds in effects:
            proposition = self._proposition(*fact)
            now = proposition if holds else proposition.negate()
            self._state.remove_fact(now.negate())
            self._state.add_fact(now)

    def actions_for(self, verb: str) -> set[str]:
        """The PDDL actions whose command starts with this word."""
        actions = self._logic.actions.items()
        return {name for name, action in actions if action.template.partition(" ")[0] == verb}

    def opening(self) -> str:
        return self._derive("#intro#", {}).replace(_BLANK, self._sentence)

    def command(self, action: str, binding: Binding) -> str:
        return self._derive(self._logic.actions[action].template, binding)

    def reply(self, action: str, binding: Binding) -> str:
        return self._derive(self._logic.actions[action].feedback_rule, binding)

    def _derive(self, start: str, binding: Binding) -> str:
        types = self._types
        context = {
            "state": self._state,
            "facts": [],
            "variables": {name: self._entities[thing] for name, thing in binding.items()},
            "mapping": {
                Placeholder(n, types[t]): Variable(t, types[t]) for n, t in binding.items()
            },
            "entity_infos": self._entities,
        }
        with patch.multiple(textgen, **_SHORTCUTS):
            return str(self._logic.grammar.derive(start, context))

    def _proposition(self, name: str, *things: str) -> Any:
        return Proposition(name, [Variable(thing, self._types[thing]) for thing in things])


@lru_cache(maxsize=8)
def _parsed(grammar: str) -> Any:
    try:
        return logic.GameLogic(domain="", grammar=grammar)
    except Exception as error:  # from either of two parsers, or from JSON
        raise ValueError("its grammar is invalid") from error


def _copy_context(context: dict[str, Any]) -> dict[str, Any]:
    return context | {"variables": dict(context["variables"]), "mapping": dict(context["mapping"])}


def _copy_symbols(symbols: Any) -> Any:
    return list(map(copy, symbols)) if isinstance(symbols, list) else copy(symbols)


# TextWorld parses each template and condition again whenever it is used, and makes deep copies of
# things that never change. These stand in while a text is derived, and give the same text.
_SHORTCUTS: dict[str, Any] = {
    "_parse_and_convert": lru_cache(textgen._parse_and_convert),
    "Rule": SimpleNamespace(parse_conjunctive_query=lru_cache(Rule.parse_conjunctive_query)),
    "copy_context": _copy_context,
    "deepcopy": _copy_symbols,
}
