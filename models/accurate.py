"""`accurate`: sentences weighted by their likeness to the highlights, with `fast`'s help."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, unit
from models.bags import READ_CHARACTERS
from models.by_word import by_word
from models.calibration import Calibration
from models.document import Document
from models.estimate import Estimate
from models.fast import Fast, Reading, at_places, places_in
from models.focus import Focus
from models.protocol import Prediction, Reasons, TagId
from models.reasons import Highlighter, relative, standardised
from models.transformer import Run, Transformer
from models.zones import find_zones, subject_end, zones_at

_SUBJECT_WEIGHT = 2
_BEST_SENTENCE_SHARE = 0.3


class Passage(NamedTuple):
    """The sentences of a message that the encoder has read."""

    vectors: Floats
    weights: Floats
    zones: Ints
    words: Floats | None = None
    """Each word's vector in its context, where reasons are wanted."""
    truncated: bool = False


@dataclass(frozen=True)
class SentenceReader:
    encoder: Transformer
    centre: Floats
    """What all sentence vectors have in common, which would hide their differences."""

    def read(self, document: Document, run: Run, with_words: bool = False) -> Passage:
        opening = document.opening
        sentences = self.encoder.tokenize(document.sentence_texts(opening))
        outputs = run(self.encoder, sentences, with_words) if sentences else []
        starts = document.sentences[: len(opening), 0]
        weights = np.sqrt(np.bincount(document.sentence_of_word)[: len(opening)], dtype=np.float32)
        weights[starts < subject_end(document.text, document.body_start)] *= _SUBJECT_WEIGHT
        zones = find_zones(document.text[:READ_CHARACTERS], document.body_start)
        return Passage(
            self.centred([output.vector for output in outputs]),
            weights,
            zones_at(zones, starts),
            by_word(document, opening, sentences, outputs) if with_words and sentences else None,
            len(opening) < len(document.sentences) or any(each.truncated for each in sentences),
        )

    def centred(self, vectors: list[Floats]) -> Floats:
        return unit(np.array(vectors, np.float32).reshape(-1, len(self.centre)) - self.centre)


@dataclass(frozen=True, eq=False)
class Accurate:
    fast: Fast
    fast_share: float
    reader: SentenceReader
    focus: Focus
    meanings: Floats
    """[tags, dimensions]: what a message's mean sentence vector adds to each score."""
    calibration: Calibration
    highlighter: Highlighter
    estimate: Callable[[], dict[TagId, Estimate]]
    single_label = False

    @property
    def tags(self) -> tuple[TagId, ...]:
        return self.fast.tags

    @property
    def nbytes(self) -> int:
        """Without `fast`, which the service counts by itself."""
        return 3000 + self.focus.prototypes.nbytes + self.meanings.nbytes + self.highlighter.nbytes

    def predict(self, document: Document, run: Run, explain: bool) -> Prediction:
        passage, reading = self.reader.read(document, run, explain), self.fast.read(document)
        reasons = self._reasons(document, passage, reading) if explain else None
        return Prediction(self.probabilities(passage, reading), reasons, passage.truncated)

    def probabilities(self, passage: Passage, reading: Reading) -> Floats:
        by_text = self.calibration.probabilities(self.scores(passage, reading))
        return self.fast.shortcuts.apply(by_text * bool(len(passage.vectors)), reading.marks)

    def scores(self, passage: Passage, reading: Reading) -> Floats:
        """The message as a whole, and each tag's best sentence, for mail about several things."""
        if not len(passage.vectors):
            return reading.scores
        whole = self.meanings @ unit(self._attention(passage) @ passage.vectors)
        voices = np.minimum(self.focus.limits[passage.zones, None], 1)
        best = (voices * (passage.vectors @ self.meanings.T)).max(axis=0)
        own = whole + _BEST_SENTENCE_SHARE * (best - whole)
        blend: Floats = own + self.fast_share * (reading.scores - own)
        return blend

    def signals(self, document: Document, passage: Passage, reading: Reading) -> Floats:
        """`fast`'s signals of a highlight, and those of each word's context."""
        words = self._words(document, passage)
        typical = words @ self.highlighter.direction
        decisive = (words @ self.meanings.T).max(axis=1, initial=0)
        attention = _padded(self._attention(passage), document)[document.sentence_of_word]
        own = standardised(np.array([typical, decisive, np.sqrt(attention)]))
        return np.concatenate([own, self.fast.signals(reading, places_in(reading.bag, document))])

    def _attention(self, passage: Passage) -> Floats:
        bias = np.exp(self.focus.likeness(passage.vectors, passage.weights))
        weights = self.focus.temper(passage.weights * bias, passage.zones)
        shares: Floats = (weights + 1e-9) / (weights + 1e-9).sum()
        return shares

    def _words(self, document: Document, passage: Passage) -> Floats:
        """The contextual vectors of the words that were read."""
        if passage.words is None:
            return np.zeros((0, len(self.reader.centre)), np.float32)
        read = document.sentence_of_word.searchsorted(len(passage.vectors))
        return (
            unit(passage.words - self.reader.centre)
            * (np.arange(len(passage.words)) < read)[:, None]
        )

    def _reasons(self, document: Document, passage: Passage, reading: Reading) -> Reasons:
        attention = _padded(self._attention(passage), document)
        places = places_in(reading.bag, document)

        def support(tag: int) -> Floats:
            sentences = attention * _padded(passage.vectors @ self.meanings[tag], document)
            in_context = relative(self._words(document, passage) @ self.meanings[tag])
            alone = at_places(self.fast.support(reading, tag), places)
            named = at_places(self.fast.shortcuts.brought_by(reading.entries.keys, tag), places)
            spoken = relative(relative(sentences)[document.sentence_of_word] * (in_context + alone))
            return np.maximum(spoken, named)

        signals = self.signals(document, passage, reading)
        return Reasons(attention, self.highlighter.probabilities(signals), support)


def _padded(values: Floats, document: Document) -> Floats:
    """A value for every sentence: zero for those that were not read."""
    return np.pad(values, (0, len(document.sentences) - len(values)))
