"""Rules from a model. They enter as candidates, and the model has no say in what follows."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from string import Template

from rulekit.beliefs.belief import Update
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.intake import take_program
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.offers import as_new
from rulekit.engine.verdicts import judge, results
from rulekit.errors import InputError, Unanswered
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Goal
from rulekit.language.states import State, Transition
from rulekit.llm.model import Model
from rulekit.llm.prompt import require_text
from rulekit.llm.proposals import MAX_RULES, Words, too_costly

_RECENT = 200  # uses of an action that are looked through
_SHOWN = 3  # other uses with the surprising result, and as many without
_MAX_FACTS = 150  # of one state in a prompt
_REWRITE = "Write it anew with fewer conditions, which share variables with the action."

logger = logging.getLogger("rulekit")


class Proposer:
    """Has a model write rules for a set of beliefs.

    Each method returns what happened to the rules. One that says the same as a live rule is
    dropped, and one whose name is taken is renamed. No prompt shows a rule, so asking shapes no
    decision. A fault of the model raises `RunError` and adds nothing. The model is told, once, of a
    rule that is too costly to check. That rule still goes on record, where its first step ends it.
    """

    def __init__(self, beliefs: Beliefs, model: Model | str) -> None:
        self._beliefs, self._model = beliefs, Model.of(model)
        self._model.prepare()

    def translate(self, sentence: str) -> list[Update]:
        """A person's sentence as rules. The model sees no step, so the whole ledger counts."""
        require_text(sentence, "the sentence")
        request = f"Write rules that say this, and nothing more:\n\n{sentence}"
        return self._propose(request, fitted=False, description=" ".join(sentence.split()))

    def prior(self, actions: Iterable[Fact] = (), facts: Iterable[Fact] = ()) -> list[Update]:
        """What the model expects of the world from its words alone. The whole ledger counts."""
        request = "Write the rules that you expect these actions to follow."
        return self._propose(request, fitted=False, actions=actions, facts=facts)

    def explain(self, position: int = -1) -> list[Update]:
        """Rules for what happened in one transition of the ledger. Only later evidence counts."""
        knowledge = self._beliefs.store.knowledge
        try:
            step = knowledge.transitions[position]
        except IndexError:
            raise InputError(f"the ledger has no transition at position {position}") from None
        if not step.is_evidence:
            raise InputError(f"{step.action} is no evidence of anything: {step.error}")
        own, uses = position % len(knowledge.transitions), knowledge.uses[step.action.signature]
        others = [knowledge.transitions[at] for at in uses[-_RECENT:] if at != own]
        alike = [use for use in others if _upshot(use) == _upshot(step)]
        unlike = [use for use in others if _upshot(use) != _upshot(step)]
        shown = "\n\n".join(map(_step, (step, *alike[-_SHOWN:], *unlike[-_SHOWN:])))
        request = "Write rules that predict the first of these steps and contradict none."
        return self._propose(f"{request}\n\n{shown}", fitted=True, closed=True)

    def unblock(self, goal: Goal, state: State, actions: Iterable[Fact] = ()) -> list[Update]:
        """Guesses at what would lead from a state to a goal. Only later evidence counts."""
        request = (
            "No known rule leads from this state to the goal. Write rules for actions that might."
            f"\n\nState: {_facts(state)}\n\n{goal}"
        )
        return self._propose(request, fitted=True, actions=actions, facts=state.true)

    def _propose(
        self,
        request: str,
        *,
        fitted: bool,
        description: str = "",
        actions: Iterable[Fact] = (),
        facts: Iterable[Fact] = (),
        closed: bool = False,
    ) -> list[Update]:
        from rulekit.llm.schema import proposal_schema

        store, actions, facts = self._beliefs.store, list(actions), frozenset(facts)
        words = _words(store.knowledge, actions, facts, closed)
        template = (files("rulekit.agents") / "prompts" / "propose.txt").read_text(encoding="utf-8")
        instructions = Template(template).substitute(words=words, most=MAX_RULES).strip()
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": request},
        ]
        schema = proposal_schema(words)
        texts = self._model.ask(messages, schema).rules
        rules = words.rules_in(texts)
        if complaint := too_costly(
            words.definitions, rules, _samples(store.knowledge, actions, facts)
        ):
            logger.warning("%s", complaint)
            messages += [
                {"role": "assistant", "content": json.dumps({"rules": texts})},
                {"role": "user", "content": f"{complaint}. {_REWRITE}"},
            ]
            with suppress(Unanswered):  # the other rules are worth having
                rules += words.rules_in(self._model.ask(messages, schema).rules)
        with store.writing() as knowledge:
            known = len(knowledge.updates)
            for rule in rules:
                described = replace(rule, description=description or rule.description)
                if new := as_new(knowledge, described):
                    take_program(knowledge, Program((new,)), self._model.name, fitted=fitted)
            return knowledge.updates[known:]


def unexplained(beliefs: Beliefs) -> Iterator[int]:
    """For each action, the latest recent position with a result that no committed rule foresaw."""
    knowledge, program = beliefs.store.knowledge, beliefs.committed()
    for uses in list(knowledge.uses.values()):
        recent = uses[-_RECENT:][::-1]
        steps = [knowledge.transitions[at] for at in recent]
        found = judge(program, program.rules, steps)
        for at, step, verdicts in zip(recent, steps, found, strict=True):
            if set(results(step)).difference(*(v.foreseen for v in verdicts.values())):
                yield at
                break


def _words(
    knowledge: Knowledge, actions: Iterable[Fact], facts: Iterable[Fact], closed: bool
) -> Words:
    recent = (at for uses in knowledge.uses.values() for at in uses[-_RECENT:])
    steps = [knowledge.transitions[at] for at in recent]
    seen = set(facts).union(
        *(s.true | s.false for step in steps for s in (step.before, step.after))
    )
    words = Words(
        knowledge.definitions,
        {action.signature for action in (*actions, *(step.action for step in steps))},
        {fact.signature for fact in seen},
        closed,
    )
    if not (words.actions or knowledge.definitions.vocabulary.actions):
        raise InputError("there is no action to write rules for; declare one, or record a step")
    return words


def _samples(
    knowledge: Knowledge, actions: Iterable[Fact], facts: frozenset[Fact]
) -> list[tuple[State, Fact]]:
    """Situations that a rule will meet: each action's latest, and one in the state at hand."""
    steps = (knowledge.transitions[uses[-1]] for uses in knowledge.uses.values() if uses)
    offered = {action.signature: action for action in actions}.values()
    return [*((s.before, s.action) for s in steps), *((State(facts), a) for a in offered)]


def _upshot(step: Transition) -> object:
    return step.ok, {(change.fact.name, change.became) for change in step.changes()}


def _step(step: Transition) -> str:
    outcome = {True: ["succeeds"], False: ["fails"], None: []}[step.ok]
    result = ", ".join([*map(str, step.changes()[:_MAX_FACTS]), *outcome]) or "nothing changed"
    before = _facts(step.before, step.action.args)
    return f"Before: {before}\nAction: {step.action}\nResult: {result}"


def _facts(state: State, focus: Sequence[object] = ()) -> str:
    """A large state is cut short, and what is about the values in focus comes first."""
    facts = sorted(state.true, key=lambda f: (not any(a in focus for a in f.args), str(f)))
    shown = [*map(str, facts[:_MAX_FACTS]), *["..."] * (len(facts) > _MAX_FACTS)]
    unknown = sorted(map(str, state.unknown))[:_MAX_FACTS]
    return (", ".join(shown) or "nothing") + f"; unknown: {', '.join(unknown)}" * bool(unknown)
