"""What a model has been asked for, and how much more it may be."""

from dataclasses import asdict, astuple, dataclass
from operator import add, sub

from rulekit.errors import InputError
from rulekit.language.words import count


@dataclass(slots=True)
class Usage:
    """Every request counts, retries included. A cached answer costs no request and no token."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached: int = 0
    unanswered: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(add, astuple(self), astuple(other)))

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(*map(sub, astuple(self), astuple(other)))

    def to_json(self) -> dict[str, int]:
        return asdict(self)

    def __str__(self) -> str:
        parts = [
            count(self.requests, "request"),
            f"{count(self.input_tokens, 'token')} in and {self.output_tokens:,} out",
            f"{count(self.cached, 'answer')} from the cache" if self.cached else "",
            f"{count(self.unanswered, 'question')} unanswered" if self.unanswered else "",
        ]
        return ", ".join(filter(None, parts))


@dataclass(frozen=True, slots=True)
class Budget:
    """Checked before each request, so the last one may take the tokens past their limit."""

    requests: int | None = None
    tokens: int | None = None

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is not None and not (type(limit) is int and limit >= 0):
                raise InputError(f"the budget of {name} must be a whole number, 0 or more")

    def share(self, usage: Usage, among: int) -> "Budget":
        """An equal part of what is left."""
        pairs = (self.requests, usage.requests), (self.tokens, usage.tokens)
        return Budget(*(limit and max(limit - used, 0) // among for limit, used in pairs))

    def objection(self, usage: Usage) -> str | None:
        """Why no further request may be made, if that is so."""
        if self.requests is not None and usage.requests >= self.requests:
            return f"the budget of {count(self.requests, 'request')} is spent"
        if self.tokens is not None and usage.tokens >= self.tokens:
            return f"the budget of {count(self.tokens, 'token')} is spent"
        return None
