"""Names that look like slips of the keyboard."""

from collections import Counter
from collections.abc import Iterator
from unicodedata import normalize

_LONGEST = 40


def slips(uses: Counter[str], shortest: int) -> dict[str, str]:
    """Each name used once that looks like a slip for one used more, or earlier, and that name.

    Nothing is known to be wrong here, so only a swap or a missing letter inside the name counts,
    or an accent that is a character of its own.
    A changed letter or ending is usually another word: `cooked` and `cooled`, `Key` and `Keys`.
    """
    rank = {name: place for place, (name, _) in enumerate(uses.most_common())}
    found: dict[str, str] = {}
    for name in uses:
        if shortest <= len(name) <= _LONGEST:
            for variant in _variants(name):
                if variant in rank and variant != name:
                    meant, slip = sorted((name, variant), key=rank.__getitem__)
                    if uses[slip] == 1:
                        found.setdefault(slip, meant)
    return found


def slip_hint(slip: str, meant: str) -> str:
    looks_the_same = normalize("NFC", slip) == normalize("NFC", meant)
    return f"did you mean `{meant}`?" + " Its accents are stored in another way" * looks_the_same


def _variants(name: str) -> Iterator[str]:
    yield normalize("NFC", name)
    for i in range(1, len(name) - 1):
        if name[i].islower() and name[i + 1].islower() and name[i - 1] != "_":
            yield name[:i] + name[i + 1 :]
            yield name[:i] + name[i + 1] + name[i] + name[i + 2 :]
