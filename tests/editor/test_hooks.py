"""The entries of the pre-commit hooks, run as pre-commit runs them."""

import re
import shlex

import pytest
import yaml

from rulekit.cli import main
from tests.editor.samples import ROOT

MANIFEST = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
HOOKS = {hook["id"]: hook for hook in MANIFEST}

RULE = "rule lighting {\n  when   press(Lamp)\n  then   lit(Lamp)\n}\n"
TEST = "\ntest one {\n  when   press(a)\n  expect lit(a)\n}\n"


@pytest.fixture
def passes(tmp_path, monkeypatch):
    """Whether a hook exits with 0 and changes no file."""
    monkeypatch.chdir(tmp_path)

    def passes(hook, *texts):
        files = {tmp_path / f"my file {n}.rules": text for n, text in enumerate(texts)}
        for path, text in files.items():
            path.write_text(text, "utf-8")
        program, *arguments = shlex.split(HOOKS[hook]["entry"])
        assert program == "rulekit"
        names = map(str, files) if HOOKS[hook].get("pass_filenames", True) else []
        code = main([*arguments, *HOOKS[hook].get("args", []), *names])
        return code == 0 and all(path.read_text("utf-8") == text for path, text in files.items())

    return passes


@pytest.mark.parametrize(
    ("hook", "faulty"),
    [
        ("rulekit-check", RULE.replace("lit(Lamp)", "lit(Other)")),
        ("rulekit-fmt", RULE.replace("   ", " ")),
        ("rulekit-test", RULE + TEST.replace("lit(a)", "lit(b)")),
    ],
)
def test_a_hook_stops_its_own_kind_of_fault(hook, faulty, passes):
    assert passes(hook, RULE, RULE + TEST)
    assert not passes(hook, RULE + TEST, faulty)


def test_hooks_see_only_rules_files():
    names = ["a/b.rules", "a.rules.bak", "rules"]
    for hook in MANIFEST:
        assert [name for name in names if re.search(hook["files"], name)] == ["a/b.rules"]
