"""Offsets in the client's units. Inside the service they always count code points."""

import re
from bisect import bisect_left

import numpy as np

from whytag.models.arrays import Ints
from whytag.types import Offsets

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Units:
    def __init__(self, text: str, offsets: Offsets | None) -> None:
        self._wide: list[int] = []
        self._second_halves: list[int] = []
        if offsets == "utf16" and not text.isascii():
            self._wide = [match.start() for match in _TWO_UNITS.finditer(text)]
            self._second_halves = [at + count for count, at in enumerate(self._wide, 1)]
        self.length = len(text) + len(self._wide)

    def outward(self, positions: Ints) -> Ints:
        return positions + np.searchsorted(self._wide, positions) if self._wide else positions

    def offset(self, position: int) -> int:
        return position + bisect_left(self._wide, position)

    def span(self, start: int, end: int) -> dict[str, int]:
        return {"start": self.offset(start), "end": self.offset(end)}

    def inward(self, offset: int) -> int | None:
        """The code point at an offset, or None where that would split a surrogate pair."""
        before = bisect_left(self._second_halves, offset)
        splits = before < len(self._second_halves) and self._second_halves[before] == offset
        return None if splits else offset - before
