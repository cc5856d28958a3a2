"""The `rulekit` command. Each subcommand is a module that reads arguments, calls and prints."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from rulekit.cli import audit, check, demo, extract, learn, predict, run, why
from rulekit.errors import InputError, RulekitError

_COMMANDS = (check, audit, learn, predict, why, run, extract, demo)
_EXIT_CODES = "exit codes: 0 fine, 1 the answer is no, 2 bad input or usage, 3 the run failed"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = _parser().parse_args(argv)
    try:
        code: int = args.command.run(args)
        sys.stdout.flush()
    except RulekitError as error:
        print(error if hasattr(error, "diagnostics") else f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 3
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except MemoryError:
        print("error: out of memory", file=sys.stderr)
        return 3
    except OSError as error:
        # Python flushes standard output once more as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"error: {error}", file=sys.stderr)
        return 3
    return code


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"rulekit {version('rulekit-beliefs')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rulekit",
        description="Rules about an environment, which only evidence can commit.",
        epilog=_EXIT_CODES,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _COMMANDS:
        name = module.__name__.rpartition(".")[2]
        # An abbreviation that works today would break when a later release adds an option.
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            epilog=_EXIT_CODES,
            allow_abbrev=False,
        )
        module.configure(command)
        command.add_argument("--json", action="store_true", help="print one JSON document")
        command.set_defaults(command=module)
    return parser
