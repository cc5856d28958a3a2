"""Say what a file's rules expect of each action in a log."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, Any

from rulekit.cli.arguments import add_logs, log_options, stopped_json, unreadable_json
from rulekit.cli.output import note, note_stopped_policies, print_json, progress
from rulekit.cli.tables import print_table
from rulekit.files import require_distinct

if TYPE_CHECKING:
    from rulekit.language.program import Program
    from rulekit.language.states import Transition

_CHUNK = 2000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", help="a rules file; all its rules are used")
    add_logs(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.cli.spools import Spool
    from rulekit.exchange.inheritance import Resolver
    from rulekit.exchange.logs import Logs
    from rulekit.language.loader import load_rules

    require_distinct([args.rules, *args.logs])
    program, resolve = load_rules(args.rules), Resolver()
    predictor = _Predictor(program)
    with closing(Spool[Any]()) as rows:  # a bad line must leave nothing printed
        with progress("predicting") as report, log_options(args) as options:
            logs = Logs(args.logs, options, outcomes=False, once=True)
            steps = map(resolve, logs)
            while chunk := list(islice(steps, _CHUNK)):
                rows.extend([row if args.json else _cells(row) for row in predictor.rows(chunk)])
                report(logs.total or 0, len(rows))
        if resolve.disorder:
            note(f"warning: {resolve.disorder}")
        if not program.rules and not program.policies:
            note("warning: the rules file has no rules")
        if not rows:
            note("warning: the log has no transitions")
        for name in predictor.stopped_rules:
            note(f"warning: the rule `{name}` was stopped as too costly to check, and had no say")
        stopped = [*predictor.stopped_rules, *note_stopped_policies(predictor.stopped_policies)]
        if args.json:
            notes = unreadable_json(args, logs.unreadable) | stopped_json(stopped)
            print_json({"predictions": iter(rows)} | notes)
        else:
            print_table(["episode", "step", "action", "expected", "rules"], rows)
    return 0


class _Predictor:
    """Makes the rows of the JSON. A key that no row could use is left out."""

    def __init__(self, program: "Program") -> None:
        self.stopped_rules: dict[str, None] = {}
        self.stopped_policies: dict[str, None] = {}
        self._program = program
        used = {
            "error": any(rule.error for rule in program.rules),
            "trends": any(rule.shifts for rule in program.rules),
            "chance": any(rule.chance for rule in program.rules),
            "policies": program.policies,
        }
        self._unused = [key for key in used if not used[key]]

    def rows(self, steps: Sequence["Transition"]) -> Iterator[dict[str, Any]]:
        from rulekit.engine.policies import violations
        from rulekit.engine.prediction import predict_each

        cases = [(step.before, step.action) for step in steps]
        found = predict_each(self._program, cases), violations(self._program, cases)
        for step, prediction, broken in zip(steps, *found, strict=True):
            row = {
                "episode": step.episode,
                "step": step.step,
                "action": str(step.action),
                "ok": prediction.ok,
                "add": sorted(map(str, prediction.add)),
                "remove": sorted(map(str, prediction.remove)),
                "rules": list(prediction.rules),
                "error": prediction.error,
                "trends": sorted(map(str, prediction.trends)),
                "chance": prediction.chance,
                "policies": list(dict.fromkeys(violation.policy.name for violation in broken)),
            }
            for key in self._unused:
                del row[key]
            if prediction.stopped or broken:
                self.stopped_rules |= dict.fromkeys(prediction.stopped)
                self.stopped_policies |= {v.policy.name: None for v in broken if v.stopped}
            yield row


def _cells(row: dict[str, Any]) -> tuple[object, ...]:
    from rulekit.language.facts import quote

    fails = "fails" if row.get("error") is None else f"fails {quote(row['error'])}"
    outcome = [] if row["ok"] is None else ["succeeds" if row["ok"] else fails]
    results = [*row["add"], *(f"not {fact}" for fact in row["remove"]), *row.get("trends", ())]
    results += outcome
    if row.get("chance") not in (None, 1):
        results[-1] += f" (chance {min(row['chance'], 0.999):.3g})"
    expected = ", ".join([*results, *(f"violates {policy}" for policy in row.get("policies", ()))])
    episode = str(row["episode"])
    return episode, row["step"], row["action"], expected or "-", ", ".join(row["rules"])
