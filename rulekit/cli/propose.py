"""Have a language model write candidate rules."""

import argparse

from rulekit.cli.arguments import add_ledger
from rulekit.cli.models import add_model_options, model_of, note_usage
from rulekit.cli.output import note, print_json, say
from rulekit.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sentence",
        nargs="?",
        metavar="SENTENCE",
        help="what the rules should say; without it, they explain the ledger's surprises",
    )
    parser.add_argument(
        "--prior", action="store_true", help="ask what the model expects from the words alone"
    )
    parser.add_argument(
        "--world", help="a shipped world such as minigrid, or a .rules file with a vocabulary"
    )
    add_ledger(parser)
    add_model_options(parser, required=True)


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.replay import transaction
    from rulekit.llm.proposer import Proposer, unexplained
    from rulekit.llm.worlds import load_definitions
    from rulekit.report.standing import remark

    if args.prior and args.sentence is not None:
        raise InputError("give a sentence or --prior, not both")
    if not (args.world or args.ledger):
        raise InputError("name the words to use, with --world or --ledger")
    definitions = load_definitions(args.world) if args.world else None
    model = model_of(args)
    with note_usage(model), transaction(args.ledger, learn=False) as beliefs:
        if definitions:
            beliefs.add(definitions)
        known, proposer = {belief.name for belief in beliefs}, Proposer(beliefs, model)
        if args.sentence is not None:
            proposer.translate(args.sentence)
        elif args.prior or not beliefs.store.knowledge.transitions:
            proposer.prior()
        else:
            for position in unexplained(beliefs):
                proposer.explain(position)

    new = [belief for belief in beliefs if belief.name not in known]
    if args.json:
        print_json({"rules": [belief.to_json() for belief in new], "usage": model.usage.to_json()})
        return 0
    for belief in new:
        standing = "; ".join(filter(None, [belief.status, remark(belief)]))
        say(f"# {standing}\n{belief.rule}\n", wrap=False)
    if not new:
        note("no new rule: the ledger's own rules say all that there was to propose")
    return 0
