"""Offsets in the client's units. Inside the service they always count code points."""

import re

import numpy as np

from models.arrays import Ints
from whytag.types import Offsets

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Units:
    def __init__(self, text: str, offsets: Offsets | None) -> None:
        wide = _TWO_UNITS.finditer(text) if offsets == "utf16" else ()
        self._wide = np.fromiter((match.start() for match in wide), np.int64)
        self._second_halves = self._wide + np.arange(1, len(self._wide) + 1)
        self.length = len(text) + len(self._wide)

    def outward(self, positions: Ints) -> Ints:
        return positions + np.searchsorted(self._wide, positions) if len(self._wide) else positions

    def span(self, start: int, end: int) -> dict[str, int]:
        start, end = self.outward(np.array([start, end])).tolist()
        return {"start": start, "end": end}

    def inward(self, offset: int) -> int | None:
        """The code point at an offset, or None where that would split a surrogate pair."""
        before = int(np.searchsorted(self._second_halves, offset))
        splits = before < len(self._second_halves) and self._second_halves[before] == offset
        return None if splits else offset - before
