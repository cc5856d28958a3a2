"""A small shop with known laws, and a careless scripted agent that calls its tools."""

from random import Random

from rulekit import Transition
from rulekit.exchange.calls.call import Call, Reply
from rulekit.exchange.calls.conversation import Conversation
from rulekit.exchange.calls.mapping import Mapping

TODAY = "2025-03-10"
CITIES = ["Oslo", "Lima", "Pune", "Cork", "Graz"]


class Refused(Exception):
    pass


class Shop:
    """One customer's corner of it."""

    def __init__(self, random):
        def serial(kind):
            return f"{kind}_{random.randrange(10**6)}"

        cards = [serial("card") for _ in range(2)]
        self.user = {
            "user_id": serial("user"),
            "tier": random.choice(["basic", "gold"]),
            "city": random.choice(CITIES),
            "cards": {card: {"id": card, "balance": random.randrange(20, 200)} for card in cards},
        }
        self.orders = {}
        for order in (serial("order") for _ in range(3)):
            self.orders[order] = {
                "order_id": order,
                "user_id": self.user["user_id"],
                "status": random.choice(["pending", "pending", "shipped", "delivered"]),
                "city": random.choice(CITIES),
                "total": random.randrange(10, 300),
            }
        self.is_verified = False

    def get_user(self, user_id):
        return self.user

    def get_order(self, order_id):
        return self.orders[order_id]

    def verify(self, user_id):
        self.is_verified = True
        return "verified"

    def cancel_order(self, order_id, reason):
        if self.orders[order_id]["status"] != "pending":
            raise Refused(f"order {order_id} is not pending")
        self.orders[order_id]["status"] = "cancelled"
        return self.orders[order_id]

    def pay(self, user_id, card_id, amount):
        if card_id not in self.user["cards"]:
            raise Refused(f"no card {card_id}")
        if amount > self.user["cards"][card_id]["balance"]:
            raise Refused("the balance is too low")
        return "paid"

    def deliver(self, order_id, date, phone=None):
        if date < TODAY:
            raise Refused(f"{date} is in the past")
        if phone is None:
            raise Refused("a phone number is needed")
        return "booked"

    def move(self, user_id, city):
        if not self.is_verified:
            raise Refused("verify the user first")
        self.user["city"] = city
        return self.user

    def track(self, order_id):
        """It follows no law."""
        if Random(order_id).random() < 0.3:
            raise Refused("the carrier does not answer")
        return "on its way"


def calls(shop, random):
    user = {"user_id": shop.user["user_id"]}
    yield Call("get_user", user)
    if random.random() < 0.6:
        yield Call("verify", user)
    yield Call("move", user | {"city": random.choice(CITIES)})
    for order in ({"order_id": order} for order in random.sample(sorted(shop.orders), 2)):
        yield Call("get_order", order)
        yield Call("track", order)
        phone = {"phone": f"555-{random.randrange(9999)}"} if random.random() < 0.8 else {}
        yield Call("deliver", order | phone | {"date": f"2025-03-{random.randrange(6, 29):02}"})
        yield Call("cancel_order", order | {"reason": random.choice(["late", "mistake"])})
        card = random.choice([*shop.user["cards"]] * 2 + [f"card_{random.randrange(999)}"])
        yield Call("pay", user | {"card_id": card, "amount": random.randrange(5, 120)})


def episode(seed):
    random = Random(seed)
    shop, conversation = Shop(random), Conversation(Mapping(today=TODAY))
    transitions = []
    for call in calls(shop, random):
        for _ in range(2):
            pending = conversation.ask(call)
            try:
                reply = Reply(getattr(shop, call.tool)(**call.arguments))
            except Refused as refusal:
                reply = Reply(f"Error: {refusal}")
            answer = conversation.answer(pending, reply)
            step = len(transitions)
            transitions.append(Transition(seed, step, pending.before, pending.action, *answer))
            if answer.ok or random.random() < 0.7:
                break
    return transitions


def log(seeds):
    return [transition for seed in seeds for transition in episode(seed)]
