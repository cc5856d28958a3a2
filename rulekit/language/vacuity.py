"""Warnings about tests that could pass without showing anything."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rulekit.language.conditions import Atom, atoms_in
from rulekit.language.diagnostics import Diagnostic, did_you_mean, nearest, warning
from rulekit.language.facts import Signature
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Policy, Rule
from rulekit.language.tests import (
    Applies,
    Expectation,
    Nothing,
    Permission,
    Test,
    Unchanged,
    span_of,
)
from rulekit.language.words import count

_WORDS = ("fails", "succeeds", "nothing", "allowed", "forbidden")
_SLIP = 0.88  # a swap, or one letter missing from five; `unlocked` is further from `locked`


class Doubter:
    """Knows which facts and actions a program speaks of."""

    def __init__(self, program: Program) -> None:
        self._actions = {
            "rule": _actions(program.rules),
            "policy": _actions(program.policies),
        }
        self._arities: dict[str, set[int]] = defaultdict(set)
        for name, arity in _signatures(program):
            self._arities[name].add(arity)

    def doubts(self, test: Test) -> Iterator[Diagnostic]:
        for atom in test.facts:
            yield from self._slip(atom)
        given = {atom.signature for atom in atoms_in(test.given)}
        for expected in test.expected:
            if excuse := self._excuse(expected, test.action, given):
                cause, hint = excuse
                message = f"`{expected}` cannot fail: {cause}"
                yield warning("vacuous-test", span_of(expected), message, hint)

    def _slip(self, atom: Atom) -> Iterator[Diagnostic]:
        arities = self._arities.get(atom.name)
        if arities and len(atom.args) not in arities:
            here = count(len(atom.args), "argument")
            message = f"`{atom.name}` has {here} here and {min(arities)} in the rules"
            hint = "the two never match the same fact; is an argument missing?"
            yield warning("wrong-arity", atom.span, message, hint)
        elif not arities and atom.span.text in _WORDS:
            message = f"`{atom.name}` is read as a fact here, which no rule mentions"
            hint = f"it stands alone in `expect`, where the choice is: {', '.join(_WORDS)}"
            yield warning("possible-typo", atom.span, message, hint)
        elif not arities and (meant := nearest(atom.name, self._alike(atom), _SLIP)):
            message = f"no rule mentions `{atom.name}`"
            yield warning("possible-typo", atom.name_span, message, f"did you mean `{meant}`?")

    def _alike(self, atom: Atom) -> Iterator[str]:
        yield from () if atom.args else _WORDS
        yield from (name for name, arities in self._arities.items() if len(atom.args) in arities)

    def _excuse(
        self, expected: Expectation, action: Atom, given: set[Signature]
    ) -> tuple[str, str] | None:
        """Why the expectation holds in every state, and a hint."""
        match expected:
            case Applies(name, negated=True):
                return self._elsewhere("rule", name, action)
            case Permission(True, str(name)):
                return self._elsewhere("policy", name, action)
            case Permission(allowed=True):
                return self._silence("policy", action)
            case Unchanged(atom) if atom.name not in self._arities and atom.signature not in given:
                return f"nothing else mentions `{atom.name}`", "name a fact of the rules or `given`"
            case Nothing() | Unchanged():
                return self._silence("rule", action)
        return None

    def _elsewhere(self, kind: str, name: str, action: Atom) -> tuple[str, str] | None:
        own = self._actions[kind].get(name)
        if own is None or own.signature == action.signature:
            return None
        return f"`{name}` is about `{own}`", "test it with that action"

    def _silence(self, kind: str, action: Atom) -> tuple[str, str] | None:
        others = self._actions[kind].values()
        if any(other.signature == action.signature for other in others):
            return None
        hint = action_hint(action.name, others) or f"import the file that has such a {kind}"
        return f"no {kind} is about `{action}`", hint


def action_hint(name: str, actions: Iterable[Atom]) -> str:
    """What may have been meant by an action that is none of these, or nothing."""
    arities = {action.name: len(action.args) for action in actions}
    if name in arities:
        return f"`{name}` takes {count(arities[name], 'argument')}"
    return did_you_mean(name, arities, "")


def _actions(blocks: Sequence[Rule | Policy]) -> dict[str, Atom]:
    return {block.name: block.action for block in blocks}


def _signatures(program: Program) -> Iterable[Signature]:
    conditions = [
        *(each for rule in program.rules for each in (*rule.consulted, *rule.affected)),
        *(each for policy in program.policies for each in (*policy.conditions, *policy.requires)),
        *(each for way in derivations_of(program) for each in (way.head, *way.conditions)),
        *(each for goal in program.goals for each in goal.conditions),
    ]
    yield from (atom.signature for atom in atoms_in(conditions))
    yield from ((name, 1) for name in program.vocabulary.types)
    yield from ((name, len(each.parameters)) for name, each in program.vocabulary.fluents.items())
