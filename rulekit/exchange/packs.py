"""Packs: what an agent has learned, in a file from which another run can start."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Status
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
        if version != FORMAT:
            raise InputError(f"{path}: this pack has format {version}; upgrade rulekit to read it")
        if content.pop("digest", None) != _digest(content):
            raise InputError(f"{path}: this pack was changed after it was written")
        try:
            return cls._from_json(content, str(path))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError(f"{path}: this pack is damaged") from None

    def save(self, path: StrPath) -> None:
        definitions = Program((), self.program.derivations, (), self.program.vocabulary)
        content = {
            "rulekit_pack": FORMAT,
            "origin": self.origin,
            "definitions": str(definitions).splitlines(),
            "rules": [
                {"text": str(rule).splitlines(), **asdict(self.records[rule.name])}
                for rule in self.program.rules
            ],
            "sightings": {
                place: {"looks": looks, "finds": dict(sorted(self._finds(place).items()))}
                for place, looks in sorted(self.sightings.looks.items())
            },
        }
        text = json.dumps(content | {"digest": _digest(content)}, indent=1, ensure_ascii=False)
        write_text(path, text + "\n")

    def _finds(self, place: str) -> Mapping[str, int]:
        return self.sightings.finds.get(place, {})

    @classmethod
    def _from_json(cls, content: dict[str, Any], name: str) -> "Pack":
        lines = [*content["definitions"], *(x for r in content["rules"] for x in r.pop("text"))]
        program = parse_rules("\n".join(lines), name)
        records = zip(program.rules, content["rules"], strict=True)
        places = content["sightings"]
        sightings = Sightings(
            Counter({place: seen["looks"] for place, seen in places.items()}),
            {place: Counter(seen["finds"]) for place, seen in places.items()},
        )
        return cls(content["origin"], program, {r.name: Record(**x) for r, x in records}, sightings)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
