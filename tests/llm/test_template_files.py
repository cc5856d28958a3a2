"""Templates kept in a file: `--templates` and the `templates` command."""

import json

import pytest

from benchmarks.templates import scripted_reader
from rulekit.cli import main
from rulekit.llm import Perceiver
from tests.llm.scripted import ScriptedServer


@pytest.fixture
def server():
    with ScriptedServer(scripted_reader(0, 0)) as server:
        yield server


@pytest.fixture
def file(tmp_path):
    return tmp_path / "templates.json"


@pytest.fixture
def extract(server, file):
    def extract(number, world="alfworld"):
        model = ["--model", "openai/scripted", "--base-url", server.url]
        return main(["extract", "--world", world, *model, "--templates", str(file), shut(number)])

    return extract


@pytest.fixture
def listed(file, capsys):
    def listed(*flags):
        capsys.readouterr()
        assert main(["templates", str(file), "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)["templates"]

    return listed


def shut(number):
    return f"> close safe {number}\nYou close the safe {number}."


def test_a_file_carries_templates_from_one_command_to_the_next(server, extract, listed, capsys):
    extract(1)
    assert [template["status"] for template in listed()] == ["unconfirmed"]
    extract(2)
    assert [template["status"] for template in listed()] == ["confirmed"]
    assert extract(3) == 0
    assert capsys.readouterr().out == "closed(safe_3)\nnot open(safe_3)\nok: true\n"
    assert len(server.requests) == 2


def test_a_person_can_read_the_list(extract, listed, file, capsys):
    file.touch()
    extract(1)
    extract(2)
    [template] = listed()
    assert main(["templates", str(file)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        f"{template['id']}  confirmed, 2 readings",
        "  text   > close {x1}",
        "  text   You close the {x1}.",
        "  x1     safe",
        "  facts  closed(x1), not open(x1)",
        "  ok     true",
    ]


def test_a_revoked_template_does_not_come_back(server, extract, listed):
    extract(1)
    extract(2)
    listed("--revoke", listed()[0]["id"])
    for number in range(3, 8):
        assert extract(number) == 0
    assert len(server.requests) == 7
    assert [template["status"] for template in listed()] == ["revoked"]


def test_a_run_in_progress_keeps_a_revocation(server, file, listed):
    running = Perceiver.for_world("alfworld", "openai/x", base_url=server.url, templates=file)
    running.report(shut(1))
    running.report(shut(2))
    listed("--revoke", listed()[0]["id"])
    running.report("> look\nNothing happens.")
    running.report(shut(3))
    assert len(server.requests) == 4
    assert listed()[0]["status"] == "revoked"


def test_an_unknown_id_revokes_nothing(extract, listed, file, capsys):
    extract(1)
    before, known = file.read_bytes(), listed()[0]["id"]
    assert main(["templates", str(file), "--revoke", known, "--revoke", known[:-1]]) == 2
    assert f"did you mean `{known}`" in capsys.readouterr().err
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "later release"),
        ('"format": 1', '"episode": 1', "not a templates file"),
        ("\n]}", "", "not a templates file"),
        ("closed(x1)", "open(x1)", "revoke it, do not edit it"),
        ("closed(x1)", "closed(x1", "is not a fact"),
        ('"revoked": false', '"revoked": "no"', "template 1 is damaged"),
        ('[["safe_1"]]', "[[1]]", "a list of names"),
        ('[["safe_1"]]', '[["safe_1"]], []', "differ in length"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(server, extract, file, capsys, old, new, message):
    extract(1)
    file.write_text(damaged := file.read_text().replace(old, new))
    assert (extract(2), main(["templates", str(file)])) == (2, 2)
    assert capsys.readouterr().err.count(message) == 2
    assert (file.read_text(), len(server.requests)) == (damaged, 1)


def test_where_templates_make_no_sense(server, extract, file, capsys):
    assert main(["templates", str(file)]) == 2
    assert main(["templates", str(file.parent)]) == 2
    assert extract(1, world="minigrid") == 2
    assert main(["run", "minigrid-drift", "--templates", str(file)]) == 2
    errors = capsys.readouterr().err.splitlines()
    reasons = ["no such file", "is a folder", "for partial texts", "need a model"]
    assert all(reason in error for reason, error in zip(reasons, errors, strict=True))
    assert not file.exists()
    assert not server.requests
