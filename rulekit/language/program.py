"""A whole rules file, with its imports merged in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from rulekit.language.blocks import Block
from rulekit.language.facts import Signature
from rulekit.language.rules import Derivation, Goal, Policy, Rule
from rulekit.language.vocabulary import Declaration, Type, Vocabulary

Item = Rule | Policy | Derivation | Goal | Type | Declaration


@dataclass(frozen=True, slots=True, eq=False)
class Program(Block):
    """Rules and policies, and the definitions that they use. `str()` gives a rules file."""

    rules: tuple[Rule, ...] = ()
    derivations: tuple[Derivation, ...] = ()
    goals: tuple[Goal, ...] = ()
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    policies: tuple[Policy, ...] = ()

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Program":
        items = list(items)
        declared = [item for item in items if isinstance(item, Declaration)]
        return cls(
            tuple(item for item in items if isinstance(item, Rule)),
            tuple(item for item in items if isinstance(item, Derivation)),
            tuple(item for item in items if isinstance(item, Goal)),
            Vocabulary(
                {item.name: item for item in items if isinstance(item, Type)},
                {item.name: item for item in declared if item.keyword == "fluent"},
                {item.name: item for item in declared if item.keyword == "action"},
            ),
            tuple(item for item in items if isinstance(item, Policy)),
        )

    @cached_property
    def derived(self) -> frozenset[Signature]:
        """The predicates with a `derive` block. A lone `_` among the unknown leaves these out."""
        return frozenset(derivation.head.signature for derivation in self.derivations)

    def _write(self) -> str:
        declarations = "\n".join(map(str, self.vocabulary))
        blocks = [declarations, *self.derivations, *self.goals, *self.policies, *self.rules]
        return "\n".join(f"{block}\n" for block in blocks if block)


def derivations_of(program: Program) -> list[Derivation]:
    """Those that are written, and those that the types imply."""
    return [*program.derivations, *program.vocabulary.implied()]
