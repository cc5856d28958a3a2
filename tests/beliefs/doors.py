"""A world of one action, in which a pushed door may or may not open."""

from dataclasses import replace

from rulekit import Beliefs, Fact, Transition, why
from tests.engine.shorthand import state

OPENS = "rule opens { when push(D) then open(D) }"


def push(episode, door, facts="", *, opens=True, step=0, **fields):
    """`@` in the facts stands for the door."""
    before = state(facts.replace("@", door))
    after = replace(before, true=before.true | {Fact("open", (door,))}) if opens else before
    return Transition(episode, step, before, Fact("push", (door,)), after, **fields)


def pushes(script, start=0):
    """A new episode and door for each letter: `+` opens, `-` stays shut, `j` is jammed shut."""
    return [
        push(f"e{n}", f"d{n}", "jammed(@)" if letter == "j" else "", opens=letter == "+")
        for n, letter in enumerate(script, start)
    ]


def lived(log, rules=OPENS, **options):
    beliefs = Beliefs(learn=False, **options)
    beliefs.add(rules)
    beliefs.record(log)
    return beliefs


def events(belief):
    """All that happened to a rule after it arrived, as one line."""
    return " ".join(update.event for update in belief.history[1:])


def stories(beliefs):
    """Everything that a ledger says of its rules."""
    return [why(beliefs, belief.name).to_json() for belief in beliefs]
