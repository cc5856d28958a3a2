"""The one hypothesis that is tried without a search: what has failed will fail again."""

from dataclasses import replace

from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.naming import tidy
from rulekit.engine.requests.paths import CALL, is_request
from rulekit.engine.search.drafts import variable
from rulekit.language.history import FAILED_BEFORE
from rulekit.language.rules import Atom, Rule
from rulekit.language.states import Transition

AUTHOR = "the repeat hypothesis"
"""Not the inducer, whose rules are withdrawn once others explain as much. This one is still
needed wherever the facts that those others read are unknown."""


def repeat_rule(knowledge: Knowledge, transition: Transition) -> Rule | None:
    """The hypothesis for an action that has just failed, once, and only where a history is kept."""
    name, args = transition.action
    if transition.ok is not False or not args:
        return None
    vocabulary = knowledge.definitions.vocabulary
    is_kept = FAILED_BEFORE.name in vocabulary.fluents or transition.before.is_complete(
        FAILED_BEFORE
    )
    if not is_kept or any(b.author == AUTHOR for b in knowledge.about[transition.action.signature]):
        return None
    rule = Rule(name, Atom(name, (CALL,)), (Atom(FAILED_BEFORE.name),), outcome=False)
    if not is_request(transition):
        action = Atom(name, tuple(map(variable, range(len(args)))))
        rule = tidy(replace(rule, action=action), vocabulary)
    return replace(rule, name=f"{name}_fails_again")
