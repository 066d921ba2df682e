"""Find the words of a text, in any script."""

import re
import unicodedata

import numpy as np
import regex

from models.arrays import Ints

# Inner marks join: "don't", "PROJ-4471" and "ana@example.com" are one word each. The bounds cut
# a blob of base64 into words of a size that the caches can afford.
_ASCII_WORD = re.compile(r"([A-Za-z0-9]{1,40}+(?:['.@_-][A-Za-z0-9]{1,40}+){0,7}+)")
# Japanese and Chinese have no spaces: a change of script, or four ideographs, ends a word.
_LETTERS = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
_RUN = rf"{_LETTERS}[{_LETTERS}\p{{M}}\u200c]{{0,39}}+"
_ANY_WORD = regex.compile(
    rf"({_RUN}(?:['’.@_-]{_RUN}){{0,7}}+"
    r"|\p{Han}{1,4}+|\p{Hiragana}[\p{Hiragana}\p{M}]{0,39}+|\p{Katakana}[\p{Katakana}\p{M}ー]{0,39}+)",
    regex.V1,
)


def fold(word: str) -> str:
    """The form in which words are compared."""
    return unicodedata.normalize("NFC", word.casefold()).replace("’", "'")


def has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))


def find_words(text: str) -> list[str]:
    """The folded words."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _folded(_ANY_WORD.findall(text))


def find_words_and_spans(text: str) -> tuple[list[str], Ints]:
    """The same words, with each one's start and end."""
    if text.isascii():
        parts = _ASCII_WORD.split(text.lower())
        words = parts[1::2]
    else:
        parts = _ANY_WORD.split(text)
        words = _folded(parts[1::2])
    edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    return words, edges[:-1].reshape(-1, 2)


def _folded(words: list[str]) -> list[str]:
    return fold("\n".join(words)).split("\n") if words else []
