"""The benchmark gives learned actions a domain's types, and changes nothing else."""

from benchmarks.action_models.signatures import under_signature
from tests.export.interpreter import Domain, read

TRUE = """
(define (domain lamps) (:requirements :typing) (:types lamp room)
  (:predicates (in ?l - lamp ?r - room) (lit ?l - lamp))
  (:action light :parameters (?l - lamp ?r - room) :precondition (in ?l ?r) :effect (lit ?l))
  (:action dim :parameters (?l - lamp) :precondition (lit ?l) :effect (not (lit ?l))))
"""
LEARNED = """
(define (domain rules) ; with its variables the other way round
  (:action light :parameters (?r ?l) :precondition (and (in ?r ?l) (lit ?r)) :effect (and)))
"""


def test_only_the_declarations_come_from_the_true_domain():
    text = under_signature(TRUE, LEARNED)
    light, dim = (section[3::2] for section in read(text) if section[0] == ":action")
    assert light == [
        ["?l", "-", "lamp", "?r", "-", "room"],
        ["and", ["in", "?l", "?r"], ["lit", "?l"]],
        ["and"],
    ]
    assert dim == [["?l", "-", "lamp"], ["and"], ["and"]]
    assert Domain(text).predicates == Domain(TRUE).predicates
