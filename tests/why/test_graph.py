"""`rulekit graph`, as networkx and Graphviz read it."""

import html
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest

from rulekit import Beliefs, Fact
from rulekit.report.graph_formats import MERMAID_CHARACTERS, MERMAID_EDGES
from tests.beliefs.doors import push, pushes

HOSTILE = '"] <b>&lt; \\N %%{init}%% `_a_` #1;\\'


@pytest.fixture
def read(rulekit):
    def graph(line):
        assert rulekit(f"graph {line} -o out.graphml").code == 0
        return nx.read_graphml("out.graphml")

    return graph


@pytest.fixture
def hostile(live):
    episode = live.episode(HOSTILE)
    episode.decide(HOSTILE, ["opens"])
    episode.record(Fact("say", ("<&>",)), [])
    live.record([push("a\0\x1b\ud800", "x", influenced_by=(HOSTILE,))])


def of_kind(graph, kind):
    return {node: data for node, data in graph.nodes(data=True) if data["kind"] == kind}


def independence(graph):
    """Of each support: what the gate said, and whether no path leads to it from its rule."""
    for node, verdict in of_kind(graph, "verdict").items():
        if verdict["finding"] == "support":
            rule, transition = sorted(graph.pred[node], key=lambda n: graph.nodes[n]["kind"])
            yield verdict["independent"], not nx.has_path(graph, rule, transition)


def test_the_whole_graph(doors, read):
    graph = read("doors.ledger")
    assert {rule["name"]: rule["status"] for rule in of_kind(graph, "rule").values()} == {
        rule["name"]: rule["status"] for rule in doors("--json").json["rules"]
    }
    assert len(of_kind(graph, "transition")) == 23
    assert [each["purpose"] for each in of_kind(graph, "decision").values()] == ["logged"] * 2
    for _, target, kind in graph.edges(data="kind"):
        assert (kind == "verdict") == (graph.nodes[target]["kind"] == "verdict")


def test_no_path_means_independent_in_every_part(rulekit, read):
    rulekit("run minigrid-drift --episodes 8 --ledger l")
    names = [rule["name"] for rule in rulekit("why l --json").json["rules"]]
    for part in ("", "--episode test-0-3 --episode test-0-7", *names):
        found = list(independence(read(f"l {part}")))
        assert all(said == shown for said, shown in found)
        assert part in names or {said for said, _ in found} == {True, False}


def test_the_influence_is_the_ledgers_provenance(doors, read):
    graph = read("doors.ledger")
    graph.remove_nodes_from(of_kind(graph, "verdict"))
    graph.remove_nodes_from([rule for rule in of_kind(graph, "rule") if not graph[rule]])
    with Beliefs("doors.ledger") as beliefs:
        assert nx.is_isomorphic(graph, beliefs.provenance())


def test_around_a_rule_in_an_episode(doors, read):
    graph = read("doors.ledger drop_frees_hand --episode e2")
    assert [label for _, label in graph.nodes(data="label")] == [
        "drop_frees_hand, candidate",
        "step 3: logged, drop(key_4)",
        "step 3, drop(key_4)",
        "dependent support, for drop_frees_hand",
    ]


def test_a_struck_transition_has_no_verdict(live, read):
    live.strike("e1", 0, author="ann", reason="glare")
    graph = read("live.ledger")
    assert [(t["struck"], len(graph[n])) for n, t in of_kind(graph, "transition").items()] == [
        (False, 1),
        (True, 0),
    ]


@pytest.mark.usefixtures("hostile")
def test_text_stays_text_in_graphml(read):
    graph = read("live.ledger")
    assert [(d["episode"], d["purpose"]) for d in of_kind(graph, "decision").values()] == [
        (HOSTILE, HOSTILE),
        (r"a\x00\x1b\ud800", "logged"),
    ]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.usefixtures("hostile")
def test_text_stays_text_in_graphviz(rulekit):
    rulekit("graph live.ledger -o out.dot")
    drawn = subprocess.run(["dot", "-Tsvg", "out.dot"], capture_output=True, check=True)
    texts = {each.text for each in ElementTree.fromstring(drawn.stdout).iterfind(".//{*}text")}
    assert {HOSTILE, f"episode {HOSTILE}", f"step 0: {HOSTILE}", 'say("<&>")'} <= texts
    assert not drawn.stderr


@pytest.mark.usefixtures("hostile")
def test_text_stays_text_in_mermaid(rulekit):
    labels = re.findall(r'"([^"]*)"', rulekit("graph live.ledger --to mermaid").out)
    lines = [line for label in labels for line in label.split("<br>")]
    assert all(re.fullmatch(r"([\w ,.()=-]|#\d+;)*", line) for line in lines)
    assert f"step 0: {HOSTILE}" in [html.unescape(line.replace("#", "&#")) for line in lines]


@pytest.mark.parametrize(
    "log",
    [
        pushes("+" * 300, start=2),
        [push("\U0001f511" * 50 + str(n), "x", "open(@)") for n in range(400)],
    ],
)
def test_mermaid_gets_no_more_than_it_draws(live, rulekit, log):
    live.record(log)
    result = rulekit("graph live.ledger --to mermaid --json")
    text = result.json["text"]
    assert len(text) <= MERMAID_CHARACTERS
    assert text.count("->") == result.json["edges"] <= MERMAID_EDGES
    assert result.json["left_out"] > 0
    assert "leaves out the last" in result.err
    assert "leaves out the last" in text.splitlines()[-1]


@pytest.mark.parametrize(("file", "start"), [("g.GV", "digraph"), ("g.mmd", "flowchart")])
def test_the_suffix_names_the_format(doors, rulekit, file, start):
    assert rulekit(f"graph doors.ledger -o {file}").out == ""
    assert Path(file).read_text().startswith(start)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "name a format with --to"),
        ("-o g.png", "ends in .graphml, .dot"),
        ("--to dot -o doors.ledger", "doors.ledger"),
        ("hands_ful -o g.dot", "did you mean `hands_full`?"),
        ("--episode e1 --episode x -o g.dot", "no episode `x`"),
    ],
)
def test_a_bad_request_writes_nothing(doors, rulekit, folder, line, message):
    before = folder()
    result = rulekit(f"graph doors.ledger {line}")
    assert (result.code, result.out, folder()) == (2, "", before)
    assert message in result.err
