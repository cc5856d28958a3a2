from collections.abc import Callable
from pathlib import Path

import pytest

from rulekit.language.diagnostics import Diagnostic
from rulekit.language.loader import check_rules


@pytest.fixture
def check(tmp_path, monkeypatch) -> Callable[[str], list[Diagnostic]]:
    """Check a text as the file `t.rules`, in a working folder of its own."""
    monkeypatch.chdir(tmp_path)

    def run(text: str) -> list[Diagnostic]:
        Path("t.rules").write_text(text, encoding="utf-8")
        return check_rules("t.rules")

    return run
