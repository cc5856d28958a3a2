"""An agent that sees MiniGrid only through a scripted model."""

import pytest

from rulekit import run
from rulekit.worlds.minigrid import MiniGridDrift
from tests.llm.scripted import ScriptedServer, facts


@pytest.fixture
def truth(monkeypatch):
    """The facts behind each text that the world has shown."""
    known = {}

    def noting(method):
        def noted(*args):
            seen = method(*args)
            known[seen.text] = seen.state
            return seen

        return noted

    for name in ("reset", "step"):
        monkeypatch.setattr(MiniGridDrift, name, noting(getattr(MiniGridDrift, name)))
    return known


def test_a_faithful_model_gives_the_same_run_as_the_adapters_facts(truth, model):
    with ScriptedServer(lambda request: facts(truth[request.text].true)) as server:
        perceived = run("minigrid-drift", episodes=3, model=model, base_url=server.url)
    assert perceived.to_json() == run("minigrid-drift", episodes=3).to_json()
    assert perceived.rules


def test_the_agent_knows_only_what_the_model_reports(model):
    with ScriptedServer(lambda request: facts([])) as server:
        assert run("minigrid-drift", episodes=1, model=model, base_url=server.url).rules == ()
