"""An audit's summary for a person: the totals first, and then the steps."""

import argparse
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, TypeVar

from rulekit.cli.output import say, width
from rulekit.cli.tables import print_table
from rulekit.language.words import count, printable

if TYPE_CHECKING:
    from rulekit.language.rules import Rule
    from rulekit.report.failures import Breach, Failure, Shown
    from rulekit.report.summary import Summary

_T = TypeVar("_T")

_ROWS, _WORST, _EPISODES, _STEPS, _FACTS = 10, 5, 3, 5, 3  # how many are shown without --all
_HANG = 13  # under the text that follows a label
_ACCEPTED = {True: "accepted", False: "refused", None: "outcome unknown"}
_STANDINGS = {"committed": "", "hindsight": ", in hindsight", "unproven": ", which is unproven"}


def add_all(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="list every failed step, violation and near miss, whole"
    )


class Printer:
    """Unless `full`, each listing is cut short, and so is each long call."""

    def __init__(self, summary: "Summary", *, full: bool) -> None:
        self._summary, self._full = summary, full

    def totals(self) -> None:
        summary, totals = self._summary, self._summary.totals()
        if not (summary.failures or summary.excused):
            return
        failed = f"{totals['failed']:,} of {count(summary.steps, 'step')} failed"
        episodes = f"{len(summary.by_episode()):,} of {count(summary.episodes, 'episode')}"
        say(f"\n{failed}, in {episodes}.", style="bold")
        foreseen = totals["avoidable"] - totals["hindsight"]
        lines = [
            (totals["avoidable"], "avoidable: a rule foresaw it from what the agent had seen"),
            (foreseen or None, "  by a rule that had passed the gate at that step"),
            (totals["hindsight"] or None, "  in hindsight, by a rule that passed it later"),
            (totals["unproven"] or None, "foreseen only by a rule that has not passed the gate"),
            (totals["neglected"], "neglected an observation"),
            (totals["repeated"] or None, "  by repeating an action that had failed"),
            (summary.excused or None, "other steps timed out, were rate-limited or were malformed"),
        ]
        size = len(f"{max(totals['failed'], summary.excused):,}")
        say("\n".join(f"  {n:>{size},} {text}" for n, text in lines if n is not None))
        self._by_rule()
        self._worst()

    def laws(self, rules: Iterable["Rule"]) -> None:
        """The text of those that say when an action fails, since a learned name tells little."""
        blamed = Counter(failure.rule for failure in self._summary.avoidable)
        if vetoes := sorted((r for r in rules if r.can_veto), key=lambda r: -blamed[r.name]):
            say("\nLaws: failure rules that have passed the gate.", style="bold")
            for rule in self._first(vetoes, _ROWS):
                say(f"  {rule.name}\n    {_one_line(rule)}")
            self._more(vetoes, _ROWS, "")

    def near_misses(self) -> None:
        from rulekit.report.standing import lacks

        if not (beliefs := self._summary.near_misses):
            return
        say(
            "\nNear misses: failure rules that nothing has contradicted, short of the gate.",
            style="bold",
        )
        for belief in self._first(beliefs, _ROWS):
            say(f"  {belief.name}: lacks {lacks(belief)}")
            say(f"    {_one_line(belief.rule)}")
        self._more(beliefs, _ROWS, "")

    def failures(self) -> None:
        episodes = {
            name: told
            for name, failures in self._summary.by_episode().items()
            if (told := [f for f in failures if f.rule or f.is_neglect or self._full])
        }
        for name in self._first(list(episodes), _EPISODES):
            say(f"\nEpisode {printable(name)}", style="bold")
            groups = [[f] for f in episodes[name]] if self._full else _alike(episodes[name])
            for group in self._first(groups, _STEPS):
                say("\n".join(self._failure(group)))
            self._more(groups, _STEPS, "")
        if not self._full and len(episodes) > _EPISODES:
            say(f"\n... and {count(len(episodes) - _EPISODES, 'more episode')}; --all lists them")

    def violations(self, *, listed: bool = True) -> None:
        if not (breaches := self._summary.violations):
            return
        episodes = count(len({str(b.at.episode) for b in breaches}), "episode")
        say(f"\n{count(len(breaches), 'policy violation')}, in {episodes}.", style="bold")
        by_policy = defaultdict(list)
        for breach in breaches:
            by_policy[breach.policy].append(breach)
        for policy, own in sorted(by_policy.items(), key=lambda pair: -len(pair[1])):
            accepted = sum(breach.at.ok is True for breach in own)
            description = f"\n    {printable(own[0].description)}" if own[0].description else ""
            say(f"  {policy}: {count(len(own), 'step')}, {accepted:,} accepted.{description}")
            if listed:
                for breach in self._first(own, _STEPS):
                    say(self._breach(breach))
                self._more(own, _STEPS, "  ")

    def _by_rule(self) -> None:
        by_rule = defaultdict(list)
        for failure in self._summary.avoidable:
            by_rule[failure.rule].append(failure)
        rows = [
            (
                len(own),
                sum(failure.standing == "hindsight" for failure in own),
                len({str(failure.at.episode) for failure in own}),
                rule,
            )
            for rule, own in sorted(by_rule.items(), key=lambda pair: -len(pair[1]))
        ]
        if rows:
            say("")
            print_table(["avoidable", "hindsight", "episodes", "by rule"], self._first(rows, _ROWS))
            self._more(rows, _ROWS, "")

    def _worst(self) -> None:
        rows = [
            (sum(f.is_avoidable for f in own), sum(f.is_neglect for f in own), len(own), name)
            for name, own in self._summary.by_episode().items()
        ]
        if len(rows) > 1 and any(rows[0][:2]):
            say("")
            print_table(["avoidable", "neglected", "failed", "worst episodes"], rows[:_WORST])

    def _failure(self, group: Sequence["Failure"]) -> Iterator[str]:
        first, steps = group[0], [failure.at.step for failure in group]
        yield self._cut(f"  step {steps[0]}: {first.call}")
        if error := first.at.error:
            yield self._cut(f"    error    {error}")
        if first.standing:
            yield f"    rule     {first.rule}{_STANDINGS[first.standing]}"
        if first.against:
            yield f"    ignored  {self._ignored(first.against)}"
        if first.repeats is not None:
            yield f"    repeats  the failure at step {first.repeats}"
        if again := steps[1:]:
            yield self._cut(
                f"    also     at step{'s' * (len(again) > 1)} {', '.join(map(str, again))}"
            )

    def _ignored(self, facts: Sequence["Shown"]) -> str:
        shown = self._first(facts, _FACTS)
        groups = [
            f"{', '.join(each.fact for each in group)}, "
            + ("known from the start" if step is None else f"seen at step {step}")
            for step, group in groupby(shown, key=lambda each: each.step)
        ]
        more = len(facts) - len(shown)
        return "; ".join([*groups, f"and {count(more, 'more fact')}"] if more else groups)

    def _breach(self, breach: "Breach") -> str:
        from rulekit.report.standing import place

        step = breach.at
        where = f"    {place(step.episode, step.step)}, {_ACCEPTED[step.ok]}:"
        if len(line := f"{where} {breach.call}") <= width():
            return line
        return f"{where}\n{self._cut(f'      {breach.call}')}"

    def _cut(self, line: str) -> str:
        """At most two lines, the second of them hanging."""
        if self._full:
            return printable(line)
        return textwrap.fill(
            printable(line),
            max(width(), 40),
            subsequent_indent=" " * _HANG,
            max_lines=2,
            placeholder=" ...",
            break_on_hyphens=False,
        )

    def _first(self, entries: Sequence[_T], most: int) -> Sequence[_T]:
        return entries if self._full else entries[:most]

    def _more(self, entries: Sequence[object], most: int, indent: str) -> None:
        if not self._full and len(entries) > most:
            say(f"  {indent}... and {len(entries) - most:,} more; --all lists them")


def _one_line(rule: "Rule") -> str:
    return " ".join(f"{keyword} {text}" for keyword, text in rule.lines())


def _alike(failures: Sequence["Failure"]) -> list[list["Failure"]]:
    """The failures that one rule foresaw, or else those of one action, together."""
    groups = defaultdict(list)
    for failure in failures:
        groups[failure.rule or failure.call, failure.standing].append(failure)
    return list(groups.values())
