"""Word vectors: a table of pieces or of words, behind one bounded cache."""

import hashlib
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import repeat
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints, unit
from models.document import READ_WORDS, Document
from models.stop_words import DATE_WORDS, STOP_WORDS
from models.words import has_digit

VERSION = 1
"""Raise it whenever a word's entry would change: those of common words are kept on disk."""

CACHED_WORDS = 30_000
_HALF_WEIGHT_RANK = 500


class Table(Protocol):
    @property
    def dimensions(self) -> int: ...

    def look_up(self, words: Sequence[str]) -> tuple[Floats, Floats, Floats]:
        """Each word's vector (zero if unknown), rank by frequency, and number of pieces."""


class Entries(NamedTuple):
    """What is known of some words, a row for each."""

    vectors: Floats
    rarity: Floats
    """A stand-in for IDF, from 0 (a stop word, a number) to 1."""
    pieces: Floats
    """The more pieces, the less a word's vector means."""
    keys: Ints
    """A hash of the spelling, the same in every process."""
    lasting: Ints
    """The key again, but 0 for a number or a date: those change from one copy to the next."""

    def take(self, rows: Ints) -> "Entries":
        return Entries._make(column.take(rows, axis=0) for column in self)

    def write(self, start: int, entries: "Entries") -> None:
        for name, values in entries._asdict().items():
            getattr(self, name)[start : start + len(values)] = values


class WordVectors:
    def __init__(self, table: Table, fingerprint: str, capacity: int = CACHED_WORDS) -> None:
        self.fingerprint = fingerprint
        self.dimensions = table.dimensions
        self._table = table
        self._capacity = capacity
        self._lock = threading.Lock()
        self._pinned = 0
        self._cache = self._new_cache([], self._describe([]))

    def pin(self, words: Sequence[str], entries: Entries) -> None:
        """Keep common words for good, so that unseen mail finds nearly all of its words cached."""
        self._pinned = len(words)
        self._cache = self._new_cache(words, entries)

    def embed(self, words: Sequence[str]) -> Floats:
        """Unit rows; zero where a word is unknown."""
        return self.entries(words).vectors

    def gist(self, document: Document) -> Floats:
        """A unit vector of the text that needs no lessons."""
        counts = Counter(document.words[:READ_WORDS])
        entries = self.entries(counts)
        damped = 1 + np.log(np.fromiter(counts.values(), np.float32, len(counts)))
        return unit((damped * entries.rarity / entries.pieces) @ entries.vectors)

    def entries(self, words: Collection[str]) -> Entries:
        row_of, cached = self._cache
        rows = np.fromiter(map(row_of.get, words, repeat(-1)), np.int64, len(words))
        if unseen := (rows < 0).nonzero()[0].tolist():
            listed = list(words)
            now, cached = self._learn({listed[at] for at in unseen})
            if now is not row_of:  # The cache was full, or is too small for these words.
                return self._describe(listed)
            rows[unseen] = [row_of[listed[at]] for at in unseen]
        return cached.take(rows)

    def _learn(self, words: set[str]) -> tuple[dict[str, int], Entries]:
        """Readers take no lock: a row is written before it is named, and never again."""
        if len(words) > self._capacity:
            return {}, self._cache[1]
        with self._lock:
            row_of, cached = self._cache
            new = [word for word in words if word not in row_of]
            if len(row_of) + len(new) > self._pinned + self._capacity:
                row_of, cached = self._cache = self._new_cache([*row_of][: self._pinned], cached)
                new = [word for word in words if word not in row_of]
            rows = range(len(row_of), len(row_of) + len(new))
            if new:
                cached.write(rows.start, self._describe(new))
            row_of.update(zip(new, rows, strict=True))
            return row_of, cached

    def _describe(self, words: list[str]) -> Entries:
        vectors, ranks, pieces = self._table.look_up(words)
        meaningful = np.array([_is_content(word) for word in words], np.float32)
        keys = np.array([key_of(word) for word in words], np.int64)
        lasting = keys * np.array([w not in DATE_WORDS and not has_digit(w) for w in words], bool)
        rarity = meaningful * ranks / (ranks + _HALF_WEIGHT_RANK)
        return Entries(unit(vectors), rarity, pieces, keys, lasting)

    def _new_cache(self, words: Sequence[str], entries: Entries) -> tuple[dict[str, int], Entries]:
        """It begins with these words, which are the first rows of the entries."""
        rows = len(words) + self._capacity
        cached = Entries._make(np.empty((rows, *each.shape[1:]), each.dtype) for each in entries)
        cached.write(0, Entries._make(each[: len(words)] for each in entries))
        return {word: row for row, word in enumerate(words)}, cached


def key_of(word: str) -> int:
    digest = hashlib.blake2b(word.encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest)


def find(sorted_keys: Ints, keys: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """Each key's row, and whether it is really there. There must be at least one row."""
    rows = sorted_keys[:-1].searchsorted(keys)
    return rows, sorted_keys[rows] == keys


def _is_content(word: str) -> bool:
    empty = word in STOP_WORDS or word in DATE_WORDS or "@" in word
    return not empty and any(map(str.isalpha, word))
