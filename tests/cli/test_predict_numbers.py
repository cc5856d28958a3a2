"""`rulekit predict` shows chances and the numbers that move."""

import json
from pathlib import Path

RULES = """
rule heats  { when heat(Pot) then temperature(Pot, _) rises chance >= 0.8 }
rule pays   { when pay(Card, Amount) then balance(Card, _) falls by Amount }
rule scalds { when touch(Pot) if temperature(Pot, Degrees), Degrees > 100 then fails }
"""


def test_chances_trends_and_amounts_are_shown(rulekit):
    before = ["temperature(pot, 100.5)", "balance(card, 10)"]
    actions = ["heat(pot)", "pay(card, 0.1)", "touch(pot)"]
    lines = (
        json.dumps({"episode": action, "before": before, "action": action}) for action in actions
    )
    Path("n.jsonl").write_text("\n".join(lines))
    Path("n.rules").write_text(RULES)
    heat, pay, touch = rulekit("predict n.rules n.jsonl --json").json["predictions"]
    assert (heat["trends"], heat["chance"], heat["add"]) == (["temperature(pot, _) rises"], 0.8, [])
    assert (pay["add"], pay["remove"]) == (["balance(card, 9.9)"], ["balance(card, 10)"])
    assert (touch["ok"], touch["chance"], touch["trends"]) == (False, None, [])
    assert "rises (chance 0.8)" in rulekit("predict n.rules n.jsonl").out
