"""Report every problem in rules files."""

import argparse

from rulekit.cli.output import print_json, say
from rulekit.language.folders import rules_files
from rulekit.language.words import count


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="RULES",
        help="a file, a folder for every .rules file below it, or - for standard input",
    )
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there are warnings")


def run(args: argparse.Namespace) -> int:
    from rulekit.language.loader import check_rules

    files = rules_files(args.files)
    diagnostics = list(dict.fromkeys(found for file in files for found in check_rules(file)))
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    warnings = len(diagnostics) - errors
    if args.json:
        print_json({"diagnostics": [diagnostic.to_json() for diagnostic in diagnostics]})
    elif diagnostics:
        for diagnostic in diagnostics:
            say(f"{diagnostic}\n", wrap=False)
        say(f"{count(errors, 'error')}, {count(warnings, 'warning')}")
    else:
        say("No problems found.")
    return 2 if errors else 1 if warnings and args.strict else 0
