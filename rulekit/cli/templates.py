"""List the sentence templates in a file, or revoke some."""

import argparse
import os

from rulekit.cli.output import print_json, say
from rulekit.errors import InputError
from rulekit.language.words import count


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file that --templates has written")
    parser.add_argument(
        "--revoke",
        action="append",
        default=[],
        metavar="ID",
        help="never use this template again; may be repeated",
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.llm.templates.collection import Templates
    from rulekit.llm.templates.file import to_json

    if not os.path.exists(args.file):
        raise InputError(f"{args.file}: there is no such file")
    templates = Templates(args.file)
    if args.revoke:
        templates.revoke(args.revoke)
    shown = [each for each in templates if each.id in args.revoke or not args.revoke]
    if args.json:
        rows = [to_json(each) | {"status": templates.standing(each)} for each in shown]
        print_json({"templates": rows})
        return 0
    for template in shown:
        readings = count(len(template.readings), "reading")
        say(f"{template.id}  {templates.standing(template)}, {readings}", style="bold")
        for line in template.describe():
            say(f"  {line}")
    return 0
