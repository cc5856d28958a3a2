"""Completion scripts for shells, which shtab writes from the command line's own parsers."""

import argparse
import re
from collections.abc import Iterator
from importlib.resources import files

import shtab

from rulekit.exchange.formats.detection import formats
from rulekit.exchange.formats.native import NATIVE

# The metavars of arguments that name a file. A folder of logs is reached on the way to one.
_FILE = re.compile(r"FILE|RULES|LOG|LEDGER|PACK|SOURCE|OLD|NEW|\w+\.\w+")

# Arguments that take a file or the name of a shipped one, and where those lie in `agents/`.
_SHIPPED = {"RECIPE": ("recipes", ".toml"), "WORLD": ("worlds", ".rules")}


def script(parser: argparse.ArgumentParser, shell: str) -> str:
    """What makes a shell complete this parser's command. It annotates the parser to that end."""
    for argument in _arguments(parser):
        metavar = str(argument.metavar or argument.dest.upper())
        if metavar in _SHIPPED:
            vars(argument)["complete"] = _shipped_or_file(*_SHIPPED[metavar])
        elif metavar == "FOLDER":
            vars(argument)["complete"] = shtab.DIRECTORY
        elif _FILE.fullmatch(metavar):
            vars(argument)["complete"] = shtab.FILE
        elif argument.dest == "format":
            argument.choices = [NATIVE, *formats()]
    # shtab tells zsh that `RULES...` is one argument, so nothing after the first would complete.
    return re.sub(r'(?m)^  "\(\*\):+', '  "*:', shtab.complete(parser, shell))


def _arguments(parser: argparse.ArgumentParser) -> Iterator[argparse.Action]:
    """Those that take a value of the user's own choosing, in any subcommand."""
    for argument in parser._actions:
        if isinstance(argument, argparse._SubParsersAction):
            for command in argument.choices.values():
                yield from _arguments(command)
        elif argument.nargs != 0 and not argument.choices:
            yield argument


def _shipped_or_file(folder: str, suffix: str) -> shtab.CompleteType:
    entries = sorted(entry.name for entry in (files("rulekit.agents") / folder).iterdir())
    names = " ".join(entry.removesuffix(suffix) for entry in entries if entry.endswith(suffix))
    function = f"_rulekit_{folder}_or_files"  # with `_file` in its name, bash quotes what it gives
    return {
        "bash": function,
        "zsh": function,
        "fish": f"{names} {shtab.FILE['fish']}",
        "preamble": {
            "bash": f'{function}() {{ compgen -f -W "{names}" -- "$1"; }}',
            "zsh": f"{function}() {{ _alternative '{folder}:name:({names})' 'files:file:_files' }}",
        },
    }
