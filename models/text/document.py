"""A message as the models see it: split and tokenised once, and only as far as they ask."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from whytag.models.arrays import Ints
from whytag.models.lazy import lazy
from whytag.models.text.characters import CodePoints, code_points
from whytag.models.text.cues import lexicon
from whytag.models.text.sentences import split, unwrap
from whytag.models.text.words import Scan, Words, find_words
from whytag.models.text.zones import Stretch, Zones, scan_zones

READ_WORDS = 1200
"""How far into a message the papers' sentence models read."""

# The text with its words' spans, its sentences and its bag, in Enron mail.
_BYTES_PER_CHARACTER = 9


@dataclass(eq=False)
class Document:
    """It is never changed. It is not frozen only because that would make it slower to create."""

    text: str
    """The analysed text: the subject and a blank line, if there is a subject, then the body."""
    body_start: int = 0
    sender: str | None = None
    """Who wrote it, as one address for all their mail; None if unknown or not to be believed."""
    list_id: str | None = None
    recipients: tuple[str, ...] = ()
    """Their addresses, in the form of `sender`."""
    thread: str | None = None
    """The Message-ID that began the thread."""

    @property
    def code_points(self) -> CodePoints:
        return code_points(self.text)

    @lazy
    def scan(self) -> Scan:
        return find_words(self.text)

    @property
    def packed_words(self) -> Words:
        return self.scan.words

    @lazy
    def words(self) -> list[str]:
        """Case-folded, in NFC."""
        return self.packed_words.strings()

    @property
    def word_spans(self) -> Ints:
        return self.scan.places

    @lazy
    def _split(self) -> tuple[Ints, Ints]:
        words, spans, _ = self.scan
        return split(self.code_points, self.body_start, spans, words.hashes, lexicon())

    @property
    def sentences(self) -> Ints:
        """Each one's start and end. A text without words has none."""
        return self._split[0]

    @property
    def sentence_of_word(self) -> Ints:
        return self._split[1]

    @lazy
    def _zoned(self) -> tuple[Ints, Zones]:
        words, spans, lines = self.scan
        stretches, zones = scan_zones(
            self.code_points, self.body_start, spans, words.hashes, lines, lexicon()
        )
        return stretches.copy(), zones

    @lazy
    def zones(self) -> list[Stretch]:
        """They cover the text, in order."""
        return [Stretch(*row) for row in self._zoned[0].tolist()]

    @property
    def word_zones(self) -> Zones:
        return self._zoned[1]

    @property
    def opening(self) -> range:
        """The indexes of the sentences that start within the first READ_WORDS words."""
        read = self.sentence_of_word[:READ_WORDS]
        return range(int(read[-1]) + 1 if len(read) else 0)

    def sentence_texts(self, indexes: Iterable[int] | None = None) -> list[str]:
        """Each is as long as its span, with spaces in place of line ends and quote marks."""
        spans = self.sentences if indexes is None else self.sentences[np.fromiter(indexes, int)]
        return [unwrap(self.text[start:end]) for start, end in spans.tolist()]

    def words_within(self, start: int, end: int) -> slice:
        """The words that a span of the text touches."""
        starts, ends = self.word_spans.T
        return slice(int(ends.searchsorted(start, "right")), int(starts.searchsorted(end)))

    @property
    def nbytes(self) -> int:
        """About the memory that it holds once everything has been asked for."""
        return 1000 + _BYTES_PER_CHARACTER * len(self.text)
