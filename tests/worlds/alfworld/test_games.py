"""Finding games and making a world of them. The games here are stubs, and none is played."""

import json
import sys

import pytest

from rulekit.errors import InputError
from rulekit.language.facts import Fact
from rulekit.worlds.alfworld import ALFWorld, adapter
from rulekit.worlds.alfworld.games import find_games
from tests.worlds.alfworld.players import CLEAN, COOL, HEAT, PLACE

SENTENCES = {
    PLACE: "put a egg in sofa.",
    HEAT: "put a hot egg in sofa.",
    COOL: "put a cool egg in sofa.",
    CLEAN: "put a clean egg in sofa.",
}


def write(folder, sentence=SENTENCES[PLACE], **changes):
    grammar = f'"rhs": "Your task is to: {sentence}"'
    content = {"pddl_domain": "", "pddl_problem": "", "grammar": grammar, "solvable": True}
    folder.mkdir(parents=True)
    (folder / "game.tw-pddl").write_text(json.dumps(content | changes))
    return folder / "game.tw-pddl"


@pytest.fixture
def split(tmp_path, monkeypatch):
    monkeypatch.setenv("ALFWORLD_DATA", str(tmp_path / "data"))
    folder = tmp_path / "data" / "json_2.1.1" / "valid_unseen"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def four_games(split, monkeypatch):
    monkeypatch.setattr(adapter, "_EXTRA", ())
    for number, sentence in enumerate(SENTENCES.values()):
        write(split / str(number), sentence)


def families(world, count=None):
    return [world.family(episode + 1) for episode in range(count or world.episodes)]


def test_only_what_alfworld_would_play_is_found(split):
    kept = [write(split / "a" / "trial_1"), write(split / "a" / "trial_2")]
    write(split / "b", solvable=False)
    write(split / "c", solvable=None)
    write(split / "pick_and_place_with_movable_recep-Pen", "put a mug of pen in sofa.")
    write(split / "pick_and_place_simple-AppleSliced", "put sliced apple in sofa.")
    games = find_games("valid_unseen")
    assert [game.path for game in games] == kept
    assert games[0].tag != games[1].tag


def test_the_data_may_be_named_three_ways_and_keeps_its_tags(split, tmp_path, monkeypatch):
    write(split / "a")
    tags = [find_games("valid_unseen")[0].tag]
    monkeypatch.setenv("ALFWORLD_DATA", str(split.parent))
    tags.append(find_games("valid_unseen")[0].tag)
    monkeypatch.delenv("ALFWORLD_DATA")
    monkeypatch.setenv("HOME", str(tmp_path / "movable"))
    write(tmp_path / "movable/.cache/alfworld/json_2.1.1/valid_unseen/a")
    assert tags == [find_games("valid_unseen")[0].tag] * 2


@pytest.mark.parametrize(
    ("value", "message"),
    [(None, "is not set"), ("", "is empty"), ("nowhere", "names nowhere, which is not a folder")],
)
def test_missing_data(tmp_path, monkeypatch, value, message):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("ALFWORLD_DATA", raising=False)
    if value is not None:
        monkeypatch.setenv("ALFWORLD_DATA", value)
    with pytest.raises(InputError, match=f"ALFWORLD_DATA {message}.*alfworld-download"):
        find_games("valid_unseen")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("valid_unsen", "no split `valid_unsen`; did you mean `valid_unseen`"),
        ("..", "no split `..`; use valid_unseen"),
        ("valid_unseen", "no playable game.tw-pddl"),
    ],
)
def test_a_missing_or_empty_split(split, name, message):
    with pytest.raises(InputError, match=message):
        find_games(name)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{"pddl_domain": "(def', "it is not JSON"),
        (b"\xff\x00\xfe", "it is not JSON"),
        (b"[]", "it has no `pddl_domain`"),
        (b'{"pddl_domain": "", "pddl_problem": 3}', "it has no `pddl_problem`"),
        (b'{"pddl_domain": "", "pddl_problem": "", "grammar": ""}', "it states no task"),
    ],
)
def test_a_damaged_file_is_named(split, content, reason):
    write(split / "a").write_bytes(content)
    with pytest.raises(InputError, match=f"a/game.tw-pddl: the game is damaged: {reason}"):
        find_games("valid_unseen")


def test_a_strange_task_names_its_game(split):
    write(split / "a", "make the bed.")
    with pytest.raises(InputError, match=r"a/game.tw-pddl: cannot read the task `make the bed.`"):
        find_games("valid_unseen")


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "textworld", None)
    with pytest.raises(InputError, match=r'pip install "\.\[alfworld\]"'):
        ALFWorld(0)


@pytest.mark.usefixtures("four_games")
class TestStream:
    def test_the_seed_shuffles_the_games_and_they_go_round(self):
        order = families(ALFWorld(1))
        assert sorted(order) == sorted(SENTENCES)
        assert families(ALFWorld(1), 8) == order * 2
        assert len({tuple(families(ALFWorld(seed))) for seed in range(5)}) > 1

    @pytest.mark.parametrize(
        ("law", "kept"), [("swapped", [COOL, HEAT]), ("ajar", [COOL, HEAT]), ("binwash", [CLEAN])]
    )
    def test_affected_only(self, law, kept):
        assert sorted(families(ALFWorld(0, law=law, affected_only=True))) == kept

    def test_the_true_rules_change_with_the_law(self):
        world = ALFWorld(0, law="binwash", change_after=2)
        texts = ["".join(map(str, world.true_rules(episode).rules)) for episode in (2, 3)]
        assert ["garbagecan" in text for text in texts] == [False, True]

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"law": "odd"}, "`law` must be one of usual, swapped"),
            ({"split": 3}, "`split` must be a string"),
            ({"change_after": -1}, "`change_after` must be at least 0"),
            ({"change_after": "2"}, "`change_after` must be a whole number"),
            ({"affected_only": "no"}, "`affected_only` must be true or false"),
            ({"affected_only": True}, "the law `usual` affects no game"),
        ],
    )
    def test_bad_options(self, options, message):
        with pytest.raises(InputError, match=message):
            ALFWorld(0, **options)

    def test_misuse(self):
        with pytest.raises(InputError, match="call `reset` first"):
            ALFWorld(0).step(Fact("look"))
        with pytest.raises(InputError, match="`episode` must be at least 1"):
            ALFWorld(0).reset(0)
