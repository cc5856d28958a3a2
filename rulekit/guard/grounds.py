"""Why a rule's conditions hold of an action, and what would make them stop holding."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rulekit.engine.verdicts import Binding
from rulekit.guard.phrases import CallPhrases, Phrases, opposite
from rulekit.language.conditions import (
    Atom,
    Comparison,
    Literal,
    Not,
    Unless,
    Variable,
    assignments,
    atoms_in,
    leaves,
    terms_in,
    terms_of,
    variables_in,
)
from rulekit.language.history import TODAY
from rulekit.language.program import Program
from rulekit.language.rules import Rule, compare
from rulekit.language.states import State
from rulekit.report.grounds import Reader


class Grounds:
    """`clause` has no `requires`, and applies in the state under the binding."""

    def __init__(
        self, definitions: Program, clause: Rule, binding: Binding, state: State, *, is_call: bool
    ) -> None:
        self._beneath = _beneath_derived(definitions, clause, binding, state)
        values = {Variable(name): value for name, value in binding}
        self._words = (CallPhrases if is_call else Phrases)(values, state)
        self._clause = clause
        self._uses = Counter(terms_in((clause.action, *clause.conditions)))
        comparisons = (leaf for leaf in leaves(clause.conditions) if isinstance(leaf, Comparison))
        self._compared = {term for each in comparisons for term, _ in terms_of(each)}
        self._met = set(variables_in([clause.action]))

    def told(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What holds, and the changes of which any one would lift the objection."""
        said = [*self._said(), *((self._words.say(each), "") for each in self._beneath)]
        because, remedies = (dict.fromkeys(filter(None, (s[i] for s in said))) for i in (0, 1))
        return tuple(because), tuple(remedies)

    def _said(self) -> Iterator[tuple[str, str]]:
        words, conditions = self._words, self._clause.conditions
        computing = assignments(conditions, self._met).values()
        # Facts first: they give their names to the variables that the rest use.
        for condition in sorted(conditions, key=lambda each: not isinstance(each, Atom)):
            if isinstance(condition, Unless):
                yield from self._unmet(condition.literals)
            elif isinstance(condition, Atom):
                yield self._fact(condition, words), self._opposite(condition)
            elif condition in computing:
                yield words.say(condition), ""
            else:
                yield (
                    words.say(condition) + words.instead(condition),
                    words.wish(opposite(condition)),
                )

    def _fact(self, atom: Atom, words: Phrases) -> str:
        is_compared = any(isinstance(t, Variable) and t in self._compared for t in atom.args[-1:])
        return "" if words.goes_without_saying(atom, is_compared) else words.say(atom)

    def _opposite(self, atom: Atom) -> str:
        """Nothing for a fact that only leads on to the next, or that nobody can change."""
        fresh = [v for v in variables_in([atom]) if v not in self._met]
        self._met.update(fresh)
        self._words.introduce(atom, fresh)
        if atom.name == TODAY or any(self._uses[variable] > 1 for variable in fresh):
            return ""
        return self._words.without(fresh).say(opposite(atom))

    def _unmet(self, literals: Sequence[Literal]) -> Iterator[tuple[str, str]]:
        """Sets apart what plainly holds already, so that the remedy is only what is missing."""
        words, missing = self._words.without(()), []
        for literal in sorted(literals, key=lambda each: not isinstance(each, Atom)):
            if not self._holds(literal, words):
                missing.append(literal)
            elif isinstance(literal, Atom):
                yield self._fact(literal, words), ""
        words = words.without(v for v in variables_in(missing) if self._uses[v] == 1)
        wanted = " and ".join(map(words.wish, missing))
        if len(missing) == 1:
            yield words.say(opposite(missing[0])) + words.instead(missing[0]), wanted
        elif missing:
            yield f"it is not so that {wanted}", wanted

    def _holds(self, literal: Literal, words: Phrases) -> bool:
        """Whether it is true in just one way. Its free variables then take their values."""
        if isinstance(literal, Atom):
            matches = words.matches(literal)
            if len(matches) == 1:
                pairs = zip(literal.args, matches[0].args, strict=True)
                fresh = {
                    t: v for t, v in pairs if isinstance(t, Variable) and t not in words.values
                }
                words.values |= fresh
                words.introduce(literal, list(fresh))
            return len(matches) == 1
        if isinstance(literal, Comparison) and literal.is_plain:
            left, right = map(words.value_of, literal.args)
            return left is not None and right is not None and compare(literal.operator, left, right)
        return False


def _beneath_derived(
    definitions: Program, clause: Rule, binding: Binding, state: State
) -> list[Literal]:
    """The facts that decide the derived conditions, whose names alone tell an agent little."""
    derived = definitions.derived
    own = {atom.signature for atom in atoms_in(clause.conditions)}
    if derived.isdisjoint(own):
        return []
    grounds = Reader(definitions, state).grounds_of_failure(clause, binding)
    atoms = ((Atom(*ground.pattern), ground.holds) for ground in reversed(grounds))
    return [atom if holds else Not(atom) for atom, holds in atoms if atom.signature not in own]
