"""A text as code points, and what kind of character each is, for the compiled loops."""

import numpy as np
import regex
from numpy.typing import NDArray

from whytag.models.compiled import helper

CodePoints = NDArray[np.uint32]

_CLASSES: list[str] = []


def _bit(members: str) -> int:
    _CLASSES.append(members)
    return 1 << len(_CLASSES) - 1


LETTER = _bit(r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]")
"""A letter or a digit of a script that has spaces."""
HAN = _bit(r"\p{Han}")
HIRAGANA = _bit(r"\p{Hiragana}")
KATAKANA = _bit(r"[\p{Katakana}ー]")
MARK = _bit(r"\p{M}")
NON_JOINER = _bit(r"\u200c")
JOINER = _bit(r"[’'.@_\-]")
"""Between letters, it does not end a word."""
UPPER = _bit(r"\p{Lu}")
LOWER = _bit(r"\p{Ll}")
DIGIT = _bit(r"\p{Nd}")
SPACE = _bit(r"[\s\x1c-\x1f]")
STOP = _bit(r"\p{Sentence_Terminal}")
CLOSER = _bit(r"[\p{Pe}\p{Pi}\p{Pf}'\"*]")
"""It may follow a sentence's stop."""
BULLET = _bit(r"[\-*•·–▪◦●・]")
RULE = _bit(r"[\-_=*—─━]")
"""Lines are drawn with it."""
COLONS = ":："
COLON = _bit(f"[{COLONS}]")
WORDLY = LETTER | HAN | HIRAGANA | KATAKANA
"""What can start a word."""

NEWLINE, BLANK, DOT, LESS, QUOTE_MARK = map(ord, "\n .<>")

# Above the first four planes there are no letters, and no marks but the variation selectors.
_SIZE = 0x40000
_SELECTORS = 0xE0100, 0xE01EF


def code_points(text: str) -> CodePoints:
    """Always read-only, so that a loop is compiled once."""
    return np.frombuffer(text.encode("utf-32", "surrogatepass"), np.uint32, -1, 4)


def _kinds() -> NDArray[np.uint16]:
    characters = np.arange(_SIZE, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(_SIZE, np.uint16)
    for bit, members in enumerate(_CLASSES):
        for run in regex.finditer(f"{members}+", characters, regex.V1):
            kinds[run.start() : run.end()] |= 1 << bit
    return kinds


_KINDS = _kinds()


@helper
def punctuation_bit(point: int) -> int:
    return 1 << (point & 63)


def punctuation_bits(characters: str) -> int:
    """A Bloom filter: a line whose punctuation lacks these bits holds none of the characters."""
    return sum({punctuation_bit(ord(character)) for character in characters})


@helper
def kind_of(point: int) -> int:
    """The classes that a code point is in, as bits."""
    if point < _SIZE:
        return int(_KINDS[point])
    return MARK if _SELECTORS[0] <= point <= _SELECTORS[1] else 0
