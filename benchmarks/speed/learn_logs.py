"""Endless seeded logs, one for each way in which `learn` works. Nothing here shares code with it.

Each yields pieces of a file's text, with the number of transitions in each piece.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks.speed import workload

Pieces = Iterator[tuple[str, int]]

_NOISE = 0.02
_EXCEPTIONS = 0.05
_STEPS = 20  # in an episode


class Kind(NamedTuple):
    pieces: Callable[[int], Pieces]
    options: tuple[str, ...] = ()

    def write(self, path: Path, transitions: int, seed: int) -> None:
        """A log that ends with the piece that brings it to this size."""
        with path.open("w", encoding="utf-8") as log:
            for text, steps in self.pieces(seed):
                log.write(text)
                if (transitions := transitions - steps) <= 0:
                    return


def _native(lines: Iterable[dict[str, Any]]) -> Pieces:
    return ((f"{json.dumps(line)}\n", 1) for line in lines)


def _failures(seed: int) -> Pieces:
    """The house of `workload`: ten actions, with conditions, failures and numbers."""
    return _native(workload.lines("typical", seed))


def _lawless(seed: int) -> Pieces:
    """The house, where some outcomes are reversed, and a coin is tossed at every step."""
    random = Random(seed)

    def spoilt(line: dict[str, Any]) -> dict[str, Any]:
        sides = {s: [*line[s], *["heads"] * random.randrange(2)] for s in ("before", "after")}
        return line | sides | {"ok": line["ok"] != (random.random() < _EXCEPTIONS)}

    return _native(map(spoilt, workload.lines("typical", seed)))


def _misread(seed: int) -> Pieces:
    """The house, where a fact is sometimes missed."""
    random = Random(seed)

    def read(line: dict[str, Any]) -> dict[str, Any]:
        sides = ("before", "after")
        return line | {s: [f for f in line[s] if random.random() > _NOISE] for s in sides}

    return _native(map(read, workload.lines("typical", seed)))


def _numbers(seed: int) -> Pieces:
    """Payments that need funds, a fee above a threshold, and a rate that wanders."""
    random = Random(seed)

    def lines(episode: int) -> Iterator[dict[str, Any]]:
        funds = {f"account_{episode}_{n}": random.randrange(500) for n in range(4)}
        rate, flagged = 100, set[str]()

        def state() -> list[str]:
            balances = (f"balance({account}, {left})" for account, left in funds.items())
            return [*balances, *(f"flagged({each})" for each in sorted(flagged)), f"rate({rate})"]

        for _ in range(_STEPS):
            before, amount, ok = state(), random.randrange(1, 200), True
            one, other = random.sample(list(funds), 2)
            if random.random() < 0.5:
                action = f"deposit({one}, {amount})"
                funds[one] += amount
                flagged |= {one} if amount > 150 else set()
                rate += random.randint(-5, 5)
            else:
                action, ok = f"pay({one}, {other}, {amount})", amount <= funds[one]
                funds[one], funds[other] = funds[one] - amount * ok, funds[other] + amount * ok
            line = {"episode": episode, "before": before, "action": action}
            yield line | {"after": state(), "ok": ok}

    return _native(line for episode in count() for line in lines(episode))


def _plans(seed: int, noise: float = 0) -> Pieces:
    """PDDL trajectories of a van that carries parcels along a road."""
    random = Random(seed)
    towns, parcels = [f"town{n}" for n in range(6)], [f"parcel{n}" for n in range(8)]
    roads = [pair for ends in pairwise(towns) for pair in (ends, ends[::-1])]

    def state() -> str:
        facts = {f"(road {a} {b})": True for a, b in roads}
        facts |= {f"(at {town})": town == here for town in towns}
        facts |= {f"(lies {p} {town})": places[p] == town for p in parcels for town in towns}
        facts |= {f"(aboard {parcel})": not places[parcel] for parcel in parcels}
        read = (fact for fact, holds in facts.items() if holds != (random.random() < noise))
        return f"(:state {' '.join(read)})"

    while True:
        here, places = random.choice(towns), {parcel: random.choice(towns) for parcel in parcels}
        parts = ["(:trajectory", state()]
        for _ in range(_STEPS):
            options = [("drive", here, there) for start, there in roads if start == here]
            options += (("load", parcel, here) for parcel in parcels if places[parcel] == here)
            options += (("unload", parcel, here) for parcel in parcels if not places[parcel])
            verb, first, second = random.choice(options)
            if verb == "drive":
                here = second
            else:
                places[first] = "" if verb == "load" else here
            parts += f"(:action ({verb} {first} {second}))", state()
        yield "\n".join([*parts, ")\n"]), _STEPS


def _tool_calls(seed: int) -> Pieces:
    """Conversations with a shop, whose `track` is flaky and whose `cancel` follows a law."""
    random = Random(seed)
    for number in count():
        calls: list[tuple[str, dict[str, object], object]] = []
        for order in (f"order_{number}_{n}" for n in range(3)):
            status, total = random.choice(["pending", "shipped"]), random.randrange(10, 300)
            ask: dict[str, object] = {"order_id": order}
            record, amount = ask | {"status": status, "total": total}, random.randrange(5, 200)
            cancelled = record | {"status": "cancelled"}
            calls += (
                ("get_order", ask, record),
                ("track", ask, "Error: no answer" if random.random() < 0.3 else "on its way"),
                ("refund", ask | {"amount": amount}, "Error: too much" if amount > total else "ok"),
                ("cancel", ask, cancelled if status == "pending" else "Error: it has left"),
            )
        messages: list[object] = [{"role": "user", "content": "Hello"}]
        for n, (name, arguments, result) in enumerate(calls):
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"id": f"c{n}", "type": "function", "function": function}
            content = result if isinstance(result, str) else json.dumps(result)
            messages += (
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": f"c{n}", "content": content},
            )
        yield f"{json.dumps({'id': number, 'messages': messages})}\n", len(calls)


KINDS = {
    "failures": Kind(_failures),
    "lawless": Kind(_lawless),
    "noise": Kind(_misread, ("--noise", str(_NOISE))),
    "numbers": Kind(_numbers),
    "plans": Kind(_plans, ("--include-candidates",)),
    "noisy-plans": Kind(
        lambda seed: _plans(seed, _NOISE), ("--include-candidates", "--noise", str(_NOISE))
    ),
    "tool-calls": Kind(_tool_calls),
}
