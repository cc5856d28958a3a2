"""Two tools for the tool loops beside this file. A delivered order cannot be refunded."""

ORDERS = {f"W{n}": "delivered" if n % 2 else "pending" for n in range(1, 100)}

PARAMETERS = {
    "type": "object",
    "properties": {"order_id": {"type": "string", "description": "Such as W1."}},
    "required": ["order_id"],
}


def get_order(order_id: str) -> dict[str, str]:
    """Look up an order."""
    if order_id not in ORDERS:
        raise LookupError("there is no such order")
    return {"order_id": order_id, "status": ORDERS[order_id]}


def refund(order_id: str) -> dict[str, str]:
    """Refund an order."""
    if get_order(order_id)["status"] != "pending":
        raise ValueError("this order cannot be refunded")
    ORDERS[order_id] = "refunded"
    return get_order(order_id)


TOOLS = {tool.__name__: tool for tool in (get_order, refund)}
