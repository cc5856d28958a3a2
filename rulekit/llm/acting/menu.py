"""The actions on offer at one step, and what to tell a model that asks for another."""

from collections.abc import Iterable, Sequence

from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import Fact, excerpt, format_call
from rulekit.llm.forms import spell

_EXAMPLES = 3


class Menu:
    """There may be thousands, so a reply names one and is checked here, not by its JSON schema."""

    def __init__(self, actions: Iterable[Fact]) -> None:
        self.actions = tuple(actions)

    def find(self, name: str, arguments: Sequence[str]) -> Fact:
        """`Mug 1` will do for `mug_1`. Raises `ValueError`, in words that a model can act on."""
        named = [action for action in self.actions if action.name == name]
        for written in (list(arguments), ["_".join(a.lower().split()) for a in arguments]):
            for action in named:
                if list(map(spell, action.args)) == written:
                    return action
        asked = excerpt(format_call(name, arguments))
        raise ValueError(f"{asked} is not on offer; {_hint(named, arguments)}")


def _hint(named: Sequence[Fact], arguments: Sequence[str]) -> str:
    if not named:
        return "choose an action with another name"
    examples = f"write it like {' or '.join(map(str, named[:_EXAMPLES]))}"
    fitting = [action for action in named if len(action.args) == len(arguments)]
    for position, argument in enumerate(arguments if fitting else ()):
        known = sorted({spell(action.args[position]) for action in fitting})
        if argument not in known:
            advice = did_you_mean(argument, known, f"name something that you have seen; {examples}")
            return f"{excerpt(argument)} cannot be argument {position + 1}; {advice}"
    return examples
