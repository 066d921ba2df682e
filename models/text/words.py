"""Find the words and lines of a text, in any script, without making a string of each."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from whytag.models.arrays import Ints
from whytag.models.compiled import compiled, helper, inner
from whytag.models.text.characters import (
    BLANK,
    HAN,
    HIRAGANA,
    JOINER,
    KATAKANA,
    LETTER,
    MARK,
    NEWLINE,
    NON_JOINER,
    WORDLY,
    CodePoints,
    code_points,
    kind_of,
    punctuation_bit,
)

Bytes = NDArray[np.uint8]

MAX_MARKS = 30
"""In a row, as in Unicode's stream-safe text. Normalising more would take quadratic time."""
END, WORDS_SO_FAR, PUNCTUATION = range(3)
_MAX_IDEOGRAPHS = 4
_MAX_PARTS = 9
_MAX_RUN = 3
_ONE = np.uint64(1)
_BASE = np.uint64(0x5851F42D4C957F2D)


class Words(NamedTuple):
    """Folded words in UTF-8."""

    letters: Bytes
    spans: Ints
    """Each one's start and end in `letters`."""
    hashes: Ints

    @classmethod
    def of(cls, words: Sequence[str]) -> "Words":
        joined = bytearray("\0".join([*words, ""]), "utf-8", "replace")
        letters = np.frombuffer(joined, np.uint8)
        return cls(letters, *_split(letters, np.flatnonzero(letters == 0)))

    def keys(self) -> Ints:
        """A polynomial hash of each spelling, the same in every process."""
        return self.hashes

    def strings(self, indexes: Ints | slice = slice(None)) -> list[str]:
        letters = self.letters.tobytes()
        return [letters[start:end].decode() for start, end in self.spans[indexes].tolist()]


class Scan(NamedTuple):
    """What one pass over a text finds."""

    words: Words
    places: Ints
    """[words, 2]: each one's start and end in the text."""
    lines: Ints
    """[lines, 3]: each one's `END`, the `WORDS_SO_FAR`, and the bits of its `PUNCTUATION`."""


def fold(word: str) -> str:
    """The form in which words are compared."""
    return unicodedata.normalize("NFC", word.casefold()).replace("’", "'")


def has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))


def find_words(text: str) -> Scan:
    (words, places, lines), is_folded = scan_words(code_points(text))
    if is_folded:
        words = Words(words.letters.copy(), words.spans.copy(), words.hashes.copy())
    else:
        words = Words.of(fold(words.letters.tobytes().decode()).split("\0")[:-1])
    return Scan(words, places.copy(), lines.copy())


def _simple_folds() -> NDArray[np.uint16]:
    """What `fold` makes of each code point of the first plane, whatever stands beside it.

    It is 0 where there is no such one character: for "ß", or for an accent that may combine.
    """
    folds = np.arange(0x10000, dtype=np.uint16)
    characters = "".join(map(chr, range(len(folds))))
    for character in regex.findall(r"[\p{Cased}’]", characters):
        folded = character.casefold().replace("’", "'")
        folds[ord(character)] = ord(folded) if len(folded) == 1 else 0
    unstable = [*map(ord, regex.findall(r"[\p{M}\P{NFC_QC=Yes}]", characters))]
    folds[np.isin(folds, unstable)] = 0
    return folds


_FOLDS = _simple_folds()
_ASCII_LETTERS = np.array(
    [ord(c.lower()) if c.isalnum() else 0 for c in map(chr, range(128))], "u1"
)


@compiled
def scan_words(text: CodePoints) -> tuple[Scan, bool]:
    """Also whether the words are fully folded. The arrays are views of far larger ones.

    Inner punctuation joins: "don't", "PROJ-4471" and "ana@example.com" are one word each.
    Japanese and Chinese have no spaces: a change of script, or four ideographs, ends a word.
    """
    places, spans = np.empty((len(text), 2), np.int64), np.empty((len(text), 2), np.int64)
    letters, keys = np.empty(5 * len(text), np.uint8), np.empty(len(text), np.int64)
    lines = np.empty((len(text) + 1, 3), np.int64)
    at = count = size = line = punctuation = 0
    is_folded = True
    while at < len(text):
        opening = text[np.uint64(at)]
        first = 0 if opening == BLANK else kind_of(opening)
        if not first & WORDLY:
            punctuation |= punctuation_bit(opening)
            if opening == NEWLINE:
                lines[line, 0], lines[line, 1], lines[line, 2] = at, count, punctuation
                line, punctuation = line + 1, 0
            at += 1
            continue
        if first & LETTER:
            inside, limit = LETTER | MARK | NON_JOINER, len(text)
        elif first & HAN:
            inside, limit = HAN, min(at + _MAX_IDEOGRAPHS, len(text))
        else:
            inside, limit = first & (HIRAGANA | KATAKANA) | MARK, len(text)
        word = np.uint64(count)
        places[word, 0], spans[word, 0] = at, size
        # Most words are plain ASCII, and need none of the rules below.
        key, power, place, written = np.uint64(0), _BASE, np.uint64(at), np.uint64(size)
        while place < np.uint64(len(text)):
            letter = _ASCII_LETTERS[text[place]] if text[place] < 0x80 else np.uint8(0)
            if not letter:
                break
            letters[written] = letter
            key, power = key + letter * power, power * _BASE
            place, written = place + _ONE, written + _ONE
        at, size = np.int64(place), np.int64(written)  # type: ignore[assignment]
        plain_end, marks = at, 0
        while at < limit and text[np.uint64(at)] > BLANK:
            point = text[np.uint64(at)]
            kind = kind_of(point)
            if not kind & inside:
                joins = kind & JOINER and first & LETTER and at + 1 < limit
                if not (joins and kind_of(text[at + 1]) & LETTER):
                    break
                punctuation |= punctuation_bit(point)
            marks = marks + 1 if kind & MARK else 0
            if marks > MAX_MARKS:
                break
            folded = _FOLDS[point] if point < len(_FOLDS) else 0
            if 0 < folded < 0x80:
                letters[size] = folded
                size += 1
            else:
                is_folded &= folded != 0
                size = _write_utf8(letters, size, folded or point)
            at += 1
        places[word, 1], spans[word, 1], letters[np.uint64(size)] = at, size, 0
        keys[word] = key if at == plain_end else key_of_letters(letters, spans[word, 0], size)
        count, size = count + 1, size + 1
    lines[line, 0], lines[line, 1], lines[line, 2] = at, count, punctuation
    words = Words(letters[:size], spans[:count], keys[:count])
    return Scan(words, places[:count], lines[: line + 1]), is_folded


@helper
def _write_utf8(letters: Bytes, at: int, point: int) -> int:
    """Write a code point beyond ASCII, and give its end."""
    more = 1 + (point >= 0x800) + (point >= 0x10000)
    letters[at] = (0xFF80 >> more) & 0xFF | point >> (6 * more)
    for byte in range(1, more + 1):
        letters[at + byte] = 0x80 | (point >> (6 * (more - byte))) & 0x3F
    return at + more + 1


@helper
def key_of_letters(letters: Bytes, start: int, end: int) -> np.uint64:
    key, power = np.uint64(0), _BASE
    for at in range(np.uint64(start), np.uint64(end)):
        key, power = key + letters[at] * power, power * _BASE
    return key


@compiled
def _split(letters: Bytes, ends: Ints) -> tuple[Ints, Ints]:
    """The spans and keys of words that each end in a zero."""
    spans, keys = np.empty((len(ends), 2), np.int64), np.empty(len(ends), np.int64)
    start = 0
    for word in range(len(ends)):
        end = ends[word]
        spans[word, 0], spans[word, 1], keys[word] = start, end, key_of_letters(letters, start, end)
        start = end + 1
    return spans, keys


@inner
def find_inner_words(letters: Bytes, spans: Ints) -> tuple[Ints, Ints, Ints]:
    """What is joined into words, as "acme" is into "acme's": each run's word, span and key."""
    most = 0
    for at in range(len(letters)):
        most += _is_joiner(letters[at])
    most *= 2 * _MAX_RUN
    indexes, keys = np.empty(most, np.int64), np.empty(most, np.int64)
    runs, cuts = np.empty((most, 2), np.int64), np.empty(_MAX_PARTS + 1, np.int64)
    at = word = count = 0
    while at < len(letters):
        if not _is_joiner(letters[at]):
            at += 1
            continue
        while spans[word, 1] < at:
            word += 1
        cuts[0], parts = spans[word, 0] - 1, 1
        while at < spans[word, 1]:
            if _is_joiner(letters[at]) and parts < _MAX_PARTS:
                cuts[parts], parts = at, parts + 1
            at += 1
        cuts[parts] = at
        for first in range(parts):
            for last in range(first, min(first + _MAX_RUN, parts)):
                start, end = cuts[first] + 1, cuts[last + 1]
                indexes[count], keys[count] = word, key_of_letters(letters, start, end)
                runs[count, 0], runs[count, 1] = start, end
                count += 1
    return indexes[:count], runs[:count], keys[:count]


@helper
def _is_joiner(byte: int) -> bool:
    """Whether it is one of ' - . @ _, without a table so that a loop can test many at once."""
    return (byte == 0x27) | (byte == 0x2D) | (byte == 0x2E) | (byte == 0x40) | (byte == 0x5F)
