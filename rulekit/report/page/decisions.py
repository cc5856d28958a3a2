"""What an agent decided before a step, and what a model said with it."""

from collections.abc import Iterable, Mapping
from typing import Any

from rulekit.beliefs.events import Acted, Answered, Asked, Decided, Event, Spent
from rulekit.llm.acting.remarks import Remarks
from rulekit.report.page.chronicle import is_veto
from rulekit.report.page.lists import Lister
from rulekit.report.page.text import shown


def deliberation(
    records: Iterable[Event], answers: Mapping[int, Answered], lister: Lister
) -> dict[str, Any]:
    """The `decisions` among these records, and the `remarks` on the action that was taken."""
    decisions: list[tuple[str, str | None, Iterable[str]]] = []
    remarks = None
    for record in records:
        match record:
            case Decided(_, _, purpose, action, rules):
                decisions.append((purpose, action, rules))
            case Asked(request=request, of=of, action=action, rules=rules):
                purpose = f"approval asked of {of}: {_answer(answers.get(request))}"
                decisions.append((purpose, action, rules))
            case Spent(action=action, rules=rules, cost=cost, irreversible=irreversible):
                purpose = f"spent {cost:g} of the budget{', irreversibly' * irreversible}"
                decisions.append((purpose, action, rules))
            case Acted(choices=[*_, {"remarks": said}]):
                remarks = _remarks(Remarks.from_json(said))
    listed = lister.abridged(decisions)
    listed["items"] = [_decision(lister, *each) for each in listed["items"]]
    return {"decisions": listed, "remarks": remarks}


def _decision(
    lister: Lister, purpose: str, action: str | None, rules: Iterable[str]
) -> dict[str, Any]:
    return {
        "purpose": shown(purpose),
        "isVeto": is_veto(purpose),
        "action": action and shown(action),
        "rules": lister.numbered(list(map(shown, rules))),
    }


def _answer(answer: Answered | None) -> str:
    if answer is None:
        return "never answered"
    return (
        "granted" if answer.granted else f"refused, {answer.fault}" if answer.fault else "refused"
    )


def _remarks(said: Remarks) -> dict[str, Any]:
    return {
        "thought": shown(said.thought),
        "verification": shown(said.verification),
        "belief": list(map(shown, said.belief)),
        "estimate": list(map(shown, said.estimate)),
    }
