"""A state, indexed by what can be said of each value and of each few values together."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, combinations, product
from threading import Lock

from rulekit.engine.search.constants import Constants, places
from rulekit.engine.search.shapes import LOCAL, Argument, Part, Shape, shape_of
from rulekit.language.facts import ANY, Fact, Pattern, Value, Wildcard
from rulekit.language.states import State

Index = dict[tuple[Value, ...], list[Shape]]
"""For some values, the shapes that are true with those values in their holes."""

MAX_HOLES = 3

_MAX_PER_VALUE = 12  # a value with more descriptions than this takes part in joins only with these
_MAX_KEPT = 50_000  # facts
_OVERHEAD = 5  # of a scene, in facts


class Scene:
    """`facts` indexes the shapes of one fact, and `fillers` is its inverse."""

    def __init__(self, state: State, constants: Constants) -> None:
        self.state = state
        self.facts: Index = {}
        self.fillers: dict[Shape, list[tuple[Value, ...]]] = {}
        described = sorted(
            _described(fact, *map(constants.__contains__, places(fact))) for fact in state.true
        )
        for values, shape in dict.fromkeys(chain.from_iterable(each for _, each in described)):
            self.facts.setdefault(values, []).append(shape)
            self.fillers.setdefault(shape, []).append(values)
        self._doubts: dict[tuple[Shape, tuple[Value | Wildcard, ...]], bool] = {}
        self.most_holes = max(map(len, self.facts), default=0)

    @cached_property
    def facts_and_joins(self) -> Index:
        index = defaultdict(list, {values: [*shapes] for values, shapes in self.facts.items()})
        for values, parts in dict.fromkeys(_joins(self.facts)):
            index[values].append(shape_of(*parts))
        return dict(index)

    def in_doubt(self, shape: Shape, values: tuple[Value | Wildcard, ...]) -> bool:
        """Whether unknown facts might make the shape true. It errs towards doubt."""
        if (doubt := self._doubts.get((shape, values))) is None:
            doubt = self._doubts[shape, values] = self._in_doubt(shape, values)
        return doubt

    def _in_doubt(self, shape: Shape, values: Sequence[Value | Wildcard]) -> bool:
        for name, arguments in shape.parts:
            args = tuple(_fill(argument, values) for argument in arguments)
            known = tuple(arg for arg in args if arg is not ANY)
            if len(known) == len(args):
                if self.state.truth(Fact(name, known)) is None:
                    return True
            elif self.state.is_open(Pattern(name, args)):
                return True
        return False


def scene_of(state: State, constants: Constants) -> Scene:
    present = constants.intersection(place for fact in state.true for place in places(fact))
    return _recent.get(state, present)


class _Recent:
    """The latest scenes, up to a number of facts, since one scene may be a thousand of another."""

    def __init__(self) -> None:
        self._scenes: OrderedDict[tuple[State, Constants], Scene] = OrderedDict()
        self._facts = 0
        self._lock = Lock()

    def get(self, state: State, constants: Constants) -> Scene:
        with self._lock:
            if not (scene := self._scenes.pop((state, constants), None)):
                scene = Scene(state, constants)
                self._facts += _OVERHEAD + len(state.true)
            self._scenes[state, constants] = scene
            while self._facts > _MAX_KEPT:
                self._facts -= _OVERHEAD + len(self._scenes.popitem(last=False)[1].state.true)
            return scene


_recent = _Recent()


def _fill(argument: Argument, values: Sequence[Value | Wildcard]) -> Value | Wildcard:
    if argument is None or argument == LOCAL:
        return ANY
    return argument[0] if isinstance(argument, tuple) else values[argument]


@lru_cache(maxsize=1 << 12)
def _described(fact: Fact, *nameable: bool) -> tuple[str, list[tuple[tuple[Value, ...], Shape]]]:
    """A key to sort the fact by, and its descriptions. Most facts recur from state to state."""
    return repr(fact), [(values, shape_of(part)) for values, part in _descriptions(fact, nameable)]


def _descriptions(fact: Fact, nameable: Sequence[bool]) -> Iterator[tuple[tuple[Value, ...], Part]]:
    """Each way to keep a few of a fact's arguments, as holes or constants, and drop the rest."""
    arity = len(fact.args)
    for size in range(min(arity, MAX_HOLES if arity <= 6 else 2) + 1):
        for kept in combinations(range(arity), size):
            for named in product(*([False, True] if nameable[i] else [False] for i in kept)):
                arguments: list[Argument] = [None] * arity
                values: list[Value] = []
                for position, is_named in zip(kept, named, strict=True):
                    arguments[position] = (fact.args[position],) if is_named else len(values)
                    values += [] if is_named else [fact.args[position]]
                yield tuple(values), (fact.name, tuple(arguments))


def _joins(facts: Index) -> Iterator[tuple[tuple[Value, ...], tuple[Part, Part]]]:
    """Being related to something with a property, and something having two properties."""
    properties = {
        values[0]: [_refill(shape, [LOCAL]) for shape in shapes if None not in shape.parts[0][1]]
        for values, shapes in facts.items()
        if len(values) == 1
    }
    for parts in properties.values():
        parts.sort(key=lambda part: (len(part[1]), repr(part)))
        del parts[_MAX_PER_VALUE:]
        yield from (((), pair) for pair in combinations(parts, 2))
    for values, shapes in facts.items():
        if len(values) == 2:
            for link, (near, holes) in product(shapes, [(0, [0, LOCAL]), (1, [LOCAL, 0])]):
                for part in properties.get(values[1 - near], ()):
                    yield (values[near],), (_refill(link, holes), part)


def _refill(shape: Shape, holes: Sequence[int]) -> Part:
    ((name, arguments),) = shape.parts
    return name, tuple(holes[a] if isinstance(a, int) else a for a in arguments)
