"""What a pack says about its rules and about itself: evidence and lineage."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.trust import Source, source_of

_Plain = TypeVar("_Plain", "Record", "Source")


@dataclass(frozen=True, slots=True)
class Record:
    """What stood behind a rule in one ledger. Evidence from any other is no part of it."""

    author: str
    version: int = 1
    supports: int = 0
    episodes: int = 0
    counterexamples: int = 0
    committed_in: str | int | None = None
    """The episode in which it last passed the gate."""

    @classmethod
    def of(cls, knowledge: Knowledge, belief: Belief) -> "Record":
        supports, at = belief.evidence.supports, belief.last_commit
        return cls(
            "a pack" if Source.named_in(belief.author) else belief.author,
            len(belief.versions),
            len(supports),
            len({support.trial for support in supports}),
            len(belief.refutations),
            knowledge.transitions[at].episode if at >= 0 else None,
        )


@dataclass(frozen=True, slots=True)
class Descent:
    """How a rule came to be. Its texts are in the words of their time."""

    versions: tuple[str, ...] = ()
    """What it said before each narrowing, oldest first."""
    predecessors: tuple[str, ...] = ()
    """The retired rules whose place it took."""
    names: tuple[str, ...] = ()
    """What else it has been called."""
    packs: tuple[str, ...] = ()
    """The digests of the packs that it came through."""
    other_records: tuple[Record, ...] = ()
    """Its evidence in packs that were merged. They may overlap, so they are never added up."""

    @classmethod
    def of(cls, knowledge: Knowledge, belief: Belief) -> "Descent":
        source = source_of(knowledge, belief)
        return cls(
            tuple(map(str, belief.versions[:-1])),
            tuple(str(knowledge.beliefs[name].rule) for name in belief.predecessors),
            packs=(source.digest,) if source else (),
        )

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Descent":
        return cls(
            tuple(map("\n".join, content.get("versions", ()))),
            tuple(map("\n".join, content.get("predecessors", ()))),
            tuple(map(str, content.get("names", ()))),
            tuple(map(str, content.get("packs", ()))),
            tuple(checked(Record, record) for record in content.get("other_records", ())),
        )

    def to_json(self) -> dict[str, Any]:
        return without_blanks(
            versions=[text.splitlines() for text in self.versions],
            predecessors=[text.splitlines() for text in self.predecessors],
            names=list(self.names),
            packs=list(self.packs),
            other_records=list(map(asdict, self.other_records)),
        )


@dataclass(frozen=True, slots=True)
class Step:
    """Something that made a pack out of others: `imported`, `follows`, `renamed` or `merged`."""

    kind: str
    packs: tuple[Source, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Step":
        packs = tuple(checked(Source, source) for source in content.get("packs", ()))
        if content["kind"] == "":
            raise ValueError("a step has no kind")
        return cls(str(content["kind"]), packs, tuple(map(str, content.get("notes", ()))))

    def to_json(self) -> dict[str, Any]:
        packs = list(map(asdict, self.packs))
        return without_blanks(kind=self.kind, packs=packs, notes=list(self.notes))


@dataclass(frozen=True)
class Lineage:
    """The steps that led to a pack, oldest first, and the descent of each rule that has one."""

    steps: tuple[Step, ...] = ()
    rules: dict[str, Descent] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", {n: d for n, d in self.rules.items() if d != Descent()})

    def descent(self, name: str) -> Descent:
        return self.rules.get(name, Descent())

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Lineage":
        rules = {name: Descent.from_json(d) for name, d in content.get("rules", {}).items()}
        return cls(tuple(map(Step.from_json, content.get("steps", ()))), rules)

    def to_json(self) -> dict[str, Any]:
        return without_blanks(
            steps=[step.to_json() for step in self.steps],
            rules={name: descent.to_json() for name, descent in self.rules.items()},
        )


def checked(kind: type[_Plain], content: dict[str, Any]) -> _Plain:
    """Build a flat record from JSON. Raises `TypeError` if a value has the wrong type."""
    types: dict[str, Any] = {each.name: each.type for each in fields(kind)}
    if not all(isinstance(content[name], wanted) for name, wanted in types.items()):
        raise TypeError(content)
    return kind(**content)


def without_blanks(**content: Any) -> dict[str, Any]:
    return {key: value for key, value in content.items() if value}
