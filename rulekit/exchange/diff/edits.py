"""Which item of one side is which of the other, and the pairs that are not the same."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rulekit.beliefs.events import Status
from rulekit.exchange.diff.covering import covers_all
from rulekit.exchange.diff.forms import form
from rulekit.exchange.diff.sides import Side
from rulekit.exchange.export.blocks import Block
from rulekit.language.facts import Signature
from rulekit.language.program import Item
from rulekit.language.rules import Atom, Chance, Derivation, Goal, Policy, Rule
from rulekit.language.vocabulary import Declaration, Type

_KINDS = ("type", "fluent", "action", "derive", "goal", "policy", "rule")
_RENAMABLE = ("goal", "policy", "rule")  # any other name is part of what the rules say


@dataclass(frozen=True, eq=False)
class Entry:
    """A rule, a policy, a goal, a declaration, or all the blocks of one derived predicate."""

    kind: str
    name: str
    items: tuple[Item, ...]
    status: Status | None = None

    @property
    def text(self) -> str:
        return "\n".join(map(str, self.items))

    @property
    def is_in_force(self) -> bool:
        return self.status in (None, Status.COMMITTED)

    @property
    def chance(self) -> Chance | None:
        return self.items[0].chance if isinstance(self.items[0], Rule) else None

    @cached_property
    def meaning(self) -> Hashable:
        """Entries with equal meanings say the same, chance aside."""
        name = None if self.kind in _RENAMABLE else self.name
        return self.kind, name, frozenset(map(_meaning, self.items))

    @cached_property
    def clauses(self) -> list[Rule]:
        """Its blocks as rules without `requires`. A declaration has none."""
        return [each for item in self.items if isinstance(item, Block) for each in clauses(item)]


@dataclass(frozen=True, eq=False)
class Edit:
    """An entry as it was and as it is. One of the two is missing if it was added or removed."""

    old: Entry | None
    new: Entry | None

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in (self.old, self.new) if entry]

    @property
    def kind(self) -> str:
        return self.entries[-1].kind

    @property
    def name(self) -> str:
        return self.entries[-1].name

    @cached_property
    def says_the_same(self) -> bool:
        """Whether both say the same, whatever their names, chances and statuses."""
        old, new = self.old, self.new
        if not (old and new):
            return False
        return old.meaning == new.meaning or (
            bool(old.clauses)
            and covers_all(old.clauses, new.clauses)
            and covers_all(new.clauses, old.clauses)
        )

    @property
    def changes_chance(self) -> bool:
        return bool(self.old and self.new and self.old.chance != self.new.chance)

    @property
    def changes_status(self) -> bool:
        """A rules file gives no status, and its rules count as committed."""
        return len({entry.status or Status.COMMITTED for entry in self.entries}) > 1

    @property
    def changes_name(self) -> bool:
        return self.entries[0].name != self.name


def edits(old: Side, new: Side) -> list[Edit]:
    """By kind, and then in the order of the new side, with what was removed first.

    A rule that is not committed is missed only by another ledger: files and packs never hold one.
    """
    are_ledgers = old.is_ledger and new.is_ledger
    found = [
        edit
        for edit in _paired(list(_entries(old)), list(_entries(new)))
        if not edit.says_the_same or edit.changes_name or edit.changes_chance or edit.changes_status
        if are_ledgers or any(entry.is_in_force for entry in edit.entries)
    ]
    return sorted(found, key=lambda edit: _KINDS.index(edit.kind))


def clauses(block: Block) -> tuple[Rule, ...]:
    """Rules without `requires` that apply exactly where the block does."""
    match block:
        case Rule():
            return block.clauses()
        case Policy():
            return (block.as_rule(),)
        case Derivation():
            return (Rule("", block.head, block.conditions),)
        case Goal():
            return (Rule("", Atom("goal"), block.conditions),)


def _entries(side: Side) -> Iterator[Entry]:
    program = side.program
    for item in program.vocabulary:
        yield Entry("type" if isinstance(item, Type) else item.keyword, item.name, (item,))
    blocks: dict[Signature, list[Derivation]] = defaultdict(list)
    for derivation in program.derivations:
        blocks[derivation.head.signature].append(derivation)
    for (name, arity), each in blocks.items():
        yield Entry("derive", f"{name}/{arity}", tuple(each))
    yield from (Entry("goal", goal.name, (goal,)) for goal in program.goals)
    yield from (Entry("policy", policy.name, (policy,)) for policy in program.policies)
    for rule in (*program.rules, *side.idle):
        yield Entry("rule", rule.name, (rule,), side.statuses.get(rule.name))


def _meaning(item: Item) -> Hashable:
    match item:
        case Type():
            return item.parent or "any", frozenset(item.members)
        case Declaration():
            return replace(item, description="")
        case _:
            return form(item)


_LIKENESSES: Sequence[Callable[[Entry], Hashable]] = (
    lambda entry: (entry.name, entry.meaning),
    lambda entry: (entry.meaning, entry.is_in_force),
    lambda entry: entry.meaning,
    lambda entry: (entry.kind, entry.name),
)


def _paired(olds: list[Entry], news: list[Entry]) -> list[Edit]:
    """What a rule says comes before its name, since two ledgers may number their rules apart."""
    partners: dict[Entry, Entry] = {}
    for likeness in _LIKENESSES:
        waiting = defaultdict(list)
        for entry in reversed(olds):
            waiting[likeness(entry)].append(entry)
        for entry in news:
            if entry not in partners and (alike := waiting[likeness(entry)]):
                partners[entry] = alike.pop()
        taken = set(partners.values())
        olds = [entry for entry in olds if entry not in taken]
    return [*(Edit(e, None) for e in olds), *(Edit(partners.get(e), e) for e in news)]
