"""The conditions that a rule about a request may have.

`truth` is None where the state does not reach far enough to say. It only guides the search:
clingo judges the rule that `conditions` writes.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice, product

from rulekit.engine.requests.paths import DATE, Path, Request, Wording
from rulekit.language.facts import ANY, Fact, Pattern, Value
from rulekit.language.history import SUCCEEDED, SUCCEEDED_BEFORE
from rulekit.language.rules import Atom, Comparison, Literal, Not, Unless, compare

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PARTICULAR = re.compile(r"\d|\w[./@]\w")
_MAX_TRIED, _MAX_OF_A_FAMILY = 100_000, 1_000  # the nearest paths come first


@dataclass(frozen=True, slots=True)
class Is:
    """`status(Order, delivered)`, or that the status is anything else."""

    path: Path
    value: Value
    relation: str = "="

    @property
    def size(self) -> int:
        return len(self.path.steps)

    def truth(self, request: Request) -> bool | None:
        return _any(compare(self.relation, v, self.value) for v in request.values(self.path))

    def condition(self, wording: Wording) -> Literal:
        if self.relation == "=":
            return Atom(self.path.steps[-1].name, (*wording.start(self.path), self.value))
        return Comparison(self.relation, (wording.term(self.path), self.value))


@dataclass(frozen=True, slots=True)
class Has:
    """That an optional field is there, or is not."""

    path: Path
    wanted: bool

    @property
    def size(self) -> int:
        return len(self.path.steps)

    def truth(self, request: Request) -> bool | None:
        name, key, _ = self.path.steps[-1]
        owners = {trail[-2] for trail in request.trails.get(self.path, ())}
        return _any(
            (owner in owners) == self.wanted
            for owner in request.values(self.path.parent)
            if owner in owners or not request.state.is_open(Pattern(name, (owner, *key, ANY)))
        )

    def condition(self, wording: Wording) -> Literal:
        atom = Atom(self.path.steps[-1].name, (*wording.start(self.path), ANY))
        return atom if self.wanted else Not(atom)


@dataclass(frozen=True, slots=True)
class Compares:
    """`Amount > Balance`, `Date < Today`, `Origin = Destination`."""

    left: Path
    relation: str
    right: Path

    @property
    def size(self) -> int:
        return _size(self.left, self.right)

    def truth(self, request: Request) -> bool | None:
        return _any(compare(self.relation, *pair) for pair in request.pairs(self.left, self.right))

    def condition(self, wording: Wording) -> Literal:
        return Comparison(self.relation, (wording.term(self.left), wording.term(self.right)))


@dataclass(frozen=True, slots=True)
class Unlisted:
    """`not cards(User, Card)`: a value is missing from a listing that is complete."""

    member: Path
    listing: Path

    @property
    def size(self) -> int:
        return _size(self.member, self.listing)

    def truth(self, request: Request) -> bool | None:
        name, key, _ = self.listing.steps[-1]
        pairs = request.pairs(self.listing.parent, self.member)
        truths = (request.state.truth(Fact(name, (owner, *key, value))) for owner, value in pairs)
        return _any(not truth for truth in truths if truth is not None)

    def condition(self, wording: Wording) -> Literal:
        member = wording.term(self.member)
        return Not(Atom(self.listing.steps[-1].name, (*wording.start(self.listing), member)))


@dataclass(frozen=True, slots=True)
class Unmatched:
    """`unless files(Folder, F), name(F, Name)`: no object of a complete listing has a value."""

    member: Path
    field: Path

    @property
    def size(self) -> int:
        return _size(self.member, self.field)

    def truth(self, request: Request) -> bool | None:
        pairs = request.pairs(self.field.parent.parent, self.member)
        truths = (self._is_listed(request, owner, value) for owner, value in pairs)
        return _any(not truth for truth in truths if truth is not None)

    def condition(self, wording: Wording) -> Unless:
        listing, field = self.field.steps[-2:]
        member, start = wording.term(self.member), wording.start(self.field.parent)
        each = wording.variable(listing.name)
        return Unless(
            (Atom(listing.name, (*start, each)), Atom(field.name, (each, *field.key, member)))
        )

    def _is_listed(self, request: Request, owner: Value, value: Value) -> bool | None:
        listing, field = self.field.steps[-2:]
        objects = Pattern(listing.name, (owner, *listing.key, ANY))
        truths = {
            request.state.truth(Fact(field.name, (fact.args[-1], *field.key, value)))
            for fact in filter(objects.overlaps, request.about.get(owner, ()))
        }
        return True in truths or (
            None if None in truths or request.state.is_open(objects) else False
        )


@dataclass(frozen=True, slots=True)
class Did:
    """A fact of the history, such as `succeeded(log_in)` or `not succeeded(verify, User)`."""

    fact: Fact
    wanted: bool
    about: Path | None = None

    @property
    def size(self) -> int:
        return 1 + (len(self.about.steps) if self.about else 0)

    def truth(self, request: Request) -> bool | None:
        name, args = self.fact
        ends = [(value,) for value in request.values(self.about)] if self.about else [()]
        truths = (request.state.truth(Fact(name, (*args, *end))) for end in ends)
        return _any(truth == self.wanted for truth in truths if truth is not None)

    def condition(self, wording: Wording) -> Literal:
        end = (wording.term(self.about),) if self.about else ()
        atom = Atom(self.fact.name, (*self.fact.args, *end))
        return atom if self.wanted else Not(atom)


Feature = Is | Has | Compares | Unlisted | Unmatched | Did


def features_of(
    seed: Request, alike: Sequence[Request], others: Sequence[Request]
) -> list[Feature]:
    """What holds of the seed, and might set it and those `alike` apart from the `others`."""
    paths = [path for path in seed.trails if path.ends_in_a_field]
    given = list(filter(seed.is_given, paths))
    families = (
        _values(seed, [path for path in paths if path != DATE], alike, others),
        _presence(seed, given, others),
        _orderings(seed, given, paths),
        _matches(seed, given, others),
        _history(seed, given, others),
    )
    found: list[Feature] = []
    for family in families:
        distinct = dict.fromkeys(islice(family, _MAX_TRIED))
        found += islice((feature for feature in distinct if feature.truth(seed)), _MAX_OF_A_FAMILY)
    return list(dict.fromkeys(found))


def is_word(request: Request, value: Value) -> bool:
    """Whether a rule may name a value. Ids, dates, amounts, files and things pick out one case."""
    if not isinstance(value, str):
        return value == 0
    return value not in request.about and not _PARTICULAR.search(value)


def _values(
    seed: Request, paths: Sequence[Path], alike: Sequence[Request], others: Sequence[Request]
) -> Iterator[Feature]:
    elsewhere = [each for each in alike if each.transition.trial != seed.transition.trial]
    for path in paths:
        recurring = {value for request in elsewhere for value in request.values(path)}
        own = (value for value in seed.values(path) if value in recurring)
        yield from (Is(path, value) for value in own if is_word(seed, value))
        usual = Counter(
            v for request in others for v in request.values(path) if is_word(request, v)
        )
        yield from (Is(path, value, "!=") for value, _ in usual.most_common(1))


def _presence(seed: Request, given: Sequence[Path], others: Sequence[Request]) -> Iterator[Feature]:
    yield from (Has(path, True) for path in given)
    for request in others:
        absent = (
            path for path in request.trails if path.ends_in_a_field and path not in seed.trails
        )
        yield from (Has(path, False) for path in absent if path != DATE)


def _orderings(seed: Request, given: Sequence[Path], paths: Sequence[Path]) -> Iterator[Feature]:
    """An argument against any number or date, and any date against today's."""
    sorts = {path: _sort(seed.values(path)[0]) for path in paths}
    known = [path for path in paths if path not in given]
    pairs = chain(
        combinations(given, 2), product(given, known), product(known, sorts.keys() & {DATE})
    )
    for left, right in pairs:
        if left != right and sorts[left] == sorts[right] != "text":
            yield from (Compares(left, relation, right) for relation in ("<", ">", "<=", ">="))


def _matches(seed: Request, given: Sequence[Path], others: Sequence[Request]) -> Iterator[Feature]:
    """An argument that equals another value, or that is missing from where it is usually found."""
    yield from (Compares(left, "=", right) for left, right in _coincidences(seed, given))
    yield from (Compares(left, "!=", right) for left, right in _namesakes(seed))
    for request in others:
        for member, place in _coincidences(request, given):
            yield Unlisted(member, place)
            if place.parent.ends_in_a_field and len(request.trails[place.parent]) > 1:
                yield Unmatched(member, place)


def _namesakes(request: Request) -> Iterator[tuple[Path, Path]]:
    """One field of the things that two arguments name, such as the currency of two accounts."""
    paths = (path for path in request.trails if path.root is None and len(path.steps) == 2)
    fields = [path for path in paths if path.ends_in_a_field and not request.is_given(path)]
    return (pair for pair in combinations(fields, 2) if pair[0].steps[1] == pair[1].steps[1])


def _coincidences(request: Request, given: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    for path in given:
        for value in request.values(path):
            yield from ((path, other) for other in request.paths_to[value] if other != path)


def _history(seed: Request, given: Sequence[Path], others: Sequence[Request]) -> Iterator[Feature]:
    yield Did(SUCCEEDED_BEFORE, True)
    for request, wanted in product((seed, *others), (True, False)):
        for tool, *ids in request.successes:
            paths: Sequence[Path | None] = (
                [p for p in request.paths_to[ids[0]] if p in given] if ids else [None]
            )
            yield from (Did(Fact(SUCCEEDED, (tool,)), wanted, path) for path in paths)


def _sort(value: Value) -> str:
    if not isinstance(value, str):
        return "number"
    return "date" if _ISO_DATE.match(value) else "text"


def _size(one: Path, other: Path) -> int:
    return len(one.steps) + len(other.steps) - one.shared_with(other)


def _any(truths: Iterable[bool]) -> bool | None:
    return max(truths, default=None)
