"""From files and folders to the results of their tests."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from rulekit.errors import InputError
from rulekit.files import StrPath, display_name
from rulekit.language.diagnostics import nearest
from rulekit.language.folders import Setback, rules_files
from rulekit.language.loader import load_tests
from rulekit.language.program import Program
from rulekit.language.tests import Test
from rulekit.language.vacuity import Doubter
from rulekit.language.words import count
from rulekit.testing.coverage import Coverage, identity
from rulekit.testing.judging import is_met
from rulekit.testing.misses import miss_of
from rulekit.testing.results import Result
from rulekit.testing.scenes import Scene


@dataclass
class TestRun:
    """`skipped` has the names that no pattern chose, and `setbacks` the files with errors."""

    __test__ = False  # for pytest, which would collect a class of this name

    min_coverage: float = 0
    results: list[Result] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    setbacks: list[Setback] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.passed]

    @property
    def shortfall(self) -> str:
        """That the coverage is below the minimum, or nothing."""
        is_short = self.results and self.coverage.percent < self.min_coverage
        return f"the coverage is below the minimum of {self.min_coverage:g}%" if is_short else ""

    @property
    def passed(self) -> bool:
        return not (self.failures or self.setbacks or self.shortfall)

    def to_json(self) -> dict[str, Any]:
        failed = len(self.failures)
        return {
            "ok": self.passed,
            "passed": len(self.results) - failed,
            "failed": failed,
            "skipped": len(self.skipped),
            "tests": [result.to_json() for result in self.results],
            "coverage": self.coverage.to_json() | {"minimum": self.min_coverage},
            "errors": [setback.to_json() for setback in self.setbacks],
        }


def run_tests(
    paths: StrPath | Iterable[StrPath], only: Sequence[str] = (), min_coverage: float = 0
) -> TestRun:
    """Run each test once, against the rules of its file and of the files that that one imports.

    A test in an imported file runs with the importer, unless `paths` reaches that file too. `only`
    holds parts of names, with `*` and `?` as in a shell. `min_coverage` is in percent. A run in
    which there is no test has a setback that says so.
    """
    files = rules_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    named = {os.path.realpath(display_name(file)) for file in files}
    run, seen = TestRun(min_coverage), set()
    for file in files:
        try:
            program, tests = load_tests(file)
        except InputError as error:
            run.setbacks.append(Setback(display_name(file), error))
            continue
        run.coverage.include(program)
        others, doubter = named - {os.path.realpath(display_name(file))}, Doubter(program)
        for test in tests:
            if (key := identity(test.span)) in seen or key[0] in others:
                continue
            seen.add(key)
            if not only or any(fnmatchcase(test.name, f"*{part}*") for part in only):
                run.results.append(_result(test, program, doubter, run.coverage))
            else:
                run.skipped.append(test.name)
    if not (run.results or run.setbacks):
        run.setbacks.append(Setback("", InputError(_no_tests(files, only, run.skipped))))
    return run


def _result(test: Test, program: Program, doubter: Doubter, coverage: Coverage) -> Result:
    scene = Scene(program, test)
    coverage.record(test.name, scene)
    return Result(
        test,
        scene.prediction,
        tuple(scene.applied),
        tuple(scene.forbidding),
        tuple(miss_of(each, scene, program) for each in test.expected if not is_met(each, scene)),
        tuple(doubter.doubts(test)),
        tuple(scene.stopped),
    )


def _no_tests(files: Sequence[str], only: Sequence[str], skipped: Sequence[str]) -> str:
    if skipped:
        meant = nearest(only[0], skipped)
        wanted = " or ".join(f"`{part}`" for part in only)
        return f"no test's name has {wanted} in it" + (
            f"; did you mean `{meant}`?" if meant else ""
        )
    where = display_name(files[0]) if len(files) == 1 else count(len(files), "file")
    return f"no tests in {where}; one reads: test NAME {{ given FACTS when ACTION expect RESULTS }}"
