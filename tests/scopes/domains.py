"""Small STRIPS domains, and random walks through them, read in full, in part or with errors."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

from rulekit import Fact, State, Transition, parse_rules
from rulekit.engine.scopes.schemas import Schema
from rulekit.language.states import UNOBSERVED


@dataclass(frozen=True)
class Domain:
    """A variable takes the things whose names start like its own. An addition beats a removal."""

    text: str
    start: Callable[[random.Random], list[str]]

    @property
    def laws(self) -> dict[str, set]:
        return laws_in(self.text)

    def walks(self, seed: int, episodes: int = 10, steps: int = 20) -> list[Transition]:
        draw = random.Random(seed)
        return [step for n in range(episodes) for step in self._walk(draw, f"e{n}", steps)]

    def _walk(self, draw: random.Random, episode: str, steps: int) -> Iterator[Transition]:
        state = State.of(self.start(draw))
        things = sorted({value for fact in state.true for value in fact.args})
        moves = []
        for rule in parse_rules(self.text).rules:
            schema, kinds = Schema.stated_by(rule), (v.name[:3].lower() for v in rule.action.args)
            for args in product(*([t for t in things if t.startswith(k)] for k in kinds)):
                action = Fact(rule.action.name, args)
                parts = (schema.needs, schema.adds, schema.removes)
                moves.append((action, *({f.ground(action) for f in part} for part in parts)))
        for number in range(steps):
            possible = [move for move in moves if move[1] <= state.true]
            name = draw.choice(sorted({move[0].name for move in possible}))
            action, _, adds, removes = draw.choice([m for m in possible if m[0].name == name])
            after = State(state.true - removes | adds)
            yield Transition(episode, number, state, action, after, ok=True)
            state = after


def laws_in(text: str) -> dict[str, set]:
    """For each action, the literals of all its rules."""
    laws: dict[str, set] = {}
    for rule in parse_rules(text).rules:
        schema = Schema.stated_by(rule)
        parts = {"if": schema.needs, "add": schema.adds, "remove": schema.removes}
        literals = ((part, lifted) for part in parts for lifted in parts[part])
        laws.setdefault(rule.action.name, set()).update(literals)
    return laws


def blurred(log: list[Transition], noise: float = 0, seen: float = 1) -> list[Transition]:
    """Each fact that the log ever has is seen, and then misread, by chance."""
    draw = random.Random(0)
    facts = sorted({fact for step in log for fact in step.before.true | step.after.true})

    def read(state: State) -> State:
        known = {fact for fact in facts if draw.random() < seen}
        true = {f for f in facts if f in known and (f in state.true) != (draw.random() < noise)}
        if seen == 1:
            return State(frozenset(true))
        return State(frozenset(true), frozenset(known - true), UNOBSERVED.unknown)

    steps: list[Transition] = []
    for step in log:
        before = steps[-1].after if step.step else read(step.before)
        steps.append(replace(step, before=before, after=read(step.after)))
    return steps


def _museum(draw: random.Random) -> list[str]:
    halls = draw.sample([f"hall_{n}" for n in range(5)], 5)
    doors = [*pairwise(halls), (halls[0], draw.choice(halls[2:]))]
    return [
        *(f"door({a}, {b})" for pair in doors for a, b in (pair, pair[::-1])),
        *(f"hangs(picture_{n}, {draw.choice(halls)})" for n in range(4)),
        *(f"lit({hall})" for hall in halls[::2]),
        f"in({draw.choice(halls)})",
        "unladen",
    ]


MUSEUM = Domain(
    """
    rule walk { when walk(Hall, Hall2) if in(Hall), door(Hall, Hall2) then in(Hall2), not in(Hall) }
    rule light { when light(Hall) if in(Hall) then lit(Hall) }
    rule take_down {
      when take_down(Picture, Hall) if in(Hall), lit(Hall), hangs(Picture, Hall), unladen
      then carried(Picture), not hangs(Picture, Hall), not unladen
    }
    rule hang {
      when hang(Picture, Hall) if in(Hall), carried(Picture)
      then hangs(Picture, Hall), unladen, not carried(Picture)
    }
    """,
    _museum,
)
"""With a symmetric relation, a fact of no arguments, and an effect that may hold already."""


def _harbour(draw: random.Random) -> list[str]:
    quays = ["quay_main", "quay_1", "quay_2", "quay_3"]
    return [
        *(f"moored(boat_{n}, {draw.choice(quays)})" for n in range(4)),
        *(f"lies(net_{n}, {quay})" for n, quay in enumerate(draw.sample(quays, 4))),
        *(f"dry(boat_{n})" for n in range(4) if draw.random() < 0.7),
    ]


HARBOUR = Domain(
    """
    rule sail {
      when sail(Boat, Quay, Quay2) if moored(Boat, Quay)
      then moored(Boat, Quay2), not moored(Boat, Quay)
    }
    rule stow {
      when stow(Net, Boat, Quay) if moored(Boat, Quay), lies(Net, Quay), dry(Boat)
      then aboard(Net, Boat), not lies(Net, Quay), not dry(Boat)
    }
    rule land {
      when land(Net, Boat, Quay) if moored(Boat, Quay), aboard(Net, Boat)
      then lies(Net, Quay), not aboard(Net, Boat)
    }
    rule drain { when drain(Boat) if moored(Boat, quay_main) then dry(Boat) }
    """,
    _harbour,
)
"""With a constant, and a boat that may sail to where it is."""
