"""A player that sees the hidden state, so that tests can reach any point of a game."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from rulekit.language.facts import Fact
from rulekit.worlds.alfworld.tasks import Task

FAMILIES = PLACE, CLEAN, HEAT, COOL, TWO, LAMP = (
    "pick_and_place_simple",
    "pick_clean_then_place_in_recep",
    "pick_heat_then_place_in_recep",
    "pick_cool_then_place_in_recep",
    "pick_two_obj_and_place",
    "look_at_obj_in_light",
)

# For each law and quality: the action that gives it, and the kind of receptacle to use.
USUAL = {"hot": ("heat", "microwave"), "cold": ("cool", "fridge"), "clean": ("clean", "sinkbasin")}
METHODS = {
    "usual": USUAL,
    "swapped": USUAL | {"hot": USUAL["cold"], "cold": USUAL["hot"]},
    "ajar": USUAL,
    "binwash": USUAL | {"clean": ("clean", "garbagecan")},
}
QUALITIES = {HEAT: "hot", COOL: "cold", CLEAN: "clean"}


class Player:
    """Plays one episode. `watch` is called with the player and the action after every step."""

    def __init__(self, world, episode, watch=lambda player, action: None):
        self.world, self.watch = world, watch
        self.seen = self.before = world.reset(episode)
        self.task = Task.read(self.seen.task)

    def do(self, name, *things):
        action = Fact(name, things)
        self.before, self.seen = self.seen, self.world.step(action)
        self.watch(self, action)
        return self.seen

    def holds(self, name, *things) -> bool:
        return Fact(name, things) in self.world.true_state().true

    def pairs(self, name) -> list[tuple[str, str]]:
        return sorted(fact.args for fact in self.world.true_state().true if fact.name == name)

    def reachable(self, kind) -> list[str]:
        """The receptacles of a kind that the opening text lists."""
        listed = (action.args[0] for action in self.seen.actions if action.name == "goto")
        return [place for place in listed if place.rpartition("_")[0] == kind]

    def whereabouts(self, kind) -> Iterator[tuple[str, str]]:
        for item, place in self.pairs("in"):
            if item.rpartition("_")[0] == kind and Fact("goto", (place,)) in self.seen.actions:
                yield item, place

    def visit(self, place):
        """Go there, open it and see what it holds."""
        arrived = self.do("goto", place).ok
        if self.holds("closed", place):
            self.do("open", place)
        elif not arrived:
            self.do("examine", place)

    def fetch(self, besides=()) -> str:
        """Pick up an item of the kind that the task names."""
        item, place = next(p for p in self.whereabouts(self.task.item) if p[0] not in besides)
        self.visit(place)
        self.do("take", item, place)
        return item

    def solve(self, law="usual") -> bool:
        """Play as this law demands, and say whether that won."""
        item = self.fetch()
        if self.task.family == LAMP:
            lamp, place = next(self.whereabouts(self.task.place))
            self.visit(place)
            return self.do("use", lamp).success
        if quality := QUALITIES.get(self.task.family):
            action, kind = METHODS[law][quality]
            machine = self.reachable(kind)[0]
            self.do("goto", machine)
            if law == "ajar" and self.holds("closed", machine):
                self.do("open", machine)
            self.do(action, item, machine)
            self.do("examine", item)
        self._deliver(item)
        if self.task.family == TWO and not self.seen.done:
            self._deliver(self.fetch(besides=[item]))
        return self.seen.success

    def _deliver(self, item):
        place = self.reachable(self.task.place)[0]
        self.visit(place)
        self.do("put", item, place)

    def wander(self, random: Random, steps: int):
        """Take random actions, mostly on things at hand so that a fair share of them work."""
        for _ in range(steps):
            here = {place for (place,) in self.pairs("at")}
            near = here | {item for item, place in self.pairs("in") if place in here}
            near |= {item for (item,) in self.pairs("holding")}
            anywhere = random.random() < 0.1
            options = defaultdict(list)
            for action in self.seen.actions:
                if anywhere or action.name == "goto" or near.issuperset(action.args):
                    options[action.name].append(action.args)
            name = random.choice(sorted(options))
            self.do(name, *random.choice(options[name]))
