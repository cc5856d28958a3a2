"""The comparison, against a script. Its numbers say nothing about any model."""

import json

from rulekit import run
from rulekit.cli import main
from tests.acting.players import KITCHEN, anything, believes, cook, is_probe
from tests.llm.scripted import ScriptedServer, rules

NAMES = ["frozen", "react", "react+memory", "evu", "evu+memory", "verified", "verified+memory"]


def compare(recipe, model, actor, prior, *flags):
    def reply(request):
        if "rules" in request.schema["properties"]:
            return rules(prior)
        return believes() if is_probe(request) else actor

    with ScriptedServer(reply) as server:
        line = ["compare", str(recipe), "--model", model, "--base-url", server.url, *flags]
        assert main(line) == 0
    return server.requests


def in_the_kitchen(model, *flags):
    prior = "rule held { when heat(X) unless holding(X) then fails }"
    return compare(KITCHEN, model, cook, prior, "--episodes", "2", *flags)


def test_each_agent_plays_the_same_episodes_and_pays_its_own_way(model, capsys):
    requests = in_the_kitchen(model, "--probe", "--json")
    document = json.loads(capsys.readouterr().out)
    agents = {agent["name"]: agent for agent in document["agents"]}
    assert list(agents) == NAMES
    planned = run(KITCHEN, episodes=2).episodes
    assert document["lengths"] == [o.steps if o.success else None for o in planned]
    for agent in agents.values():
        assert [episode["episode"] for episode in agent["episodes"]] == [1, 2]
        assert sum(band["wins"] for band in agent["by_length"].values()) == agent["wins"] == 2
        assert agent["probe_usage"]["requests"] == agent["neglect"]["probed"] == agent["steps"]
    paid = [agent[key]["requests"] for agent in agents.values() for key in ("usage", "probe_usage")]
    assert sum(paid) == len(requests)
    assert agents["evu"]["tokens_per_step"] == 2 < agents["frozen"]["tokens_per_step"]
    assert agents["frozen"]["steps"] == agents["react"]["steps"] - 2  # two vetoes


def test_processes_give_the_same_comparison_and_the_same_bill(capsys):
    printed = []
    for jobs in ("1", "2"):
        requests = in_the_kitchen("openai/scripted", "--json", "--jobs", jobs)
        out, err = capsys.readouterr()
        assert f"openai/scripted: {len(requests)} requests" in err
        printed.append(out)
    assert printed[0] == printed[1]


def test_cached_answers_are_not_taken_to_be_free(tmp_path, capsys):
    for cost in ("2", "-"):
        in_the_kitchen("openai/scripted", "--cache", str(tmp_path))
        rows = [line.split() for line in capsys.readouterr().out.splitlines()]
        assert ["react", "13", "0", "-", "0", cost] in rows


def test_lengths_come_from_the_true_rules_where_a_world_has_them(capsys):
    prior = "rule picks { when pickup(K) then holding(K) }"
    compare("minigrid-drift", "openai/scripted", anything, prior, "--episodes", "1")
    out = capsys.readouterr().out
    assert "with the true rules" in out
    assert out.splitlines()[2].split() == ["agent", "all", "1-4"]
