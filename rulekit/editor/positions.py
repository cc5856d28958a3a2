"""Between offsets in a text and the lines and columns that an editor counts."""

import re
from bisect import bisect_right
from itertools import accumulate

# The codec of each encoding that an editor may count in, and the bytes in one of its units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Lines:
    """Both count from 0, and only a line feed ends a line. A column counts units of `encoding`."""

    def __init__(self, text: str, encoding: str = "utf-16") -> None:
        self._text = text
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._codec, self._unit = _UNITS[encoding]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, self._width(self._text[self._starts[line] : offset])

    def offset(self, line: int, column: int) -> int:
        """A position beyond the end of its line, or of the text, stands for that end."""
        if line >= len(self._starts):
            return len(self._text)
        start = self._starts[line]
        characters = self._text[start : start + column].partition("\n")[0]
        return start + bisect_right([*accumulate(map(self._width, characters))], column)

    def _width(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit
