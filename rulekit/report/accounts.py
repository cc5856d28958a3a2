"""One rule's part in one situation: what the rule was at the time, and whether it applied."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from rulekit.beliefs.events import Status
from rulekit.beliefs.hindsight import Stage
from rulekit.engine.prediction import Case
from rulekit.errors import InputError
from rulekit.language.conditions import join
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import Fact, excerpt
from rulekit.language.program import Program
from rulekit.language.rules import Policy, Rule, Variable
from rulekit.language.subsumption import substitute_effect, substitute_shift
from rulekit.language.words import count, printable
from rulekit.report.archive import Archive
from rulekit.report.checks import Application, binding_text
from rulekit.report.obstacles import explain
from rulekit.report.prose import section

_NAMED = 10  # rules in a hint
_NO_APPLICATION: dict[str, Any] = {
    "applies": None,
    "reason": None,
    "bindings": [],
    "binding": None,
    "checks": [],
}


@dataclass(frozen=True)
class Account:
    """`then` and `now` are None for a policy or a file's rule, and `then` for a rule yet to come.

    `block` is None for a name that only a log knows, and `case` where it is not on record.
    """

    name: str
    block: Rule | Policy | None
    definitions: Program
    case: Case | None
    then: Stage | None = None
    now: Stage | None = None

    @cached_property
    def application(self) -> Application | None:
        if self.block is None or self.case is None:
            return None
        return explain(self.block, self.definitions, *self.case)

    @property
    def applies(self) -> bool:
        return bool(self.application and self.application.applies)

    @property
    def has_authority(self) -> bool:
        if self.now is None:
            return self.block is not None
        return self.then is not None and self.then.status is Status.COMMITTED

    @property
    def claim(self) -> str | None:
        """What a rule that applies says will happen, under its first binding."""
        if not (self.application and self.application.bindings and isinstance(self.block, Rule)):
            return None
        clause = self.application.clause
        values = {Variable(name): value for name, value in self.application.bindings[0]}
        effects = (substitute_effect(effect, values) for effect in clause.effects)
        shifts = (substitute_shift(shift, values) for shift in clause.shifts)
        return join(filter(None, (*effects, *shifts, clause.outcome_text)))

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": "policy" if isinstance(self.block, Policy) else "rule",
            "text": self.block and str(self.block),
            "then": stage_json(self.then),
            "now": stage_json(self.now),
            "authority": self.has_authority,
            "claim": self.claim,
        } | (self.application.to_json() if self.application else _NO_APPLICATION)

    def heading(self) -> str:
        """Its name, and what it was then and is now."""
        name, then, now = printable(self.name), _stage_text(self.then), _stage_text(self.now)
        if now:
            standing = now if then == now else f"{then or 'not there yet'}; now {now}"
        elif isinstance(self.block, Rule):
            return name
        else:
            standing = "a policy" if self.block else "not in the ledger"
        return f"{name} ({standing})"

    def text(self, *, full: bool = False) -> str:
        """The conditions are listed where it applies, or in `full`."""
        if not (found := self.application):
            return self.heading()
        lines = [self.values(), *found.lines(full=full)] if full or found.applies else []
        return section(f"{self.heading()} {self.finding()}", filter(None, lines))

    def finding(self, to: str = "") -> str:
        """A predicate: what it says of the action, or why it does not apply `to` that."""
        found = self.application
        assert found
        if not found.applies:
            return f"{'might' if found.applies is None else 'does not'} apply{to}: {found}"
        said = f"says `{self.claim}`" if self.claim else "forbids it"
        is_rare = isinstance(self.block, Rule) and not self.block.is_likely
        return f"applies{to}, and {said}" + ", but too seldom for a prediction" * is_rare

    def values(self) -> str:
        """The binding under which its conditions are shown, if it has variables."""
        found = self.application
        if not (found and found.attempt and found.attempt.binding):
            return ""
        others = f" (and {count(len(found.bindings) - 1, 'other binding')})"
        return f"with {binding_text(found.attempt.binding)}" + others * (len(found.bindings) > 1)


@dataclass(frozen=True)
class Roster:
    """The rules and policies of a file, or of a ledger at some moment.

    `program` has those with authority, and `latest` what has it now. In a file, all have.
    """

    program: Program
    latest: Program
    then: Mapping[str, Stage] = field(default_factory=dict)
    now: Mapping[str, Stage] = field(default_factory=dict)

    @classmethod
    def of(cls, program: Program) -> Self:
        return cls(program, program)

    @classmethod
    def at(cls, archive: Archive, moment: int) -> Self:
        hindsight, latest = archive.hindsight, archive.knowledge.program(Status.COMMITTED)
        program = latest if moment == archive.now else hindsight.program(moment)
        return cls(program, latest, hindsight.rules(moment), hindsight.rules(archive.now))

    @cached_property
    def blocks(self) -> dict[str, Rule | Policy]:
        """All that existed, by name."""
        rules = (stage.rule for stage in self.then.values()) if self.now else self.program.rules
        blocks: list[Rule | Policy] = [*self.program.policies, *rules]
        return {block.name: block for block in blocks}

    def account(self, name: str, case: Case | None) -> Account:
        """A rule that did not exist yet is read as it is now."""
        then, now = self.then.get(name), self.now.get(name)
        if now and not then:
            return Account(name, now.rule, self.latest, case, then, now)
        return Account(name, self.blocks.get(name), self.program, case, then, now)

    def require(self, name: str) -> None:
        """Raises `InputError`, with a hint, unless a user's name is that of a rule or policy."""
        if name in (names := list(dict.fromkeys((*self.now, *self.blocks)))):
            return
        if any(policy.name == name for policy in self.latest.policies):
            raise InputError(f"the policy `{name}` was not in force at that step")
        some = ", ".join(names[:_NAMED]) + ", ..." * (len(names) > _NAMED)
        hint = did_you_mean(name, names, f"it has {some or 'none'}")
        holder = "the ledger" if self.now else "the file"
        raise InputError(f"{holder} has no rule called {excerpt(name)}; {hint}")

    def about(self, action: Fact) -> Iterator[str]:
        """The names of the rules for an action, less those that were retired by then."""
        for name, block in self.blocks.items():
            is_retired = name in self.then and self.then[name].status is Status.RETIRED
            is_about = block.action.signature == action.signature
            if isinstance(block, Rule) and is_about and not is_retired:
                yield name

    def orders(self, case: Case) -> list[Account]:
        """Of the policies for an action. One may have the name of a rule."""
        about = (p for p in self.program.policies if p.action.signature == case[1].signature)
        return [Account(policy.name, policy, self.program, case) for policy in about]


def stage_json(stage: Stage | None) -> dict[str, Any] | None:
    return None if stage is None else {"version": stage.version, "status": stage.status.value}


def _stage_text(stage: Stage | None) -> str:
    return "" if stage is None else f"version {stage.version}, {stage.status}"
