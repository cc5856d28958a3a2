"""From a file or a string to a checked program, following imports."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rulekit.errors import InputError
from rulekit.files import StrPath, display_name, read_text
from rulekit.language.diagnostics import Diagnostic, RuleError, did_you_mean, error
from rulekit.language.facts import excerpt
from rulekit.language.lint import lint
from rulekit.language.parser import Import, parse
from rulekit.language.program import Item, Program
from rulekit.language.safety import check_safety
from rulekit.language.typecheck import check_duplicates, check_types

MAX_CHARACTERS = 2_000_000
MAX_IMPORT_DEPTH = 32


def load_rules(path: StrPath) -> Program:
    """Read a rules file and its imports. Raises `RuleError` with every error found."""
    return _Reading.of_file(path).valid()


def parse_rules(text: str, name: str = "<text>") -> Program:
    """Like `load_rules`, for a string. It may come from a model, so it cannot import files."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters")
    return _Reading.of(text, name, None).valid()


def check_rules(path: StrPath) -> list[Diagnostic]:
    """Every error and warning in a rules file and its imports, in source order."""
    reading = _Reading.of_file(path)
    broken = {(d.span.file, d.span.start) for d in reading.problems if d.code == "limit"}
    rules = [r for r in reading.program.rules if (r.span.file, r.span.start) not in broken]
    warnings = lint(Program.of([*reading.program.vocabulary, *rules]))
    return _in_order([*reading.problems, *warnings])


@dataclass(frozen=True)
class _Reading:
    program: Program
    problems: list[Diagnostic]

    @classmethod
    def of_file(cls, path: StrPath) -> "_Reading":
        return cls.of(read_text(path, MAX_CHARACTERS), display_name(path), Path(path))

    @classmethod
    def of(cls, text: str, name: str, path: Path | None) -> "_Reading":
        found = list(_read(text, name, [path] if path else [], set()))
        problems = [each for each in found if isinstance(each, Diagnostic)]
        items = [each for each in found if not isinstance(each, Diagnostic)]
        program = Program.of(items)
        return cls(
            program,
            [*problems, *check_duplicates(items), *check_safety(program), *check_types(program)],
        )

    def valid(self) -> Program:
        if errors := [problem for problem in self.problems if problem.severity == "error"]:
            raise RuleError(_in_order(errors))
        return self.program


def _read(text: str, name: str, chain: list[Path], seen: set[Path]) -> Iterator[Item | Diagnostic]:
    """The items of one file, with its imports in place. `chain` ends in the file itself."""
    items, problems = parse(text, name)
    yield from problems
    for item in items:
        if isinstance(item, Import):
            yield from _import(item, chain, seen)
        else:
            yield item


def _import(item: Import, chain: list[Path], seen: set[Path]) -> Iterator[Item | Diagnostic]:
    def refuse(message: str, hint: str) -> Diagnostic:
        return error("import", item.span, message, hint)

    if not chain:
        yield refuse("only a file can import another", "save the text, and load the file")
        return
    path = chain[-1].parent / item.path
    try:
        if not path.is_file():
            siblings = (sibling.name for sibling in path.parent.glob("*.rules"))
            hint = did_you_mean(path.name, siblings, "paths are relative to the importing file")
            yield refuse(f"there is no file {excerpt(item.path)}", hint)
        elif path.resolve() in (link.resolve() for link in chain):
            yield refuse(
                f"{excerpt(item.path)} imports itself", "move the shared part to a new file"
            )
        elif len(chain) > MAX_IMPORT_DEPTH:
            message = f"imports nest deeper than the limit of {MAX_IMPORT_DEPTH}"
            yield refuse(message, "import the files side by side")
        elif path.resolve() not in seen:
            seen.add(path.resolve())
            yield from _read(read_text(path, MAX_CHARACTERS), str(path), [*chain, path], seen)
    except (InputError, OSError, ValueError) as problem:
        yield refuse(str(problem), "import a readable rules file")


def _in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(dict.fromkeys(diagnostics), key=lambda d: (d.span.file, d.span.start))
