"""The actions of `rulekit ledger` by which a person changes what it believes."""

import argparse
import getpass
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from rulekit.cli.output import note, print_json, say
from rulekit.cli.tables import print_beliefs
from rulekit.errors import InputError
from rulekit.language.words import printable

if TYPE_CHECKING:
    from rulekit.beliefs.beliefs import Beliefs


def configure(
    add: argparse.ArgumentParser,
    retire: argparse.ArgumentParser,
    strike: argparse.ArgumentParser,
    reinstate: argparse.ArgumentParser,
) -> None:
    add.add_argument("rules", metavar="RULES", help="a rules file; - is standard input")
    retire.add_argument("names", nargs="+", metavar="RULE", help="a rule, or a policy")
    for own in (strike, reinstate):
        own.add_argument("--episode", required=True, metavar="NAME")
        own.add_argument(
            "--step", required=True, type=int, action="append", metavar="N", help="may be repeated"
        )
    for own in (add, retire, strike, reinstate):
        own.add_argument("--reason", required=True, metavar="TEXT", help="why; kept in the ledger")
        own.add_argument(
            "--author", metavar="NAME", help="who (default: $RULEKIT_AUTHOR, or your login)"
        )


def add(args: argparse.Namespace) -> int:
    """Add rules as candidates, for which the whole ledger is evidence, and policies."""
    from rulekit.language.loader import load_rules
    from rulekit.report.standing import unseen_names

    program = load_rules(args.rules)

    def change(beliefs: "Beliefs", author: str) -> None:
        new = [rule.name for rule in program.rules if rule.name not in beliefs]
        for rule in program.rules:
            if rule.name in beliefs and not beliefs[rule.name].is_live:
                note(f"note: `{rule.name}` stays retired; to try it again, give it a new name")
        beliefs.add(program, author=author, reason=args.reason)
        for doubt in unseen_names(beliefs, tuple(beliefs[name] for name in new)):
            note(f"note: {doubt}")

    return _edit(args, change)


def retire(args: argparse.Namespace) -> int:
    """Retire rules for good, or put policies out of force."""

    def change(beliefs: "Beliefs", author: str) -> None:
        for name in dict.fromkeys(args.names):
            beliefs.retire(name, author=author, reason=args.reason)

    return _edit(args, change)


def strike(args: argparse.Namespace) -> int:
    """Stop counting misread transitions as evidence, and have statuses follow."""

    def change(beliefs: "Beliefs", author: str) -> None:
        beliefs.strike(args.episode, *args.step, author=author, reason=args.reason)

    return _edit(args, change)


def reinstate(args: argparse.Namespace) -> int:
    """Count struck transitions as evidence again."""

    def change(beliefs: "Beliefs", author: str) -> None:
        beliefs.reinstate(args.episode, *args.step, author=author, reason=args.reason)

    return _edit(args, change)


def edits(args: argparse.Namespace) -> int:
    """List what people have added, retired, struck and reinstated."""
    from rulekit.beliefs.store import Store
    from rulekit.report.corrections import corrections

    store = Store(args.ledger, learn=False, gate=None, create=False, migrate=False)
    try:
        found = corrections(store.knowledge)
    finally:
        store.close()
    if args.json:
        print_json({"edits": [each.to_json() for each in found]})
    elif found:
        for each in found:
            say(f"{each.edit.time}  {printable(f'{each.edit.author} {each.deed}')}")
            say(f"  {printable(each.edit.reason)}")
    else:
        say("Nobody has edited this ledger.")
    return 0


def _edit(args: argparse.Namespace, change: Callable[["Beliefs", str], None]) -> int:
    """Make a change, whole or not at all, and tell what became of the rules that it touched."""
    from rulekit.beliefs.beliefs import Beliefs
    from rulekit.report.corrections import Correction

    author = _author(args)
    with Beliefs(args.ledger, learn=False, create=False) as beliefs:
        with beliefs.store.writing() as knowledge:
            former = {belief.name: belief.status for belief in beliefs}
            edits, updates = len(knowledge.edits), len(knowledge.updates)
            change(beliefs, author)
        done = [Correction.of(edit, knowledge) for edit in knowledge.edits[edits:]]
        names = dict.fromkeys(update.rule.name for update in knowledge.updates[updates:])
        touched = [beliefs[name] for name in names]
        if args.json:
            rules = [belief.to_json() | {"was": former.get(belief.name)} for belief in touched]
            print_json({"edits": [each.to_json() for each in done], "rules": rules})
            return 0
        deeds = (printable(f"{author} {each.deed}.") for each in done)
        say("\n".join(deeds) or "The ledger has all of that already.")
        for belief in touched:
            if former.get(belief.name, belief.status) is not belief.status:
                say(f"{belief.name} was {former[belief.name]}, and is now {belief.status}.")
        if touched:
            say("")
            print_beliefs(touched)
        elif done and done[0].transitions:
            say("No rule's evidence changes.")
    return 0


def _author(args: argparse.Namespace) -> str:
    if args.author is not None:
        return str(args.author)
    with suppress(OSError, KeyError, ImportError):  # a user without a name, as in a container
        return os.environ.get("RULEKIT_AUTHOR") or getpass.getuser()
    raise InputError("say who makes this edit, with --author")
