"""Create, show, import, rename and merge rule packs."""

import argparse
from collections import Counter
from typing import TYPE_CHECKING

from rulekit.cli.actions import add_actions
from rulekit.cli.arguments import ledger_file, output_file
from rulekit.cli.output import note, print_json, say
from rulekit.cli.tables import print_noted, print_table
from rulekit.errors import InputError
from rulekit.files import display_name, require_distinct
from rulekit.language.diagnostics import RuleError
from rulekit.language.words import count, printable

if TYPE_CHECKING:
    from rulekit.exchange.packs import Pack


def configure(parser: argparse.ArgumentParser) -> None:
    create, show, import_, rename, merge = add_actions(
        parser, _create, _show, _import, _rename, _merge
    )
    for writer in (create, rename, merge):
        writer.add_argument(
            "-o",
            "--output",
            type=output_file,
            required=True,
            metavar="OUT.json",
            help="the new pack",
        )
    for writer in (create, merge):
        writer.add_argument("--origin", metavar="TEXT", help="where its rules are from, in words")
    for reader in (show, import_, rename):
        reader.add_argument("pack", metavar="PACK", help="a pack; - is standard input")

    create.add_argument("source", metavar="SOURCE", help="a ledger or a rules file")
    create.add_argument("--follows", metavar="PACK", help="make it the next version of this pack")
    show.add_argument("--full", action="store_true", help="print it all, as a rules file")
    import_.add_argument(
        "--ledger", required=True, type=ledger_file, metavar="FILE", help="a ledger, new or in use"
    )
    import_.add_argument(
        "--trust",
        action="store_true",
        help="give each rule authority until evidence goes against it, and enforce the policies",
    )
    for kind, what in (
        ("predicate", "a fluent, a derived predicate or a type"),
        ("action", "an action"),
        ("rule", "a rule or a policy"),
    ):
        rename.add_argument(
            f"--{kind}",
            dest=f"{kind}s",
            type=_pair,
            action="append",
            default=[],
            metavar="OLD=NEW",
            help=f"rename {what}; may be repeated",
        )
    merge.add_argument("packs", nargs="+", metavar="PACK", help="two or more packs")
    merge.add_argument(
        "--keep-first", action="store_true", help="settle each conflict for the earlier pack"
    )


def run(args: argparse.Namespace) -> int:
    return int(args.action(args))


def _create(args: argparse.Namespace) -> int:
    """Pack a ledger's committed rules, or a rules file."""
    from rulekit.beliefs.ledger import is_ledger
    from rulekit.exchange.packs import Pack

    require_distinct([args.source], [args.output])
    read = Pack.from_ledger if is_ledger(args.source) else Pack.from_rules
    try:
        pack = read(args.source, args.origin)
    except RuleError as error:
        if error.diagnostics[0].span.source.lstrip().startswith(("{", "[")):
            raise InputError(
                f"{display_name(args.source)}: a pack is made from a ledger or a rules file; "
                "`rulekit learn LOG --ledger FILE` makes a ledger of a log"
            ) from None
        raise
    if args.follows is not None:
        pack = pack.following(_load(args.follows))
    if not (pack.program.rules or pack.program.policies):
        note(f"warning: {display_name(args.source)} has no committed rule, and no policy")
    return _write(pack, args)


def _show(args: argparse.Namespace) -> int:
    """Check a pack's digest, and list its rules, evidence and lineage."""
    from rulekit.report import packs

    pack = _load(args.pack)
    if args.json:
        print_json({"version": pack.version, "policies": [], "lineage": {}} | pack.to_json())
        return 0
    heading = [
        f"{printable(pack.origin)}: version {pack.version}, {packs.contents(pack)}",
        f"sha256 {pack.digest}",
        *(line for step in pack.lineage.steps for line in packs.step_lines(step)),
    ]
    if args.full:
        say(f"{packs.as_comment(heading)}\n\n{packs.in_full(pack)}", wrap=False)
        return 0
    say("\n".join([*heading, ""]))
    rows = [
        (name, r.author, r.supports, r.episodes, r.counterexamples, packs.descent_note(pack, name))
        for name, r in pack.records.items()
    ]
    print_noted(["rule", "author", "support", "episodes", "counter", "note"], rows)
    if policies := pack.program.policies:
        say("")
        print_table(["policy", "action"], [(p.name, p.action.name) for p in policies])
    return 0


def _import(args: argparse.Namespace) -> int:
    """Add a pack's rules to a ledger, as candidates unless they are trusted."""
    from rulekit.exchange.packs import import_pack
    from rulekit.report.packs import arrival_note, count_policies

    require_distinct([args.pack], [args.ledger])
    result = import_pack(_load(args.pack), args.ledger, trust=args.trust)
    if args.json:
        print_json(result.to_json())
        return 0
    rows = [(a.belief.name, a.belief.status.value, arrival_note(a)) for a in result.rules]
    print_noted(["rule", "status", "note"], rows)
    beliefs = {arrival.belief for arrival in result.rules}
    tally = Counter("on trust" if b.is_on_trust else b.status.value for b in beliefs)
    new = len({arrival.belief for arrival in result.rules if arrival.is_new})
    done = (
        f"Added {count(new, 'rule')} to"
        if new
        else "Updated"
        if result.changed
        else "Nothing changed in"
    )
    standing = ", ".join(f"{status}: {number:,}" for status, number in tally.items())
    say(f"\n{done} {args.ledger}{f' ({standing})' if standing else ''}.")
    if tally["candidate"] and not args.trust:
        say("A candidate has no authority until it passes the gate in this ledger.")
    if result.policies:
        say(f"{count_policies(len(result.policies))} in force: {', '.join(result.policies)}.")
    if result.withheld:
        withheld = count_policies(len(result.withheld))
        say(f"{withheld} not in force without --trust: {', '.join(result.withheld)}.")
    return 0


def _rename(args: argparse.Namespace) -> int:
    """Give a pack's predicates, actions or rules other names."""
    from rulekit.exchange.packs import rename_pack

    require_distinct([], [args.output])
    predicates, actions, rules = map(_once_each, (args.predicates, args.actions, args.rules))
    return _write(rename_pack(_load(args.pack), predicates, actions=actions, rules=rules), args)


def _merge(args: argparse.Namespace) -> int:
    """Make one pack of several. With a conflict, write nothing and exit 1."""
    from rulekit.exchange.packs import merge_packs
    from rulekit.report.packs import conflict_lines

    require_distinct(args.packs)
    require_distinct([], [args.output])
    merge = merge_packs(*map(_load, args.packs), origin=args.origin)
    is_settled = args.keep_first or not merge.conflicts
    if not args.json:
        for conflict in merge.conflicts:
            lines = conflict_lines(conflict, display_name(args.packs[conflict.pack - 1]))
            say("\n".join([*lines, ""]), wrap=False)
        if merge.shared:
            say(f"In more than one pack, and kept once: {len(merge.shared):,}.")
    if is_settled:
        return _write(merge.pack, args, **merge.to_json())
    if args.json:
        print_json({"output": None} | merge.to_json())
    else:
        say(
            f"{count(len(merge.conflicts), 'conflict')}, so nothing was written. "
            "Use `rulekit pack rename`, or --keep-first."
        )
    return 1


def _write(pack: "Pack", args: argparse.Namespace, **more: object) -> int:
    from rulekit.report.packs import contents
    from rulekit.report.standing import SHORT_DIGEST

    pack.save(args.output)
    if args.json:
        program = pack.program
        summary = {"output": args.output, "version": pack.version, "digest": pack.digest}
        names = {"rules": list(pack.records), "policies": [p.name for p in program.policies]}
        print_json(summary | names | more)
    else:
        digest = pack.digest[:SHORT_DIGEST]
        say(f"Wrote {contents(pack)} to {args.output} (version {pack.version}, {digest}).")
    return 0


def _load(path: str) -> "Pack":
    from rulekit.beliefs.ledger import is_ledger
    from rulekit.exchange.packs import Pack

    if is_ledger(path):
        raise InputError(f"{path}: this is a ledger; `rulekit pack create` makes a pack of it")
    return Pack.load(path)


def _pair(text: str) -> tuple[str, str]:
    old, equals, new = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected OLD=NEW, not {text!r}")
    return old.strip(), new.strip()


def _once_each(pairs: list[tuple[str, str]]) -> dict[str, str]:
    names = dict(pairs)
    for old, new in pairs:
        if names[old] != new:
            raise InputError(f"`{old}` cannot become both `{new}` and `{names[old]}`")
    return names
