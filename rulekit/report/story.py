"""One rule's story: where it came from, what supports it, what it lacks, what it shaped."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Decided
from rulekit.beliefs.knowledge import describe_mistakes
from rulekit.beliefs.offers import INDUCER
from rulekit.beliefs.storage.tape import Mapped
from rulekit.engine.gate import Support
from rulekit.engine.verdicts import Binding
from rulekit.language.facts import format_value
from rulekit.language.states import Transition
from rulekit.language.words import count, printable
from rulekit.report.chances import gate_advice
from rulekit.report.corrections import Correction, corrections
from rulekit.report.prose import listed, paragraphs, placed_decision, section, status_text
from rulekit.report.standing import briefly, chance_of, lacks, place


@dataclass(frozen=True, slots=True)
class Exhibit:
    """A transition in evidence, and what there is to say about it."""

    transition: Transition
    bindings: tuple[Binding, ...]
    remark: str
    independent: bool | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "episode": self.transition.episode,
            "step": self.transition.step,
            "action": str(self.transition.action),
            "bindings": [{k: format_value(v) for k, v in binding} for binding in self.bindings],
            "independent": self.independent,
            "remark": self.remark,
        }

    def __str__(self) -> str:
        at = self.transition
        others = (pair for pair in self.bindings[0] if pair[1] not in at.action.args)
        values = ", ".join(f"{name} = {format_value(value)}" for name, value in others)
        what = f"{at.action} with {values}" if values else str(at.action)
        return f"{place(at.episode, at.step)}: {what}; {self.remark}"


@dataclass(frozen=True, slots=True)
class Story:
    """`str()` tells it briefly, `text(full=True)` in full, and `to_json()` as data."""

    belief: Belief
    supports: tuple[Exhibit, ...]
    counterexamples: tuple[Exhibit, ...]
    decisions: tuple[Decided, ...]
    corrections: tuple[Correction, ...] = ()
    untouched: Transition | None = None
    """A use of its action, if it has had a say in none."""

    def to_json(self) -> dict[str, Any]:
        belief, edits = self.belief, [each.to_json() for each in self.corrections]
        return belief.to_json() | {
            "author": belief.author,
            "versions": list(map(str, belief.versions)),
            "lacks": lacks(belief),
            "history": [
                {"event": u.event, "episode": u.episode, "step": u.step, "reason": u.reason}
                for u in belief.history
            ],
            "surviving_support": [exhibit.to_json() for exhibit in self.supports],
            "support_set_aside": len(belief.spent),
            "refutations": [exhibit.to_json() for exhibit in self.counterexamples],
            "decisions": [
                {
                    "episode": decision.episode,
                    "step": decision.step,
                    "purpose": decision.purpose,
                    "action": decision.action,
                    "version": decision.rules[belief.name],
                }
                for decision in self.decisions
            ],
            **({"edits": edits} if edits else {}),
        }

    def text(self, *, full: bool = False) -> str:
        belief = self.belief
        version = f" (version {len(belief.versions)})" if len(belief.versions) > 1 else ""
        parts = [f"{belief.name} is {status_text(belief.status)}{version}.", str(belief.rule)]
        parts += (section(heading, listed(items, full=full)) for heading, items in self._sections())
        return paragraphs(parts)

    def __str__(self) -> str:
        return self.text()

    def _sections(self) -> Iterator[tuple[str, Sequence[object]]]:
        belief = self.belief
        yield self._origin(), ()
        if events := [u for u in belief.history[1:] if u.event != "refuted"]:
            yield (
                "What became of it:",
                [f"{place(u.episode, u.step)}: {u.event}: {briefly(u.reason)}" for u in events],
            )
        if self.corrections:
            yield "What people did to it, or to transitions with its action:", self.corrections
        if belief.successor:
            yield f"Its successor is {belief.successor}.", ()
        if (trials := belief.trials) and trials.total:
            record = f"{trials.held:,} of {count(trials.total, 'trial')}"
            told = f"Since its test began it has held in {record}: {chance_of(belief)}."
            if trials.repeats:
                repeats = count(trials.repeats, "repeat")
                told += f" That leaves out {repeats} of an action in one state and episode."
            yield told, ()
        yield self._support(), self.supports
        if self.counterexamples:
            heading = f"It met {count(len(self.counterexamples), 'counterexample')}:"
            yield heading, self.counterexamples
        if belief.version > 1:
            counts = (
                count(belief.support, "support"),
                count(belief.counterexamples, "counterexample"),
            )
            yield f"Tables count the rule as first written, which has {' and '.join(counts)}.", ()
        if step := self.untouched:
            flags = f"--episode {shlex.quote(printable(step.episode))} --step {step.step}"
            yield f"It has never applied. To see what stopped it at {step.action}, add {flags}", ()
        elif belief.inconclusive and not (belief.support or belief.counterexamples):
            yield "Where it may have applied, what it says held already, or was not known.", ()
        if wanted := lacks(belief):
            yield f"It still lacks {wanted}.", ()
        if advice := gate_advice([belief]):
            yield advice, ()
        yield self._influence(), Mapped(placed_decision, self.decisions)

    def _origin(self) -> str:
        belief, birth = self.belief, self.belief.history[0]
        if belief.origin is None:
            return f"It was {briefly(birth.reason)}, so the whole ledger counts."
        cause = f"The inducer proposed it when {birth.reason}"
        if belief.author != INDUCER:
            cause = f"It was proposed by {printable(belief.author)}"
        return f"{cause} ({place(birth.episode, birth.step)}). Only later evidence counts."

    def _support(self) -> str:
        spent = len(self.belief.spent)
        aside = f" ({spent:,} superseded or lost in narrowing)" if spent else ""
        if not self.supports:
            return f"No support counts for it{aside}."
        independent = sum(bool(exhibit.independent) for exhibit in self.supports)
        episodes = count(len({exhibit.transition.trial for exhibit in self.supports}), "episode")
        supports = count(len(self.supports), "support")
        return f"It has {supports} in {episodes}, {independent:,} independent{aside}:"

    def _influence(self) -> str:
        if not self.decisions:
            return "It shaped no decision."
        purposes = Counter(printable(decision.purpose) for decision in self.decisions)
        kinds = ", ".join(f"{purpose}: {times:,}" for purpose, times in purposes.most_common())
        kinds = f" ({kinds})" if len(purposes) > 1 else ""
        return f"It shaped {count(len(self.decisions), 'decision')}{kinds}:"


def why(beliefs: Beliefs, name: str) -> Story:
    """The story of one rule of a ledger."""
    belief, knowledge = beliefs[name], beliefs.store.knowledge
    witnesses = belief.evidence.witnesses()

    def supporting(support: Support) -> Exhibit:
        remark = "independent" if support.independent else "the rule had shaped this episode"
        remark += ", counted by the gate" if support in witnesses else ""
        transition = knowledge.transitions[support.transition]
        return Exhibit(transition, support.bindings, remark, support.independent)

    counterexamples = (
        Exhibit(knowledge.transitions[v.position], v.bindings, f"this {describe_mistakes(v)}")
        for v in belief.refutations
    )
    uses = knowledge.uses[belief.rule.action.signature]
    is_idle = not (belief.support or belief.counterexamples or belief.inconclusive)
    is_untouched = is_idle and belief.is_live and uses and uses[-1] >= belief.first_evidence
    return Story(
        belief,
        tuple(map(supporting, belief.evidence.supports)),
        tuple(counterexamples),
        tuple(knowledge.provenance.decisions_shaped_by(name)),
        tuple(each for each in corrections(knowledge) if each.concerns(belief)),
        knowledge.transitions[uses[-1]] if is_untouched else None,
    )
