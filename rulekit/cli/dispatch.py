"""From a command line to its subcommand, and from whatever goes wrong to an exit code."""

import io
import os
import re
import sys
from contextlib import suppress

from rulekit.cli.commands import parsers
from rulekit.cli.output import note, warnings_noted
from rulekit.errors import InputError, RulekitError
from rulekit.language.diagnostics import RuleError, nearest
from rulekit.language.words import printable

_SHOWN = 10  # errors in a rules file, outside `check`


def dispatch(argv: list[str]) -> int:
    _prepare_streams()
    try:
        with warnings_noted():
            code = _run(argv)
        sys.stdout.flush()
    except RuleError as error:
        _note_diagnostics(error)
        return 2
    except RulekitError as error:
        note(f"error: {printable(error)}")
        return 2 if isinstance(error, InputError) else 3
    except BrokenPipeError:
        _abandon_output()
        return 141
    except Exception as error:
        # Left to Python, this would be exit 1, which a script reads as "the answer is no".
        if os.environ.get("RULEKIT_TRACEBACK"):
            raise
        _abandon_output()
        note(f"error: {printable(_explain(error))}")
        return 3
    return code


def _run(argv: list[str]) -> int:
    parser, commands = parsers()
    try:
        if not argv:
            note(parser.format_help().rstrip())
            return 2
        if argv[0] not in commands:
            if meant := nearest(argv[0], commands):
                parser.error(f"there is no command `{argv[0]}`; did you mean `{meant}`?")
            args = parser.parse_args(argv)
        elif "--" in argv:  # which parse_intermixed_args forgets between its two passes
            args = commands[argv[0]].parse_args(argv[1:])
        else:
            args = commands[argv[0]].parse_intermixed_args(argv[1:])
    except SystemExit as stop:
        return int(stop.code or 0)
    return int(args.command.run(args))


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the shell
            setattr(sys, name, io.TextIOWrapper(io.BytesIO()))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _abandon_output() -> None:
    """Python flushes standard output once more as it exits, which must not fail again."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _note_diagnostics(error: RuleError) -> None:
    first = error.diagnostics[0].span
    if re.match(r'[\s\[]*+\{\s*+"', first.source):
        note(f"error: {first.file}:1: this is JSON, not rules; name the rules first, then the logs")
        return
    note("\n\n".join(map(str, error.diagnostics[:_SHOWN])))
    if len(error.diagnostics) > _SHOWN:
        note(f"\n... and {len(error.diagnostics) - _SHOWN} more, which `rulekit check` lists")


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError):
        return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
    return f"a fault in rulekit: {type(error).__name__}: {error}; RULEKIT_TRACEBACK=1 shows where"
