"""From a file or a string to a checked program."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from rulekit.errors import InputError
from rulekit.files import StrPath, display_name, read_text
from rulekit.language.diagnostics import MAX_PROBLEMS, Diagnostic, RuleError
from rulekit.language.limits import check_limits
from rulekit.language.parser import Unreadable
from rulekit.language.program import Item, Program
from rulekit.language.safety import check_safety
from rulekit.language.sources import MAX_CHARACTERS, MAX_IMPORT_DEPTH, Found, read
from rulekit.language.testcheck import check_tests
from rulekit.language.tests import Test
from rulekit.language.typecheck import check_duplicates, check_types

__all__ = [
    "MAX_CHARACTERS",
    "MAX_IMPORT_DEPTH",
    "check_rules",
    "check_text",
    "diagnose",
    "load_rules",
    "load_tests",
    "parse_rules",
]

_NAME = re.compile(r'[^\s(){},|="#.:;]+')


def load_rules(path: StrPath) -> Program:
    """Read a rules file and its imports. Raises `RuleError` with every error found."""
    return _valid(_read_file(path))


def parse_rules(text: str, name: str = "<text>") -> Program:
    """Like `load_rules`, for a string. It may come from a model, so it cannot import files."""
    return _valid(_read_string(text, name))


def load_tests(path: StrPath) -> tuple[Program, list[Test]]:
    """Like `load_rules`, and with the tests of the file and its imports, in source order."""
    found = _read_file(path)
    return _valid(found), _tests(found)


def check_rules(path: StrPath) -> list[Diagnostic]:
    """Every error and warning in a rules file and its imports, in source order.

    Raises `InputError` if the file itself cannot be read as text.
    """
    return diagnose(_read_file(path))


def check_text(text: str, name: str = "<text>") -> list[Diagnostic]:
    """Like `check_rules`, for a string."""
    return diagnose(_read_string(text, name))


def diagnose(found: list[Found]) -> list[Diagnostic]:
    """Like `check_rules`, for what `sources.read` has found."""
    return _report(_problems(found, _program(found), with_lint=True))


def _read_string(text: str, name: str) -> list[Found]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters")
    return read(text, name, None)


def _read_file(path: StrPath) -> list[Found]:
    return read(read_text(path, MAX_CHARACTERS), display_name(path), Path(path))


def _program(found: list[Found]) -> Program:
    return Program.of(each for each in found if isinstance(each, Item))


def _tests(found: list[Found]) -> list[Test]:
    return [each for each in found if isinstance(each, Test)]


def _valid(found: list[Found]) -> Program:
    program = _program(found)
    problems = _problems(found, program, with_lint=False)
    if errors := _report(problem for problem in problems if problem.severity == "error"):
        raise RuleError(errors)
    return program


def _problems(found: list[Found], program: Program, *, with_lint: bool) -> Iterator[Diagnostic]:
    """Problems are found on demand, so that a hopeless file costs no more than its first few."""
    yield from (each for each in found if isinstance(each, Diagnostic))
    if beyond := list(islice(check_limits(program), MAX_PROBLEMS + 1)):
        yield from beyond
        return
    yield from check_duplicates(each for each in found if isinstance(each, Item | Test))
    yield from check_safety(program)
    excused, tests = _excuses(found), _tests(found)
    yield from check_types(program, excused)
    yield from check_tests(tests, program, excused)
    if with_lint:
        from rulekit.language.lint import lint  # loading rules has no need of it
        from rulekit.language.vacuity import Doubter

        # Enough to fill the report, even if every error hides one.
        yield from islice(lint(program), 2 * MAX_PROBLEMS + 1)
        if tests and not any(
            isinstance(each, Diagnostic) for each in found
        ):  # or rules are missing
            doubts = chain.from_iterable(map(Doubter(program).doubts, tests))
            yield from islice(doubts, 2 * MAX_PROBLEMS + 1)


def _excuses(found: list[Found]) -> Callable[[str], bool]:
    """Whether a name may be defined in text that could not be read. One slip is one error."""
    if any(isinstance(each, Diagnostic) and each.code == "import" for each in found):
        return lambda name: True
    pieces = (each.span.text for each in found if isinstance(each, Unreadable))
    return set(chain.from_iterable(map(_NAME.findall, pieces))).__contains__


def _report(problems: Iterable[Diagnostic]) -> list[Diagnostic]:
    """In source order, without what merely follows from an error in the same place."""
    errors: dict[tuple[str, int], Diagnostic] = {}
    warnings: list[Diagnostic] = []
    for problem in problems:
        if problem.severity == "error":
            errors.setdefault(_place(problem), problem)
            if len(errors) > MAX_PROBLEMS:
                break
        elif len(warnings) <= MAX_PROBLEMS and _place(problem) not in errors:
            warnings.append(problem)
    return sorted([*_capped(list(errors.values())), *_capped(warnings)], key=_place)


def _capped(problems: list[Diagnostic]) -> list[Diagnostic]:
    if len(problems) <= MAX_PROBLEMS:
        return problems
    *shown, last = sorted(problems, key=_place)
    message = f"more than the limit of {MAX_PROBLEMS} {last.severity}s"
    return [
        *shown,
        replace(last, code="limit", message=message, hint="mend these, and check again"),
    ]


def _place(diagnostic: Diagnostic) -> tuple[str, int]:
    return diagnostic.span.file, diagnostic.span.start
