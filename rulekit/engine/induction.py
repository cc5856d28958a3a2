"""A rule that explains a surprise, fitted to the earlier uses of the same action.

The search is seeded, as in Progol: it only tries conditions that are true in the surprise. It is
scored by description length, in bits: each transition that a rule explains earns what it would
otherwise cost to state, and each condition costs what it takes to write. A rule must have no
counterexample in the stretch of history that it claims. Claiming only a recent stretch, which is
to say that the world has changed, has a price too. With `Odds`, a rule may have exceptions, and
earns what it saves in stating which uses had the result.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from math import inf

from rulekit.engine.naming import tidy
from rulekit.engine.numbers.moves import moves_in
from rulekit.engine.numbers.proposals import explain_move
from rulekit.engine.search.aims import ResultAim, kind_of
from rulekit.engine.search.best_first import Fit, Search
from rulekit.engine.search.claims import Claim, claims, right_and_wrong
from rulekit.engine.search.describable import is_declared
from rulekit.engine.search.drafts import bare, variable
from rulekit.engine.search.odds import Odds
from rulekit.engine.search.prices import Prices
from rulekit.engine.search.shapes import Test
from rulekit.engine.search.uses import Uses
from rulekit.engine.verdicts import Result
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Does, Effect, Rule, in_written_order
from rulekit.language.states import Change, Transition

__all__ = ["induce", "kind_of"]

_EPSILON = 1e-6  # by chance, a rule with no condition saves nothing, and may still be right
_MAX_CHANGES = 200  # of one step, that are tried as further effects


def induce(
    program: Program,
    history: Sequence[Transition],
    surprise: Result,
    *,
    trusted: Sequence[Rule] = (),
    breaks: Mapping[int, int] | None = None,
    is_first_guess: bool = False,
    demanding: bool = False,
    effort: float = 1,
    odds: Odds | None = None,
) -> Rule | None:
    """The best rule that predicts `surprise`, a result of the last transition of `history`.

    All of `history` is of one action. The conditions of a `trusted` rule can be borrowed for
    little. `breaks` maps each position at which a trusted rule first failed to how often it had
    held: the longer the run, the likelier that the world changed there. A first guess pays more
    for constants and negations. A `demanding` search only returns a rule that is shorter than the
    facts it explains. `effort` scales how long the search goes on. `odds` allow exceptions.

    For half of a number's move, the rule has a numeric effect, and the search is always demanding.
    """
    uses, prices = Uses(program, history), Prices.of(trusted, is_first_guess=is_first_guess)
    moves = moves_in(program.vocabulary, history[-1])
    if isinstance(surprise, Change) and surprise in moves:
        rule = explain_move(uses, moves[surprise], trusted, breaks or {}, prices, odds)
    else:
        floor = (-_EPSILON if odds else 0) if demanding else -inf
        search = Search(uses, ResultAim(uses, surprise, odds), prices, breaks or {}, floor)
        search.learn_from(trusted)
        fit = search.run(*bare(history, uses.scenes), effort)
        rule = _rule(uses, fit, surprise, odds) if fit else None
    return tidy(rule, program.vocabulary) if rule else None


def _rule(uses: Uses, fit: Fit, surprise: Result, odds: Odds | None) -> Rule:
    """The fit as a rule. It states an outcome or effects, and never both.

    Beside a true `succeeds`, a false effect would earn support whenever it held already.
    """
    stem = fit.draft.stem
    rule = Rule(stem.name, stem.action, in_written_order(fit.conditions))
    if isinstance(fit.claim, bool):
        return replace(rule, outcome=fit.claim)
    # Under a noise rate, each further fact would be one more to misread.
    found = [fit.claim] if odds and odds.noise else _effects(uses, fit, surprise)
    own = [
        Effect(Does.REMOVE if claim.negated else Does.ADD, atom)
        for claim in found
        if isinstance(claim, Test)
        for atom in claim._replace(negated=False).conditions(fit.draft.variables(), variable(-1))
        if isinstance(atom, Atom)
    ]
    # With borrowed conditions, one rule can say what both do and take the other's place.
    return replace(rule, effects=tuple(dict.fromkeys([*own, *(() if odds else stem.effects)])))


def _effects(uses: Uses, fit: Fit, surprise: Result) -> Iterator[Claim]:
    """The fit's claim, and each other change of the last transition that goes with it."""

    def showings(claim: Claim) -> int:
        right, wrong = right_and_wrong(claim, fit.table, uses.history)
        rows = fit.conjunction.rows
        return 0 if wrong & rows & ~missed else fit.table.cases(right & rows).bit_count()

    missed = right_and_wrong(fit.claim, fit.table, uses.history)[1]
    # A change that was at risk in few of the same cases is as likely another law's doing.
    enough = showings(fit.claim) / 2
    moves = moves_in(uses.program.vocabulary, uses.history[-1])
    for place, change in enumerate(uses.history[-1].changes()):
        if change == surprise:
            yield fit.claim
        elif (
            place < _MAX_CHANGES and is_declared(uses.program, change.fact) and change not in moves
        ):
            spellings = claims(change, fit.seed, uses.constants)
            yield from islice((claim for claim in spellings if showings(claim) > enough), 1)
