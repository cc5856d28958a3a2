"""Making one pack of several, and saying where they disagree."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, TypeVar

from rulekit.errors import InputError
from rulekit.exchange.packs.definitions import (
    Clash,
    Name,
    compare,
    definitions_of,
    items_of,
    name_of,
    names_in,
    problems,
    says_the_same,
    with_graver_marks,
)
from rulekit.exchange.packs.pack import Pack
from rulekit.exchange.packs.records import Descent, Lineage, Record, Step
from rulekit.language.contradictions import contradictions
from rulekit.language.lint import MAX_EFFORT
from rulekit.language.program import Item, Program
from rulekit.language.rules import Policy, Rule
from rulekit.language.subsumption import Effort
from rulekit.loop.seeking.sightings import Sightings

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Conflict:
    """A disagreement of one pack, counted from 1, with those before it. The texts are rule text."""

    kind: Literal["name", "contradiction", "definition"]
    pack: int
    message: str
    earlier: str
    later: str
    left_out: tuple[str, ...]
    """The rules and policies of that pack that the merged one therefore lacks."""


@dataclass(frozen=True, slots=True)
class Merge:
    """`pack` has the earlier side of every conflict. `shared` names what several packs had."""

    pack: Pack
    conflicts: tuple[Conflict, ...]
    shared: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"conflicts": list(map(asdict, self.conflicts)), "shared": list(self.shared)}


def merge_packs(*packs: Pack, origin: str | None = None) -> Merge:
    """Keep equivalent rules once, each with the strongest of its records and never their sum.

    A rule has the chance that goes with that record, and an action the graver of its marks.
    """
    if len(packs) < 2:
        raise InputError("a merge needs at least two packs")
    merger = _Merger(packs[0])
    for number, pack in enumerate(packs[1:], 2):
        merger.add(pack, number)
    dropped = (f"left out {n} of pack {c.pack}" for c in merger.conflicts for n in c.left_out)
    steps = _unique(step for pack in packs for step in pack.lineage.steps)
    step = Step("merged", _unique(pack.source for pack in packs), _unique(dropped))
    merged = Pack(
        origin or " + ".join(_unique(pack.origin for pack in packs)),
        merger.program,
        merger.records,
        _best_sightings(pack.sightings for pack in packs),
        max(pack.version for pack in packs) + 1,
        Lineage((*steps, step), merger.descents),
    )
    return Merge(merged, tuple(merger.conflicts), _unique(merger.shared))


class _Merger:
    def __init__(self, first: Pack) -> None:
        self.program = first.program
        self.records = dict(first.records)
        self.descents = {name: _descent(first, name) for name in first.records}
        self.conflicts: list[Conflict] = []
        self.shared: list[str] = []

    def add(self, pack: Pack, number: int) -> None:
        self.program = with_graver_marks(self.program, pack.program)
        earlier, later = self.program, pack.program
        claims: list[Rule | Policy] = [*later.policies, *later.rules]
        new, clashes = compare(earlier, later)
        for clash in (*clashes, *_half_derived(earlier, later)):
            spoilt = _depending_on(clash.name, later)
            lost = tuple(c.name for c in claims if not spoilt.isdisjoint(names_in(c)))
            claims = [claim for claim in claims if claim.name not in lost]
            new = [item for item in new if spoilt.isdisjoint(names_in(item))]
            message = f"the {clash.name[0]} `{clash.name[1]}` has two definitions"
            self.conflicts.append(
                Conflict("definition", number, message, clash.ours, clash.theirs, lost)
            )
        if found := self._extend(new):
            message = f"its vocabulary does not cover the earlier rules: {found}"
            lost = tuple(claim.name for claim in claims)
            self.conflicts.append(Conflict("definition", number, message, "", "", lost))
            return
        for claim in claims:
            self._add_claim(claim, earlier, pack, number)

    def _add_claim(self, claim: Rule | Policy, earlier: Program, pack: Pack, number: int) -> None:
        own: list[Rule | Policy] = [*self.program.policies, *self.program.rules]

        def refuse(kind: Any, message: str, other: object = "") -> None:
            conflict = Conflict(kind, number, message, str(other), str(claim), (claim.name,))
            self.conflicts.append(conflict)

        if twin := next((other for other in own if says_the_same(claim, other)), None):
            self.shared.append(twin.name)
            if isinstance(claim, Rule):
                self._join(twin.name, pack, claim)
        elif isinstance(claim, Rule) and (opposite := _opposite(claim, earlier)):
            refuse("contradiction", f"`{claim.name}` contradicts `{opposite.name}`", opposite)
        elif namesake := next((other for other in own if other.name == claim.name), None):
            refuse("name", f"`{claim.name}` has two different texts", namesake)
        elif found := self._extend([claim]):
            refuse("definition", f"`{claim.name}` does not fit the earlier packs: {found}")
        elif isinstance(claim, Rule):
            self.records[claim.name] = pack.records[claim.name]
            self.descents[claim.name] = _descent(pack, claim.name)

    def _extend(self, items: Sequence[Item]) -> str | None:
        """Add the items, or else say what is wrong with the program that they would make."""
        extended = Program.of([*items_of(self.program), *items])
        if found := problems(extended):
            return found[0]
        self.program = extended
        return None

    def _join(self, name: str, pack: Pack, twin: Rule) -> None:
        alias = twin.name
        if _strength(pack.records[alias]) > _strength(self.records[name]):
            own = self.program.rules
            rules = (replace(r, chance=twin.chance) if r.name == name else r for r in own)
            self.program = replace(self.program, rules=tuple(rules))
        ours, theirs = self.descents[name], _descent(pack, alias)
        both = (self.records[name], pack.records[alias])
        records = _unique((*both, *ours.other_records, *theirs.other_records))
        best = self.records[name] = max(records, key=_strength)
        self.descents[name] = Descent(
            _unique((*ours.versions, *theirs.versions)),
            _unique((*ours.predecessors, *theirs.predecessors)),
            _unique(n for n in (*ours.names, *theirs.names, alias) if n != name),
            _unique((*ours.packs, *theirs.packs)),
            tuple(record for record in records if record != best and record.supports),
        )


def _descent(pack: Pack, name: str) -> Descent:
    descent = pack.lineage.descent(name)
    return replace(descent, packs=(*descent.packs, pack.digest))


def _strength(record: Record) -> tuple[int, int]:
    return record.episodes, record.supports


def _opposite(rule: Rule, program: Program) -> Rule | None:
    for other in program.rules:
        if any(contradictions([other, rule], program.vocabulary, Effort(MAX_EFFORT))):
            return other
    return None


def _half_derived(earlier: Program, later: Program) -> Iterator[Clash]:
    """The predicates that one side derives and the other reads from the world."""
    ours, theirs = (
        {d.head.name: str(d) for d in reversed(program.derivations)} for program in (earlier, later)
    )
    shared = set(names_in(items_of(earlier))).intersection(names_in(items_of(later)))
    for name in sorted(ours.keys() ^ theirs.keys()):
        if ("predicate", name) in shared:
            observed = f"# `{name}` is observed"
            yield Clash(("predicate", name), ours.get(name, observed), theirs.get(name, observed))


def _depending_on(name: Name, program: Program) -> set[Name]:
    """The name, and all that the program defines in terms of it."""
    uses = [(name_of(item), set(names_in(item))) for item in definitions_of(program)]
    found = {name}
    while more := {defined for defined, used in uses if used & found} - found:
        found |= more
    return found


def _best_sightings(all_sightings: Iterable[Sightings]) -> Sightings:
    """For each kind of place, the tally of the pack that looked there most."""
    places: dict[str, Any] = {}
    for sightings in all_sightings:
        for place, seen in sightings.to_json().items():
            places[place] = max(places.get(place, seen), seen, key=lambda each: each["looks"])
    return Sightings.from_json(places)


def _unique(values: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(values))
