"""Diagnostics of unsaved text, and their fixes."""

import pytest

from rulekit.editor.documents import Document
from rulekit.editor.problems import problems
from rulekit.language.sources import MAX_CHARACTERS


@pytest.mark.parametrize(
    ("text", "wrong", "fix"),
    [
        ("rule r { when take(Item) then holding(Itme) }", "Itme", "Item"),
        ("rule r { wehn take(Item) then fails }", "wehn", "when"),
        ("fluent locked(any) goal g { if lokced(X) }", "lokced", "locked"),
        ("type c = red | green goal g { if c(gren) }", "gren", "green"),
        ("rule r { when go(X) then fails chance >= 80 }", "80", "80%"),
        ('import "parts/dors.rules"', '"parts/dors.rules"', '"parts/doors.rules"'),
    ],
)
def test_a_fix_mends_the_text(text, wrong, fix, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/doors.rules").touch()
    [problem] = problems(Document(text, tmp_path / "new.rules"))
    assert (problem.diagnostic.span.text, problem.fix) == (wrong, fix)
    assert problems(Document(text.replace(wrong, fix), tmp_path / "new.rules")) == []


def test_a_hint_that_is_only_advice_is_no_fix():
    [problem] = problems(Document("rule r { when take(Item) then holding(Other) }"))
    assert problem.fix is None


def test_a_hint_about_the_action_does_not_replace_the_expectation():
    text = "rule r { when take(X) then holding(X) } test t { when tkae(a) expect nothing }"
    [problem] = problems(Document(text))
    assert (problem.diagnostic.hint, problem.fix) == ("did you mean `take`?", None)


def test_problems_in_other_files_stand_at_the_import_that_leads_to_them(tmp_path):
    (tmp_path / "sound.rules").write_text("type thing")
    (tmp_path / "near.rules").write_text('import "far.rules"')
    (tmp_path / "far.rules").write_text("\nfluent f(thnig)\nfluent g(nope)")
    text = 'import "sound.rules"\nimport "near.rules"\nimport "far.rules"'
    [problem] = problems(Document(text, tmp_path / "main.rules"))
    assert problem.diagnostic.span.text == '"near.rules"'
    assert problem.diagnostic.message == "far.rules:2:10: unknown type `thnig` (and 1 more)"
    assert [cause.span.text for cause in problem.causes] == ["thnig", "nope"]
    assert problem.fix is None


def test_a_text_beyond_the_limit_is_not_read():
    [problem] = problems(Document("?" * (MAX_CHARACTERS + 1)))
    assert problem.diagnostic.code == "limit"
