"""Small logs with numbers, and what is learned from them."""

from random import Random

from rulekit import Beliefs, Fact, State, Transition, parse_rules
from rulekit.language.subsumption import equivalent


def log(world, size, seed=0):
    """One episode for each step. A world gives the facts before, the action, those after and ok."""
    draw, steps = Random(seed), []
    for n in range(size):
        before, action, after, *ok = world(draw, n)
        action = Fact.parse(action)
        steps.append(Transition(n, 0, State.of(before), action, State.of(after), *ok))
    return steps


def learned(steps, vocabulary="", gate=None):
    beliefs = Beliefs(gate=gate)
    beliefs.add(vocabulary)
    beliefs.record(steps)
    return beliefs.committed().rules


def rule(text):
    [parsed] = parse_rules(f"rule law {{ when {text} }}").rules
    return parsed


def are(rules, *texts):
    """Whether the rules are these, up to names, order and chance."""
    return len(rules) == len(texts) and all(
        any(equivalent(found, rule(text)) for found in rules) for text in texts
    )


def heating(draw, n):
    """Above 100 it decomposes."""
    heat = draw.randint(0, 200)
    facts = [
        f"temperature(s{n}, {heat})",
        f"serial(s{n}, {n})",
        f"mass(s{n}, {draw.randint(1, 99)})",
    ]
    return facts, f"heat(s{n})", facts + [f"decomposed(s{n})"] * (heat > 100)
