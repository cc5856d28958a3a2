"""Tapes, indexes and packings against the plain things that they stand in for."""

from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit import Fact, State, Transition
from rulekit.beliefs.storage.ledgers import MemoryLedger
from rulekit.beliefs.storage.packing import NUMBERS, SUPPORTS, TRANSITIONS
from rulekit.beliefs.storage.shelf import MARK, Shelf, from_row, to_row
from rulekit.engine.gate import Support

SEEDED = settings(max_examples=60, derandomize=True, database=None, deadline=None)
TINY = NUMBERS._replace(page=4, at_hand=2)
BOUNDS = st.none() | st.integers(-40, 40)


def shelved(shelf, ledger):
    with ledger.writing():
        rows = {**shelf.unsaved_pages(), **shelf.unsaved_entries(), MARK: b""}
        ledger.save(shelf.event + 1, rows)
    shelf.settle(ledger, shelf.event + 1)


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("-sr")), max_size=10), BOUNDS, BOUNDS)
def test_a_tape_reads_like_a_list(steps, start, stop):
    """After each run of items it is left alone, saved, or saved and reopened."""
    shelf, ledger, plain = Shelf(), MemoryLedger(), []
    for count, then in steps:
        items = range(len(plain), len(plain) + count)
        shelf.tape("t", TINY).extend(items)
        plain += items
        if then != "-":
            shelved(shelf, ledger)
        if then == "r":
            shelf = Shelf(ledger, shelf.event, shelf.lengths())
        tape = shelf.tape("t", TINY)
        assert list(tape) == plain == [tape[i] for i in range(-len(plain), 0)]
        assert (tape[start:stop], tape[stop:start:-2]) == (plain[start:stop], plain[stop:start:-2])


def test_an_index_is_as_its_own_checkpoint_left_it():
    shelf, ledger = Shelf(), MemoryLedger()
    index = shelf.index("i")
    index["a"], index["\ud800"] = 0, 1
    shelved(shelf, ledger)
    index["a"], index["b"] = 2, 3
    shelved(shelf, ledger)
    assert dict(Shelf(ledger, 1).index("i")) == {"a": 0, "\ud800": 1}
    assert dict(Shelf(ledger, 2).index("i")) == dict(index) == {"a": 2, "b": 3, "\ud800": 1}


def test_every_part_of_a_transition_and_a_support_survives_packing():
    odd = State.of(
        ['says("a, b", "\\ud800")', "n(99999999999999999999, 1e400, 0.10)", "not hot(egg)"],
        unknown=["_", "hot(_)"],
        complete=["_(box)", "in(_, box)"],
    )
    plain = State.of(["hot(egg)"])
    log = [
        Transition(1, 0, odd, Fact.parse('go("1", 1)'), plain, False, "stuck", "g", ("r",)),
        Transition("1", 1, plain, Fact("wait"), odd),
        Transition("1", 2, State(), Fact("wait"), State(odd.true), True, group=7),
    ]
    supports = [Support(3, "episode 1", ((("A", "1"), ("B", 1), ("C", Decimal("0.1"))), ()), True)]
    for packing, items in ((TRANSITIONS, log), (SUPPORTS, supports)):
        assert packing.unpack(from_row(to_row(packing.pack(items)))) == items
