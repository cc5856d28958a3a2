"""What must hold of each parser, whatever it is given.

A check takes a file. It may raise a `RulekitError`, which refuses the input, and nothing else.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rulekit import Program, RulekitError, parse_rules, read_log
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.formats.signatures import signature_of
from rulekit.exchange.formats.transcripts.forms import Forms
from rulekit.exchange.formats.transcripts.scripts import lines_of, scripts_in
from rulekit.exchange.importing import import_logs
from rulekit.exchange.logs import Logs
from rulekit.exchange.packs import Pack
from rulekit.files import read_text
from rulekit.language.facts import Fact, Pattern, parse_scope
from rulekit.language.formatting import format_text
from rulekit.language.loader import MAX_CHARACTERS, check_text
from rulekit.language.parser import parse as parse_items
from rulekit.language.rules import Atom
from rulekit.llm.templates import file as template_file
from rulekit.llm.templates.collection import Templates
from rulekit.llm.worlds import load_definitions
from rulekit.report.packs import in_full
from rulekit.worlds.recipes import Recipe
from tests.exchange.talk import chat

_FORMS = Forms(load_definitions("alfworld").vocabulary)


def rules(path: Path) -> None:
    """`check`, loading and formatting agree, and printed rules read back the same.

    No import is followed.
    """
    text = read_text(path, MAX_CHARACTERS)
    problems = check_text(text)
    for problem in problems:
        json.dumps([str(problem), problem.to_json()])
    _formats(text)
    if any(problem.severity == "error" for problem in problems):
        parse_rules(text)
        raise AssertionError("rules with an error were loaded")
    with _accepted():
        program = parse_rules(text)
        assert parse_rules(str(program)) == program, "printed rules read differently"


def _formats(text: str) -> None:
    """Whatever parses is formatted, for good. The formatter compares the meaning by itself."""
    if parse_items(text, "<text>")[1]:
        return
    with _accepted():
        formatted = format_text(text)
        assert format_text(formatted) == formatted, "formatting again changed the text"


def facts(path: Path) -> None:
    """Each line, as a fact, a pattern and a scope, has a spelling that reads back the same."""
    for text in read_text(path, MAX_CHARACTERS).split("\n"):
        for parse in (Fact.parse, Pattern.parse, parse_scope):
            with suppress(RulekitError):
                parsed = parse(text)
                with _accepted():
                    assert parse(str(parsed)) == parsed, "a printed fact reads differently"
                    assert str(parsed).isprintable(), "a printed fact holds a control character"
                    if isinstance(parsed, Fact):
                        _same_everywhere(parsed, text)


def _same_everywhere(fact: Fact, text: str) -> None:
    """Logs, patterns and rules have a parser each."""
    assert Pattern.parse(text) == fact, "the text reads differently as a pattern"
    atom = Atom(fact.name, fact.args)
    [rule] = parse_rules(f"rule r {{ when {atom} if {atom} then {atom} }}").rules
    assert {rule.action, *rule.conditions, *rule.affected} == {atom}, "a rule reads it differently"


def log(path: Path) -> None:
    """An imported log reads as its original does, and skipping changes nothing in a sound one."""
    native = path.with_name("imported.jsonl")
    try:
        read = import_logs(path, output=native).transitions()
    except RulekitError:
        read_log(path, skip_unreadable=True)
        raise
    with _accepted():
        assert read_log(native) == read, "the imported log reads differently"
        assert read_log(path, skip_unreadable=True) == read, "skipping changed a sound log"


def trajectory(path: Path) -> None:
    """The declarations that keep a trace's spellings and types can be written and read back."""
    log(path)
    signature = signature_of(Logs([path], {}), [], Program())
    with _accepted():
        assert not signature or parse_rules(str(signature)) == signature, "its signature differs"


def commands(path: Path) -> None:
    """The part of the format `text` that needs no model: its layout and its command forms."""
    for script in scripts_in(lines_of(read_text(path, MAX_CHARACTERS))):
        for action in filter(None, (_FORMS.action_in(turn.command) for turn in script.turns)):
            with _accepted():
                assert Fact.parse(str(action)) == action, "the action cannot be logged"


def mapping(path: Path) -> None:
    """A mapping that loads can be used."""
    loaded, talk = Mapping.load(path), path.with_name("talk.jsonl")
    talk.write_text(json.dumps({"customer": "c1", "messages": chat()}))
    read_log(talk, mapping=loaded)


def pack(path: Path) -> None:
    """A pack that loads can be shown and used, and keeps its digest when it is saved again."""
    _seal(path)
    loaded = Pack.load(path)
    in_full(loaded)
    for place in loaded.sightings.looks:
        loaded.sightings.promise("thing", place)
    loaded.save(path)
    with _accepted():
        assert Pack.load(path).digest == loaded.digest, "the saved pack reads differently"


def recipe(path: Path) -> None:
    """Only the file is read. The world that it names is never built."""
    loaded = Recipe.load(path)
    loaded.offset(loaded.split)
    assert path in loaded.files


def templates(path: Path) -> None:
    """Templates that load can be shown and matched, and read the same when they are saved again."""
    loaded = Templates(path)
    for template in loaded:
        loaded.standing(template)
        list(template.describe())
    loaded.match("> close safe 3\nYou close the safe 3.")
    template_file.save(path, loaded)
    with _accepted():
        assert list(Templates(path)) == list(loaded), "the saved templates read differently"


@contextmanager
def _accepted() -> Iterator[None]:
    """Here a refusal is a fault, for the input has been accepted before."""
    try:
        yield
    except RulekitError as error:
        raise AssertionError(f"refused on second reading: {error}") from error


def _seal(path: Path) -> None:
    """Give an edited pack its digest. Otherwise no mutation would get past that."""
    with suppress(ValueError, RecursionError):
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and content.pop("digest", None):
            digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
            path.write_text(json.dumps(content | {"digest": digest}))
