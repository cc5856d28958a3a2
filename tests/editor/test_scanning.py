"""The forgiving reader agrees with the parser on what parses, and survives what does not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit.editor.documents import Document
from rulekit.editor.glossary import MEANINGS
from rulekit.editor.hover import explain
from rulekit.editor.names import uses
from rulekit.editor.navigation import defined_at, outline
from rulekit.editor.positions import Lines
from rulekit.editor.problems import problems
from rulekit.editor.scanning import Role, scan
from rulekit.editor.suggestions import suggest
from rulekit.language.vocabulary import BUILT_IN_TYPES, MARKS, TRAITS
from tests.editor.samples import EVERY_KEYWORD, KEYWORDS, SAMPLES, keywords_in


@pytest.mark.parametrize("name", SAMPLES)
def test_words_have_the_parts_that_the_parser_gives_them(name):
    document = Document(SAMPLES[name])
    words = list(scan(document.text))
    keywords = [(w.start, w.text) for w in words if w.role is Role.KEYWORD and w.text != "days"]
    assert keywords == keywords_in(document.text)
    for role in (Role.FACT, Role.ACTION):
        parsed = {atom.span.start for atom in uses(document.program, role)}
        assert parsed <= {word.start for word in words if word.role is role}


def test_every_word_of_the_language_is_explained():
    assert MEANINGS[Role.KEYWORD].keys() == {*KEYWORDS, "days"}
    assert MEANINGS[Role.MARK].keys() == {*MARKS, *TRAITS}
    assert MEANINGS[Role.TYPE].keys() == {*BUILT_IN_TYPES}


OFFSETS = st.integers(0, len(EVERY_KEYWORD))
SCRAPS = st.sampled_from([*sorted(KEYWORDS), *'(){},"#=|_\n\r\0 X3é😀\ud800\ufeff\f'])


@settings(deadline=None)
@given(OFFSETS, st.integers(0, 40), st.lists(SCRAPS, max_size=6))
def test_every_question_has_an_answer_in_a_damaged_text(start, removed, scraps):
    document = Document(EVERY_KEYWORD[:start] + " ".join(scraps) + EVERY_KEYWORD[start + removed :])
    spans = [problem.diagnostic.span for problem in problems(document)]
    spans += [heading.whole for heading in outline(document)]
    for offset in range(start, min(start + 20, len(document.text) + 1)):
        spans.append(suggest(document, offset)[0])
        if word := document.word_at(offset):
            assert isinstance(explain(document, word), str)
            spans += defined_at(document, word)
    assert all(0 <= span.start <= span.end <= len(document.text) for span in spans)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 8), ("utf-16", 5), ("utf-32", 4)])
def test_columns_count_the_units_of_the_encoding(encoding, column):
    lines = Lines("first\né😀\f x\n", encoding)
    assert lines.position(10) == (1, column)
    assert lines.offset(1, column) == 10
    assert (lines.offset(0, 99), lines.offset(2, 0), lines.offset(9, 0)) == (5, 12, 12)
