"""Write a ledger's provenance graph as GraphML, DOT or Mermaid."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rulekit.cli.arguments import ledger_file, output_file
from rulekit.cli.output import note, print_json
from rulekit.errors import InputError
from rulekit.files import STDIN, replacing, require_distinct
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.report.graph import Node

_FORMATS = {
    ".graphml": "graphml",
    ".dot": "dot",
    ".gv": "dot",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
}
_REMARK = 300  # characters, to say in a diagram what it leaves out


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ledger", type=ledger_file, metavar="LEDGER", help="a file written with --ledger"
    )
    parser.add_argument(
        "rule", metavar="RULE", nargs="?", help="only this rule, its decisions and its verdicts"
    )
    parser.add_argument(
        "--episode", action="append", default=[], metavar="E", help="only this one; repeatable"
    )
    parser.add_argument(
        "--to",
        choices=dict.fromkeys(_FORMATS.values()),
        help="the format to write (default: by the suffix of the file)",
    )
    parser.add_argument(
        "-o", "--output", type=output_file, metavar="FILE", help="by default, standard output"
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.beliefs.beliefs import Beliefs
    from rulekit.report.graph import Graph
    from rulekit.report.graph_formats import dot, graphml, mermaid, mermaid_part

    output = None if args.output == STDIN else args.output
    name = args.to or _format_of(output)
    require_distinct([args.ledger], [output])
    with Beliefs(args.ledger, create=False) as beliefs:
        nodes = list(Graph(beliefs.store.knowledge, args.rule, args.episode))
    drawn = mermaid_part(nodes, _REMARK) if name == "mermaid" else nodes
    lines: Iterable[str] = {"graphml": graphml, "dot": dot, "mermaid": mermaid}[name](drawn)
    if rest := nodes[len(drawn) :]:
        omission = f"Mermaid draws no more than this, which leaves out {_described(rest)}"
        lines = [*lines, f"  %% {omission}"]
        note(f"warning: {omission}; name a rule or an --episode, or use another format")
    pieces = (f"{line}\n" for line in lines)
    if output is not None:
        with replacing(output) as write:
            write(pieces)
    if args.json:
        sizes = {"nodes": len(drawn), "edges": sum(len(node.edges) for node in drawn)}
        text = "".join(pieces) if output is None else None
        print_json({"format": name, **sizes, "left_out": len(rest), "text": text})
    elif output is None:  # a graph is UTF-8, whatever the terminal is
        sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
        sys.stdout.buffer.flush()
    return 0


def _format_of(output: str | None) -> str:
    suffix = Path((output or "").removesuffix(".gz")).suffix.lower()
    if suffix not in _FORMATS:
        suffixes = ", ".join(_FORMATS)
        raise InputError(f"name a format with --to, or a file with -o that ends in {suffixes}")
    return _FORMATS[suffix]


def _described(nodes: Sequence["Node"]) -> str:
    kinds = Counter(str(node.attributes["kind"]) for node in nodes)
    return "the last " + ", ".join(count(number, kind) for kind, number in kinds.most_common())
