"""The TextMate grammar, in babi's engine, and the files that make it a VS Code extension."""

import json
import shutil

import pytest
from babi.highlight import Grammars, highlight_line

from tests.editor.samples import EVERY_KEYWORD, KEYWORDS, ROOT, SAMPLES, keywords_in

OF_KEYWORDS = ("keyword.", "storage.", "constant.language.", "support.function.")


@pytest.fixture(scope="module")
def highlight(tmp_path_factory):
    """Gives each stretch of a text that has a scope: its offset, its text and that scope."""
    folder = tmp_path_factory.mktemp("grammars")
    shutil.copy(ROOT / "grammar/rules.tmLanguage.json", folder / "source.rulekit.json")
    compiler = Grammars(str(folder)).compiler_for_scope("source.rulekit")

    def highlight(text):
        state, offset = compiler.root_state, 0
        for line in text.splitlines(keepends=True):
            state, regions = highlight_line(compiler, state, line, first_line=not offset)
            yield from ((offset + start, line[start:end], s[-1]) for start, end, s in regions)
            offset += len(line)

    return highlight


def test_the_samples_hold_every_keyword_of_the_parser():
    assert {"rule", "max", "forbidden", "known"} < KEYWORDS
    assert {word for _, word in keywords_in(EVERY_KEYWORD)} == KEYWORDS


@pytest.mark.parametrize("name", SAMPLES)
def test_a_word_is_a_keyword_just_where_the_parser_says(name, highlight):
    stretches = highlight(SAMPLES[name])
    marked = [(at, word) for at, word, scope in stretches if scope.startswith(OF_KEYWORDS)]
    assert [each for each in marked if each[1] in KEYWORDS] == keywords_in(SAMPLES[name])


@pytest.mark.parametrize(
    ("text", "word", "scope"),
    [
        ("rule opening {", "opening", "entity.name.section"),
        ("rule r { when\n toggle(Door)", "toggle", "entity.name.function.action"),
        ("goal g { if 鍵(Ключ)", "鍵", "entity.name.function.fact"),
        ("goal g { if 鍵(Ключ)", "Ключ", "variable.other"),
        ("goal g { if at(_, hall)", "_", "variable.language"),
        ("goal g { if at(_, hall)", "hall", "constant.other"),
        ("goal g { if days(A, B) > 1.5e3", "days", "support.function"),
        ("goal g { if days(A, B) > 1.5e3", "1.5e3", "constant.numeric"),
        ("goal g { if count(apples, 3)", "count", "entity.name.function.fact"),
        ("fluent f(one thing, number)", "thing", "entity.name.type"),
        ("fluent f(one thing, number)", "number", "support.type"),
        ("action wipe is irreversible", "irreversible", "storage.modifier"),
        ('type t "a\\n"', "\\n", "constant.character.escape"),
        ('type t "a\\q"', "\\q", "invalid.illegal"),
        ('type t "open\nfluent f', "fluent", "storage.type"),
        ("goal g { if at(X }\nfluent f", "fluent", "storage.type"),
        ('type t # "rule"', '# "rule"', "comment.line"),
    ],
)
def test_scopes(text, word, scope, highlight):
    assert {part: found for _, part, found in highlight(text + "\n")}[word].startswith(scope)


def test_the_extension_holds_the_files_that_it_names():
    def load(name):
        return json.loads((ROOT / "grammar" / name).read_text("utf-8"))

    manifest = load("package.json")
    [language], [grammar] = (manifest["contributes"][key] for key in ("languages", "grammars"))
    assert load(grammar["path"])["scopeName"] == grammar["scopeName"]
    assert load(language["configuration"])["comments"] == {"lineComment": "#"}
    assert (ROOT / "grammar" / manifest["main"]).is_file()
    assert {grammar["path"], language["configuration"], manifest["main"]} < {*manifest["files"]}
