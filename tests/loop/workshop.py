"""A small world that is seen a part at a time, in words that ALFWorld does not use."""

from random import Random

from rulekit import Fact, Observation, Report, Situation, parse_rules

VOCABULARY = """
    type station
    type tool
    fluent model(any, one text) is named
    fluent beside(one station)
    fluent rests(tool, station)
    fluent gripped(tool)
    fluent shut(station)
    fluent sharp(tool) is hidden
    fluent oiled(tool) is hidden
    action walk(station)
    action unlatch(station)
    action grip(tool, station)
    action lay(tool, station)
    action rub(tool, station)
    action study(tool)
"""
STATIONS = ("bench_1", "chest_1", "chest_2", "rack_1", "wheel_1", "strop_1")
HOMES = {"chisel": "chest", "knife": "bench", "axe": "rack"}


class Workshop:
    """Fetch a tool, sharpen it, and lay it somewhere. After `change_after`, the wheel is blunt.

    The strop oils a tool. With `needs_oil`, only an oiled one can be sharpened.
    """

    program = parse_rules(VOCABULARY)

    def __init__(self, seed, *, change_after=10**6, needs_oil=False):
        self._seed, self._change_after, self._needs_oil = seed, change_after, needs_oil

    def reset(self, episode):
        random = Random(f"{self._seed} {episode}")
        self._scope = f"e{episode}"
        self._sharpener = "wheel_1" if episode <= self._change_after else "strop_1"
        self._rests = {
            f"{kind}_1": random.choice([s for s in STATIONS if s.startswith(home)])
            for kind, home in HOMES.items()
        }
        self._shut, self._sharp, self._oiled = {"chest_1", "chest_2"}, set(), set()
        self._beside = self._gripped = None
        self._wanted = kind, place = random.choice([*HOMES]), random.choice(["bench", "rack"])
        wish = f"model(T, {kind}), sharp(T), rests(T, S), model(S, {place})"
        self._goal = parse_rules(f"goal order {{ if {wish} }}").goals[0]
        self._situation = Situation(self.program.vocabulary)
        opening = [*(f"station({s})" for s in STATIONS), "not beside(_)", "not gripped(_)"]
        return self._observe(Report.of(opening), None)

    def step(self, action):
        facts = getattr(self, f"_{action.name}")(*action.args)
        return self._observe(Report.of(facts or (), ok=facts is not None), action)

    def _walk(self, station):
        self._beside = station
        return [f"beside({station})", *self._sight(station)]

    def _unlatch(self, station):
        if station != self._beside or station not in self._shut:
            return None
        self._shut.remove(station)
        return self._sight(station)

    def _grip(self, tool, station):
        if self._gripped or not self._rests.get(tool) == station == self._beside:
            return None
        self._gripped = tool
        del self._rests[tool]
        return [f"gripped({tool})", f"not rests({tool}, {station})"]

    def _lay(self, tool, station):
        if (tool, station) != (self._gripped, self._beside) or station in self._shut:
            return None
        self._gripped, self._rests[tool] = None, station
        return [f"not gripped({tool})", f"rests({tool}, {station})"]

    def _rub(self, tool, station):
        if (tool, station) != (self._gripped, self._beside) or station not in (
            "wheel_1",
            "strop_1",
        ):
            return None
        if station == self._sharpener and (tool in self._oiled or not self._needs_oil):
            self._sharp.add(tool)
        if station == "strop_1":
            self._oiled.add(tool)
        return []

    def _study(self, tool):
        if tool != self._gripped:
            return None
        states = {"sharp": self._sharp, "oiled": self._oiled}
        return [
            f"{'' if tool in tools else 'not '}{name}({tool})" for name, tools in states.items()
        ]

    def _sight(self, station):
        if station in self._shut:
            return [f"shut({station})"]
        tools = (f"rests({t}, {station})" for t, place in self._rests.items() if place == station)
        return [f"not shut({station})", f"not rests(_, {station})", *tools]

    def _observe(self, report, action: Fact | None):
        self._situation.update(report, action)
        kind, place = self._wanted
        won = f"{kind}_1" in self._sharp and self._rests.get(f"{kind}_1") == f"{place}_1"
        return Observation(
            self._situation.state,
            self._situation.actions,
            ok=report.ok,
            done=won,
            success=won,
            goal=self._goal,
            is_partial=True,
            scope=self._scope,
        )
