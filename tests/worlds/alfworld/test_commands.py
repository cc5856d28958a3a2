import pytest

from rulekit.errors import InputError
from rulekit.language.facts import Fact
from rulekit.worlds.alfworld.commands import Dialect, action_in, command_for


@pytest.mark.parametrize(
    ("action", "dialect", "command"),
    [
        ("goto(shelf_12)", Dialect.PUT, "go to shelf 12"),
        ("open(safe_1)", Dialect.PUT, "open safe 1"),
        ("close(safe_1)", Dialect.MOVE, "close safe 1"),
        ("take(cd_1, desk_2)", Dialect.MOVE, "take cd 1 from desk 2"),
        ("put(cd_1, desk_2)", Dialect.PUT, "put cd 1 in/on desk 2"),
        ("put(cd_1, desk_2)", Dialect.MOVE, "move cd 1 to desk 2"),
        ("heat(egg_1, microwave_1)", Dialect.PUT, "heat egg 1 with microwave 1"),
        ("cool(egg_1, fridge_1)", Dialect.PUT, "cool egg 1 with fridge 1"),
        ("clean(egg_1, sinkbasin_1)", Dialect.PUT, "clean egg 1 with sinkbasin 1"),
        ("use(desklamp_1)", Dialect.PUT, "use desklamp 1"),
        ("examine(cd_1)", Dialect.PUT, "examine cd 1"),
        ("inventory", Dialect.PUT, "inventory"),
        ("look", Dialect.MOVE, "look"),
    ],
)
def test_both_ways(action, dialect, command):
    assert command_for(Fact.parse(action), dialect) == command
    assert action_in(f" {command}\n") == Fact.parse(action)


@pytest.mark.parametrize("text", ["", "Look", "go to shelf", "put cd 1 in desk 2", "look around"])
def test_a_malformed_command_is_no_action(text):
    assert action_in(text) is None


@pytest.mark.parametrize("action", ["dance", "goto", "take(cd_1)"])
def test_an_unknown_action_is_refused(action):
    with pytest.raises(InputError, match="no command for"):
        command_for(Fact.parse(action))


def test_the_dialect_comes_from_the_grammar():
    assert Dialect.of('template :: "put {o} in/on {r}";') is Dialect.PUT
    assert (
        Dialect.of('template :: "move {o} to {r}"; template :: "put {o} into {p}";') is Dialect.MOVE
    )
