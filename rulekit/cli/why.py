"""Explain a rule, a decision or a prediction, or list what rested on fallen rules."""

import argparse
import re
from typing import TYPE_CHECKING, Any, Protocol

from rulekit.cli.arguments import add_log_options, ledger_file, log_options
from rulekit.cli.output import note, note_gate_advice, print_json, say
from rulekit.cli.tables import print_beliefs, print_table
from rulekit.errors import InputError
from rulekit.language.episodes import could_mean, episode_meant, no_such_step
from rulekit.language.facts import Fact
from rulekit.language.states import State
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.beliefs.beliefs import Beliefs
    from rulekit.language.states import Transition
    from rulekit.report.archive import Archive
    from rulekit.report.outlook import Outlook

_STEPS_SHOWN = 60
_STRING = r'"(?:[^"\\]|\\.)*+"'
_FACT = re.compile(rf"(?:\((?:{_STRING}|[^)])*+\)|[^,])++")  # up to a comma outside brackets
_UNKNOWN = re.compile(r"unknown\s+(?=[^\s(])")

_NEEDS = {"step": ["episode"], "given": ["action"], "log": ["episode", "step"]}
_EXCLUDES = {"fallen": ["episode", "action"], "given": ["episode"]}


class _Answer(Protocol):
    def text(self, *, full: bool = False) -> str: ...
    def to_json(self) -> dict[str, Any]: ...


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ledger",
        metavar="LEDGER",
        help="a file written with --ledger; with --action or --log, also a rules file or a pack",
    )
    parser.add_argument("rule", metavar="RULE", nargs="?", help="leave it out to ask about all")
    parser.add_argument("--episode", metavar="E", help="list this episode's steps")
    parser.add_argument("--step", type=int, metavar="N", help="explain this step of the episode")
    parser.add_argument("--action", help="explain what is predicted of this action instead")
    parser.add_argument(
        "--given",
        action="extend",
        nargs="+",
        metavar="FACTS",
        help="the state for --action, such as 'locked(door_1), not lit, unknown holding(_)'",
    )
    parser.add_argument("--log", metavar="LOG", help="take the step from this log")
    parser.add_argument(
        "--fallen",
        action="store_const",
        const=True,
        help="list the decisions that rested on a rule that has since fallen",
    )
    parser.add_argument("--all", action="store_true", help="abridge nothing")
    add_log_options(parser)


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    action = None if args.action is None else Fact.parse(args.action)
    if args.log is not None or (action and args.episode is None):
        _predict(args, action)
    elif args.fallen or args.episode is not None:
        _look_back(args, action)
    else:
        _tell_of_rules(args)
    return 0


def _check_usage(args: argparse.Namespace) -> None:
    given = {name for name, value in vars(args).items() if value is not None}
    for flag in filter(given.__contains__, _NEEDS):
        if missing := [f"--{other}" for other in _NEEDS[flag] if other not in given]:
            raise InputError(f"--{flag} needs {' and '.join(missing)}")
    for flag in filter(given.__contains__, _EXCLUDES):
        for other in filter(given.__contains__, _EXCLUDES[flag]):
            raise InputError(f"--{flag} does not go with --{other}")
    if "episode" in given and "step" not in given and given & {"rule", "action"}:
        raise InputError("name a step with --step; --episode alone lists them")


def _tell_of_rules(args: argparse.Namespace) -> None:
    from rulekit.beliefs.beliefs import Beliefs
    from rulekit.report.story import why

    with Beliefs(ledger_file(args.ledger), create=False) as beliefs:
        if args.rule is None:
            _list_rules(args, beliefs)
        else:
            _print(args, why(beliefs, args.rule))


def _list_rules(args: argparse.Namespace, beliefs: "Beliefs") -> None:
    from rulekit.report.corrections import corrections
    from rulekit.report.prose import listed, section

    edits = corrections(beliefs.store.knowledge)
    if args.json:
        corrected = {"edits": [edit.to_json() for edit in edits]} if edits else {}
        print_json({"rules": [belief.to_json() for belief in beliefs]} | corrected)
    else:
        print_beliefs(beliefs) if list(beliefs) else say("The ledger has no rules.")
        if edits:
            say(section(f"\n{count(len(edits), 'edit')}:", listed(edits, full=args.all)))
    note_gate_advice(beliefs, beliefs)


def _look_back(args: argparse.Namespace, action: Fact | None) -> None:
    from rulekit.report.archive import Archive
    from rulekit.report.fallen import Fallen
    from rulekit.report.roles import Role
    from rulekit.report.steps import StepStory

    with Archive.opened(ledger_file(args.ledger)) as archive:
        if args.fallen:
            _print(args, Fallen(archive, args.rule))
        elif args.step is None:
            _list_steps(args, archive)
        else:
            story = StepStory(archive, args.episode, args.step)
            if story.namesakes:
                note(f"warning: the episode has {story.namesakes + 1} such steps; this is the last")
            answer: _Answer = story if action is None else story.outlook(action)
            if args.rule is not None:
                answer = Role(args.rule, story.roster, story.case(action), story)
            _print(args, answer, story.whereabouts())


def _list_steps(args: argparse.Namespace, archive: "Archive") -> None:
    from rulekit.report.steps import entries

    steps = archive.episode(args.episode)
    shown = entries(archive, steps if args.all or args.json else steps[:_STEPS_SHOWN])
    if args.json:
        print_json({"episode": steps[0].episode, "steps": (entry.to_json() for entry in shown)})
        return
    print_table(["step", "action", "outcome", "decided", "rules"], [e.cells() for e in shown])
    if rest := len(steps) - len(shown):
        say(f"... and {count(rest, 'more step')}, which --all lists")


def _predict(args: argparse.Namespace, action: Fact | None) -> None:
    from rulekit.beliefs.ledger import is_ledger
    from rulekit.exchange.export.source import read_source
    from rulekit.files import require_distinct
    from rulekit.report.accounts import Roster
    from rulekit.report.archive import Archive
    from rulekit.report.outlook import Outlook

    require_distinct([args.ledger, *filter(None, [args.log])])
    if is_ledger(args.ledger):
        with Archive.opened(args.ledger) as archive:
            roster = Roster.at(archive, archive.now)
    else:
        roster = Roster.of(read_source(args.ledger).program)
    if args.log is None:
        assert action
        _explain(args, Outlook(roster, _state(args.given or []), action), {})
        return
    row = _row(args)
    taken = row if action in (None, row.action) else None
    outlook = Outlook(roster, row.before, action or row.action, taken)
    _explain(args, outlook, {"episode": row.episode, "step": row.step})


def _row(args: argparse.Namespace) -> "Transition":
    from rulekit.exchange.inheritance import Resolver
    from rulekit.exchange.logs import Logs

    episodes: dict[str, list[Transition]] = {}
    with log_options(args) as options:
        for row in map(Resolver(), Logs([args.log], options, outcomes=False, once=True)):
            if (str(row.episode), row.step) == (args.episode, args.step):
                return row
            kept = episodes.setdefault(str(row.episode), [])
            kept += [row] * could_mean(args.episode, str(row.episode))
    rows = episodes[name := episode_meant(args.episode, episodes, "the log")]
    if found := next((row for row in rows if row.step == args.step), None):
        return found
    raise no_such_step(name, args.step, [row.step for row in rows])


def _state(given: list[str]) -> State:
    items = [item for text in given for fact in _FACT.findall(text) if (item := fact.strip())]
    unknown = [item[start.end() :] for item in items if (start := _UNKNOWN.match(item))]
    return State.of([item for item in items if not _UNKNOWN.match(item)], unknown)


def _explain(args: argparse.Namespace, outlook: "Outlook", keys: dict[str, Any]) -> None:
    from rulekit.report.roles import Role

    case = outlook.state, outlook.action
    _print(args, outlook if args.rule is None else Role(args.rule, outlook.roster, case), keys)


def _print(args: argparse.Namespace, answer: _Answer, keys: dict[str, Any] | None = None) -> None:
    if args.json:
        print_json((keys or {}) | answer.to_json())
    else:
        say(answer.text(full=args.all))
