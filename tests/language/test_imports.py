import gzip
import io
from pathlib import Path

import pytest

from rulekit.language import sources
from rulekit.language.diagnostics import RuleError
from rulekit.language.loader import check_rules, load_rules, parse_rules

RULE = "rule r { when take(X) if hot(X) then fails }"


def write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def test_paths_are_relative_to_the_importer_and_each_file_is_read_once(check):
    write({"lib/a.rules": 'import "b.rules" import "../lib/b.rules"', "lib/b.rules": RULE})
    assert check('import "lib/a.rules"\nimport "lib/b.rules"') == []
    assert load_rules("t.rules") == parse_rules(RULE)


def test_a_problem_names_the_file_that_has_it(check):
    write({"a.rules": "\nfluent hot(thing)"})
    assert [str(d.span) for d in check('import "a.rules"')] == ["a.rules:2:12"]


def test_names_are_shared_across_files(check):
    write({"a.rules": RULE})
    [found] = check(f'import "a.rules"\n{RULE}')
    assert found.message == "`r` is already defined at a.rules:1:6"


RELATIVE = "paths are relative to the importing file"
READABLE = "import a readable rules file"


@pytest.mark.parametrize(
    ("path", "message", "hint"),
    [
        ("wrold.rules", "there is no file `wrold.rules`", "did you mean `world.rules`?"),
        ("world", "there is no file `world`", "did you mean `world.rules`?"),
        ("nope.rules", "there is no file `nope.rules`", RELATIVE),
        (".", "there is no file `.`", RELATIVE),
        ("a\\u0000b", "there is no file `a\\x00b`", RELATIVE),
        ("t.rules", "`t.rules` imports itself", "move the shared part to a new file"),
        ("latin.rules", "latin.rules:1: not UTF-8 text; save the file as UTF-8", READABLE),
        ("x" * 300, f"cannot open `{'x' * 57}...`", READABLE),
    ],
    ids=lambda text: text[:20],
)
def test_a_failed_import_is_one_error(check, path, message, hint):
    write({"world.rules": "fluent hot(any)"})
    Path("latin.rules").write_bytes(b"fluent caf\xe9")
    [found] = check(f'import "{path}"\nfluent cold(thing)\n{RULE}')
    assert (found.code, found.span.line, found.span.column) == ("import", 1, 8)
    assert (found.span.text, found.message, found.hint) == (f'"{path}"', message, hint)


def test_a_longer_cycle(check):
    write({"a.rules": 'import "t.rules"'})
    [found] = check('import "a.rules"')
    assert (found.span.file, found.message) == ("a.rules", "`t.rules` imports itself")


def test_depth(check):
    write({f"{i}.rules": f'import "{i + 1}.rules"' for i in range(32)} | {"32.rules": ""})
    assert check('import "1.rules"') == []
    [found] = check('import "0.rules"')
    assert found.message == "imports nest deeper than the limit of 32"
    assert found.hint == "import the files side by side"


def test_number(check):
    write({"a.rules": ""})
    [found] = check('import "a.rules"\n' * (sources.MAX_IMPORTS + 5))
    assert (found.span.line, found.hint) == (1_001, "merge some of the files")
    assert found.message == "more than the limit of 1,000 imports"


def test_the_length_limit_covers_all_files_together(check):
    write(dict.fromkeys(["a.rules", "b.rules"], "#" * 1_000_000))
    [found] = check('import "a.rules" import "b.rules"')
    assert (found.span.text, found.hint) == ('"b.rules"', "import fewer rules")
    assert found.message == "more than the limit of 2,000,000 characters in all"


def test_a_string_cannot_import():
    with pytest.raises(RuleError) as raised:
        parse_rules('import "a.rules"')
    [found] = raised.value.diagnostics
    assert found.message == "only a file can import another"
    assert found.hint == "save the text, and load the file"


def test_standard_input_imports_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.rules.gz").write_bytes(gzip.compress(b"type thing"))
    typed = b'\xef\xbb\xbfimport "a.rules.gz"\r\n\r\nfluent hot(thign)\r\n'
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed)))
    [found] = check_rules("-")
    assert (str(found.span), found.hint) == ("<stdin>:3:12", "did you mean `thing`?")
