"""A shop whose refunds fail for delivered orders, behind a guard."""

from itertools import count

from rulekit import Beliefs, parse_rules, why
from rulekit.guard import Vetoed

RULE = parse_rules("""
    rule too_late {
      when refund(Call) if order_id(Call, Order), status(Order, delivered) then fails
    }
""")
POLICY = parse_rules("""
    policy small_refunds "Large refunds need a manager." {
      when refund(Call) if amount(Call, Amount), Amount > 100
    }
""")

_NUMBERS = count(1)


class Shop:
    def __init__(self, guard, **options):
        self.guard, self.is_strict, self.statuses, self.runs = guard, True, {}, 0
        self.get_order = guard.tool(self._get_order, name="get_order")
        self.refund = guard.tool(self._refund, name="refund", **options)

    def order(self, status="delivered"):
        order_id = f"W{next(_NUMBERS)}"
        self.statuses[order_id] = status
        return order_id

    def visit(self, status="delivered", **episode):
        """One conversation about a new order. Returns how its refund went."""
        with self.guard.episode(**episode):
            return self.attempt(self.get_order(self.order(status))["order_id"])

    def visits(self, times):
        return [self.visit() for _ in range(times)]

    def attempt(self, order_id, **arguments):
        try:
            self.refund(order_id, **arguments)
        except Vetoed as veto:
            self.veto = veto
            return "vetoed"
        except ValueError:
            return "failed"
        finally:  # other guards and readers of the ledger see a record once it is written
            self.guard.desk.worker.submit(lambda _: None).exception()
        return "refunded"

    def _get_order(self, order_id):
        return {"order_id": order_id, "status": self.statuses[order_id]}

    def _refund(self, order_id, amount=10):
        self.runs += 1
        if self.is_strict and self.statuses[order_id] == "delivered":
            raise ValueError(f"order {order_id} cannot be refunded")
        return "done"


def steps(guard):
    return guard.desk.worker.run(lambda referee: list(referee.knowledge.transitions))


def story(ledger, name="too_late"):
    with Beliefs(ledger, create=False) as beliefs:
        return why(beliefs, name).to_json()


def purposes(ledger, name="too_late"):
    return [decision["purpose"] for decision in story(ledger, name)["decisions"]]
