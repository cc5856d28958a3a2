"""Seeded worlds with one numeric law each, among bystanders.

A world has a few things, each with a serial number, flags, a colour and numbers, and one number of
its own. Its action is `act(Thing, Other, N)`. Names are drawn afresh, so that none gives a hint.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count, islice
from random import Random

from rulekit import Fact, State, Transition

_THINGS, _TOP = 3, 200
_WORDS = "amber basil cedar delta ember fable grove haven ivory jade karma lotus".split()  # noqa: SIM905
_ERROR = 0.25  # the standard deviation of a measurement

Numbers = dict[tuple[str, str], Decimal]


@dataclass
class Scene:
    """The true state, and the action that is being taken."""

    numbers: Numbers
    flags: set[tuple[str, str]]
    thing: str = ""
    other: str = ""
    n: Decimal = Decimal(0)
    ok: bool = True

    def __getitem__(self, role: str) -> Decimal:
        return self.numbers[role, self.thing]

    def add(self, amount: Decimal, thing: str = "") -> None:
        self.numbers["level", thing or self.thing] += amount


@dataclass(frozen=True)
class World:
    """`cut`, `slope` and `step` are the law's constants. `error` is that of reading a `level`."""

    kind: str
    seed: int
    cut: int
    slope: Decimal
    step: Decimal
    places: int
    error: float
    names: dict[str, str] = field(hash=False)

    @classmethod
    def generate(cls, kind: str, seed: int) -> "World":
        draw = Random(f"{kind} {seed}")
        roles = "level", "rate", "idle", "outside", "on", "spare", "done", "tag", "colour"
        names = dict(zip(roles, draw.sample(_WORDS, len(roles)), strict=True))
        slope = Decimal(draw.choice([2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 25])) / 10
        cut, step, places = draw.randint(50, 150), Decimal(draw.randint(5, 20)), draw.randint(0, 2)
        return cls(kind, seed, cut, slope, step, places, _ERROR * ("noisy" in kind), names)

    @property
    def tolerance(self) -> float:
        """How far from its reading a right prediction of a number may be."""
        return 6 * self.error

    def log(self, size: int, name: str) -> list[Transition]:
        return list(islice(self._steps(Random(f"{self.kind} {self.seed} {name}"), name), size))

    def _steps(self, draw: Random, name: str) -> Iterator[Transition]:
        for episode in count():
            things = [f"{name}_{episode}_{i}" for i in range(_THINGS)]
            numbers = {
                (role, t): self.number(draw) for role in ("level", "rate", "idle") for t in things
            }
            flags = {(role, t) for role in ("on", "spare") for t in things if draw.random() < 0.6}
            scene = Scene(numbers | {("outside", ""): self.number(draw)}, flags)
            fixed = {
                Fact(self.names["tag"], (t, _THINGS * episode + i)) for i, t in enumerate(things)
            }
            fixed |= {Fact(self.names["colour"], (t, draw.choice(["red", "blue"]))) for t in things}
            before = self._read(scene, fixed, draw)
            for step in range(draw.randint(2, 5)):
                scene.thing, scene.other = draw.sample(things, 2)
                scene.n, scene.ok = self.number(draw), True
                LAWS[self.kind](self, scene, draw)
                action = Fact("act", (scene.thing, scene.other, scene.n))
                after = self._read(scene, fixed, draw)
                yield Transition(f"{name}{episode}", step, before, action, after, scene.ok)
                before = after

    def number(self, draw: Random) -> Decimal:
        return Decimal(draw.randint(1, _TOP * 10**self.places)).scaleb(-self.places)

    def _read(self, scene: Scene, fixed: set[Fact], draw: Random) -> State:
        facts = fixed | {Fact(self.names[role], (thing,)) for role, thing in scene.flags}
        for (role, thing), number in scene.numbers.items():
            error = (
                Decimal(f"{draw.gauss(0, self.error):.2f}") if self.error and role == "level" else 0
            )
            facts.add(Fact(self.names[role], (*[thing] * bool(thing), number + error)))
        return State(frozenset(facts))


def _threshold(world: World, s: Scene, _: Random) -> None:
    if s["level"] > world.cut:
        s.flags.add(("done", s.thing))


def _threshold_and_flag(world: World, s: Scene, draw: Random) -> None:
    if ("on", s.thing) in s.flags:
        _threshold(world, s, draw)


def _limit(world: World, s: Scene, _: Random) -> None:
    s.ok = s.n <= world.cut


def _constant(world: World, s: Scene, _: Random) -> None:
    s.add(world.step * (("on", s.thing) in s.flags))


def _transfer(_: World, s: Scene, __: Random) -> None:
    s.ok = s.n <= s["level"]
    s.add(-s.n * s.ok)
    s.add(s.n * s.ok, s.other)


def _by_a_fact(world: World, s: Scene, _: Random) -> None:
    s.add(s.numbers["rate", s.other] * (s["idle"] > world.cut))


def _reset(world: World, s: Scene, _: Random) -> None:
    s.add((world.step - s["level"]) * (("on", s.other) in s.flags))


def _linear(world: World, s: Scene, _: Random) -> None:
    s.add(world.slope * s.n + world.step)


def _two_numbers(world: World, s: Scene, _: Random) -> None:
    s.add((world.slope * s["rate"] - s.n / 2) * (("on", s.thing) in s.flags))


def _direction(world: World, s: Scene, draw: Random) -> None:
    s.add(world.number(draw) * (("on", s.thing) in s.flags))


def _random_walk(world: World, s: Scene, draw: Random) -> None:
    s.add(draw.choice([-1, 0, 1]) * (world.number(draw) if world.seed % 2 else world.step))


def _random_draw(world: World, s: Scene, draw: Random) -> None:
    s.add(world.number(draw) - s["level"])


def _random_outcome(_: World, s: Scene, draw: Random) -> None:
    s.ok = draw.random() < 0.5


LAWS: dict[str, Callable[[World, Scene, Random], None]] = {
    "threshold": _threshold,
    "threshold and flag": _threshold_and_flag,
    "limit on an argument": _limit,
    "constant step": _constant,
    "transfer": _transfer,
    "step by a fact": _by_a_fact,
    "reset": _reset,
    "linear": _linear,
    "two numbers": _two_numbers,
    "noisy step": _constant,
    "noisy linear": _linear,
    "noisy two numbers": _two_numbers,
    "direction": _direction,
    "random walk": _random_walk,
    "random draw": _random_draw,
    "random outcome": _random_outcome,
}
