"""The world on real games: what the agent is told, against what the engine knows."""

import re
from random import Random

import pytest

from rulekit.engine.planning import Planner
from rulekit.errors import InputError
from rulekit.language.facts import Fact
from rulekit.loop.world import Oracle, Witness
from rulekit.worlds.alfworld import ALFWorld
from rulekit.worlds.alfworld.games import Script
from rulekit.worlds.alfworld.reader import read
from tests.worlds.alfworld.players import CLEAN, FAMILIES, HEAT, LAMP, PLACE, Player


def agrees_with_the_engine(player, action):
    seen, truth = player.seen, player.world.true_state()
    assert seen.ok is not None, seen.text
    assert seen.state.true <= truth.true, seen.text
    mentioned = {fact.args[0] for fact in seen.state.true if fact.name == "kind"}
    for fact in truth.true:
        # The agent knows of only one of the receptacles at its spot.
        if fact.name != "at" and mentioned.issuperset(fact.args):
            assert seen.state.truth(fact) is not False, (fact, seen.text)


@pytest.mark.parametrize("newer", [False, True], ids=["put", "move"])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_goal_holds_just_when_the_game_is_won(world_of, family, newer):
    texts = []

    def watch(player, action):
        agrees_with_the_engine(player, action)
        seen, world = player.seen, player.world
        is_met = Planner(world.program, world.true_state(), ()).reach(seen.goal) is not None
        assert seen.done == seen.success == is_met
        texts.append(seen.text)

    assert Player(world_of(family, newer=newer), 1, watch).solve()
    assert ("You arrive at loc" in texts[0]) is not newer
    if family != LAMP:
        assert texts[-1].startswith("> move" if newer else "> put")


@pytest.mark.parametrize("family", FAMILIES)
def test_the_situation_stays_true_in_random_play(world_of, family):
    worked = set()

    def watch(player, action):
        agrees_with_the_engine(player, action)
        if player.seen.ok:
            worked.add(action.name)

    Player(world_of(family), 1, watch).wander(Random(family), 250)
    assert worked >= {"goto", "take", "put", "examine", "look", "inventory"}


def test_the_agent_starts_with_the_opening_text_alone(world_of):
    world = world_of(HEAT)
    seen = world.reset(1)
    assert isinstance(world, Oracle)
    assert isinstance(world, Witness)
    assert (seen.ok, seen.is_partial, seen.done) == (None, True, False)
    assert seen.text.endswith(f"Your task is to: {seen.task}")
    assert re.fullmatch("[0-9a-f]{8}", seen.scope)
    assert {fact.name for fact in seen.state.true} == {"receptacle", "kind"}
    assert all(str(t).replace("_", " ") in seen.text for a in seen.actions for t in a.args)
    hidden = next(fact for fact in world.true_state().true if fact.name == "in")
    with pytest.raises(InputError, match="not one of the observation's actions"):
        world.step(Fact("take", hidden.args))


def test_going_to_a_neighbour_is_refused_but_is_no_evidence(world_of):
    def share_one_spot(content):
        content["pddl_problem"] = re.sub(
            r"(\(receptacleAtLocation \S+) \S+\)",
            r"\1 loc_bar_shared)",
            content["pddl_problem"].replace("(:objects", "(:objects loc_bar_shared - location"),
        )

    player = Player(world_of(PLACE, edit=share_one_spot), 1)
    first, second, *_ = (a.args[0] for a in player.seen.actions if a.name == "goto")
    assert player.do("goto", first).ok
    assert player.holds("at", second)
    assert (player.do("goto", second).ok, player.seen.error) == (False, "unobserved")
    assert (player.do("goto", first).ok, player.seen.error) == (False, None)
    assert player.do("examine", second).ok
    assert player.do("look").state.truth(Fact("at", (first,)))


def test_only_examining_shows_what_a_treatment_did(world_of):
    player = Player(world_of(HEAT, "egg"), 1)
    egg = player.fetch()
    player.do("goto", "microwave_1")
    assert player.do("heat", egg, "microwave_1").state.truth(Fact("hot", (egg,))) is None
    assert player.do("examine", egg).state.truth(Fact("hot", (egg,))) is True


def test_a_vessel_never_shows_it(world_of):
    player = Player(world_of(CLEAN, "plate"), 1)
    plate = player.fetch()
    player.do("goto", "sinkbasin_1")
    player.do("clean", plate, "sinkbasin_1")
    assert player.holds("clean", plate)
    assert player.do("examine", plate).ok
    assert player.seen.state.truth(Fact("clean", (plate,))) is None


def test_a_seed_gives_the_same_episode_even_while_another_world_plays(alfworld_data):
    def texts(interrupt):
        heard = []

        def watch(player, action):
            heard.append(player.seen.text)
            interrupt()

        assert Player(ALFWorld(3, split="valid_train"), 1, watch).solve()
        return heard

    other = ALFWorld(3, split="valid_train")
    assert texts(lambda: None) == texts(lambda: other.reset(2))


def test_the_reader_knows_every_reply_of_the_grammar(sample):
    grammar = Script.load(sample(PLACE)).grammar
    rules = re.findall(r'"(\w+)\.feedback": \[(.*?)\n +\]', grammar, re.DOTALL)
    domain = Script.load(sample(PLACE)).domain.lower()
    live = set(re.findall(r"^ *\(:action (\w+)", domain, re.MULTILINE))
    assert live <= {name.lower() for name, _ in rules}
    parts = {
        r"#examineReceptacle\.feedback#": "The box 1 is closed.",
        "#look-variations#": "You are facing the box 1",
        r"#list\w+#|\[\{.*\}\]": "a pen 1, and a pen 2",
        r"\{\w+\.name\}": "box 1",
    }
    for name, body in rules:
        for reply in re.findall(r'"rhs": "(.*)"', body) if name.lower() in live else ():
            for slot, words in parts.items():
                reply = re.sub(slot, words, reply)
            assert read(f"> look\n{reply}").ok, reply


def test_every_game_for_reporting_is_found(alfworld_data):
    assert ALFWorld(0).episodes == 134
