import pytest

from rulekit import run
from tests.cli.conftest import _beside_the_example, folder, rulekit  # noqa: F401
from tests.llm.conftest import _own_environment  # noqa: F401


@pytest.fixture(scope="session")
def demo_ledger(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.ledger"
    run("minigrid-drift", ledger=path)
    return path


@pytest.fixture
def model_ledger(tmp_path):
    """A scripted model, whose second action is vetoed before it tries another."""
    pytest.importorskip("instructor")
    from tests.acting.players import move, play, recipe_with
    from tests.acting.test_verified import HELD, trusting

    take = move("take(egg_1, box_2)", thought="Hold it first.", estimate=["holding(egg_1)"])
    replies = move("search(box_2)"), move("heat(egg_1)", thought="Hot at once."), take
    ledger, recipe = trusting(tmp_path / "model.ledger", HELD), recipe_with(tmp_path, steps=2)
    play(*replies, recipe=recipe, ledger=ledger, actor="verified", episodes=1)
    return ledger
