"""When readings become a template, and which texts it then answers."""

import time

import pytest

from benchmarks.templates import measure, observations, scripted_reader
from rulekit import Report
from rulekit.language.loader import parse_rules
from rulekit.llm import Model, Perceiver
from rulekit.llm.templates.collection import MAX_CHARACTERS, Templates
from rulekit.llm.templates.shapes import Shape
from rulekit.worlds.alfworld.reader import read
from tests.llm.scripted import ScriptedServer, reports

REFUSED = Report(ok=False)


def taught(*readings):
    templates = Templates()
    for text, report in readings:
        things = {a for _, args in (*report.true, *report.false) for a in args if type(a) is str}
        templates.learn(text, report, things)
    return templates


def says(text, *facts):
    return text, Report.of(facts, ok=True)


def shut(name, fluent="closed"):
    return says(f"The {name} is shut.", f"{fluent}({name.replace(' ', '_')})")


def holds(box, *items):
    listed = ", ".join(f"a {item}" for item in items[:-1]) + ", and " * (len(items) > 1)
    facts = [*(f"in({item},{box})" for item in items), f"in(_,{box})"]
    *true, rest = (fact.replace(" ", "_") for fact in facts)
    return says(f"> open {box}\nThe {box} holds {listed}a {items[-1]}.", *true, f"not {rest}")


def answers(templates, reading):
    """Whether a template reads the text. It must not read it wrongly."""
    text, report = reading
    assert templates.match(text) in (None, report)
    return templates.match(text) is not None


@pytest.mark.parametrize(
    ("text", "shape", "slots"),
    [
        ("Lamp 1 lights lamp_2; lamp 1.", "{x1} lights {x2}; {x1}.", [["lamp_1"], ["lamp_2"]]),
        ("A cd 1, an egg 2 and the r2d2.", "A {x1}.", [["cd_1", "egg_2", "r2d2"]]),
        ("A cd 1 or a cd 2.", "A {x1} or a {x2}.", [["cd_1"], ["cd_2"]]),
        ("It costs 7.5 or 1,200.", "It costs 7.5 or 1,200.", []),
        ("A brass key, a brass bell.", "A {x1}, a brass bell.", [["brass_key"]]),
        (" A  {sign} \r\n\r\nhere\n", "A {{sign}}\nhere", []),
    ],
)
def test_shapes(text, shape, slots):
    assert Shape.of(text, {"brass_key"}) == Shape(shape, tuple(map(tuple, slots)))


def test_two_readings_confirm_a_template_for_their_kind_of_name():
    assert not answers(taught(shut("box 1")), shut("box 2"))
    assert not answers(taught(shut("box 1"), shut("box 1")), shut("box 2"))
    templates = taught(shut("box 1"), shut("box 2"))
    assert answers(templates, shut("box 37"))
    assert not answers(templates, shut("safe 1"))
    assert not answers(templates, says("The box 3 is not shut.", "open(box_3)"))


def test_no_single_reading_opens_a_slot_to_every_kind():
    assert not answers(taught(shut("box 1"), shut("box 2"), shut("safe 1")), shut("safe 2"))
    assert answers(taught(shut("box 1"), shut("tin 1"), shut("safe 1")), shut("oven 4"))


def test_each_disagreement_costs_one_more_reading():
    readings = [shut("box 1", "open"), shut("box 2"), shut("box 3")]
    assert not answers(taught(*readings), shut("box 9"))
    assert answers(taught(*readings, shut("box 4")), shut("box 9"))


def test_a_shape_whose_meaning_depends_on_the_name_stays_with_the_model():
    sightings = [says(f"A {k} {n}.", f"{k}({k}_{n})") for n in (1, 2, 3) for k in ("key", "door")]
    assert taught(*sightings).match("A key 7.") is None


def test_a_list_of_one_says_nothing_of_longer_lists():
    singles = [holds("box 1", item) for item in ("cd 1", "pen 1", "egg 1")]
    pair, triple = holds("box 2", "cd 1", "cd 2"), holds("box 3", "cd 1", "pen 2", "egg 3")
    long = holds("box 4", *(f"coin {n}" for n in range(1, 200)))
    assert answers(taught(*singles), holds("box 9", "mug 3"))
    assert not answers(taught(*singles, pair), long)
    assert answers(taught(*singles, pair, triple), long)
    assert answers(taught(pair, triple), holds("box 9", "cd 3"))


def test_a_list_whose_members_fare_differently_makes_no_template():
    def reading(n):
        return says(f"You turn the key {n}, and the door {n} opens.", f"open(door_{n})")

    assert not answers(taught(*map(reading, range(5))), reading(9))


def test_a_name_that_came_twice_must_come_twice_again():
    def reading(asked, got):
        return says(f"> take cd {asked}\nYou take the cd {got}.", f"holding(cd_{got})")

    assert answers(taught(reading(1, 1), reading(2, 2)), reading(3, 3))
    assert not answers(taught(reading(1, 1), reading(2, 2)), reading(3, 4))
    assert not answers(taught(reading(1, 2), reading(3, 4)), reading(5, 5))


def test_two_lists_are_never_paired_up():
    def reading(n):
        pairs = (f"near(a_{n + i}, b_{n + j})" for i in (0, 1) for j in (0, 1))
        return says(f"A a {n}, a {n + 1} near b {n}, b {n + 1}.", *pairs)

    assert not answers(taught(*map(reading, range(5))), reading(9))


def test_a_bare_word_is_a_name_once_two_readings_have_said_so():
    def sees(name):
        return says(f"You see {name}.", f"near({name.replace(' ', '_')})")

    readings = [*map(sees, ("tom", "ann", "old bob", "nothing")), shut("old bob")]
    assert answers(taught(*readings), sees("old bob"))
    assert taught(*readings).match("You see nothing.") is None


def test_a_refusal_holds_for_any_command_unless_its_words_can_mean_success():
    refusals = [(f"> {command}\nNo.", REFUSED) for command in ("go to box 1", "sing", "eat it")]
    assert taught(*refusals).match("> put cd 1 on box 2\nNo.") == REFUSED
    assert taught(*refusals[:2]).match("> put cd 1 on box 2\nNo.") is None
    successes = [says(f"> ask if lamp {n} is on\nNo.", f"not lit(lamp_{n})") for n in (1, 2)]
    assert taught(*refusals, *successes).match("> ask if lamp 3 is on\nNo.") is None


@pytest.mark.parametrize("unit", ["a cd 1, ", "a", "1 ", "a1 ", ", and ", "a_"])
def test_long_texts_take_no_time(unit):
    templates = taught(holds("box 2", "cd 1", "cd 2"), holds("box 3", "cd 1", "cd 3"))
    text = "> open box 1\nThe box 1 holds " + unit * (MAX_CHARACTERS // len(unit) - 40)
    start = time.process_time()
    assert templates.match(text) is None
    assert templates.match(text * 10) is None
    assert time.process_time() - start < 1


@pytest.mark.parametrize(("templates", "requests"), [(True, 2), (False, 6)])
def test_a_perceiver_asks_only_until_it_has_a_template(model, templates, requests):
    texts = [f"> go to safe {n}\nYou arrive at loc {n}. The safe {n} is closed." for n in range(6)]
    with ScriptedServer(scripted_reader(0, 0)) as server:
        perceiver = Perceiver.for_world("alfworld", model, base_url=server.url, templates=templates)
        assert list(map(perceiver.report, texts)) == list(map(read, texts))
    assert len(server.requests) == requests


def test_what_a_template_says_is_checked_like_a_reply():
    vocabulary = parse_rules("type lamp\nfluent watts(lamp, number)").vocabulary
    draws = {f"Lamp {n} draws {w}.": f"watts(lamp_{n}, {w})" for n, w in enumerate((7, 7, 7, 9))}
    with ScriptedServer(lambda request: reports(Report.of([draws[request.text]]))) as server:
        perceiver = Perceiver(vocabulary, "openai/scripted", base_url=server.url)
        assert [perceiver.report(text).listing() for text in draws] == [[f] for f in draws.values()]
    assert len(server.requests) == 3


@pytest.mark.parametrize("misread", [0, 0.1])
def test_real_transcripts_take_few_calls_with_a_scripted_reader(outside_data, misread):
    log = outside_data("alfworld-logs/knowagent.jsonl")
    texts = list(observations(log, None, with_tasks=False))
    with ScriptedServer(scripted_reader(misread, 0)) as server:
        result = measure(Model("openai/scripted", base_url=server.url), texts, templates=True)
    assert result["steps"] > 9000
    assert result["calls_per_1000_steps"] <= 20
    assert result["accuracy"] >= 1 - misread / 10
