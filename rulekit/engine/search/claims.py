"""What a rule could say of a result, and the rows of a table in which that is right or wrong."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from rulekit.engine.search.constants import Constants, places
from rulekit.engine.search.shapes import Argument, Test, shape_of
from rulekit.engine.search.tables import Row, Table
from rulekit.engine.verdicts import Result
from rulekit.language.facts import Fact
from rulekit.language.states import Transition

Claim = Test | bool
"""An effect, in which `negated` means removal, or an outcome."""

_MAX_SPELLINGS = 8


def claims(result: Result, row: Row, constants: Constants) -> Iterator[Claim]:
    """Each way to state a result with the row's columns and the permitted constants."""
    if isinstance(result, bool):
        yield result
        return
    options: list[list[Argument]] = [
        [column for column, other in enumerate(row) if other == value] for value in result.fact.args
    ]
    for spellings, place in zip(options, places(result.fact), strict=True):
        spellings += [(place[1],)] if place in constants else []
    for arguments in islice(product(*options), _MAX_SPELLINGS):
        shape = shape_of((result.fact.name, arguments))
        yield Test(shape, tuple(range(len(row))), negated=not result.became)


def right_and_wrong(claim: Claim, table: Table, history: Sequence[Transition]) -> tuple[int, int]:
    """The rows in which a claim is at risk and right, and those in which it is wrong."""
    right = wrong = 0
    for bit, case, row in table.each_row():
        transition = history[case]
        if isinstance(claim, bool):
            expected, was, now = claim, None, transition.ok
        else:
            ((name, arguments),) = claim.shape.parts
            args = [a[0] if isinstance(a, tuple) else row[a or 0] for a in arguments]
            fact = Fact(name, tuple(args))
            expected = not claim.negated
            was, now = transition.before.truth(fact), transition.after.truth(fact)
        if now is expected and was is not expected:
            right |= bit
        elif now is (not expected):
            wrong |= bit
    return right, wrong
