import pytest

from rulekit.errors import InputError
from rulekit.language.loader import check_text
from rulekit.worlds.alfworld.tasks import Task

PLACED = "in(Item, Place), kind(Place, sofa)"
TWO = "kind(Item1, egg), in(Item1, Place), kind(Item2, egg), in(Item2, Place)"
GOALS = {
    ("put a egg in sofa.", "put some egg on sofa."): f"kind(Item, egg), {PLACED}",
    ("put a hot egg in sofa.", "heat some egg and put it in sofa."): (
        f"kind(Item, egg), hot(Item), {PLACED}"
    ),
    ("put a cool egg in sofa.", "cool some egg and put it in sofa."): (
        f"kind(Item, egg), cold(Item), {PLACED}"
    ),
    ("put a clean egg in sofa.", "clean some egg and put it in sofa"): (
        f"kind(Item, egg), clean(Item), {PLACED}"
    ),
    ("put two egg in sofa.", "find two egg and put them in sofa."): (
        f"{TWO}, Item1 != Item2, kind(Place, sofa)"
    ),
    ("put three egg in sofa.", "find three egg and put them in sofa."): (
        f"{TWO}, kind(Item3, egg), in(Item3, Place), "
        "Item1 != Item2, Item1 != Item3, Item2 != Item3, kind(Place, sofa)"
    ),
    ("look at egg under the desklamp.", "examine the egg with the desklamp."): (
        "kind(Item, egg), holding(Item), "
        "kind(Lamp, desklamp), lit(Lamp), in(Lamp, Place), at(Place)"
    ),
}


@pytest.mark.parametrize(
    ("sentence", "conditions"), [(each, goal) for pair, goal in GOALS.items() for each in pair]
)
def test_a_sentence_gives_a_goal_in_the_vocabulary(sentence, conditions, vocabulary):
    goal = Task.read(sentence).goal
    assert ", ".join(map(str, goal.conditions)) == conditions
    assert check_text(f"{vocabulary}\n{goal}") == []


@pytest.mark.parametrize(
    "sentence",
    ["", "UNKNOWN GOAL.", "put a hot slice of egg in sofa.", "put a mug of pen in sofa."],
)
def test_another_sentence_is_an_error_that_names_the_game(sentence):
    with pytest.raises(InputError, match=r"^kitchen/game: cannot read the task"):
        Task.read(sentence, "kitchen/game")
