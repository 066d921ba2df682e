"""What is worked out once for each lesson, and remembered for as long as the lesson lives."""

import hashlib
import sys
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from models.arrays import Ints
from models.bags import READ_CHARACTERS, Bag, bag_of, bag_of_texts
from models.document import Document
from models.protocol import TagId
from models.shortcuts import origin_keys
from models.vectors import WordVectors
from models.words import has_digit
from models.zones import find_zones, zones_at
from training.lesson import Lesson

_HIGHLIGHT_CHARACTERS = 1000
_LONGEST_WORD = 60
_NAME_WORDS = 4


class KeyedBag(NamedTuple):
    bag: Bag
    keys: Ints


class Highlight(NamedTuple):
    tag: TagId
    span: tuple[int, int]
    text: str
    """Widened to whole words."""
    words: int
    zone: int


@dataclass(frozen=True)
class Notes:
    digest: bytes
    """Of the message and the places of its highlights, and never of a tag's id."""
    text: KeyedBag
    highlights: list[Highlight]
    highlighted: dict[TagId, KeyedBag]
    names: dict[TagId, Ints]
    """The keys of the highlighted words that only their spelling can tell apart."""
    origin: tuple[int, int]
    template: int


class Notebook:
    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors
        self._notes: WeakKeyDictionary[Lesson, Notes] = WeakKeyDictionary()

    def __getitem__(self, lesson: Lesson) -> Notes:
        notes = self._notes.get(lesson)
        if notes is None:
            notes = self._notes[lesson] = self._take(lesson)
        return notes

    def keyed(self, bag: Bag) -> KeyedBag:
        shared = bag._replace(words=list(map(sys.intern, bag.words)))
        return KeyedBag(shared, self.vectors.entries(bag.words).keys)

    def _take(self, lesson: Lesson) -> Notes:
        document, highlights = lesson.document, highlights_of(lesson)
        texts: dict[TagId, list[str]] = {}
        for highlight in highlights:
            texts.setdefault(highlight.tag, []).append(highlight.text)
        bag = bag_of(document)
        entries = self.vectors.entries(bag.words)
        return Notes(
            digest_of(lesson),
            KeyedBag(bag._replace(words=list(map(sys.intern, bag.words))), entries.keys),
            highlights,
            {tag: self.keyed(bag_of_texts("\n".join(each))) for tag, each in texts.items()},
            {tag: keys for tag, each in texts.items() if len(keys := self._names(each))},
            origin_keys(document),
            int(entries.lasting.sum()),
        )

    def _names(self, highlights: list[str]) -> Ints:
        """Identifiers and unknown capitalised words in short highlights; any unknown word alone."""
        keys = []
        for document in map(Document, highlights):
            if len(document.words) > _NAME_WORDS:
                continue
            entries = self.vectors.entries(document.words)
            unknown = (entries.pieces > 1) | ~entries.vectors.any(axis=1)
            for at in np.flatnonzero(unknown):
                word, first = document.words[at], document.text[document.word_spans[at, 0]]
                looks_like_name = first.isupper() or (first.isalpha() and has_digit(word))
                if "'" not in word and (looks_like_name or len(document.words) == 1):
                    keys.append(entries.keys[at])
        return np.unique(np.array(keys, np.int64))


def digest_of(lesson: Lesson) -> bytes:
    document = lesson.document
    spans = sorted({(start, end) for _, start, end in lesson.rationales})
    digest = hashlib.sha256(repr((document.body_start, spans)).encode())
    digest.update(document.text.encode(errors="replace"))
    return digest.digest()


def highlights_of(lesson: Lesson) -> list[Highlight]:
    """Those that touch a word, in the order of the text."""
    if not lesson.rationales:
        return []
    text = lesson.document.text
    zones = find_zones(text[:READ_CHARACTERS], lesson.document.body_start)
    rationales = sorted(set(lesson.rationales), key=lambda each: (each.start, each.end))
    places = zones_at(zones, np.array([each.start for each in rationales])).tolist()
    highlights = []
    for (tag, start, end), zone in zip(rationales, places, strict=True):
        at, stop = max(0, start - _LONGEST_WORD), min(end, start + _HIGHLIGHT_CHARACTERS)
        around = Document(text[at : stop + _LONGEST_WORD])
        words = around.word_spans[around.words_within(start - at, stop - at)]
        if len(words) and tag in lesson.tags:
            whole_words = around.text[words[0, 0] : words[-1, 1]]
            highlights.append(Highlight(tag, (start, end), whole_words, len(words), zone))
    return highlights
