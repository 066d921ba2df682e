"""A table of word vectors, and finding a word's row in it."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from whytag.models.arrays import Floats, Int8s, Ints, Tensors
from whytag.models.compiled import compiled, helper
from whytag.models.text.stop_words import DATE_WORDS, EMPTY_WORDS
from whytag.models.text.words import Bytes, Words, key_of_letters

NUMBER, IDENTIFIER, FILLER, UNKNOWN = STAND_INS = range(4)
"""The first rows have no vector. They stand for words that the table lacks."""

_LONGEST_STEM = 16
_AT, _ZERO, _NINE, _A = b"@09a"
_KEY, _ROW, _IS_STOP_WORD = range(3)


class WordVectors:
    """A byte for each number: such a table is quicker to gather from."""

    def __init__(self, words: Sequence[str], table: Int8s, fingerprint: str) -> None:
        """`words` are distinct and folded, the commonest first; `table` is from `in_bytes`."""
        self.fingerprint = fingerprint
        self.dimensions: int = table.shape[1]
        self.table: Int8s = np.pad(table, [(len(STAND_INS), 0), (0, 0)])
        self._step = np.float32(1 / np.linalg.norm(table[:100], axis=1).max())
        row_of = {word: NUMBER if word in DATE_WORDS else FILLER for word in EMPTY_WORDS}
        row_of |= {word: row for row, word in enumerate(words, len(STAND_INS))}
        entries = Words.of([*row_of]).keys(), [*row_of.values()], [w in EMPTY_WORDS for w in row_of]
        self.index = _hash_table(np.column_stack(entries))
        """For `row_of_word`."""

    @classmethod
    def of(cls, tensors: Tensors, fingerprint: str) -> Self:
        """From a stored `table`, and its `words` as UTF-8 with spaces between them."""
        words, table = tensors["words"].tobytes().decode().split(), tensors["table"]
        if table.dtype != np.int8 or table.ndim != 2 or len(table) != len(words):
            raise ValueError("the table does not have a row of bytes for each word")
        return cls(words, table, fingerprint)

    def __contains__(self, word: str) -> bool:
        return bool(self.index[_slot(self.index, Words.of([word]).keys().item()), _KEY])

    def rows(self, words: Sequence[str]) -> Ints:
        return _rows(self.index, *Words.of(words))

    def at(self, rows: Ints) -> Floats:
        """Unit vectors; zero for a word that has none."""
        vectors = self.table.take(rows, axis=0).astype(np.float32)
        vectors *= self._step
        return vectors

    def embed(self, words: Sequence[str]) -> Floats:
        return self.at(self.rows(words))


def in_bytes(vectors: Floats) -> Int8s:
    """The vectors' directions, all at one scale."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    peak = (np.maximum(vectors.max(axis=1), -vectors.min(axis=1)) / lengths[:, 0]).max(initial=1e-9)
    return np.asarray(np.rint(vectors * (127 / peak / lengths)), np.int8)


@helper
def row_of_word(index: Ints, letters: Bytes, start: int, end: int, key: int) -> int:
    """A word that the table lacks borrows the row of its longest known beginning or end."""
    slot = _slot(index, key)
    if index[slot, _KEY]:
        return int(index[slot, _ROW])
    characters, has_digit, has_letter = 0, False, False
    for byte in letters[start:end]:
        if byte == _AT:
            return FILLER
        characters += (byte & 0xC0) != 0x80
        has_digit |= _ZERO <= byte <= _NINE
        has_letter |= byte >= _A
    if has_digit:  # A stem would make "PROJ-4471" the twin of "PROJ-9902".
        return IDENTIFIER if has_letter else NUMBER
    longest, shortest = min(characters - 1, _LONGEST_STEM), 4 if characters == end - start else 2
    cut, rest = step(letters, start, longest), step(letters, end, -longest)
    for _ in range(longest - shortest + 1):
        slot = _slot(index, int(np.int64(key_of_letters(letters, start, cut))))
        if not index[slot, _KEY]:
            slot = _slot(index, int(np.int64(key_of_letters(letters, rest, end))))
        if index[slot, _KEY]:
            return UNKNOWN if index[slot, _IS_STOP_WORD] else int(index[slot, _ROW])
        cut, rest = step(letters, cut, -1), step(letters, rest, 1)
    return UNKNOWN


@helper
def step(letters: Bytes, at: int, characters: int) -> int:
    """The offset in UTF-8 so many characters on, or back."""
    direction = 1 if characters > 0 else -1
    for _ in range(abs(characters)):
        at += direction
        while (letters[at] & 0xC0) == 0x80:
            at += direction
    return at


@compiled
def _rows(index: Ints, letters: Bytes, spans: Ints, keys: Ints) -> Ints:
    rows = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        rows[at] = row_of_word(index, letters, spans[at, 0], spans[at, 1], keys[at])
    return rows


@compiled
def _hash_table(entries: Ints) -> Ints:
    """With open addressing, and at most half full. The key 0 marks a free slot."""
    index = np.zeros((2 ** int(np.log2(len(entries)) + 2), entries.shape[1]), np.int64)
    for entry in entries:
        slot = _slot(index, entry[_KEY])
        for field in range(len(entry)):
            index[slot, field] = entry[field]
    return index


@helper
def first_slot(index: Ints, key: int) -> int:
    """A key's high bits are the well-mixed ones."""
    return (key >> 36) & (len(index) - 1)


@helper
def _slot(index: Ints, key: int) -> int:
    """Where the key is, or would go."""
    slot = first_slot(index, key)
    while index[slot, _KEY] != key and index[slot, _KEY] != 0:
        slot = (slot + 1) & (len(index) - 1)
    return slot
