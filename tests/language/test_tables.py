"""The stored parse tables against the grammar that they were made from."""

import lark
import pytest

from rulekit.language import tables
from rulekit.language.loader import check_text, parse_rules
from tests.language.slips import CASES
from tests.language.test_valid import QUIET


def test_the_tables_are_fresh():
    assert tables.stored(), "run `python -m rulekit.language.tables`"


def test_the_tables_read_and_refuse_what_the_grammar_does(monkeypatch):
    def results(parser):
        monkeypatch.setattr(tables, "parser", lambda: parser)
        return [*map(parse_rules, QUIET.values()), *(check_text(case.text) for case in CASES)]

    assert results(tables.stored()) == results(tables.analysed())


@pytest.mark.parametrize("changed", ["lark", "grammar"])
def test_stale_tables_give_way_to_the_grammar(changed, monkeypatch, tmp_path):
    if changed == "lark":
        monkeypatch.setattr(lark, "__version__", "1.99")
    else:
        (edited := tmp_path / "rules.lark").write_text(tables._GRAMMAR.read_text() + "// more\n")
        monkeypatch.setattr(tables, "_GRAMMAR", edited)

    assert tables.stored() is None
    assert tables.parser.__wrapped__().parse("type thing").data == "start"
