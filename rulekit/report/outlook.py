"""One prediction: the rules behind it, those that had no say, and what was observed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from rulekit.engine.policies import violations
from rulekit.engine.prediction import Prediction, predict
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import described, kind_of
from rulekit.language.states import UNOBSERVED, Change, State, Transition
from rulekit.report.accounts import Account, Roster
from rulekit.report.prose import listed, paragraphs, section

_WIDEST = 40  # a longer cell pushes its own row along, and no other


class Pair(NamedTuple):
    """A fact or the outcome, as predicted and as observed. None is silence, or unknown."""

    predicted: str | None
    observed: str | None
    agrees: bool | None = None


@dataclass(frozen=True)
class Outlook:
    """What the rules with authority expect of an action. `taken` is what came of it, if known."""

    roster: Roster
    state: State
    action: Fact
    taken: Transition | None = None

    @cached_property
    def prediction(self) -> Prediction:
        return predict(self.roster.program, self.state, self.action)

    @cached_property
    def policies(self) -> list[str]:
        """Those that forbid the action."""
        (broken,) = violations(self.roster.program, [(self.state, self.action)])
        return list(dict.fromkeys(violation.policy.name for violation in broken))

    @cached_property
    def speakers(self) -> list[Account]:
        forbidding = (order for order in self._orders if order.name in self.policies)
        return [*self._accounts(self.prediction.rules), *forbidding]

    @cached_property
    def bystanders(self) -> list[Account]:
        """The others for this action: those with authority first."""
        names = [n for n in self.roster.about(self.action) if n not in self.prediction.rules]
        silent = [order for order in self._orders if order.name not in self.policies]
        return sorted(silent + self._accounts(names), key=lambda each: not each.has_authority)

    @cached_property
    def overruled(self) -> list[str]:
        """What some rule would predict alone, and a conflict keeps out of the prediction."""
        program, kept = self.roster.program, _parts(replace(self.prediction, error=None))
        rules = (rule for rule in program.rules if rule.name in self.prediction.rules)
        alone = (replace(self._by(replace(program, rules=(rule,))), error=None) for rule in rules)
        return list(dict.fromkeys(p for each in alone for p in _parts(each) if p not in kept))

    def pairs(self) -> Iterator[Pair]:
        """Each part of the prediction, and then each change that it did not mention."""
        expected, taken = self.prediction, self.taken
        assert taken
        seen = outcome_text(taken.ok, taken.error)
        if said := outcome_text(expected.ok, expected.error):
            is_unsure = expected.error and kind_of(expected.error) != kind_of(taken.error)
            is_open = taken.ok is None or (is_unsure and taken.ok is False)
            yield Pair(said, seen, None if is_open else expected.ok == taken.ok)
        elif seen:
            yield Pair(None, seen)
        for change in (changes := _changes(expected)):
            if (truth := taken.after.truth(change.fact)) is None:
                yield Pair(str(change), None)
            else:
                yield Pair(str(change), str(Change(change.fact, truth)), truth == change.became)
        yield from (Pair(trend, None) for trend in sorted(map(str, expected.trends)))
        mentioned = {change.fact for change in changes}
        yield from (Pair(None, str(c)) for c in taken.changes() if c.fact not in mentioned)

    def to_json(self) -> dict[str, Any]:
        taken, accounts = self.taken, (*self.speakers, *self.bystanders)
        observed = taken and {
            "ok": taken.ok,
            "error": taken.error,
            "changes": list(map(str, taken.changes())),
        }
        return {
            "action": str(self.action),
            "state": self.state.listing(),
            "unknown": sorted(map(str, self.state.unknown)),
            "prediction": _prediction_json(self.prediction) | {"policies": self.policies},
            "prediction_now": _prediction_json(self._by(self.roster.latest)),
            "overruled": self.overruled,
            "observed": observed,
            "comparison": [pair._asdict() for pair in self.pairs()] if taken else [],
            "rules": [account.to_json() for account in accounts],
        }

    def text(self, *, full: bool = False, told: Collection[str] = ()) -> str:
        """The rules that have been `told` of already are only named."""

        def tell(account: Account) -> str:
            is_told = account.name in told
            return f"{account.name}, as above" if is_told else account.text(full=full)

        parts = [self._expectation(full)]
        if self.overruled:
            left_out = ", ".join(f"`{part}`" for part in self.overruled)
            parts.append(f"The rules conflict, so the prediction leaves out {left_out}.")
        if self.speakers:
            parts.append(
                section("These applied, and had a say:", listed(self.speakers, tell, full=full))
            )
        if self.bystanders:
            heading = "These are for the same action, and had no say:"
            parts.append(section(heading, listed(self.bystanders, tell, full=full)))
        if (now := _summary(self._by(self.roster.latest))) != _summary(self.prediction):
            parts.append(f"The rules as they are now predict {now}.")
        if full:
            unknown = (f"unknown {pattern}" for pattern in self.state.unknown)
            facts = [*self.state.listing(), *sorted(unknown)]
            parts.append(section("The state before the action:", facts or ["no fact holds"]))
        return paragraphs(parts)

    def _expectation(self, full: bool) -> str:
        forbidden = f" It violates {', '.join(self.policies)}." * bool(self.policies)
        if not self.taken or (self.taken.after == UNOBSERVED and self.taken.ok is None):
            rules = "rules" if self.roster.program is self.roster.latest else "rules of the time"
            return f"Of {self.action}, the {rules} predict {_summary(self.prediction)}.{forbidden}"
        if not (pairs := list(self.pairs())):
            return f"Nothing was predicted, and no change was observed.{forbidden}"
        pairs = [Pair("predicted", "observed"), *pairs]
        left, right = (min(max(len(str(pair[i])) for pair in pairs), _WIDEST) for i in (0, 1))

        def row(pair: Pair) -> str:
            cells = f"{pair.predicted or '-':<{left}}  {pair.observed or '-':<{right}}"
            return f"{cells}  differs" if pair.agrees is False else cells.rstrip()

        rows = [row(pairs[0]), *listed(pairs[1:], row, full=full)]
        return paragraphs([section(f"What came of {self.action}:", rows), forbidden.strip()])

    def _by(self, program: Program) -> Prediction:
        return predict(program, self.state, self.action)

    @cached_property
    def _orders(self) -> list[Account]:
        return self.roster.orders((self.state, self.action))

    def _accounts(self, names: Collection[str]) -> list[Account]:
        return [self.roster.account(name, (self.state, self.action)) for name in names]


def outcome_text(ok: bool | None, error: str | None) -> str | None:
    if ok is None:
        return described("error", error) if error else None
    return "succeeds" if ok else described("fails", error or "")


def _changes(prediction: Prediction) -> list[Change]:
    sides = (prediction.add, True), (prediction.remove, False)
    return [Change(fact, became) for facts, became in sides for fact in sorted(facts, key=str)]


def _parts(prediction: Prediction) -> list[str]:
    outcome = outcome_text(prediction.ok, prediction.error)
    parts = [*map(str, _changes(prediction)), *sorted(map(str, prediction.trends))]
    return [*parts, outcome] if outcome else parts


def _summary(prediction: Prediction) -> str:
    said = ", ".join(_parts(prediction))
    return f"`{said}`" if said else "nothing"


def _prediction_json(prediction: Prediction) -> dict[str, Any]:
    return {
        "ok": prediction.ok,
        "error": prediction.error,
        "add": sorted(map(str, prediction.add)),
        "remove": sorted(map(str, prediction.remove)),
        "trends": sorted(map(str, prediction.trends)),
        "rules": list(prediction.rules),
    }
