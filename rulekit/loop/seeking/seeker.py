"""Choosing each action where things must first be found, and effects looked at."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from random import Random

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.planning import Plan, Planner
from rulekit.language.facts import Fact, Pattern, Value
from rulekit.language.program import Program
from rulekit.language.rules import Does, Goal, Rule, atoms_in
from rulekit.language.states import Transition
from rulekit.loop.choices import Choice, Habits
from rulekit.loop.seeking.expectations import Expectations
from rulekit.loop.seeking.experience import Experience
from rulekit.loop.seeking.focus import actions_on, cast, focus, missing
from rulekit.loop.seeking.prober import Prober
from rulekit.loop.seeking.view import View
from rulekit.loop.trust import Trust
from rulekit.loop.world import Observation

_PLACES_CONSIDERED = 4
_NEAR = 3  # the longest way to a look or a test

_Aim = Callable[[Program], Plan | None]


class Seeker:
    """The decisions of one episode: check the last step, search, follow a plan, or probe."""

    def __init__(
        self,
        knowledge: Knowledge,
        goal: Goal,
        experience: Experience,
        habits: Habits,
        random: Random,
        *,
        experiments: bool = True,
    ) -> None:
        self._knowledge, self._goal, self._habits = knowledge, goal, habits
        self._experience, self._experiments = experience, experiments
        self._trust, self._expectations = Trust(knowledge), Expectations()
        self._prober = Prober(experience, random)
        self._seed = random.getrandbits(16)
        self._steps = self._explored = 0
        self._retries = habits.retries if experiments else 0
        self._tested: set[str] = set()
        self._taken: dict[frozenset[Fact], set[Fact]] = defaultdict(set)
        self._is_probing = False

    def choose(self, seen: Observation) -> list[Choice]:
        self._experience.catch_up(self._knowledge)
        self._seen, self._is_probing = seen, False
        self._view = self._believed()
        choice = self._check() or self._search() or self._pursue() or self._probe()
        return [choice] if choice else []

    def observe(self, choice: Choice, transition: Transition) -> None:
        self._steps += 1
        self._explored += choice.purpose == "explore" or self._is_probing
        self._retries -= choice.purpose == "retry"
        self._prober.note(self._view, choice.action)
        if transition.before == transition.after:
            self._taken[self._view.state.true].add(choice.action)
        rules = [self._knowledge.beliefs[name].rule for name in choice.rules]
        followed = replace(self._knowledge.definitions, rules=tuple(rules))
        self._expectations.follow(followed, transition, is_probe=self._is_probing)
        self._trust.check(followed, transition)

    def _believed(self) -> View:
        state = self._expectations.believed(self._seen.state)
        return View(self._knowledge.definitions.vocabulary, state)

    def _check(self) -> Choice | None:
        """A look at what the last step may have changed unseen."""
        if not (facts := self._expectations.unchecked):
            return None
        return self._look([Pattern(*fact) for fact in facts], {*facts[0].args}, horizon=1)

    def _search(self) -> Choice | None:
        """A look in the likeliest place for what the goal needs and nobody has seen."""
        view, sightings = self._view, self._experience.sightings
        if not (wanted := missing(view, self._goal)):
            return None

        def promise(place: Value) -> tuple[bool, float]:
            chances = (sightings.promise(kind, view.kind(place)) for kind in wanted)
            return not view.is_unseen(place) and place in view.at_hand, sum(chances)

        places = sorted(view.hiding_places(), key=lambda pair: promise(pair[0]), reverse=True)
        for place, question in places[:_PLACES_CONSIDERED]:
            questions = [question, *view.only([place]).unknown]
            if choice := self._look(questions, {place}, horizon=_NEAR):
                return choice
        return None

    def _look(self, questions: list[Pattern], things: set[Value], horizon: int) -> Choice | None:
        def aim(program: Program) -> Plan | None:
            planner = self._planner(program, things, horizon)
            state = planner.state
            true = state.true - {f for f in state.true if self._seen.state.truth(f) is None}
            state = replace(state, true=true, unknown=frozenset(questions))
            plan = replace(planner, state=state).look()
            return None if plan and self._is_barred(plan.actions[0]) else plan

        return self._by_the_surest_rules(aim, "look")

    def _pursue(self) -> Choice | None:
        """The next step of a plan to the goal, or a test that there is time for on the way."""
        if missing(self._view, self._goal):
            return None
        things = cast(self._view, self._goal)

        def aim(program: Program) -> Plan | None:
            planner = self._planner(program, things, self._habits.horizon)
            plan = planner.reach(self._goal)
            if plan and not plan.actions and (rules := self._expectations.give_up()):
                self._trust.drop(rules)  # the goal should hold by now, yet the episode goes on
                self._view = self._believed()
                return aim(
                    replace(program, rules=tuple(r for r in program.rules if r not in rules))
                )
            if plan and plan.actions and self._is_barred(plan.actions[0]):
                return self._sidestep(plan)
            return plan

        choice = self._by_the_surest_rules(aim, "plan")
        if choice and choice.purpose == "plan" and (test := self._test(things)):
            return replace(test, rules=tuple(dict.fromkeys((*test.rules, *choice.rules))))
        return choice

    def _by_the_surest_rules(self, aim: _Aim, purpose: str) -> Choice | None:
        """Committed rules plan. Failing that, a way that needs other rules is a test of those."""
        for program, name in self._programs(purpose):
            if (plan := aim(program)) and plan.actions:
                return Choice(plan.actions[0], name, plan.rules)
        return None

    def _programs(self, purpose: str) -> Iterator[tuple[Program, str]]:
        trusted = self._trust.program()
        yield trusted, purpose
        if not self._experiments:
            return
        hunches = [b for b in self._trust.hunches() if b.rule.effects and self._may_test(b)]
        fresh = [belief.rule for belief in hunches if not belief.streak]
        shaken = [belief.rule for belief in hunches if belief.streak]
        rules = self._trust.program().rules
        if fresh:
            yield replace(trusted, rules=(*rules, *fresh)), "experiment"
        if shaken:
            yield replace(trusted, rules=(*rules, *fresh, *shaken)), "retest"
        unvetoed = [rule for rule in rules if rule.outcome is not False]
        if self._retries and len(unvetoed) < len(rules):
            yield replace(trusted, rules=(*unvetoed, *fresh, *shaken)), "retry"

    def _test(self, things: set[Value]) -> Choice | None:
        """A step towards testing a rule that bears on the goal, while half the steps are left."""
        if not self._experiments or 2 * self._steps > self._habits.steps:
            return None
        program = self._trust.program()
        for belief in self._trust.doubts(self._tested):
            if self._bears_on_goal(belief.rule) and not self._trust.is_withheld(belief):
                plan = self._planner(program, things, _NEAR, belief.rule).test(belief.rule)
                if plan and not self._is_barred(plan.actions[0]):
                    self._tested |= {belief.name} if len(plan.actions) == 1 else set()
                    purpose = "retest" if belief.streak else "experiment"
                    return Choice(plan.actions[0], purpose, plan.rules)
        return None

    def _probe(self) -> Choice | None:
        view, program = self._view, self._trust.program()
        things = cast(view, self._goal)
        barred = self._taken[view.state.true]
        overrule = self._retries > 0 or not self._experiments
        probe = self._prober.best(
            program, view, self._seen.actions, things, barred, overrule=overrule
        )
        if not probe:
            return None
        if not probe.is_on_the_way:
            hidden = view.vocabulary.hidden_facts(probe.action.args, view.state.true)
            unseen = [Pattern(*f) for f in hidden if self._seen.state.truth(f) is None]
            if unseen and (look := self._look(unseen, {*probe.action.args}, horizon=1)):
                return look
            self._is_probing = True
        return Choice(probe.action, "retry" if probe.is_vetoed else "explore", probe.rules)

    def _sidestep(self, plan: Plan) -> Plan | None:
        """The planned action has just done nothing here, so do the like with something else."""
        first = plan.actions[0]
        alike = (action for action in self._seen.actions if action.name == first.name)
        others = (action for action in alike if not self._is_barred(action))
        other = next((a for a in others if self._view.at_hand.isdisjoint(a.args)), None)
        return other and replace(plan, actions=(other,)) if len(first.args) == 1 else None

    def _planner(
        self, program: Program, things: Iterable[Value], horizon: int, *tested: Rule
    ) -> Planner:
        view, seen = self._view, self._seen
        near = focus(view, things, (*program.rules, *tested))
        options = actions_on(view, near, seen.actions)
        return Planner(program, view.only(near), options, seen.tries, horizon, self._seed)

    def _is_barred(self, action: Fact) -> bool:
        return action in self._taken[self._view.state.true]

    def _may_test(self, belief: Belief) -> bool:
        has_patience = self._explored < self._habits.patience
        has_time = self._habits.steps - self._steps > self._habits.horizon
        return not (self._trust.is_withheld(belief) and has_patience and has_time)

    def _bears_on_goal(self, rule: Rule) -> bool:
        wanted = {atom.name for atom in atoms_in(self._goal.conditions)}
        return any(e.does is Does.ADD and e.atom.name in wanted for e in rule.effects)
