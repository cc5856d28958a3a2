"""Whether one rule applied in one situation, why not, and what its verdict was."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulekit.beliefs.events import Decided, Status
from rulekit.engine.prediction import Case
from rulekit.report.accounts import Account, Roster
from rulekit.report.aftermath import Impact
from rulekit.report.checks import binding_text
from rulekit.report.prose import decision_text, listed, paragraphs, section, status_text
from rulekit.report.steps import StepStory


class Role:
    """A rule or policy in a case. `story` is that of the step, if it is one of a ledger.

    `case` is None if the ledger does not have it. Raises `InputError` for an unknown name.
    """

    def __init__(
        self, name: str, roster: Roster, case: Case | None, story: StepStory | None = None
    ) -> None:
        roster.require(name)
        self._story, self._action = story, case[1] if case else None
        taken = story.transition if story else None
        self._is_taken = taken is not None and taken.action == self._action
        self.account = account = roster.account(name, case)
        self.revised = None
        """The account of its present version, if that is another."""
        if case and account.then and account.now and account.then.rule != account.now.rule:
            self.revised = replace(account, block=account.now.rule, definitions=roster.latest)

    @property
    def impacts(self) -> list[Impact]:
        impacts = self._story.impacts if self._story and self._is_taken else []
        return [impact for impact in impacts if impact.rule == self.account.name]

    @property
    def decisions(self) -> list[tuple[Decided, Account]]:
        """Those of the step that it shaped, with its part in each."""
        decisions = self._story.decisions if self._story else []
        return [(d.record, a) for d in decisions for a in d.accounts if a.name == self.account.name]

    def to_json(self) -> dict[str, Any]:
        account, now = self.account, (self.revised or self.account).application
        verdicts = [impact for impact in self.impacts if impact.is_verdict and not impact.is_idle]
        return account.to_json() | {
            "action": self._action and str(self._action),
            "existed": account.then is not None or account.now is None,
            "applies_now": now and now.applies,
            "verdict": verdicts[-1].event if verdicts else None,
            "consequences": [impact.to_json() for impact in self.impacts],
            "decisions": [{"purpose": d.purpose, "action": d.action} for d, _ in self.decisions],
        }

    def text(self, *, full: bool = False) -> str:
        return paragraphs(self._parts(full))

    def _parts(self, full: bool) -> Iterator[str]:
        account, story, found = self.account, self._story, self.account.application
        where = f" at {story.place}" if story else ""
        if found:
            yield f"{account.name} {account.finding(f' to {self._action}{where}')}."
        else:
            yield f"The facts that {account.name} would have read{where} are not on record."
        yield self._standing()
        yield str(account.block)
        if found and (lines := found.lines(full=full)):
            heading = "Its conditions" if found.applies else "The nearest miss"
            yield section(", ".join(filter(None, (heading, account.values()))) + ":", lines)
        if full and found and found.bindings[1:]:
            yield section("It also applies with:", map(binding_text, found.bindings[1:]))
        if self.revised:
            yield f"As it is now, it {self.revised.finding()}."
        if self.decisions:
            yield section("It shaped:", listed(self.decisions, self._shaping, full=full))
        if story and self._is_taken and account.now:
            yield from story.caveats()
            verdicts = section("Its verdict:", map(str, self.impacts))
            yield verdicts if self.impacts else "The step gave it no verdict."

    def _shaping(self, decision: tuple[Decided, Account]) -> str:
        """A decision about another action, such as a veto, has a finding of its own."""
        decided, account = decision
        is_other = account.case not in (None, self.account.case)
        return decision_text(decided) + (f", where it {account.finding()}" if is_other else "")

    def _standing(self) -> str:
        then, now = self.account.then, self.account.now
        if now is None:
            return ""
        present = f"{status_text(now.status)} (version {now.version})"
        if then is None:
            return f"It did not exist yet, and had no say. It is read as it is now: {present}."
        has_say = then.status is Status.COMMITTED
        if not self._story:
            return f"It is {present}{'' if has_say else ', and so has no authority'}."
        past = f"{status_text(then.status)} (version {then.version})"
        since = "It still is." if past == present else f"It is now {present}."
        return f"It was {past}{'' if has_say else ', and so had no authority'}. {since}"
