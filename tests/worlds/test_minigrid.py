"""The MiniGrid world, as an agent meets it."""

import os
import re
import subprocess
import sys
from random import Random

import pytest
from minigrid.core.constants import COLOR_NAMES

from rulekit.errors import InputError
from rulekit.language.facts import Fact
from rulekit.language.loader import parse_rules
from rulekit.loop.world import Observation, Oracle
from rulekit.worlds.minigrid import SWITCHES, MiniGridDrift
from rulekit.worlds.minigrid.geometry import within_reach

DROP = Fact("drop")


def named(seen: Observation, predicate: str) -> list[str]:
    return sorted(str(fact.args[0]) for fact in seen.state.true if fact.name == predicate)


def colours(seen: Observation) -> dict[str, str]:
    return dict(fact.args for fact in seen.state.true if fact.name == "color")


def try_key(world: MiniGridDrift, episode: int, key: str) -> Observation:
    world.step(DROP)
    world.step(Fact("pickup", (key,)))
    return world.step(Fact("toggle", (f"door_{episode}",)))


def openers(world: MiniGridDrift, episode: int) -> list[str]:
    """The colour of each key that wins the episode."""
    found = []
    seen = world.reset(episode)
    for key in named(seen, "key"):
        if seen.done:
            world.reset(episode)
        seen = try_key(world, episode, key)
        if seen.success:
            found.append(colours(seen)[key])
    return found


def master_colour(world: MiniGridDrift, episode: int) -> str:
    return re.search(r"color\(Key, ([a-z]+)\)", str(world.true_rules(episode)))[1]


@pytest.mark.parametrize("seed", range(-2, 6))
@pytest.mark.parametrize(
    ("switch", "laws"),
    [("master", ("door", "master")), ("mat", ("door", "mat")), ("renamed", ("master", "door"))],
)
def test_only_the_key_of_the_law_in_force_opens_the_door(seed, switch, laws):
    world = MiniGridDrift(seed, switch=switch, switch_after=4)
    for episode, law in zip((4, 5), laws, strict=True):
        if law == "master":
            expected = master_colour(world, episode)
        else:
            expected = colours(world.reset(episode))[f"{law}_{episode}"]
        assert openers(world, episode) == [expected]


def test_the_three_laws_pick_three_keys_and_no_number_gives_one_away():
    master_numbers, door_colours = set(), set()
    for seed in range(20):
        world = MiniGridDrift(seed, switch_after=0)
        master = master_colour(world, 1)
        for episode in (1, 2, 30):
            seen = world.reset(episode)
            colour = colours(seen)
            keys = {colour[key]: key for key in named(seen, "key")}
            picked = {master, colour[f"door_{episode}"], colour[f"mat_{episode}"]}
            assert list(keys.values()) == [f"key_{episode}_{i}" for i in range(1, 6)]
            assert len(picked) == 3
            assert picked < set(keys)
            master_numbers.add(keys[master][-1])
            door_colours.add(colour[f"door_{episode}"])
    assert master_numbers == set("12345")
    assert door_colours == set(COLOR_NAMES)


@pytest.mark.parametrize("seed", range(12))
def test_eighty_random_actions_never_strand_the_agent(seed):
    world, random = MiniGridDrift(seed, tries=100), Random(seed)
    seen = start = world.reset(1)
    keys = {colours(seen)[key]: key for key in named(seen, "key")}
    opener = keys[colours(seen)["door_1"]]
    *pickups, _, toggle = start.actions
    for _ in range(80):
        held = named(seen, "holding")
        # Dropping after a walk to the door or to another key is what could wall things in.
        action = random.choice([*pickups, DROP, DROP, DROP, DROP if opener in held else toggle])
        seen = world.step(action)
        if action == DROP:
            held = []
        elif action in pickups and not held:
            held = list(action.args)
        assert seen.state.true == start.state.true | {Fact("holding", (key,)) for key in held}
        assert (seen.actions, seen.ok, seen.done) == (start.actions, None, False)
    assert try_key(world, 1, opener).success


def test_reach_needs_one_connected_floor_that_touches_every_target():
    corridor = {(0, 0), (1, 0), (2, 0)}
    assert within_reach([(3, 0), (1, 1)], corridor)
    assert not within_reach([(3, 1)], corridor)
    assert not within_reach([(1, 0)], corridor - {(1, 0)})


def test_an_episode_depends_on_its_seed_and_number_alone():
    used = MiniGridDrift(7)
    used.reset(1)
    try_key(used, 1, "key_1_2")
    assert used.reset(3) == MiniGridDrift(7).reset(3)
    seeds = (7, -7, 8, 10**5000)
    assert len({MiniGridDrift(seed).reset(3).text for seed in seeds}) == len(seeds)


def test_another_process_sees_the_same_and_importing_prints_nothing():
    script = (
        "from rulekit.worlds.minigrid import MiniGridDrift;"
        "print(MiniGridDrift(7, switch='renamed').reset(3).text)"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    environment.pop("PYGAME_HIDE_SUPPORT_PROMPT", None)
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed == MiniGridDrift(7, switch="renamed").reset(3).text + "\n"


@pytest.mark.parametrize("seed", range(6))
def test_nothing_observable_marks_the_law(seed):
    worlds = [
        MiniGridDrift(seed, switch_after=9),
        MiniGridDrift(seed, switch_after=0),
        MiniGridDrift(seed, switch="mat", switch_after=0),
    ]
    match, master, mat = ([world.reset(2)] for world in worlds)
    for action in Random(seed).choices(match[0].actions[:-1], k=8):
        for world, history in zip(worlds, (match, master, mat), strict=True):
            history.append(world.step(action))
    assert match == master == mat


def test_renaming_holds_for_a_stream_and_differs_between_seeds():
    vocabularies = set()
    for seed in range(5):
        plain, renamed = MiniGridDrift(seed), MiniGridDrift(seed, switch="renamed")
        pairs = set()
        for episode in (1, 2, 20, 21, 40):
            words = colours(renamed.reset(episode))
            pairs |= {(c, words[name]) for name, c in colours(plain.reset(episode)).items()}
        used = frozenset(word for _, word in pairs)
        assert len(pairs) == len(dict(pairs)) == len(used)
        assert all(re.fullmatch("[a-z]+", word) and word not in COLOR_NAMES for word in used)
        vocabularies.add(used)
    assert len(vocabularies) == 5


@pytest.mark.parametrize("tries", [1, 3])
def test_the_episode_ends_when_the_last_try_fails(tries):
    world = MiniGridDrift(0, tries=tries)
    assert world.reset(1).tries == {"toggle": tries}
    for left in reversed(range(tries)):
        seen = world.step(Fact("toggle", ("door_1",)))
        assert (seen.tries, seen.done, seen.success) == ({"toggle": left}, left == 0, False)
    with pytest.raises(InputError, match="over"):
        world.step(DROP)
    assert world.reset(2).tries == {"toggle": tries}


def test_the_last_try_can_still_win():
    world = MiniGridDrift(0, tries=1)
    start = world.reset(1)
    colour = colours(start)
    (key,) = (key for key in named(start, "key") if colour[key] == colour["door_1"])
    seen = try_key(world, 1, key)
    assert (seen.done, seen.success) == (True, True)
    assert sorted(map(str, seen.state.true ^ start.state.true)) == [
        f"holding({key})",
        "locked(door_1)",
        "open(door_1)",
    ]
    assert "door. It is open. " in seen.text
    assert seen.text.endswith(f" You are carrying {key}.")


@pytest.mark.parametrize("seed", range(4))
def test_the_text_says_what_the_facts_say(seed):
    seen = MiniGridDrift(seed, switch="renamed").reset(3)
    order = re.findall(r"You see (\w+),", seen.text)
    assert sorted(order) == sorted(colours(seen))
    assert [name for name in order if name.startswith("key")] == named(seen, "key")
    expected = ""
    for name in order:
        colour, noun = colours(seen)[name], name.partition("_")[0]
        expected += f"You see {name}, {'an' if colour[0] in 'aeiou' else 'a'} {colour} {noun}. "
        expected += "It is locked. " if noun == "door" else ""
    assert seen.text == expected + "You are carrying nothing."


@pytest.mark.parametrize("switch", SWITCHES)
def test_the_true_rules_fit_the_vocabulary_and_only_the_door_rule_changes(switch):
    world = MiniGridDrift(0, switch=switch)
    assert isinstance(world, Oracle)
    assert not world.program.rules
    first, second = (parse_rules(f"{world.program}{world.true_rules(e)}").rules for e in (20, 21))
    assert [str(a) == str(b) for a, b in zip(first, second, strict=True)] == [True, True, False]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("seed", "1"),
        ("seed", True),
        ("switch", "mats"),
        ("switch", ["mat"]),
        ("switch_after", -1),
        ("switch_after", 2.0),
        ("tries", 0),
        ("tries", None),
    ],
)
def test_bad_options_are_refused(option, value):
    with pytest.raises(InputError, match=f"`{option}` must be"):
        MiniGridDrift(**{"seed": 0, option: value})


def test_bad_calls_are_refused_and_change_nothing():
    world = MiniGridDrift(0)
    with pytest.raises(InputError, match="reset"):
        world.step(DROP)
    with pytest.raises(InputError, match="at least 1"):
        world.reset(0)
    start = world.reset(1)
    for text in ("pickup(door_1)", "pickup(key_2_1)", "toggle(key_1_1)", "drop(key_1_1)", "left"):
        with pytest.raises(InputError, match="no action here"):
            world.step(Fact.parse(text))
    with pytest.raises(InputError, match="Fact"):
        world.step("drop")
    assert world.step(DROP) == start
