"""Tell what the sender wrote from what they quoted, and from signatures and disclaimers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whytag.models.arrays import Ints
from whytag.models.compiled import compiled, helper
from whytag.models.text.boilerplate import mark_boilerplate
from whytag.models.text.characters import NEWLINE, CodePoints
from whytag.models.text.cues import FORWARD_PREFIX, FORWARDED, cues_of
from whytag.models.text.lines import BOILERPLATE, LINE, OWN, QUOTED, ZONES, Line, read_lines
from whytag.models.text.quotes import mark_answers, mark_quotes

__all__ = [
    "BOILERPLATE",
    "OWN",
    "QUOTED",
    "ZONES",
    "Stretch",
    "scan_zones",
    "subject_end",
    "zones_at",
]

Zones = NDArray[np.int8]

REPLY_WORDS, NOTE_WORDS = 6, 30
"""A reply, or a forward, with fewer words of its own is about what it quotes."""
_SUBJECT_CHARACTERS = 200
_RETURN = ord("\r")


class Stretch(NamedTuple):
    start: int
    end: int
    zone: int


def zones_at(stretches: list[Stretch], offsets: Ints) -> Ints:
    starts, _, zones = np.array(stretches, np.int64).T
    found: Ints = zones[starts.searchsorted(offsets, "right") - 1]
    return found


@compiled
def subject_end(text: CodePoints, body_start: int) -> int:
    """Where none was sent, a short first line above a blank one serves as the subject."""
    for end in range(0 if body_start else min(len(text) - 1, _SUBJECT_CHARACTERS)):
        if text[end] == NEWLINE:
            below = end + 1 + (text[end + 1] == _RETURN)
            return end if below < len(text) and text[below] == NEWLINE else 0
    return body_start


@compiled
def scan_zones(
    text: CodePoints, body_start: int, words: Ints, keys: Ints, scanned: Ints, table: Ints
) -> tuple[Ints, Zones]:
    """From a `Scan`'s places, keys and lines: a row for each stretch, and each word's zone.

    The rows are a view of a larger array.
    """
    word_cues = np.empty(len(keys), np.int64)
    for word in range(len(keys)):
        word_cues[word] = cues_of(table, keys[word])
    lines: Any = np.empty(len(scanned), LINE)
    lines = lines[: read_lines(text, words, word_cues, scanned, lines)]
    zones = np.full(len(lines), OWN, np.int8)
    _mark(lines, zones, body_start)
    stretches, word_zones = np.zeros((len(lines) + 1, 3), np.int64), np.empty(len(words), np.int8)
    last = 0
    for at in range(len(lines)):
        line = lines[at]
        word_zones[line.first_word : line.first_word + line.words] = zones[at]
        if at and zones[at] != zones[at - 1]:
            stretches[last, 1] = stretches[last + 1, 0] = line.start
            last += 1
        stretches[last, 2] = zones[at]
    stretches[last, 1] = len(text)
    return stretches[: last + 1], word_zones


@helper
def _mark(lines: list[Line], zones: Zones, body_start: int) -> None:
    body = 0
    while body < len(lines) and lines[body].start < body_start:
        body += 1
    mark_quotes(lines, zones, body, body > 0 and not lines[0].is_field)
    mark_boilerplate(lines, zones, body)
    if _is_bare(lines, zones, body):
        for at in range(len(lines)):
            zones[at] = OWN if zones[at] == QUOTED else zones[at]
        mark_boilerplate(lines, zones, body)
    else:
        mark_answers(lines, zones, body)
    if not _own_words(lines, zones, 0):
        zones[:] = OWN


@helper
def _is_bare(lines: list[Line], zones: Zones, body: int) -> bool:
    """Whether it quotes something, and says too little of its own."""
    for at in range(body, len(lines)):
        if zones[at] == QUOTED:
            is_titled = lines[at].cues & FORWARDED and not lines[at].is_field
            is_forward = lines[0].label & FORWARD_PREFIX or is_titled
            return _own_words(lines, zones, body) < (NOTE_WORDS if is_forward else REPLY_WORDS)
    return False


@helper
def _own_words(lines: list[Line], zones: Zones, first: int) -> int:
    count = 0
    for at in range(first, len(lines)):
        count += lines[at].length * (zones[at] == OWN)
    return count
