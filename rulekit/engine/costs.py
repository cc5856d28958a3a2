"""Which rules would take too long in a situation. A time-out cannot stop clingo's grounding.

The answer depends on the definitions, the rule and the situation, and on no clock, so that a ledger
always replays to the same rules. A ceiling settles the usual case, and a count the rest.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

from rulekit.engine.ceilings import Ceiling
from rulekit.engine.compiler import Compilation
from rulekit.engine.counts import MAX_STEPS, Account, Definitions, Side
from rulekit.engine.joins import FACT
from rulekit.engine.situations import mentions, unknown_facts
from rulekit.errors import InputError
from rulekit.language.facts import ANY, EVERYTHING, Fact, Pattern, Signature
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.states import State

__all__ = ["MAX_STEPS", "Cost", "Costs"]

_LIGHT = MAX_STEPS // 20  # a higher ceiling would cut batches short, so then it pays to count


@dataclass(frozen=True, slots=True)
class Cost:
    """What a situation asks of the solver, once the `stopped` rules are left out."""

    steps: int
    """At most. Let the situations of one solver call add up to `MAX_STEPS`, or be one."""
    staged: bool = False
    """Whether that holds only if the rules are compiled with `staged=True`."""
    stopped: Mapping[str, str] = field(default_factory=dict)
    """Rules by name, each with why, such as "its conditions would take more than ..."."""
    crowded: Mapping[str, str] = field(default_factory=dict)
    """Likewise, those over the limit only beside the others, whose values widen what is unknown.
    Leave them out too, and judge each alone."""


class Costs:
    """Weighs rules for one action. Keep it: it prepares once what holds for every situation."""

    def __init__(self, program: Program, rules: Sequence[Rule]) -> None:
        self._program, self._rules = program, rules
        self._compiled = compiled = Compilation(program, rules)
        self._definitions = Definitions(program, compiled.reads)
        ceiling = Ceiling(rules, self._definitions.layers, len(compiled.constants))
        self._ceiling = lru_cache(maxsize=1 << 10)(lambda sizes: ceiling.of(dict(sizes)))

    def of(self, before: State, action: Fact, after: State | None = None) -> Cost:
        """The cost of verdicts or, without `after`, of a prediction or a check of policies.

        It is quickest on states that are cut down to what the rules read.
        """
        ceiling = self.ceiling(before, action, after)
        if ceiling <= _LIGHT:
            return Cost(ceiling)
        is_staged, states = ceiling > MAX_STEPS, (before, after or before)
        if is_staged and self._rules[1:] and any(s.unknown or s.complete for s in states):
            each = (costs.of(before, action, after).stopped for costs in self._singles)
            stopped = {name: why for found in each for name, why in found.items()}
            others = [rule for rule in self._rules if rule.name not in stopped]
            rest = Costs(self._program, others) if stopped else self
            steps, crowded = rest._count(before, action, after)
            return Cost(steps, is_staged, stopped, crowded)
        steps, stopped = self._count(before, action, after)
        return Cost(steps, is_staged, stopped)

    def ceiling(self, before: State, action: Fact, after: State | None = None) -> int:
        """No rule takes more steps than this, nor do all of them together."""
        sizes = Counter([(name, len(args)) for name, args in before.true])
        if after is not None:
            sizes |= Counter([(name, len(args)) for name, args in after.true])
        patterns = (*before.unknown, *after.unknown) if after else before.unknown
        unknown = 0
        if patterns:
            seen = chain([action], mentions(before), mentions(after) if after else ())
            values = len({ANY, *self._compiled.constants, *(v for f in seen for v in f.args)})
            for signature, size in self._spread(patterns, values):
                sizes[signature] += size
                unknown += size
        return self._ceiling(frozenset(sizes.items())) + FACT * unknown

    def _spread(self, patterns: Iterable[Pattern], values: int) -> Iterator[tuple[Signature, int]]:
        doubts = self._compiled.doubts
        for name, args in patterns:
            if (name, args) == EVERYTHING:
                yield from ((each, values ** each[1]) for each in doubts)
            elif (name, len(args)) in doubts:
                yield (name, len(args)), values ** args.count(ANY)

    @cached_property
    def _singles(self) -> list["Costs"]:
        return [Costs(self._program, [rule]) for rule in self._rules]

    def _count(
        self, before: State, action: Fact, after: State | None
    ) -> tuple[int, dict[str, str]]:
        compiled, definitions = self._compiled, self._definitions
        now = compiled.before.part_of(before, action, before)
        then = compiled.after.part_of(after, action, before) if after else State()
        try:
            first, second = (
                Side(definitions, state.true, self._unknown(state, action, other))
                for state, other in ((now, then), (then, now))
            )
        except InputError as error:
            return 0, {rule.name: str(error) for rule in self._rules}
        accounts = [Account(definitions, rule, first, second) for rule in self._rules]
        for account in accounts:
            account.apply([action])
        in_view = {each: [*{*first.table(each), *second.table(each)}] for each in compiled.writes}
        if after is None:  # one rule's wildcard may meet what another adds
            for signature, facts in chain.from_iterable(account.added() for account in accounts):
                in_view[signature] += facts
        for account in accounts:
            account.clear(in_view)
        steps = first.steps + second.steps + sum(account.steps for account in accounts)
        return steps, {each.rule.name: each.stopped for each in accounts if each.stopped}

    def _unknown(self, state: State, action: Fact, other: State) -> list[Pattern]:
        return unknown_facts(self._compiled, state, (action, *mentions(other)), by_sort=True)
