"""Guesses at a law under misreads, made before its showings are significant."""

from rulekit import Beliefs, Gate

WORDS = """
    type door
    fluent oiled(door)
    fluent waxed(door)
    fluent open(door)
    fluent wet(any)
    action push(door)
"""


def proposed(*pushes):
    """Each push is what was read before it and after it, with @ for a new door."""
    beliefs = Beliefs(gate=Gate(noise=0.05))
    beliefs.add(WORDS)
    for n, sides in enumerate(pushes):
        before, after = (side.replace("@", f"d{n}").split() for side in sides)
        episode = beliefs.episode(str(n), before)
        episode.decide("explore", [])  # a log of no agent's decisions would get scopes
        episode.record(f"push(d{n})", after)
    rules = (belief.versions[0] for belief in beliefs if belief.rule.effects)
    return [(*map(str, rule.conditions), *map(str, rule.effects)) for rule in rules]


def push(facts, *, opens):
    return f"door(@) {facts}", f"door(@) {facts} {'open(@)' * opens}"


STUCK = [push("", opens=False)] * 12


def test_a_law_is_guessed_at_its_first_showing_however_rare_that_is():
    assert proposed(*STUCK, push("oiled(@)", opens=True)) == [("oiled(Door)", "open(Door)")]


def test_no_guess_is_made_about_a_type_or_a_bystander():
    assert proposed(*STUCK, ("door(@) oiled(@)", "oiled(@) wet(floor)")) == []


def test_a_new_law_is_guessed_although_it_did_not_hold_before_the_old_one_missed():
    old = [*[push("waxed(@)", opens=False)] * 3, *[push("oiled(@)", opens=True)] * 8]
    new = [push("oiled(@)", opens=False), push("waxed(@)", opens=True)]
    assert proposed(*old, *new)[-1] == ("waxed(Door)", "open(Door)")
