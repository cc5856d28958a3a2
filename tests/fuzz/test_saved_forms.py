"""Samples as people save, paste and type them: each reads the same, or the cause is named."""

import json
from unicodedata import normalize

import pytest

from fuzz import seeds
from rulekit import InputError, Pack, read_log
from rulekit.exchange.calls.mapping import Mapping
from rulekit.language.loader import check_text
from rulekit.llm.examples import load_examples
from rulekit.llm.templates.collection import Templates
from tests.exchange.talk import chat, steps
from tests.transcripts.test_layouts import OPENING, PLAIN, TURNS


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "sample"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return save


def coloured(text):
    return f"\x1b[32;1m\x1b[1;3m{text}\x1b[0m"


def test_a_transcript_captured_from_a_terminal(saved):
    plain = steps(read_log(saved(PLAIN)))
    listed = [{"obs": OPENING}, *({"action": do, "obs": coloured(reply)} for do, reply in TURNS)]

    assert steps(read_log(saved("\n".join(map(coloured, PLAIN.splitlines()))))) == plain
    assert steps(read_log(saved({"steps": listed}))) == plain


def test_a_list_of_steps_that_was_cut_off_before_its_last_observation(saved):
    listed = [{"obs": OPENING}, *({"action": do, "obs": reply} for do, reply in TURNS)]
    *seen, last = read_log(saved({"steps": [*listed, {"action": "look"}]}))

    assert steps(seen) == steps(read_log(saved(PLAIN)))
    assert (str(last.action), last.error) == ("look", "unobserved")


def test_an_error_that_a_tool_prints_in_colour(saved):
    [step] = read_log(saved(chat([("cancel_order", {}, coloured("Error: already sent"))])))
    assert (step.ok, step.error) == (False, "already sent")


@pytest.mark.parametrize("space", ["\u00a0", "\u202f"])
def test_a_date_in_a_prompt_that_was_copied_from_a_page(saved, space):
    messages = chat()
    messages[0]["content"] = "Today is May 15, 2024.".replace(" ", space)
    assert 'today("2024-05-15")' in read_log(saved(messages))[0].before.listing()


@pytest.mark.parametrize("code", [2, 2.0, "2", "2.0"])
def test_the_status_of_a_span_as_a_number_or_as_text(saved, code):
    span = {"name": "execute_tool pay", "traceId": "a1", "startTime": 1, "status": {"code": code}}
    assert [step.ok for step in read_log(saved(span))] == [False]


@pytest.mark.parametrize("load", [Mapping.load, load_examples])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("```toml", "remove the code fence"),
        ("group =\u00a0'task'", "this is no ordinary space"),
        ("group = “task”", "strings take straight quotes"),
        ("partial = True", "TOML writes true and false"),
        (r'errors = ["^E\d+"]', "put text with a backslash in single quotes"),
        ("ids = [", "invalid value"),
    ],
)
def test_a_slip_in_toml_is_named_with_its_line(saved, load, line, cause):
    with pytest.raises(InputError, match=f"sample:2: not valid TOML at `.*`: {cause}"):
        load(saved(f"# settings\n{line}\n"))


@pytest.mark.parametrize(("load", "seed"), [(Pack.load, seeds.packs), (Templates, seeds.templates)])
@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ("```json\n{}}}\n```", "remove the code fence"),
        ("// exported\n{}}}", "JSON has no comments"),
        ("{},}}", "a comma is one too many"),
    ],
)
def test_a_slip_in_json_is_named(saved, load, seed, frame, cause):
    with pytest.raises(InputError, match=cause):
        load(saved(frame.format(seed()[0].removesuffix("}"))))


def test_templates_that_an_editor_saved_empty(saved):
    assert not list(Templates(saved("\r\n")))


def test_rules_pasted_with_their_code_fence():
    problems = check_text("```rules\nrule r { when a(X) then b(X) }\n```\n")
    assert {each.hint for each in problems} == {"remove the code fence, or the backticks"}


def test_a_name_whose_accents_are_stored_in_two_ways():
    name = "fermé"
    rule = f"rule r {{ when a(X) if {name}(X) then not {normalize('NFD', name)}(X) }}"
    [found] = check_text(rule)
    assert found.hint == f"did you mean `{name}`? Its accents are stored in another way"
