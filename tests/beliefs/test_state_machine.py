"""Whatever happens, in whatever order, authority rests on evidence that brute force confirms."""

import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from rulekit import Beliefs, Gate, Program
from tests.beliefs.doors import push, stories
from tests.engine import reference

RULES = {
    "opens": "rule opens { when push(D) then open(D) }",
    "keyed": "rule keyed { when push(D) if has(K) then open(D) }",
    "needs": "rule needs { when push(D) requires has(K) unless wet(D) then open(D) }",
    "stuck": "rule stuck { when push(D) if jammed(D) then fails }",
}
FACTS = ["has(k1)", "has(k2)", "fits(k1, @)", "fits(k2, @)", "jammed(@)", "wet(@)", "?wet(_)"]
NAMES = st.sampled_from(sorted(RULES))


class Witness:
    """Follows one rule with the reference evaluator, taking only its wording from the ledger."""

    def __init__(self, first, start):
        self.named = {variable.name for variable in first.variables}
        self.rule, self.position = first, start
        self.supports = {}
        self.streak = 0
        self.is_retired = False

    def follow(self, belief, log, shaped):
        for at in range(self.position, len(log)):
            finding, _ = self.verdict(log[at])
            if self.is_retired:
                break
            if finding == "support":
                self.supports[at], self.streak = None, 0
            elif finding == "counterexample":
                self.refute(belief, log, at)
            for earlier in list(self.supports):
                if self.supports[earlier] is None:
                    self.weigh(log[earlier], earlier, belief.name not in shaped[earlier])
        self.position = len(log)

    def refute(self, belief, log, at):
        self.streak += 1
        self.is_retired = self.streak == 4
        narrowed = [u.rule for u in belief.history if (u.event, u.step) == ("narrowed", at)]
        self.supports = dict.fromkeys(self.supports if narrowed else ())
        if narrowed:
            assert self.streak == 1
            assert set(self.rule.conditions) < set(narrowed[0].conditions)
            self.rule = narrowed[0]
            assert self.verdict(log[at])[0] != "counterexample"
            assert any(self.verdict(log[earlier])[0] == "support" for earlier in self.supports)

    def weigh(self, transition, at, independent):
        finding, bindings = self.verdict(transition)
        if finding == "support":
            named = {frozenset(p for p in binding if p[0] in self.named) for binding in bindings}
            self.supports[at] = (transition.group or transition.episode, named, independent)
        else:
            del self.supports[at]

    def verdict(self, transition):
        found = reference.verdicts(Program((self.rule,)), transition)
        return found.get(self.rule.name, (None, None))


class Life(RuleBasedStateMachine):
    """A file that lives step by step. Each transition's `step` is its position in the log."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "ledger")
        self.beliefs = None
        self.log, self.shaped, self.influences = [], [], set()
        self.calls, self.witnesses, self.spent = [], {}, set()

    @initialize(gate=st.sampled_from([Gate(), Gate(), Gate(3, 2)]), name=NAMES)
    def create(self, gate, name):
        self.gate = gate
        self.beliefs = Beliefs(self.path, learn=False, gate=gate)
        self.supply(name, fitted=False)

    @rule(name=NAMES, fitted=st.booleans())
    def supply(self, name, fitted):
        if fitted:
            self.call(lambda beliefs: beliefs.propose(RULES[name], author="a model"))
        else:
            self.call(lambda beliefs: beliefs.add(RULES[name]))
        start = len(self.log) if fitted else 0
        self.witnesses.setdefault(name, Witness(self.beliefs[name].versions[0], start))

    @rule(seed=st.integers(0, 2**32).map(Random))
    def act(self, seed):
        """A spell of steps. Without clutter, no condition can explain a fault."""
        fault, clutter = seed.choice([0, 0.2, 0.2, 0.2, 0.7]), seed.choice([0, 0.4])
        for _ in range(seed.randint(1, 12)):
            episode = seed.randint(1, 6)
            facts = {fact for fact in FACTS if seed.random() < clutter}
            opens = ("jammed(@)" in facts) == (seed.random() < fault)
            transition = push(episode, seed.choice("abc"), "; ".join(facts), opens=opens, ok=opens)
            self.live(
                replace(
                    transition,
                    step=len(self.log),
                    group="g" if episode > 4 else None,
                    error="timeout" if seed.random() < 0.05 else None,
                    influenced_by=tuple(name for name in RULES if seed.random() < 0.1),
                )
            )

    @rule(episode=st.integers(1, 6), name=NAMES)
    def experiment(self, episode, name):
        if name in self.beliefs:
            self.call(lambda beliefs: beliefs.episode(episode).decide("experiment", [name]))
            self.influences.add((episode, name))

    @rule()
    def reopen(self):
        expected = stories(self.beliefs), self.beliefs.committed()
        self.beliefs.close()
        self.beliefs = Beliefs(self.path, learn=False)
        assert (stories(self.beliefs), self.beliefs.committed()) == expected

    @rule()
    def one_go_equals_step_by_step(self):
        twin = Beliefs(learn=False, gate=self.gate)
        for call in self.calls:
            twin.record(call) if isinstance(call, list) else call(twin)
        assert stories(twin) == stories(self.beliefs)

    @invariant()
    def authority_rests_on_evidence(self):
        for belief in self.beliefs:
            witness = self.witnesses[belief.name]
            witness.follow(belief, self.log, self.shaped)
            passes = reference.passes(self.gate, list(witness.supports.values()))
            assert (belief.status == "committed") == (passes and not belief.is_no_law)
            assert (belief.status == "retired") == witness.is_retired
            assert [s.transition for s in belief.evidence.supports] == list(witness.supports)

    @invariant()
    def support_that_was_set_aside_never_counts_again(self):
        self.spent |= {(b.name, s.transition) for b in self.beliefs for s in b.spent}
        counted = {(b.name, s.transition) for b in self.beliefs for s in b.evidence.supports}
        assert self.spent.isdisjoint(counted)

    def call(self, call):
        call(self.beliefs)
        self.calls.append(call)

    def live(self, transition):
        self.beliefs.record([transition])
        self.influences |= {(transition.episode, name) for name in transition.influenced_by}
        self.shaped.append({name for at, name in self.influences if at == transition.episode})
        self.log.append(transition)
        if not isinstance(self.calls[-1], list):
            self.calls.append([])
        self.calls[-1].append(transition)
        self.authority_rests_on_evidence()

    def teardown(self):
        if self.beliefs is not None:
            self.beliefs.close()
        self.folder.cleanup()


TestLife = Life.TestCase
TestLife.settings = settings(
    max_examples=14, stateful_step_count=25, derandomize=True, database=None, deadline=None
)
