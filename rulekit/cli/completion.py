"""Print a script that makes a shell complete rulekit's commands."""

import argparse

from rulekit.cli.output import print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish"], help="the shell to write it for")


def run(args: argparse.Namespace) -> int:
    from rulekit.cli.commands import parsers
    from rulekit.editor.shells import script

    parser, _ = parsers()
    text = script(parser, args.shell)
    if args.json:
        print_json({"shell": args.shell, "script": text})
    else:
        print(text)
    return 0
