"""The summary's one walk back agrees with judging everything and searching each episode."""

from random import Random

import pytest

from rulekit import Beliefs, Fact, State, Transition, summarise
from rulekit.engine.verdicts import Finding, judge
from rulekit.report import summary
from rulekit.report.failures import Shown
from rulekit.report.grounds import Reader

RULES = """
rule hot { when take(X) if hot(X) then fails }
rule full { when take(X) if holding(Other) then fails }
rule bare { when wash(X) if not holding(_) then fails }
rule shut { when open(X) requires not locked(X) then succeeds }
"""
THINGS = ["a", "b", "c"]
FACTS = [f"{name}({x})" for name in ("hot", "holding", "locked") for x in THINGS]
FACTS += ["level(-1)", "level(-2)"]


def random_log(random):
    def changed(true):
        return true ^ set(random.sample(FACTS, random.choice([0, 0, 1, 2])))

    def seen(true):
        return State.of(sorted(true), random.choice([[]] * 4 + [["locked(_)"], ["holding(_)"]]))

    states, episode = {}, 0
    for step in range(150):
        episode = random.choice([episode] * 3 + [random.randrange(5)])
        true, before = states.get(episode) or (true := changed(changed(set())), seen(true))
        if random.random() < 0.1:  # a change between steps
            before = seen(true := changed(true))
        verb, thing = random.choice(["take", "wash", "open"]), random.choice(THINGS)
        holds = any(f"holding({each})" in true for each in THINGS)
        fails = {
            "take": f"hot({thing})" in true or (holds and thing != "c"),
            "wash": not holds,
            "open": f"locked({thing})" in true,
        }[verb] ^ (step < 60 and random.random() < 0.05)
        after = changed(true)
        states[episode] = after, before if after == true else seen(after)
        action = Fact(verb, (thing,))
        yield Transition(episode, step, before, action, states[episode][1], not fails)


def since(ground, earlier, now):
    for step in reversed(earlier):
        if ground.is_known_in(step.after) and not ground.is_known_in(step.before):
            return [Shown(str(ground), step.step)]
    return [Shown(str(ground), None)] if ground.is_known_in([*earlier, now][0].before) else []


@pytest.mark.parametrize("seed", range(4))
def test_the_walk_agrees_with_the_obvious_way(monkeypatch, seed):
    monkeypatch.setattr(summary, "_CHUNK", [4, 30][seed % 2])
    log, beliefs = list(random_log(Random(seed))), Beliefs(learn=False)
    beliefs.add(RULES)
    beliefs.record(log)
    program = beliefs.committed()
    verdicts = judge(program, program.rules, log)
    findings = [{name: v.finding for name, v in each.items()} for each in verdicts]
    found = summarise(beliefs)
    assert [failure.transition for failure in found.failures] == [s for s in log if not s.ok]
    assert any(failure.against for failure in found.avoidable)
    for failure in found.failures:
        now, at = failure.transition, failure.transition.step
        speakers = [
            name
            for name, finding in findings[at].items()
            if finding is Finding.SUPPORT
            and all(later.get(name) is not Finding.COUNTEREXAMPLE for later in findings[at:])
        ]
        assert failure.rule in speakers if failure.is_avoidable else not speakers
        earlier = [step for step in log[:at] if step.episode == now.episode]
        alike = (
            s for s in earlier if (s.action, s.before, s.ok) == (now.action, now.before, False)
        )
        assert failure.repeats == max((step.step for step in alike), default=None)
        if failure.is_avoidable:
            rule, binding = beliefs[failure.rule].rule, verdicts[at][failure.rule].bindings[0]
            grounds = Reader(program, now.before).grounds_of_failure(rule, binding)
            assert list(failure.against) == [s for g in grounds for s in since(g, earlier, now)]


def test_situations_with_one_hash_are_told_apart():
    states = [State.of([f"level({n})"]) for n in (-1, -2, -1)]
    beliefs = Beliefs(learn=False)
    beliefs.record(Transition(1, n, s, Fact("go"), s, False) for n, s in enumerate(states))
    assert [failure.repeats for failure in summarise(beliefs).failures] == [None, None, 0]
