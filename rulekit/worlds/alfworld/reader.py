"""What ALFWorld's text says, read without a model and without the engine."""

import re
from collections.abc import Iterator

from rulekit.language.reports import Report
from rulekit.worlds.alfworld.commands import NAME, REFUSAL, action_in, local_name

_SLOTS = {
    "x": f"(?P<x>{NAME})",
    "r": f"(?P<r>{NAME})",
    "things": rf"(?P<things>nothing|(?:(?:, )?(?:and )?(?:an? )?{NAME})+)",
}
_ROOM = "You are in the middle of a room. Looking quickly around you, you see {things}."
_CONTENTS = ["in({each}, {r})", "not in(_, {r})"]


def _described(*qualities: str) -> list[str]:
    """A description leaves out only the qualities that the item lacks."""
    return [
        f"{'' if q in qualities else 'not '}{q}({{x}})" for q in ("hot", "cold", "clean", "lit")
    ]


# Each sentence with what it says. A fact with {each} holds for every one of the {things}.
_SENTENCES: dict[str, list[str]] = {
    _ROOM: ["receptacle({each})", "not at(_)"],
    "You arrive at {r}.": [],  # may be `loc 5`, so the command tells where
    "You are facing the {r}.": ["at({r})"],
    "You are facing the {things}.": [],  # `at` has room for one receptacle only
    "Next to it, you see {things}.": [],
    "On the {r}, you see {things}.": [*_CONTENTS, "not open({r})", "not closed({r})"],
    "The {r} is open. In it, you see {things}.": [*_CONTENTS, "open({r})", "not closed({r})"],
    "The {r} is closed.": ["closed({r})", "not open({r})"],
    "You open the {r}.": ["open({r})", "not closed({r})"],
    "You close the {r}.": ["closed({r})", "not open({r})"],
    "You pick up the {x} from the {r}.": ["holding({x})", "not in({x}, {r})"],
    "You put the {x} in/on the {r}.": ["in({x}, {r})", "not holding({x})"],
    "You move the {x} to the {r}.": ["in({x}, {r})", "not holding({x})"],
    "You are carrying: {things}.": ["holding({each})", "not holding(_)"],
    "You are not carrying anything.": ["not holding(_)"],
    # The engine says these whatever came of the attempt.
    "You (?:heat|cool|clean) the {x} using the {r}.": [],
    "You sliced the {x} with the {things}.": [],
    "You turn on the {x}.": ["lit({x})"],
    "You turn off the {x}.": ["not lit({x})"],
    "You don't see any switch on the {x}.": [],
    # Mugs, pans and the like are "normal" even when they are hot.
    "This is a normal {x}. In it, you see {things}.": [],
    "This is a hot and clean (?:sliced )?{x}.": _described("hot", "clean"),
    "This is a cool and clean (?:sliced )?{x}.": _described("cold", "clean"),
    "This is a hot (?:sliced )?{x}.": _described("hot"),
    "This is a (?:cold|cool) (?:sliced )?{x}.": _described("cold"),
    "This is a clean (?:sliced )?{x}.": _described("clean"),
    "This is a sliced {x}.": _described(),
    "This {x} is on.": _described("lit"),
    "This {x} is off.": _described(),
    "There's nothing special about {x}.": _described(),
    "Available commands:(?:\n  [^\n]+)+": [],
}


def _pattern(sentence: str) -> re.Pattern[str]:
    return re.compile(sentence.replace(".", r"\.").format_map(_SLOTS) + r"\s*")


_MEANINGS = [(_pattern(sentence), facts) for sentence, facts in _SENTENCES.items()]
_OPENING = _pattern(_ROOM)


def read(text: str) -> Report:
    """Read a game's opening text, or `> COMMAND` with the reply on the lines after it.

    The report holds only what the text says. It is empty, with `ok=None`, if any sentence of a
    reply is unknown.
    """
    text = text.strip()
    if not text.startswith(">"):
        return _read_opening(text)
    command, _, reply = text[1:].partition("\n")
    reply = reply.strip()
    if reply == REFUSAL:
        return Report(ok=False)
    if not reply or (facts := _facts_in(reply)) is None:
        return Report()
    if (action := action_in(command)) and action.name == "goto":
        facts.append(f"at({action.args[0]})")
    return Report.of(facts, ok=True)


def _read_opening(text: str) -> Report:
    room = _OPENING.search(text)
    return Report.of([*_filled(_SENTENCES[_ROOM], room), "not holding(_)"]) if room else Report()


def _facts_in(reply: str) -> list[str] | None:
    facts: list[str] = []
    position = 0
    while position < len(reply):
        for pattern, meaning in _MEANINGS:
            if sentence := pattern.match(reply, position):
                facts += _filled(meaning, sentence)
                position = sentence.end()
                break
        else:
            return None
    return facts


def _filled(meaning: list[str], sentence: re.Match[str]) -> Iterator[str]:
    slots = {slot: local_name(words) for slot, words in sentence.groupdict().items()}
    things = re.findall(NAME, sentence["things"]) if "things" in slots else []
    for fact in meaning:
        if "{each}" in fact:
            yield from (fact.format(each=local_name(thing), **slots) for thing in things)
        else:
            yield fact.format_map(slots)
