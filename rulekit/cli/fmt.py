"""Rewrite rules files in the standard layout."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from rulekit.cli.output import note, print_json, say
from rulekit.errors import InputError, RulekitError
from rulekit.files import STDIN, display_name
from rulekit.language.folders import Setback, rules_files
from rulekit.language.words import count, printable

if TYPE_CHECKING:
    from rulekit.language.rewriting import Rewrite

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="RULES",
        help="a file, a folder for every .rules file below it, or - for standard input and output",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing; name the files that would change, and exit with 1 if there are any",
    )
    parser.add_argument("--diff", action="store_true", help="like --check, but print the changes")


def run(args: argparse.Namespace) -> int:
    from rulekit.language.rewriting import format_file

    is_dry = args.check or args.diff
    is_filter = STDIN in args.files and not is_dry
    if is_filter and len(args.files) > 1:
        raise InputError("`-` prints its result, so it cannot be formatted along with files")
    code, rows, setbacks = 0, [], []
    for path in rules_files(args.files):
        try:
            rewrite = format_file(path)
            if not (is_dry or is_filter):
                rewrite.save()
        except RulekitError as error:
            code = max(code, 2 if isinstance(error, InputError) else 3)
            setbacks.append(Setback(display_name(path), error))
            note(f"{setbacks[-1]}\n")
            continue
        code = max(code, int(is_dry and rewrite.is_change))
        rows.append(_row(rewrite, args.diff and args.json, is_filter))
        if not args.json:
            _show(rewrite, args, is_filter)
    if args.json:
        print_json({"files": rows, "errors": [each.to_json() for each in setbacks]})
    elif not is_filter:
        sys.stdout.flush()
        note(_summary(sum(row["changed"] for row in rows), len(rows), len(setbacks), is_dry))
    return code


def _row(rewrite: "Rewrite", with_diff: bool, with_text: bool) -> dict[str, Any]:
    row = {"file": display_name(rewrite.path), "changed": rewrite.is_change}
    if with_diff:
        row["diff"] = rewrite.diff()
    if with_text:
        row["text"] = rewrite.new
    return row


def _show(rewrite: "Rewrite", args: argparse.Namespace, is_filter: bool) -> None:
    if is_filter:
        _write(rewrite.data)
    elif args.diff and sys.stdout.isatty():
        for line in rewrite.diff().splitlines():
            say(line.expandtabs(), style=_DIFF_COLOURS.get(line[:1], ""), wrap=False)
    elif args.diff:
        _write(rewrite.diff().encode("utf-8", "surrogateescape"))
    elif rewrite.is_change:
        say(printable(display_name(rewrite.path)), wrap=False)


def _write(data: bytes) -> None:
    """Exactly these bytes, since an editor or `patch` reads them."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)


def _summary(changed: int, read: int, failed: int, is_dry: bool) -> str:
    parts = {
        "would change" if is_dry else "formatted": changed,
        "already formatted": read - changed,
        "could not be formatted": failed,
    }
    return ", ".join(f"{count(number, 'file')} {what}" for what, number in parts.items() if number)
