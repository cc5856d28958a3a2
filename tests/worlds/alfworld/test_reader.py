import json
import subprocess
import sys

import pytest

from rulekit.language.reports import Report
from rulekit.worlds.alfworld.reader import read

ROOM = "You are in the middle of a room. Looking quickly around you, you see a bed 1, and a desk 2."
IN_ROOM = "receptacle(bed_1); receptacle(desk_2); not at(_)"
BARE = "not in(_, desk_1); not open(desk_1); not closed(desk_1)"
SHUT = "closed(safe_1); not open(safe_1)"
OPEN = "open(safe_1); not closed(safe_1); not in(_, safe_1)"
PLACED = "in(cd_1, desk_1); not holding(cd_1)"


def report(facts, ok):
    return Report.of(filter(None, facts.split("; ")), ok)


@pytest.mark.parametrize("greeting", ["", "-= Welcome to TextWorld, ALFRED! =-\n\n"])
def test_the_opening_lists_the_receptacles(greeting):
    text = f"{greeting}{ROOM}\n\nYour task is to: put a cd in safe."
    assert read(text) == report(f"{IN_ROOM}; not holding(_)", None)


@pytest.mark.parametrize(
    ("command", "reply", "facts"),
    [
        ("go to safe 1", "You arrive at loc 5. The safe 1 is closed.", f"at(safe_1); {SHUT}"),
        ("go to safe 1", "You arrive at safe 1. The safe 1 is closed.", f"at(safe_1); {SHUT}"),
        ("go to safe 1", "The safe 1 is open. In it, you see nothing.\n", f"at(safe_1); {OPEN}"),
        ("go to desk 1", "On the desk 1, you see a cd 1.", f"at(desk_1); in(cd_1, desk_1); {BARE}"),
        ("examine desk 1", "On the desk 1, you see nothing.", BARE),
        (
            "open safe 1",
            "You open the safe 1. The safe 1 is open. In it, you see a cd 12, a cd 1, and a pen 3.",
            f"in(cd_12, safe_1); in(cd_1, safe_1); in(pen_3, safe_1); {OPEN}",
        ),
        ("close safe 1", "You close the safe 1.", SHUT),
        (
            "take cd 1 from desk 1",
            "You pick up the cd 1 from the desk 1.",
            "holding(cd_1); not in(cd_1, desk_1)",
        ),
        ("put cd 1 in/on desk 1", "You put the cd 1 in/on the desk 1.", PLACED),
        ("move cd 1 to desk 1", "You move the cd 1 to the desk 1.", PLACED),
        ("heat egg 1 with microwave 1", "You heat the egg 1 using the microwave 1.", ""),
        ("cool egg 1 with fridge 1", "You cool the egg 1 using the fridge 1.", ""),
        ("clean egg 1 with sinkbasin 1", "You clean the egg 1 using the sinkbasin 1.", ""),
        ("slice egg 1 with knife 1", "You sliced the egg 1 with the knife 1.", ""),
        ("use desklamp 1", "You turn on the desklamp 1.", "lit(desklamp_1)"),
        ("use desklamp 1", "You turn off the desklamp 1.", "not lit(desklamp_1)"),
        ("use cd 1", "You don't see any switch on the cd 1.", ""),
        ("examine mug 1", "This is a normal mug 1. In it, you see a pen 1.", ""),
        ("inventory", "You are carrying: a cd 1.", "holding(cd_1); not holding(_)"),
        ("inventory", "You are not carrying anything.", "not holding(_)"),
        ("look", ROOM, IN_ROOM),
        ("look", "You are facing the desk 1. Next to it, you see a cd 1.", "at(desk_1)"),
        ("look", "You are facing the desk 1, and bed 1. Next to it, you see nothing.", ""),
        ("help", "\nAvailable commands:\n  look: look around\n  inventory: check it\n", ""),
    ],
)
def test_replies(command, reply, facts):
    assert read(f"> {command}\n{reply}") == report(facts, True)


@pytest.mark.parametrize(
    ("description", "qualities"),
    [
        ("This is a hot egg 1.", {"hot"}),
        ("This is a cold egg 1.", {"cold"}),
        ("This is a cool sliced egg 1.", {"cold"}),
        ("This is a clean egg 1.", {"clean"}),
        ("This is a hot and clean egg 1.", {"hot", "clean"}),
        ("This is a cool and clean sliced egg 1.", {"cold", "clean"}),
        ("This is a sliced egg 1.", set()),
        ("This egg 1 is on.", {"lit"}),
        ("This egg 1 is off.", set()),
        ("There's nothing special about egg 1.", set()),
    ],
)
def test_a_description_settles_all_four_qualities(description, qualities):
    said = read(f"> examine egg 1\n{description}")
    assert {fact.name for fact in said.true} == qualities
    assert {fact.name for fact in said.false} == {"hot", "cold", "clean", "lit"} - qualities
    assert {fact.args for fact in said.true | said.false} == {("egg_1",)}


@pytest.mark.parametrize("command", ["go to desk 1", "Look", "xyzzy"])
def test_a_refusal_says_nothing_else(command):
    assert read(f"> {command}\nNothing happens.") == Report(ok=False)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Once upon a time.",
        "> go to desk 1",
        "> go to desk 1\nThe floor gives way.",
        "> go to safe 1\nThe safe 1 is closed. It explodes.",
        "> go to desk 1\nOn the desk 1, you see " + "a cd 1, " * 5000,
    ],
    ids=lambda text: text[:50],
)
def test_unknown_text_gives_an_empty_report(text):
    assert read(text) == Report()


def test_every_reply_in_real_transcripts_is_known(outside_data):
    lines = outside_data("alfworld-logs/knowagent.jsonl").read_text(encoding="utf-8").splitlines()
    assert lines
    for line in lines:
        opening, *turns = json.loads(line)["traj"].split("\n> ")
        assert read(opening).true
        for turn in turns:
            if "\n" in turn.strip() and not turn.startswith(("Think", "ActionPath")):
                assert read(f"> {turn}").ok is ("Nothing happens." not in turn), turn


def test_the_package_imports_without_the_engine():
    code = (
        "import sys; sys.modules.update(textworld=None, alfworld=None, fast_downward=None); "
        "import rulekit.worlds.alfworld.reader"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
