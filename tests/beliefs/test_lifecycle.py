"""How evidence gives a rule authority and takes it away, clause by clause."""

import pytest

from rulekit import Beliefs, Gate, InputError, parse_rules
from tests.beliefs.doors import OPENS, events, lived, push, pushes


def counts(belief):
    return belief.support, belief.counterexamples, belief.inconclusive


def surviving(belief):
    return [support.transition for support in belief.evidence.supports]


def rule(body):
    return parse_rules(f"rule opens {{ when push(D) {body} then open(D) }}").rules[0]


class TestOrigin:
    def test_the_whole_ledger_counts_for_a_persons_rule(self):
        beliefs = lived(pushes("-++"), rules="")
        beliefs.add(OPENS)
        assert (beliefs["opens"].status, counts(beliefs["opens"])) == ("committed", (2, 1, 0))

    @pytest.mark.parametrize("earlier", ["++++", "----", "+"])
    def test_nothing_earlier_counts_for_or_against_a_proposal(self, earlier):
        beliefs = lived(pushes(earlier), rules="")
        beliefs.propose(OPENS, author="a model")
        beliefs.record(pushes("+", start=10))
        assert (beliefs["opens"].status, counts(beliefs["opens"])) == ("candidate", (1, 0, 0))
        beliefs.record(pushes("+", start=11))
        assert beliefs["opens"].status == "committed"

    def test_adding_a_rule_again_changes_nothing(self):
        beliefs = lived(pushes("+"))
        assert beliefs.add(OPENS) == []
        assert counts(beliefs["opens"]) == (1, 0, 0)

    def test_a_name_stays_with_its_rule(self):
        with pytest.raises(InputError, match="a different rule called `opens`"):
            lived([]).add("rule opens { when push(D) then fails }")


class TestGate:
    @pytest.mark.parametrize(
        ("places", "status"),
        [
            ("1a 2b", "committed"),
            ("1a 1b 1c", "candidate"),
            ("1a 2a 3a", "candidate"),
            ("1a 1b 2a", "committed"),
        ],
    )
    def test_two_supports_differ_in_episode_and_binding(self, places, status):
        assert lived([push(*place) for place in places.split()])["opens"].status == status

    def test_a_number_and_its_text_name_one_episode(self):
        assert lived([push(1, "a"), push("1", "b")])["opens"].status == "candidate"

    @pytest.mark.parametrize(
        ("body", "status"),
        [
            ("if holding(Key)", "committed"),
            ("if holding(_)", "candidate"),
            ("unless holding(Key), bent(Key)", "candidate"),
        ],
    )
    def test_a_binding_is_the_named_variables_that_are_not_local(self, body, status):
        log = [push(1, "d", "holding(k1)"), push(2, "d", "holding(k2)")]
        assert lived(log, str(rule(body)))["opens"].status == status

    def test_only_a_committed_rule_predicts(self):
        beliefs = lived([])
        predicted = []
        for transition in pushes("++-++"):
            beliefs.record([transition])
            predicted.append(bool(beliefs.episode("elsewhere").predict("push(x)").add))
        assert predicted == [False, True, False, False, True]

    def test_other_thresholds(self):
        assert lived(pushes("++"), gate=Gate(3, 1))["opens"].status == "candidate"
        assert lived(pushes("+++"), gate=Gate(3, 1))["opens"].status == "committed"

    @pytest.mark.parametrize(
        ("groups", "status"),
        [(["g", "g"], "candidate"), (["g", "h"], "committed"), ([None, "e1"], "committed")],
    )
    def test_episodes_of_one_group_count_as_one(self, groups, status):
        log = [push("e1", "a", group=groups[0]), push("e2", "b", group=groups[1])]
        assert lived(log)["opens"].status == status

    @pytest.mark.parametrize("first", [None, "g"])
    def test_an_episode_cannot_count_twice_by_changing_its_group(self, first):
        beliefs = lived([push("e1", "a", group=first)])
        with pytest.raises(InputError, match="its group cannot change"):
            beliefs.episode("e1", group="h")
        beliefs.episode("e1").record("push(b)", ["open(b)"])
        assert (beliefs["opens"].status, beliefs["opens"].support) == ("candidate", 2)


class TestIndependence:
    def test_support_that_the_rule_shaped_is_not_enough(self):
        beliefs = lived([push(n, f"d{n}", influenced_by=("opens",)) for n in range(5)])
        assert beliefs["opens"].status == "candidate"
        beliefs.record([push(9, "d9")])
        assert beliefs["opens"].status == "committed"

    def test_the_independent_support_must_be_a_witness(self):
        shaped = {"influenced_by": ("opens",)}
        log = [push(1, "a"), push(1, "b", **shaped), push(2, "a", **shaped)]
        assert lived(log)["opens"].status == "candidate"


class TestNarrow:
    def test_the_rule_keeps_its_name_and_authority_and_gains_a_version(self):
        belief = lived(pushes("++j"))["opens"]
        assert events(belief) == "committed refuted narrowed"
        assert belief.versions == [rule(""), rule("unless jammed(D)")]
        assert surviving(belief) == [0, 1]

    @pytest.mark.parametrize(
        ("supports", "counterexample", "added"),
        [
            (["oiled(@)", "oiled(@)"], "", "if oiled(D)"),
            (["", ""], "night", "unless night"),
            (["wet(@)", "cold(@)"], "wet(@); cold(@); low(@)", "unless low(D)"),
            # One fact would exclude it too, but would lose a support.
            (["wet(@)", "cold(@)"], "wet(@); cold(@)", "unless cold(D), wet(D)"),
            (["hue(@, red)", "hue(@, red)", "hue(@, tan)"], "hue(@, sky)", "unless hue(D, sky)"),
        ],
    )
    def test_most_support_and_then_the_smallest_condition(self, supports, counterexample, added):
        log = [push(n, f"d{n}", facts) for n, facts in enumerate(supports)]
        belief = lived([*log, push("last", "x", counterexample, opens=False)])["opens"]
        assert sorted(str(belief.rule).replace(",", "").split()) == sorted(
            str(rule(added)).replace(",", "").split()
        )
        assert len(surviving(belief)) == len(supports)

    def test_a_condition_may_be_a_relation(self):
        log = [push(n, f"d{n}", f"has(k{n}); fits(k{n}, @); fits(z{n}, y{n})") for n in range(3)]
        beliefs = lived([*log, push(3, "d3", "has(k3); fits(k3, y3); fits(z3, @)", opens=False)])
        assert (beliefs["opens"].rule.size, surviving(beliefs["opens"])) == (2, [0, 1, 2])
        assert beliefs.episode("a", ["has(k)", "fits(k, d)"]).predict("push(d)").add
        assert not beliefs.episode("b", ["has(k)", "fits(j, d)"]).predict("push(d)").add

    @pytest.mark.parametrize(
        "facts", ["door(@)", "door(@); serial(@, s{n})", "session(s{n})", "at(me, room{n})"]
    )
    def test_a_condition_never_merely_names_the_entity_or_the_episode(self, facts):
        log = [push(n, f"d{n}", facts.format(n=n), opens=n < 3) for n in range(4)]
        assert events(lived(log)["opens"]) == "committed refuted superseded demoted"

    def test_variables_that_narrowing_adds_make_no_new_binding(self):
        def held(n, key, **options):
            return push(n, "d", f"has({key}); has(z{n}); fits(k{n}, @); fits(y, @)", **options)

        belief = lived([held(0, "k0"), held(1, "x", opens=False), held(2, "k2")])["opens"]
        assert len(belief.rule.variables) == 2
        assert (belief.status, surviving(belief)) == ("candidate", [0, 2])

    def test_the_counts_are_for_the_rule_as_written(self):
        belief = lived(pushes("++jjj+"))["opens"]
        assert (belief.status, counts(belief)) == ("committed", (3, 3, 0))


class TestDemote:
    def test_what_survives_narrowing_may_not_pass(self):
        log = [push(0, "a"), push(1, "b", "wet(@)"), push(2, "c", "wet(@)", opens=False)]
        beliefs = lived(log)
        assert events(beliefs["opens"]) == "committed refuted narrowed demoted"
        assert surviving(beliefs["opens"]) == [0]
        beliefs.record([push(3, "d")])
        assert beliefs["opens"].status == "committed"

    def test_a_candidate_has_no_authority_to_lose(self):
        assert events(lived(pushes("+-"))["opens"]) == "refuted superseded"


class TestSupersede:
    def test_an_unexplained_counterexample_supersedes_all_earlier_support(self):
        belief = lived(pushes("+++-+"))["opens"]
        assert (belief.status, surviving(belief)) == ("demoted", [4])
        assert [support.transition for support in belief.spent] == [0, 1, 2]

    def test_two_in_a_row_supersede_however_they_could_be_explained(self):
        belief = lived([*pushes("++j"), push("x", "x", "wet(@)", opens=False)])["opens"]
        assert events(belief) == "committed refuted narrowed refuted superseded demoted"

    def test_a_support_between_them_saves_the_rule(self):
        belief = lived([*pushes("++j+"), push("x", "x", "wet(@)", opens=False)])["opens"]
        assert events(belief) == "committed refuted narrowed refuted narrowed"

    def test_an_inconclusive_step_between_them_does_not(self):
        idle, wet = push("w", "w", "open(@)"), push("x", "x", "wet(@)", opens=False)
        assert lived([*pushes("++j"), idle, wet])["opens"].status == "demoted"

    def test_superseded_support_explains_nothing(self):
        belief = lived(pushes("++-j"))["opens"]
        assert events(belief) == "committed refuted superseded demoted refuted"


class TestRetire:
    @pytest.mark.parametrize(
        ("script", "status"),
        [
            ("---", "candidate"),
            ("----", "retired"),
            ("++---", "demoted"),
            ("++----", "retired"),
            ("++j---", "retired"),
            ("++---+---", "demoted"),
            ("----++++", "retired"),
        ],
    )
    def test_at_the_fourth_counterexample_in_a_row(self, script, status):
        assert lived(pushes(script))["opens"].status == status

    def test_a_persons_retired_rule_is_still_counted(self):
        assert counts(lived(pushes("----++-"))["opens"]) == (2, 5, 0)

    def test_a_retired_proposal_is_not(self):
        beliefs = lived(pushes("+"), rules="")
        beliefs.propose(OPENS, author="a model")
        beliefs.record(pushes("----++-", start=1))
        assert counts(beliefs["opens"]) == (0, 4, 0)

    @pytest.mark.parametrize("script", ["--oo--", "----oo"])
    def test_the_successor_points_to_the_retired_rule(self, script):
        rules = """
            rule opens { when push(D) unless oiled(D) then open(D) }
            rule heir { when push(D) if oiled(D) then open(D) }
            rule bystander { when push(D) then succeeds }
        """
        log = [
            push(n, f"d{n}", "oiled(@)" * (letter == "o"), opens=letter == "o", ok=True)
            for n, letter in enumerate(script)
        ]
        beliefs = lived(log, rules)
        assert beliefs["opens"].successor == "heir"
        assert [belief.predecessors for belief in beliefs] == [[], ["opens"], []]

    def test_a_rule_that_held_all_along_is_no_successor(self):
        oiled = [push(door, door, "oiled(@)") for door in "ab"]
        rules = str(rule("unless oiled(D)"))
        rules += "rule old { when push(D) if oiled(D) then open(D) }"
        belief = lived([*oiled, *pushes("++----")], rules)["opens"]
        assert (belief.status, belief.successor) == ("retired", None)


class TestNotALaw:
    def test_two_unexplained_demotions_are_forgiven(self):
        assert lived(pushes("++-++-++"))["opens"].status == "committed"

    def test_the_third_is_final(self):
        belief = lived(pushes("++-++-++-" + "+" * 10))["opens"]
        assert belief.status == "demoted"
        assert "no law" in belief.history[-1].reason

    def test_counterexamples_without_a_demotion_do_not_count(self):
        assert lived(pushes("+-+-+-+-++"))["opens"].status == "committed"

    @pytest.mark.parametrize(("second", "status"), [("b{n}(@)", "committed"), ("", "demoted")])
    def test_a_second_in_a_row_counts_only_if_unexplained(self, second, status):
        log = []
        for n in range(3):
            log += pushes("++", start=2 * n)
            log += [push("x", "x", f.format(n=n), opens=False) for f in ("a{n}(@)", second)]
        belief = lived([*log, *pushes("++", start=6)])["opens"]
        assert (events(belief).count("demoted"), belief.status) == (3, status)

    def test_the_inducer_does_not_propose_it_again(self):
        beliefs = Beliefs()
        beliefs.add(OPENS)
        beliefs.record(pushes("++-++-++-" + "+" * 10))
        assert [b.name for b in beliefs if b.is_live and b.rule.effects and not b.rule.size] == [
            "opens"
        ]


@pytest.mark.parametrize("error", ["timeout", "rate_limit", "malformed_command"])
def test_trouble_with_the_channel_counts_neither_way(error):
    noise = [push(n, f"x{n}", opens=n < 3, error=error) for n in range(8)]
    assert lived(noise)["opens"].status == "candidate"
    belief = lived([*pushes("++"), *noise])["opens"]
    assert (events(belief), counts(belief)) == ("committed", (2, 0, 8))


def test_each_change_comes_back_with_its_place_and_reason():
    updates = lived([]).record(pushes("++-"))
    assert [(u.event, u.episode, u.reason) for u in updates] == [
        ("committed", "e1", "2 supports differ in binding and episode, 2 independent"),
        ("refuted", "e2", "push(d2) did not bear out `open(d2)`"),
        (
            "superseded",
            "e2",
            "2 earlier supports set aside: no condition explains the counterexample",
        ),
        ("demoted", "e2", "no condition explains the counterexample"),
    ]


@pytest.mark.parametrize(("supports", "versions"), [(20, 11), (300, 9)])
def test_a_rule_with_a_long_record_is_not_patched_without_end(supports, versions):
    log = pushes("+" * supports)
    for n in range(10):
        log += push(f"x{n}", f"x{n}", f"fault_{n}(@)", opens=False), push(f"y{n}", f"y{n}")
    log.insert(0, push("first", "first"))
    assert len(lived(log)["opens"].versions) == versions
