"""Checking transitions ahead of living through them, which changes the cost and not the result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import versions_to_check
from rulekit.engine.verdicts import Verdict, judge
from rulekit.language.facts import Signature
from rulekit.language.rules import Rule
from rulekit.language.states import Transition

CHUNK = 1000
"""How many transitions are checked ahead of the one being lived through."""

Found = Mapping[Rule, Mapping[int, Verdict]]
"""For some versions of rules, all the verdicts on a chunk, by index in it."""

CheckAhead = Callable[
    [Knowledge, Iterator[list[Transition]]], Iterable[tuple[list[Transition], Found]]
]
"""Passes chunks on in order, each with whatever it has found of them."""

_Check = tuple[Belief, int, Mapping[int, Verdict]]


class Lookahead:
    """Verdicts on a chunk, computed for the rest of it when a version is first asked about.

    `about` has the beliefs to check for each action. The chunk begins at position `start`.
    Only if they are to `learn` from do verdicts say which changes were foreseen.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        about: Mapping[Signature, Sequence[Belief]],
        chunk: Sequence[Transition],
        start: int,
        given: Found | None = None,
        *,
        learn: bool = False,
    ) -> None:
        self._knowledge, self._about, self._learn = knowledge, about, learn
        self._chunk, self._start, self._given = chunk, start, given
        self._indexes: dict[Signature, list[int]] = defaultdict(list)
        for index, transition in enumerate(chunk):
            self._indexes[transition.action.signature].append(index)
        self._found: dict[tuple[Belief, int], Mapping[int, Verdict]] = {}
        self._checks: dict[Signature, tuple[int, list[_Check]]] = {}

    def verdicts(self, at: int) -> list[tuple[Belief, int, Verdict]]:
        """Each verdict on the transition at a position, with its belief and its version."""
        index = at - self._start
        action = self._chunk[index].action.signature
        revision, checks = self._checks.get(action, (-1, []))
        if revision != self._knowledge.revision:
            checks = self._check(action, index)
            self._checks[action] = self._knowledge.revision, checks
        return [(belief, n, found[index]) for belief, n, found in checks if index in found]

    def _check(self, action: Signature, index: int) -> list[_Check]:
        versions = [(b, n) for b in self._about.get(action, ()) for n in versions_to_check(b)]
        # Two versions of a rule have one name, so they cannot be judged together.
        current: list[tuple[Belief, int]] = []
        outdated: list[tuple[Belief, int]] = []
        for belief, number in versions:
            if (belief, number) in self._found:
                continue
            if self._given and (found := self._given.get(belief.versions[number - 1])) is not None:
                self._found[belief, number] = found
            else:
                (current if number == belief.version else outdated).append((belief, number))
        for missing in filter(None, (current, outdated)):
            self._judge(missing, [i for i in self._indexes[action] if i >= index])
        return [(*version, self._found[version]) for version in versions]

    def _judge(self, versions: Sequence[tuple[Belief, int]], indexes: Sequence[int]) -> None:
        rules = [belief.versions[number - 1] for belief, number in versions]
        steps = [self._chunk[i] for i in indexes]
        found = judge(self._knowledge.definitions, rules, steps, briefly=not self._learn)
        by_name: dict[str, dict[int, Verdict]] = {rule.name: {} for rule in rules}
        for index, verdicts in zip(indexes, found, strict=True):
            for name, verdict in verdicts.items():
                by_name[name][index] = verdict
        self._found.update(zip(versions, by_name.values(), strict=True))
