"""The options that say where work is done."""

import argparse


def add_workers(parser: argparse.ArgumentParser, work: str) -> None:
    """`args.jobs` and `args.ray` are then what `rulekit.parallel.hire` takes."""
    group = parser.add_argument_group("workers").add_mutually_exclusive_group()
    group.add_argument(
        "--jobs", type=_jobs, default=1, metavar="N", help=f"{work} in N processes (default 1)"
    )
    group.add_argument("--ray", metavar="ADDRESS", help=f"{work} on the Ray cluster at HOST:PORT")


def _jobs(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise argparse.ArgumentTypeError(f"expected a whole number, 1 or more, not {text!r}")
    return int(text)
