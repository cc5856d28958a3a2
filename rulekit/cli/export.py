"""Write rules as PDDL, ASP, Markdown or JSON."""

import argparse
import sys
from dataclasses import asdict

from rulekit.cli.arguments import output_file
from rulekit.cli.output import note, print_json
from rulekit.exchange.export.formats import FORMATS, export
from rulekit.files import STDIN, require_distinct, write_text
from rulekit.language.words import printable


class _Schema(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.resources import files

        print(files("rulekit.grammar").joinpath("rules.schema.json").read_text("utf-8"), end="")
        parser.exit()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a rules file, a ledger or a pack")
    parser.add_argument("--to", required=True, choices=FORMATS, help="the format to write")
    parser.add_argument(
        "-o", "--output", type=output_file, metavar="FILE", help="by default, standard output"
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 if anything is left out")
    parser.add_argument(
        "--schema", action=_Schema, nargs=0, help="show the JSON Schema of `--to json` and exit"
    )


def run(args: argparse.Namespace) -> int:
    output = None if args.output == STDIN else args.output
    require_distinct([args.source], [output])
    result = export(args.source, args.to)
    if output is not None:
        write_text(output, result.text)
    if args.json:
        print_json(asdict(result) | {"renamed": dict(result.renamed)})
    elif output is None:  # an export is UTF-8, whatever the terminal is
        sys.stdout.buffer.write(result.text.encode("utf-8", "backslashreplace"))
        sys.stdout.buffer.flush()
    for old, new in result.renamed:
        note(f"note: {old} is written {new}")
    for omission in result.omissions:
        note(f"warning: {printable(omission)}")
    return int(args.strict and bool(result.omissions))
