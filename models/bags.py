"""A message as `fast` reads it: its distinct words, how often each occurs, and where."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints
from models.document import Document
from models.words import find_words
from models.zones import ZONES, find_zones, subject_end

READ_CHARACTERS = 20_000


class Bag(NamedTuple):
    words: list[str]
    counts: Floats
    """Damped, so that the tenth occurrence adds less than the second."""
    zones: Ints
    """A word that occurs in several zones belongs to the first of them."""


def bag_of(document: Document) -> Bag:
    """The subject's words count twice."""
    text = document.text[:READ_CHARACTERS]
    parts = [[text[: subject_end(text, document.body_start)]], [], []]
    for start, end, zone in find_zones(text, document.body_start):
        parts[zone].append(text[start:end])
    return bag_of_texts(*map("\n".join, parts))


def bag_of_texts(*text_of_zone: str) -> Bag:
    counts: Counter[str] = Counter()
    sizes = [0] * len(ZONES)
    for zone, text in enumerate(text_of_zone):
        if text:
            counts.update(find_words(text))
            sizes[zone] = len(counts) - sum(sizes)
    damped = 1 + np.log(np.fromiter(counts.values(), np.float32, len(counts)))
    return Bag(list(counts), damped, np.arange(len(ZONES)).repeat(sizes))
