"""A surveyed room as the agent is told it: names, facts, commands and sentences."""

from collections.abc import Iterator, Mapping
from itertools import count

from rulekit.language.facts import Fact
from rulekit.language.states import State
from rulekit.worlds.minigrid.chart import Chart, Tile

_NOUNS = {"key": "key", "door": "door", "floor": "mat"}


class Scene:
    """One reading of a chart. Keys are numbered by first sight, which says nothing of the law."""

    def __init__(self, chart: Chart, episode: int, palette: Mapping[str, str]) -> None:
        self.things: dict[str, Tile] = {}
        numbers = count(1)
        for tile in chart.things():
            name = f"{_NOUNS[tile.kind]}_{episode}"
            self.things[f"{name}_{next(numbers)}" if tile.kind == "key" else name] = tile
        self._held = next((n for n, tile in self.things.items() if tile == chart.carried), None)
        self._palette = palette

    def state(self) -> State:
        return State(frozenset(self._facts()))

    def actions(self) -> tuple[Fact, ...]:
        """Every command about these things, whether or not it would work."""
        return (
            *(Fact("pickup", (name,)) for name, tile in self.things.items() if tile.kind == "key"),
            Fact("drop"),
            *(Fact("toggle", (name,)) for name, tile in self.things.items() if tile.kind == "door"),
        )

    def text(self) -> str:
        return " ".join(self._sentences())

    def _facts(self) -> Iterator[Fact]:
        for name, tile in self.things.items():
            yield Fact(_NOUNS[tile.kind], (name,))
            yield Fact("color", (name, self._palette[tile.colour]))
            if tile.kind == "door":
                yield Fact(tile.state, (name,))
        if self._held:
            yield Fact("holding", (self._held,))

    def _sentences(self) -> Iterator[str]:
        for name, tile in self.things.items():
            colour = self._palette[tile.colour]
            article = "an" if colour[0] in "aeiou" else "a"
            yield f"You see {name}, {article} {colour} {_NOUNS[tile.kind]}."
            if tile.kind == "door":
                yield f"It is {tile.state}."
        yield f"You are carrying {self._held or 'nothing'}."
