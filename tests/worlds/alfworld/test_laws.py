"""Each law changes what the real engine does, and nothing that it says."""

import pytest

from rulekit.engine.verdicts import Finding, judge
from rulekit.language.loader import check_text
from rulekit.language.states import Transition
from rulekit.worlds.alfworld import LAWS, oracle
from tests.worlds.alfworld.players import CLEAN, COOL, HEAT, LAMP, Player

ALTERED = [
    ("swapped", HEAT, "egg"),
    ("swapped", COOL, "lettuce"),  # which no microwave takes under the usual law
    ("ajar", HEAT, "egg"),
    ("ajar", COOL, "lettuce"),
    ("binwash", CLEAN, "plate"),
]


def treat(player, action, item, machine):
    """The qualities that the item really has after a treatment, which the game must accept."""
    player.do("goto", machine)
    assert player.do(action, item, machine).ok
    return {quality for quality in ("hot", "cold", "clean") if player.holds(quality, item)}


def play_as_usual(world, episode):
    """Whether that wins, and the replies to all but `examine`."""
    texts = []
    player = Player(world, episode, lambda player, action: texts.append(player.seen.text))
    return player.solve("usual"), [text for text in texts if not text.startswith("> examine")]


@pytest.mark.parametrize(("law", "family", "item"), ALTERED)
def test_the_old_way_reads_the_same_but_only_the_new_way_wins(world_of, law, family, item):
    world = world_of(family, item, law=law, change_after=1)
    won_before, texts_before = play_as_usual(world, 1)
    won_after, texts_after = play_as_usual(world, 2)
    assert (won_before, won_after) == (True, False)
    assert texts_before == texts_after
    assert Player(world, 2).solve(law)


def test_swapped_machines(world_of):
    player = Player(world_of(HEAT, "egg", law="swapped"), 1)
    egg = player.fetch()
    assert treat(player, "heat", egg, "microwave_1") - {"clean"} == {"cold"}
    assert treat(player, "cool", egg, "fridge_1") - {"clean"} == {"hot"}


def test_a_machine_works_only_while_its_door_is_open(world_of):
    player = Player(world_of(HEAT, "egg", law="ajar"), 1)
    egg = player.fetch()
    player.visit("microwave_1")
    assert "hot" in treat(player, "heat", egg, "microwave_1")
    player.visit("fridge_1")
    player.do("close", "fridge_1")
    assert "hot" in treat(player, "cool", egg, "fridge_1")
    player.do("open", "fridge_1")
    assert "cold" in treat(player, "cool", egg, "fridge_1")


def test_the_bin_washes_and_the_basin_does_not(world_of):
    player = Player(world_of(CLEAN, "plate", law="binwash"), 1)
    plate = player.fetch()
    assert "clean" not in treat(player, "clean", plate, "sinkbasin_1")
    assert "clean" in treat(player, "clean", plate, "garbagecan_1")


@pytest.mark.parametrize("law", LAWS)
def test_the_written_rules_fit_the_vocabulary(law, vocabulary):
    assert check_text("\n".join([vocabulary, *map(str, oracle.true_rules(law).rules)])) == []


@pytest.mark.parametrize(
    ("law", "family", "item"),
    [*ALTERED, ("usual", HEAT, "egg"), ("usual", CLEAN, "plate"), ("usual", LAMP, None)],
)
def test_the_written_rules_are_borne_out(world_of, law, family, item):
    world, as_seen, as_it_is, states = world_of(family, item, law=law), [], [], []

    def watch(player, action):
        seen = player.seen
        states.append(world.true_state())
        as_seen.append(Transition(1, 0, player.before.state, action, seen.state, seen.ok))
        if len(states) > 1 and action.name != "goto":  # the true `at` may have several values
            as_it_is.append(Transition(1, 0, states[-2], action, states[-1], seen.ok))

    assert Player(world, 1, watch).solve(law)
    evidence = [step for step in as_seen if step.ok] + as_it_is
    verdicts = judge(world.program, world.true_rules(1).rules, evidence)
    found = {(name, verdict.finding) for each in verdicts for name, verdict in each.items()}
    assert not {name for name, finding in found if finding is Finding.COUNTEREXAMPLE}
    supported = {name for name, finding in found if finding is Finding.SUPPORT}
    assert supported >= {"goto_arrives", "take_holds"}
    assert any(name.endswith(("_works", "_lights")) for name in supported)
