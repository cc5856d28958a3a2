"""Packs: what an agent has learned, in a file from which another run can start."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Adopted, Status
from rulekit.beliefs.intake import take_on_trust
from rulekit.beliefs.knowledge import Knowledge
from rulekit.errors import InputError
from rulekit.files import StrPath, read_text, write_text
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program
from rulekit.loop.seeking.sightings import Sightings

FORMAT = 1

_MAX_CHARACTERS = 20_000_000


@dataclass(frozen=True, slots=True)
class Record:
    """What stood behind a rule where it was learned."""

    author: str
    version: int
    supports: int
    episodes: int
    counterexamples: int
    committed_in: str | int | None
    """The episode in which it last passed the gate."""

    @classmethod
    def of(cls, knowledge: Knowledge, belief: Belief) -> "Record":
        supports, at = belief.evidence.supports, belief.last_commit
        return cls(
            belief.author,
            len(belief.versions),
            len(supports),
            len({support.trial for support in supports}),
            len(belief.refutations),
            knowledge.transitions[at].episode if at >= 0 else None,
        )


@dataclass(frozen=True)
class Pack:
    """Committed rules with their definitions and records, and where things were found."""

    origin: str
    program: Program
    records: Mapping[str, Record]
    sightings: Sightings

    @classmethod
    def of(cls, origin: str, knowledge: Knowledge, sightings: Sightings) -> "Pack":
        program = knowledge.program(Status.COMMITTED)
        records = {r.name: Record.of(knowledge, knowledge.beliefs[r.name]) for r in program.rules}
        return cls(origin, program, records, sightings)

    @classmethod
    def load(cls, path: StrPath) -> "Pack":
        """Raises `InputError` unless the file is a pack, just as it was written."""
        try:
            content = json.loads(read_text(path, _MAX_CHARACTERS))
            version = content["rulekit_pack"]
        except (ValueError, RecursionError, LookupError, TypeError):
            raise InputError(f"{path}: this is not a rule pack") from None
        if type(version) is int and version > FORMAT:
            raise InputError(f"{path}: this pack has format {version}; upgrade rulekit to read it")
        if content.pop("digest", None) != _digest(content) or version != FORMAT:
            raise InputError(f"{path}: this pack was changed after it was written")
        try:
            return cls._from_json(content, str(path))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError(f"{path}: this pack is damaged") from None

    @property
    def digest(self) -> str:
        return _digest(self._to_json())

    def save(self, path: StrPath) -> None:
        content = self._to_json() | {"digest": self.digest}
        write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")

    def in_words_of(self, world: Program, name: str) -> "Pack":
        """The pack with a world's definitions. Its own must be among them."""
        known = {replace(item, description="") for item in (*world.vocabulary, *world.derivations)}
        for item in (*self.program.vocabulary, *self.program.derivations):
            if (bare := replace(item, description="")) not in known:
                line = str(bare).splitlines()[0].rstrip(" {")
                raise InputError(
                    f"{name}: this pack is for another world; this one has no `{line}`"
                )
        return replace(self, program=replace(world, rules=self.program.rules, goals=()))

    def adopt(self, knowledge: Knowledge) -> None:
        """Start a ledger from the pack."""
        knowledge.add(Adopted(self.origin, self.digest, self.sightings.to_json()))
        authors = {name: record.author for name, record in self.records.items()}
        take_on_trust(knowledge, self.program, authors, f"a pack ({self.origin})")

    def _to_json(self) -> dict[str, Any]:
        return {
            "rulekit_pack": FORMAT,
            "origin": self.origin,
            "definitions": str(replace(self.program, rules=())).splitlines(),
            "rules": [
                {"text": str(rule).splitlines(), **asdict(self.records[rule.name])}
                for rule in self.program.rules
            ],
            "sightings": self.sightings.to_json(),
        }

    @classmethod
    def _from_json(cls, content: dict[str, Any], name: str) -> "Pack":
        lines = [*content["definitions"], *(x for r in content["rules"] for x in r.pop("text"))]
        program = parse_rules("\n".join(lines), name)
        pairs = zip(program.rules, content["rules"], strict=True)
        records = {rule.name: Record(**record) for rule, record in pairs}
        return cls(content["origin"], program, records, Sightings.from_json(content["sightings"]))


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
