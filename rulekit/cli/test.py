"""Run the tests in rules files, and say which rules they exercise."""

import argparse
import re
from typing import TYPE_CHECKING

from rulekit.cli.arguments import output_file
from rulekit.cli.output import note, print_json, say
from rulekit.errors import InputError
from rulekit.files import require_distinct, write_text
from rulekit.language.folders import rules_files
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.testing.runner import TestRun


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="RULES",
        help="a file, a folder for every .rules file below it, or - for standard input",
    )
    parser.add_argument(
        "-k",
        "--filter",
        action="append",
        default=[],
        metavar="NAME",
        help="run the tests with this in their name; it takes * and ?, and may be repeated",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list passing tests too")
    parser.add_argument("--coverage", action="store_true", help="list what no test exercised")
    parser.add_argument(
        "--min-coverage",
        type=_percent,
        default=0,
        metavar="PERCENT",
        help="exit with 1 if the tests exercise less of the rules and policies",
    )
    parser.add_argument(
        "--junit", type=output_file, metavar="FILE", help="write the results as JUnit XML too"
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.testing.junit import junit_xml
    from rulekit.testing.runner import run_tests

    files = rules_files(args.files)
    require_distinct(files, [args.junit])
    if args.junit and args.junit.endswith(".rules"):  # such as an import, or `--junit *.rules`
        raise InputError(f"{args.junit}: --junit would overwrite rules; name an .xml file")
    outcome = run_tests(files, args.filter, args.min_coverage)
    for text in dict.fromkeys(map(str, outcome.setbacks)):  # a broken import breaks many files
        note(f"{text}\n" if outcome.results else text)
    if args.json:
        print_json(outcome.to_json())
    elif outcome.results:
        _show(outcome, args.verbose, args.coverage)
    if args.junit:
        write_text(args.junit, junit_xml(outcome))
    return 2 if outcome.setbacks else 0 if outcome.passed else 1


def _show(outcome: "TestRun", with_passes: bool, with_gaps: bool) -> None:
    if passes := [result for result in outcome.results if with_passes and result.passed]:
        say("".join(f"{result}\n" for result in passes))
    for failure in outcome.failures:
        say(f"{failure}\n", wrap=not failure.doubts)
    if (with_gaps or outcome.shortfall) and (gaps := list(outcome.coverage.gaps())):
        say("".join(f"{gap}\n" for gap in gaps))
    failed = len(outcome.failures)
    totals = [f"{len(outcome.results) - failed:,} passed", f"{failed:,} failed"]
    if outcome.skipped:
        totals.append(f"{len(outcome.skipped):,} skipped")
    if outcome.setbacks:
        totals.append(f"{count(len(outcome.setbacks), 'file')} with errors")
    say(", ".join(totals), style="green" if outcome.passed else "red")
    say(f"coverage: {outcome.coverage}")
    if outcome.shortfall:
        say(outcome.shortfall, style="red")


def _percent(text: str) -> float:
    found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)(%?)", text)
    if not found or (value := float(found[1])) > 100 or (0 < value < 1 and not found[2]):
        raise argparse.ArgumentTypeError("write a percentage from 0 to 100, such as 80")
    return value
