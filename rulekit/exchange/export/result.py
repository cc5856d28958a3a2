"""An exported text, and what it lacks."""

from collections.abc import Iterable
from dataclasses import dataclass

from rulekit.language.words import printable


@dataclass(frozen=True, slots=True)
class Omission:
    """`item` is such as `rule overdraft`. If `part` is None, the whole of it was left out."""

    item: str
    reason: str
    part: str | None = None

    def __str__(self) -> str:
        what = f"{self.part} in {self.item}" if self.part else self.item
        return f"left out {what}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Export:
    """`renamed` pairs each name that the format cannot spell with what stands for it."""

    text: str
    omissions: tuple[Omission, ...] = ()
    renamed: tuple[tuple[str, str], ...] = ()


def commented(marker: str, lines: Iterable[object]) -> str:
    """Each line as a comment, which no text in it can end."""
    return "\n".join(f"{marker} {printable(line)}".rstrip() for line in lines)
