"""The items of a rules file, with those of its imports in place."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rulekit.errors import InputError
from rulekit.files import read_text
from rulekit.language.builder import Import
from rulekit.language.diagnostics import Diagnostic, error, nearest
from rulekit.language.facts import excerpt
from rulekit.language.parser import Unreadable, parse
from rulekit.language.program import Item
from rulekit.language.tests import Test

MAX_CHARACTERS = 2_000_000  # in a file and its imports together
MAX_IMPORTS = 1_000
MAX_IMPORT_DEPTH = 32

Found = Item | Test | Unreadable | Diagnostic


def read(
    text: str, name: str, path: Path | None, unsaved: Mapping[Path, str] | None = None
) -> list[Found]:
    """What the text holds, and what stands in the way of reading it. Imports need a path.

    `unsaved` gives text to read in place of the disk's, by resolved path.
    """
    return list(_Reader(unsaved or {}).read(text, name, [path] if path else []))


class _Reader:
    def __init__(self, unsaved: Mapping[Path, str]) -> None:
        self._unsaved = unsaved
        self._seen: set[Path] = set()
        self._characters = 0
        self._imports = 0

    def read(self, text: str, name: str, chain: list[Path]) -> Iterator[Found]:
        """`chain` holds the files that led to this one, and ends in the file itself."""
        self._characters += len(text)
        items, problems = parse(text, name)
        yield from problems
        open_files = {link.resolve() for link in chain}
        for item in items:
            if not isinstance(item, Import):
                yield item
                continue
            self._imports += 1
            if self._imports <= MAX_IMPORTS:
                yield from self._import(item, chain, open_files)
            elif self._imports == MAX_IMPORTS + 1:
                message = f"more than the limit of {MAX_IMPORTS:,} imports"
                yield error("import", item.span, message, "merge some of the files")

    def _import(self, item: Import, chain: list[Path], open_files: set[Path]) -> Iterator[Found]:
        def refuse(message: str, hint: str) -> Diagnostic:
            return error("import", item.span, message, hint)

        if not chain:
            yield refuse("only a file can import another", "save the text, and load the file")
            return
        path = chain[-1].parent / item.path
        try:
            if not path.is_file():
                yield refuse(f"there is no file {excerpt(item.path)}", _missing_hint(path))
            elif path.resolve() in open_files:
                message = f"{excerpt(item.path)} imports itself"
                yield refuse(message, "move the shared part to a new file")
            elif path.resolve() in self._seen:
                return
            elif len(chain) > MAX_IMPORT_DEPTH:
                message = f"imports nest deeper than the limit of {MAX_IMPORT_DEPTH}"
                yield refuse(message, "import the files side by side")
            else:
                self._seen.add(path.resolve())
                text = self._unsaved.get(path.resolve())
                text = read_text(path, MAX_CHARACTERS) if text is None else text
                if self._characters + len(text) <= MAX_CHARACTERS:
                    yield from self.read(text, str(path), [*chain, path])
                else:
                    message = f"more than the limit of {MAX_CHARACTERS:,} characters in all"
                    yield refuse(message, "import fewer rules")
        except InputError as problem:
            yield refuse(str(problem), "import a readable rules file")
        except (OSError, ValueError):
            yield refuse(f"cannot open {excerpt(item.path)}", "import a readable rules file")


def _missing_hint(path: Path) -> str:
    # Without their endings, which would make any two short names look alike.
    siblings = {sibling.stem: sibling.name for sibling in sorted(path.parent.glob("*.rules"))}
    stem = path.stem if path.stem in siblings else nearest(path.stem, siblings)
    if stem and siblings[stem] != path.name:
        return f"did you mean {excerpt(siblings[stem])}?"
    return "paths are relative to the importing file"
