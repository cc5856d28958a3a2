"""Show the state at any step of a log, or list its episodes and steps."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulekit.cli.arguments import add_logs, log_options, unreadable_json
from rulekit.cli.output import note, print_json, say
from rulekit.cli.tables import print_table
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.language.states import Transition

_WIDEST = 70  # characters of a call's arguments, in a list of steps


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument(
        "--episode", metavar="E", help="an episode's name, or the start of it (default: the first)"
    )
    parser.add_argument("--step", type=int, metavar="N", help="show the state at this step")


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.logs import Logs
    from rulekit.exchange.views import episode_named, episodes_in, step_json, step_numbered
    from rulekit.files import require_distinct

    require_distinct(args.logs)
    with log_options(args) as options:
        logs = Logs(args.logs, options, outcomes=False, once=True)
        episodes = episodes_in(logs)
    skipped = unreadable_json(args, logs.unreadable)
    if args.step is not None:
        episode = episode_named(episodes, args.episode)
        step = step_numbered(episode, args.step)
        if args.episode is None and len(episodes) > 1:
            note(f"this is the first of {len(episodes):,} episodes; --episode names another")
        if args.json:
            print_json(step_json(step) | skipped)
        else:
            _print_state(step)
        return 0
    if args.episode is not None:
        episodes = [episode_named(episodes, args.episode)]
    if not episodes:
        note("warning: the log has no transitions")
    if args.json:
        print_json({"episodes": [episode.to_json() for episode in episodes]} | skipped)
    elif len(episodes) == 1:
        say(f"{_title(episodes[0].steps[0])}, from {episodes[0].place}\n")
        print_table(["step", "outcome", "action"], list(map(_step_row, episodes[0].steps)))
        say("\n--step N shows the state at a step.")
    elif episodes:
        rows = [(len(e.steps), e.failures, e.name, e.group, e.place) for e in episodes]
        print_table(["steps", "failed", "episode", "group", "from"], rows)
        say(f"\n{count(len(episodes), 'episode')}. --episode E lists the steps of one.")
    return 0


def _title(step: "Transition") -> str:
    return f"Episode {step.episode}" + ("" if step.group is None else f" (group {step.group})")


def _step_row(step: "Transition") -> tuple[int, str, str]:
    from rulekit.exchange.views import call_arguments

    arguments = call_arguments(step)
    shown = arguments if len(arguments) <= _WIDEST else f"{arguments[: _WIDEST - 3]}..."
    return step.step, _outcome(step), f"{step.action.name}: {shown}" if shown else str(step.action)


def _outcome(step: "Transition") -> str:
    word = {True: "worked", False: "failed", None: "not known"}[step.ok]
    error = f": {step.error}" if step.error else ""
    return word + error + ("" if step.is_evidence else " (not evidence)")


def _print_state(step: "Transition") -> None:
    from rulekit.exchange.views import changes_json, sections

    say(f"{_title(step)}, step {step.step}", style="bold")
    say(f"action   {step.action}\noutcome  {_outcome(step)}")
    for heading, facts in sections(step).items():
        _print_section(heading, facts)
    before = step.before
    unknown = ["every other fact" if str(p) == "_" else p for p in sorted(before.unknown, key=str)]
    if unknown:
        _print_section("Unknown", unknown)
        _print_section("Complete, so that what is not listed is false", _scopes(step))
    else:
        say("\nEvery other fact is false.")
    changes = changes_json(step)
    for key, facts in changes.items():
        _print_section(f"{key.capitalize()} by the action", facts)
    if not any(changes.values()):
        say("\nNothing was seen to change.")


def _scopes(step: "Transition") -> list[str]:
    """A line for each thing, since tool calls leave hundreds of patterns."""
    from rulekit.language.facts import ANY, format_value

    about: dict[str, list[str]] = {}
    general = []
    for pattern in sorted(step.before.complete, key=str):
        subject, *rest = pattern.args or [ANY]
        if subject is ANY or any(argument is not ANY for argument in rest):
            general.append(str(pattern))
        else:
            name = "everything" if pattern.name == "_" else pattern.name
            about.setdefault(format_value(subject), []).append(name)
    things = (f"of {s}: {', '.join(dict.fromkeys(names))}" for s, names in sorted(about.items()))
    return [*([", ".join(general)] if general else []), *things]


def _print_section(heading: str, items: Sequence[object]) -> None:
    if items:
        say(f"\n{heading}", style="bold")
        say("\n".join(f"  {item}" for item in items))
