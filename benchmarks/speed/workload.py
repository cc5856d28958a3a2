"""Seeded rules and logs to time rulekit on. Nothing here shares code with it.

    python -m benchmarks.speed.workload WORLD TRANSITIONS FOLDER [--seed N]

Each world has 50 rules, states of about 35 facts, and new names for its objects in every episode.
The world obeys every rule but those named `guess_...`.

- `typical` is a house with ten actions, whose episodes evolve by the rules in `house.rules`.
- `hard` has random rules for three actions, and draws every state afresh. So some 17 rules bear on
  each step, and situations hardly ever repeat, even with their objects renamed.
"""

import argparse
import json
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.speed.notation import Law, Literal, read_laws

WORLDS = ("typical", "hard")

Fact = tuple[str, ...]
"""A name and its arguments."""
Step = tuple[set[Fact], Fact, set[Fact], bool]
Binding = dict[str, str]

_EPISODE = 20
_FAILING = 0.15
_TRIES = {"put": 12, "fetch": 6, "unlock": 8, "take": 3, "wash": 2}  # as they work more seldom
_COLORS = ("red", "green", "blue")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FLAGS = ("hot", "wet", "sharp", "tagged", "sealed", "worn")
_LINKS = ("near", "feeds", "above")
_VERBS = ("join", "swap", "press")


def rules(world: str = "typical", seed: int = 0) -> str:
    """The text of a world's 50 rules."""
    if world == "typical":
        return Path(__file__).with_name("house.rules").read_text(encoding="utf-8")
    random = Random(seed)
    return "".join(_random_rule(random, number) for number in range(50))


def lines(world: str = "typical", seed: int = 0) -> Iterator[dict[str, Any]]:
    """An endless native log, in episodes of 20 steps. Every line has `before` and `after`."""
    random, laws = Random(seed), defaultdict(list)
    for law in read_laws(rules(world, seed)):
        if not law.name.startswith("guess_"):
            laws[law.action.name].append(law)
    for episode in count():
        steps = (_house if world == "typical" else _jumble)(random, laws, episode)
        for step, (before, action, after, ok) in enumerate(islice(steps, _EPISODE)):
            yield {
                "episode": f"e{episode}",
                "step": step,
                "before": sorted(map(_text, before)),
                "action": _text(action),
                "after": sorted(map(_text, after)),
                "ok": ok,
            }


def write(folder: Path, world: str, transitions: int, seed: int = 0) -> tuple[Path, Path]:
    """Write a rules file and a log into the folder, unless the log is there, and name them."""
    folder.mkdir(parents=True, exist_ok=True)
    name = f"{world}-seed-{seed}" if seed else world
    rules_path, log_path = folder / f"{name}.rules", folder / f"{name}-{transitions}.jsonl"
    rules_path.write_text(rules(world, seed), encoding="utf-8")
    if not log_path.exists():
        with (draft := log_path.with_suffix(".part")).open("w", encoding="utf-8") as log:
            log.writelines(f"{json.dumps(x)}\n" for x in islice(lines(world, seed), transitions))
        draft.rename(log_path)
    return rules_path, log_path


def _house(random: Random, laws: dict[str, list[Law]], episode: int) -> Iterator[Step]:
    rooms, doors, boxes, keys, items = (
        [f"{kind}_{episode}_{i}" for i in range(size)]
        for kind, size in (("room", 2), ("door", 1), ("box", 2), ("key", 1), ("item", 2))
    )
    things, lids, pick = keys + items, doors + boxes, random.choice
    state: set[Fact] = {("at", rooms[0]), ("seen", rooms[0]), ("sink", pick(rooms))}
    state |= {("door", doors[0], *rooms), ("door", doors[0], *rooms[::-1]), ("key", keys[0])}
    state |= {("strength", str(random.randint(4, 8))), *(("box", box) for box in boxes)}
    state |= {("power", room, str(random.randrange(4))) for room in rooms}
    state |= {("room_for", box, str(random.randint(3, 9))) for box in boxes}
    state |= {("weight", thing, str(random.randint(1, 7))) for thing in things}
    state |= {("color", each, pick(_COLORS)) for each in lids + keys}
    state |= {("made_of", item, pick(("glass", "paper", "steel"))) for item in items}
    state |= {("lies", each, pick(rooms)) for each in boxes + things[:-1]}
    state |= {("in", things[-1], pick(boxes))}
    state |= {(pick(("open", "open", "locked")), lid) for lid in lids}
    maybe = (("carpet", rooms), ("lit", rooms), ("rusty", lids), ("dirty", things))
    state |= {(name, each) for name, some in maybe for each in some if random.random() < 0.3}
    ranges = {"go": [rooms], "switch": [rooms], "put": [things, boxes], "fetch": [things, boxes]}
    ranges |= {verb: [lids] for verb in ("unlock", "push", "pull")}
    ranges |= {verb: [things] for verb in ("take", "drop", "wash")}
    while True:
        should_work, facts = random.random() > _FAILING, _by_name(state)
        tries = [_TRIES.get(verb, 1) if should_work else 1 for verb in ranges]
        for verb in random.choices(list(ranges), tries, k=100):
            action = (verb, *map(pick, ranges[verb]))
            if _is_accepted(laws[verb], facts, action) == should_work:
                break
        step = _step(laws[verb], state, action)
        yield step
        state = step[2]


def _jumble(random: Random, laws: dict[str, list[Law]], episode: int) -> Iterator[Step]:
    parts, pick = [f"part_{episode}_{i}" for i in range(5)], random.choice
    while True:
        should_work = random.random() > _FAILING
        state: set[Fact] = {(f, part) for f in _FLAGS for part in parts if random.random() < 0.4}
        state |= {(link, *random.sample(parts, 2)) for link in _LINKS for _ in range(5)}
        state |= {("size", part, str(random.randrange(100))) for part in parts}
        state |= {("color", part, pick(_COLORS)) for part in parts}
        facts = _by_name(state)
        for verb in random.choices(_VERBS, k=100):
            action = (verb, *random.sample(parts, 2))
            if _is_accepted(laws[verb], facts, action) == should_work:
                break
        yield _step(laws[verb], state, action)


def _random_rule(random: Random, number: int) -> str:
    """Three flags are only ever added and three only removed, so that no two rules conflict."""
    pick, terms = random.choice, ["A", "B"]
    conditions = []
    for new in "CD"[: pick((0, 1, 1, 2))]:
        conditions.append(f"{pick(_LINKS)}({', '.join(random.sample([pick(terms), new], 2))})")
        terms.append(new)
    flags = random.sample(_FLAGS, 4)
    conditions += [f"{flags[0]}({pick(terms)})", f"not {flags[1]}({pick(terms)})"][: pick((1, 2))]
    one, other = random.sample(terms, 2)
    conditions += pick(
        (
            [],
            [f"color({one}, {pick(_COLORS)})"],
            [f"color({one}, Color), color({other}, Color)"],
            [f"size({one}, Size), Size > {random.randrange(20, 80)}"],
            [f"size({one}, Size), size({other}, Other), Size < Other"],
        )
    )
    unless = pick(("", f" unless {pick(_LINKS)}({pick(terms)}, E), {flags[2]}(E)"))
    sign = "" if flags[3] in _FLAGS[:3] else "not "
    result = "fails" if number % 4 == 0 else f"{sign}{flags[3]}({pick(terms)})"
    name = f"{'guess' if number % 10 == 9 else 'law'}_{number}"
    when = f"when {_VERBS[number % 3]}(A, B)"
    return f"rule {name} {{ {when} if {', '.join(conditions)}{unless} then {result} }}\n"


def _step(laws: Sequence[Law], before: set[Fact], action: Fact) -> Step:
    facts, added, removed = _by_name(before), set(), set()
    for law in (law for law in laws if law.effects):
        for binding in _bindings(law, facts, action):
            for effect in law.effects:
                if effect.holds:
                    added.add((effect.name, *(binding.get(arg, arg) for arg in effect.args)))
                else:
                    matches = facts[effect.name]
                    removed |= {f for f in matches if _unify(effect, f, binding) is not None}
    return before, action, before - removed | added, _is_accepted(laws, facts, action)


def _is_accepted(laws: Sequence[Law], facts: dict[str, list[Fact]], action: Fact) -> bool:
    return not any(any(_bindings(law, facts, action)) for law in laws if law.ok is False)


def _bindings(law: Law, facts: dict[str, list[Fact]], action: Fact) -> Iterator[Binding]:
    given = dict(zip(law.action.args, action[1:], strict=True))
    for binding in _matches(law.conditions, facts, given):
        if not any(any(_matches(line, facts, binding)) for line in law.exceptions):
            yield binding


def _matches(
    literals: Sequence[Literal], facts: dict[str, list[Fact]], binding: Binding
) -> Iterator[Binding]:
    if not literals:
        yield binding
        return
    first = literals[0]
    if first.is_comparison:
        left, right = (binding.get(arg, arg) for arg in first.args)
        order = _ORDERS.get(first.name)
        holds = order(int(left), int(right)) if order else (left == right) == (first.name == "=")
        found = [binding] if holds else []
    else:
        found = [more for fact in facts[first.name] if (more := _unify(first, fact, binding))]
        if not first.holds:
            found = [] if found else [binding]
    for more in found:
        yield from _matches(literals[1:], facts, more)


def _unify(literal: Literal, fact: Fact, binding: Binding) -> Binding | None:
    more = dict(binding)
    for term, value in zip(literal.args, fact[1:], strict=True):
        if term != "_" and value != (more.setdefault(term, value) if term[0].isupper() else term):
            return None
    return more


def _by_name(state: set[Fact]) -> dict[str, list[Fact]]:
    facts = defaultdict(list)
    for fact in state:
        facts[fact[0]].append(fact)
    return facts


def _text(fact: Fact) -> str:
    return f"{fact[0]}({', '.join(fact[1:])})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a rules file and a log.")
    parser.add_argument("world", choices=WORLDS)
    parser.add_argument("transitions", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print(*write(args.folder, args.world, args.transitions, args.seed))
