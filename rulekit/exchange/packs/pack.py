"""A pack, and its file. A key that would be empty is left out, so older packs keep their digest."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rulekit.beliefs.beliefs import PERSON, Beliefs
from rulekit.beliefs.events import Adopted, Status
from rulekit.beliefs.intake import take_on_trust, take_program
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.trust import Source, source_of
from rulekit.documents import json_slip
from rulekit.errors import InputError
from rulekit.exchange.packs.definitions import problems
from rulekit.exchange.packs.records import Descent, Lineage, Record, Step, checked, without_blanks
from rulekit.files import StrPath, display_name, read_text, write_text
from rulekit.language.loader import load_rules, parse_rules
from rulekit.language.program import Program
from rulekit.language.typecheck import fully_declared
from rulekit.loop.seeking.experience import Experience
from rulekit.loop.seeking.sightings import Sightings

FORMAT = 1

_MAX_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Pack:
    """Rules with their definitions, policies, evidence and lineage, and where things were found."""

    origin: str
    program: Program
    records: Mapping[str, Record]
    sightings: Sightings = field(default_factory=Sightings)
    version: int = 1
    lineage: Lineage = field(default_factory=Lineage)

    @classmethod
    def from_ledger(cls, ledger: Beliefs | StrPath, origin: str | None = None) -> "Pack":
        """A ledger's committed rules. The origin is by default the name of its file."""
        if not isinstance(ledger, Beliefs):
            with Beliefs(ledger, learn=False, create=False) as beliefs:
                return cls.from_ledger(beliefs, origin or Path(ledger).name)
        knowledge, experience = ledger.store.knowledge, Experience()
        if knowledge.definitions.vocabulary.types:
            experience.catch_up(knowledge)
        return cls.of(origin or "a ledger", knowledge, experience.sightings)

    @classmethod
    def from_rules(cls, rules: Program | StrPath, origin: str | None = None) -> "Pack":
        """All the rules of a program or a rules file, with no evidence."""
        if not isinstance(rules, Program):
            return cls.from_rules(load_rules(rules), origin or Path(display_name(rules)).name)
        return cls(origin or "a rules file", rules, {r.name: Record(PERSON) for r in rules.rules})

    @classmethod
    def of(cls, origin: str, knowledge: Knowledge, sightings: Sightings) -> "Pack":
        program = fully_declared(knowledge.program(Status.COMMITTED))
        beliefs = [knowledge.beliefs[rule.name] for rule in program.rules]
        sources = dict.fromkeys(source_of(knowledge, belief) for belief in beliefs)
        lineage = Lineage(
            tuple(Step("imported", (source,)) for source in sources if source),
            {belief.name: Descent.of(knowledge, belief) for belief in beliefs},
        )
        records = {belief.name: Record.of(knowledge, belief) for belief in beliefs}
        return cls(origin, program, records, sightings, lineage=lineage)

    @classmethod
    def load(cls, path: StrPath) -> "Pack":
        """Raises `InputError` unless the file is a pack whose content is as it was written."""
        name, text = display_name(path), read_text(path, _MAX_CHARACTERS)
        try:
            content = json.loads(text)
            version = content["rulekit_pack"]
        except (ValueError, RecursionError, LookupError, TypeError) as error:
            cause = ""
            if isinstance(error, json.JSONDecodeError) and '"rulekit_pack"' in text:
                cause = f"; its JSON is broken at line {error.lineno}: {json_slip(error)}"
            raise InputError(f"{name}: this is not a rule pack{cause}") from None
        if type(version) is int and version > FORMAT:
            raise InputError(f"{name}: this pack has format {version}; upgrade rulekit to read it")
        if content.pop("digest", None) != _digest(content) or version != FORMAT:
            raise InputError(f"{name}: this pack was changed after it was written")
        try:
            return cls._from_json(content, name)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise InputError(f"{name}: this pack is damaged") from None

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the content, whatever the layout of the file."""
        return _digest(self._content())

    @property
    def source(self) -> Source:
        return Source(self.origin, self.digest)

    def to_json(self) -> dict[str, Any]:
        return self._content() | {"digest": self.digest}

    def save(self, path: StrPath) -> None:
        for problem in problems(self.program):
            raise InputError(f"{path}: these rules and definitions do not go together: {problem}")
        write_text(path, json.dumps(self.to_json(), indent=1, ensure_ascii=False) + "\n")

    def following(self, previous: "Pack") -> "Pack":
        """This pack as the next version of another, whose lineage it continues."""
        steps = (*previous.lineage.steps, Step("follows", (previous.source,)), *self.lineage.steps)
        lineage = replace(self.lineage, steps=tuple(dict.fromkeys(steps)))
        return replace(self, version=previous.version + 1, lineage=lineage)

    def in_words_of(self, world: Program, name: str) -> "Pack":
        """The pack with a world's definitions and policies. Its definitions must be among them."""
        known = {replace(item, description="") for item in (*world.vocabulary, *world.derivations)}
        for item in (*self.program.vocabulary, *self.program.derivations):
            if (bare := replace(item, description="")) not in known:
                line = str(bare).splitlines()[0].rstrip(" {")
                raise InputError(
                    f"{name}: this pack is for another world; this one has no `{line}`"
                )
        return replace(self, program=replace(world, rules=self.program.rules, goals=()))

    def adopt(
        self, knowledge: Knowledge, *, trust: bool = True, source: Source | None = None
    ) -> None:
        """Start a ledger from the pack. `source` is what it was before it was reworded."""
        source = source or self.source
        knowledge.add(Adopted(source.origin, source.digest, self.sightings.to_json()))
        if trust:
            authors = {name: record.author for name, record in self.records.items()}
            take_on_trust(knowledge, self.program, authors, str(source))
        else:
            take_program(knowledge, self.program, str(source), fitted=False)

    def _content(self) -> dict[str, Any]:
        program = self.program
        return {
            "rulekit_pack": FORMAT,
            "origin": self.origin,
            **({"version": self.version} if self.version > 1 else {}),
            "definitions": str(replace(program, rules=(), policies=())).splitlines(),
            "rules": [
                {"text": str(rule).splitlines(), **asdict(self.records[rule.name])}
                for rule in program.rules
            ],
            **without_blanks(
                policies=[str(policy).splitlines() for policy in program.policies],
                lineage=self.lineage.to_json(),
            ),
            "sightings": self.sightings.to_json(),
        }

    @classmethod
    def _from_json(cls, content: dict[str, Any], name: str) -> "Pack":
        rules = [rule.pop("text") for rule in content["rules"]]
        blocks = [content["definitions"], *rules, *content.get("policies", ())]
        program = parse_rules("\n".join(map("\n".join, blocks)), name)
        pairs = zip(program.rules, content["rules"], strict=True)
        sightings = Sightings.from_json(content["sightings"])
        counters = (sightings.looks, *sightings.finds.values())
        if not all(type(n) is int and 0 <= n < 2**63 for each in counters for n in each.values()):
            raise ValueError("a sighting is not a count")
        return cls(
            str(content["origin"]),
            program,
            {rule.name: checked(Record, record) for rule, record in pairs},
            sightings,
            int(content.get("version", 1)),
            Lineage.from_json(content.get("lineage", {})),
        )


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
