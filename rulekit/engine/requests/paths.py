"""What can be reached from a request: its arguments, what is known of those, and so on."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice, product, takewhile
from operator import eq
from typing import NamedTuple

from rulekit.language.facts import Fact, Value, all_about
from rulekit.language.history import SUCCEEDED, TODAY
from rulekit.language.rules import Atom, Term, Variable
from rulekit.language.states import Transition

CALL = Variable("Call")

_MAX_STEPS = 3
_MAX_TRAILS = 2_000
_MAX_PAIRS = 10_000


class Step(NamedTuple):
    """From `X` to `Y` by `name(X, Y)` or, with a key, by `name(X, key, Y)`.

    A step `back` goes by `name(Y, X)`, from a name to the thing that has it.
    """

    name: str
    key: tuple[Value, ...] = ()
    back: bool = False


class Path(NamedTuple):
    """Steps from the request, or from a `root` that is named outright."""

    steps: tuple[Step, ...] = ()
    root: Value | None = None

    def then(self, step: Step) -> "Path":
        return Path((*self.steps, step), self.root)

    @property
    def parent(self) -> "Path":
        return Path(self.steps[:-1], self.root)

    @property
    def ends_in_a_field(self) -> bool:
        return bool(self.steps) and not self.steps[-1].back

    def shared_with(self, other: "Path") -> int:
        """How many steps the two have in common. They take those through the same values."""
        same = takewhile(bool, map(eq, self.steps, other.steps))
        return sum(same) if self.root == other.root else 0


DATE = Path((Step(TODAY),), root=TODAY)
"""Leads to the date. Its fact has no subject, so the root is only a placeholder."""

Trail = tuple[Value, ...]
"""The values along a path, its start included."""


def is_request(transition: Transition) -> bool:
    """Whether the action's one argument stands for a record that the state lists in full."""
    args = transition.action.args
    return len(args) == 1 and all_about(args[0]) in transition.before.complete


class Request:
    """A transition, with each way along each path in the state before it."""

    def __init__(self, transition: Transition) -> None:
        self.transition, self.state = transition, transition.before
        self.about: dict[Value, list[Fact]] = defaultdict(list)
        for fact in self.state.true:
            if fact.args:
                self.about[fact.args[0]].append(fact)
        successes = sorted((f.args for f in self.state.true if f.name == SUCCEEDED), key=repr)
        self.trails: dict[Path, list[Trail]] = {}
        self.paths_to: dict[Value, list[Path]] = defaultdict(list)
        for path, trail in self._walk([args for args in successes if len(args) == 1]):
            self.trails.setdefault(path, []).append(trail)
            if path.ends_in_a_field:
                self.paths_to[trail[-1]].append(path)
        # A long episode has worked on many things that have nothing to do with this request.
        self.successes = [args for args in successes if all(v in self.paths_to for v in args[1:])]

    def values(self, path: Path) -> list[Value]:
        return [trail[-1] for trail in self.trails.get(path, ())]

    def pairs(self, one: Path, other: Path) -> Iterator[tuple[Value, Value]]:
        """The ends of two paths, under each binding of both."""
        shared = one.shared_with(other)
        trails = product(self.trails.get(one, ()), self.trails.get(other, ()))
        for a, b in islice(trails, _MAX_PAIRS):
            if a[1 : shared + 1] == b[1 : shared + 1]:
                yield a[-1], b[-1]

    def is_given(self, path: Path) -> bool:
        """Whether a path stays within the request itself."""
        trail = self.trails[path][0]
        return path.root is None and all(all_about(v) in self.state.complete for v in trail[:-1])

    def _walk(self, tools: list[Trail]) -> list[tuple[Path, Trail]]:
        """Breadth first. A tool that takes no argument is the subject of its own result."""
        found = [(Path(), self.transition.action.args)]
        found += ((Path(root=args[0]), args) for args in tools)
        found += self._named()
        for path, trail in found:  # it grows as it is walked
            if len(found) < _MAX_TRAILS and len(path.steps) < _MAX_STEPS:
                for name, args in sorted(self.about.get(trail[-1], ()), key=repr)[:_MAX_TRAILS]:
                    if len(args) in (2, 3) and name != SUCCEEDED:
                        found.append((path.then(Step(name, args[1:-1])), (*trail, args[-1])))
        return found + [
            (DATE, (TODAY, *f.args)) for f in self.state.true if f.signature == (TODAY, 1)
        ]

    def _named(self) -> Iterator[tuple[Path, Trail]]:
        """To the one thing that has an argument in a field of its name, as a listed file has."""
        [call] = self.transition.action.args
        for argument, args in sorted(self.about.get(call, ()), key=repr):
            if len(args) != 2 or args[1] in self.about:
                continue
            holders = [
                (name, other[0])
                for name, other in self.state.true
                if other[1:] == args[1:]
                and other[0] != call
                and f"_{argument}".endswith(f"_{name}")
            ]
            for name, holder in holders if len(holders) == 1 else ():
                yield Path((Step(argument), Step(name, back=True))), (*args, holder)


request_of = lru_cache(maxsize=1024)(Request)


class Wording:
    """The facts that say some paths, with a variable named after each field."""

    def __init__(self) -> None:
        self.atoms: list[Atom] = []
        self._terms: dict[Path, Term] = {Path(): CALL}
        self._taken = {CALL}

    def term(self, path: Path) -> Term:
        if not path.steps and path.root is not None:
            return path.root
        if path not in self._terms:
            start, step = self.start(path), path.steps[-1]
            end = self._terms[path] = self.variable("thing" if step.back else step.name)
            self.atoms.append(Atom(step.name, (end, *start) if step.back else (*start, end)))
        return self._terms[path]

    def start(self, path: Path) -> tuple[Term, ...]:
        """All but the last argument of the path's last fact."""
        return () if path == DATE else (self.term(path.parent), *path.steps[-1].key)

    def variable(self, field: str) -> Variable:
        """A new variable, named after a field."""
        stem = "".join(map(str.capitalize, field.removesuffix("_id").split("_")))
        stem = stem if stem[:1].isupper() else "X"
        names = (Variable(stem if n == 1 else f"{stem}{n}") for n in count(1))
        self._taken.add(fresh := next(name for name in names if name not in self._taken))
        return fresh
