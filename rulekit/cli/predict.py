"""Say what a file's rules expect of each action in a log."""

import argparse
from typing import Any

from rulekit.cli.arguments import add_logs, log_options, unreadable_json
from rulekit.cli.output import note, note_disorder, print_json, progress
from rulekit.cli.tables import print_table
from rulekit.files import require_distinct
from rulekit.language.facts import quote

_CHUNK = 2000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", help="a rules file; all its rules are used")
    add_logs(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.engine.policies import Violation, violations
    from rulekit.engine.prediction import Prediction, predict_each
    from rulekit.exchange.logs import read_logs
    from rulekit.language.loader import load_rules

    require_distinct([args.rules, *args.logs])
    program = load_rules(args.rules)
    predictions: list[Prediction] = []
    violated: list[tuple[Violation, ...]] = []
    with progress("predicting") as report, log_options(args) as options:
        logs = read_logs(args.logs, options, outcomes=False)
        log = logs.transitions()
        for start in range(0, len(log), _CHUNK):
            cases = [(step.before, step.action) for step in log[start : start + _CHUNK]]
            predictions += predict_each(program, cases)
            violated += violations(program, cases)
            report(len(log), len(predictions))
    note_disorder(log)
    if not program.rules and not program.policies:
        note("warning: the rules file has no rules")
    if not log:
        note("warning: the log has no transitions")
    rows: list[dict[str, Any]] = [
        {
            "episode": transition.episode,
            "step": transition.step,
            "action": str(transition.action),
            "ok": prediction.ok,
            "add": sorted(map(str, prediction.add)),
            "remove": sorted(map(str, prediction.remove)),
            "rules": list(prediction.rules),
            "error": prediction.error,
            "policies": list(dict.fromkeys(violation.policy.name for violation in broken)),
        }
        for transition, prediction, broken in zip(log, predictions, violated, strict=True)
    ]
    if args.json:
        # A key that no row could use is left out.
        used = {"error": any(rule.error for rule in program.rules), "policies": program.policies}
        rows = [{key: row[key] for key in row if used.get(key, True)} for row in rows]
        print_json({"predictions": rows} | unreadable_json(args, logs.unreadable))
    else:
        print_table(["episode", "step", "action", "expected", "rules"], list(map(_cells, rows)))
    return 0


def _cells(row: dict[str, Any]) -> tuple[object, ...]:
    fails = "fails" if row["error"] is None else f"fails {quote(row['error'])}"
    outcome = [] if row["ok"] is None else ["succeeds" if row["ok"] else fails]
    outcome += (f"violates {policy}" for policy in row["policies"])
    expected = ", ".join([*row["add"], *(f"not {fact}" for fact in row["remove"]), *outcome])
    episode = str(row["episode"])
    return episode, row["step"], row["action"], expected or "-", ", ".join(row["rules"])
