from rulekit import parse_rules
from rulekit.exchange.packs import Pack
from tests.beliefs.doors import OPENS, lived, pushes

POLICY = 'policy gently "Leave glass alone." { when push(D) if glass(D) }'


def written(text=OPENS, origin="written"):
    return Pack.from_rules(parse_rules(text), origin)


def earned(script, text=OPENS, origin="earned"):
    return Pack.from_ledger(lived(pushes(script), text), origin)
