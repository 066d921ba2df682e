"""`accurate`: sentences weighted by their likeness to the highlights, with `fast`'s help."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, unit
from models.bags import READ_CHARACTERS
from models.by_word import by_word
from models.calibration import Calibration
from models.document import Document
from models.estimate import Estimate
from models.fast import Fast, Reading, at_places, places_in
from models.focus import Focus, seconded
from models.protocol import Prediction, Reasons, TagId
from models.reasons import Highlighter, leading, relative
from models.transformer import Run, Transformer
from models.zones import find_zones, subject_end, zones_at

_SUBJECT_WEIGHT = 2


class Passage(NamedTuple):
    """The sentences of a message that the encoder has read."""

    vectors: Floats
    weights: Floats
    zones: Ints
    words: Floats
    """The vector in its context of each word that was read; none unless they were asked for."""
    truncated: bool = False


@dataclass(frozen=True, eq=False)
class SentenceReader:
    encoder: Transformer
    centre: Floats
    """What all sentence vectors have in common, which would hide their differences."""

    def read(self, document: Document, run: Run, with_words: bool = False) -> Passage:
        opening = document.opening
        texts = document.sentence_texts(opening)
        sentences = self.encoder.tokenize(texts)
        outputs = run(self.encoder, sentences, with_words) if sentences else []
        starts = document.sentences[: len(opening), 0]
        weights = np.sqrt(np.bincount(document.sentence_of_word)[: len(opening)], dtype=np.float32)
        weights[starts < subject_end(document.text, document.body_start)] *= _SUBJECT_WEIGHT
        weights *= _is_first(texts)
        zones = find_zones(document.text[:READ_CHARACTERS], document.body_start)
        words: Floats | list[Floats]
        words = by_word(document, opening, sentences, outputs) if with_words else []
        return Passage(
            self.centred([output.vector for output in outputs]),
            weights,
            zones_at(zones, starts),
            self.centred(words[: document.sentence_of_word.searchsorted(len(opening))]),
            len(opening) < len(document.sentences) or any(each.truncated for each in sentences),
        )

    def centred(self, vectors: Sequence[Floats] | Floats) -> Floats:
        return unit(np.array(vectors, np.float32).reshape(-1, len(self.centre)) - self.centre)


@dataclass(frozen=True, eq=False)
class Accurate:
    fast: Fast
    fast_shares: Floats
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
        scores = self.probabilities(passage, reading)
        if not explain:
            return Prediction(scores, truncated=passage.truncated)
        reasons = Reasons(
            _padded(self._attention(passage), len(document.sentences)),
            self.highlighter.probabilities(self.word_features(document, passage, reading, scores)),
            partial(self._support, document, passage, reading),
        )
        return Prediction(scores, reasons, passage.truncated)

    def probabilities(self, passage: Passage, reading: Reading) -> Floats:
        by_text = self.calibration.probabilities(self.scores(passage, reading))
        return self.fast.shortcuts.apply(by_text * bool(len(passage.vectors)), reading.marks)

    def scores(self, passage: Passage, reading: Reading) -> Floats:
        """The message as a whole, and each tag's best sentence, for mail about several things."""
        if not len(passage.vectors):
            return reading.scores
        meaning = self.focus.by_voice(self._attention(passage), passage.zones) @ passage.vectors
        whole = seconded(*meaning @ self.meanings.T / (np.linalg.norm(meaning.sum(axis=0)) + 1e-9))
        own_sentences = passage.vectors * self.focus.heeds(passage.zones)[:, None]
        best = (own_sentences @ self.meanings.T).max(axis=0)
        # The more sentences there are, the likelier that the best is so by chance.
        own = whole + (best - whole) / max(len(passage.vectors), 4) ** 0.5
        blend: Floats = own + self.fast_shares * (reading.scores - own)
        return blend

    def word_features(
        self, document: Document, passage: Passage, reading: Reading, scores: Floats
    ) -> Floats:
        """Signs of a highlight from each word in its context, and `fast`'s from the word alone."""
        best = leading(scores)
        decisive = np.matvec(passage.words, self.meanings[best[:1]]).sum(axis=0)
        in_context = np.vstack([self.highlighter.signals(passage.words, best), decisive])
        alone = at_places(self.fast.signals(reading, scores), places_in(reading.bag, document))
        signals = np.vstack([_padded(in_context, len(document.words)), alone])
        return self.highlighter.features(signals, scores.max(initial=0))

    def _attention(self, passage: Passage) -> Floats:
        weights = passage.weights * np.exp(self.focus.likeness(passage.vectors, passage.weights))
        weights *= self.focus.tempering(weights, passage.zones)
        shares: Floats = (weights + 1e-9) / (weights + 1e-9).sum()
        return shares

    def _support(self, document: Document, passage: Passage, reading: Reading, tag: int) -> Floats:
        """In the sentences that raised the tag's score the most, the words that did."""
        added = self._attention(passage) * (passage.vectors @ self.meanings[tag])
        by_sentence = _padded(relative(added), len(document.sentences))[document.sentence_of_word]
        in_context = _padded(relative(passage.words @ self.meanings[tag]), len(document.words))
        named = self.fast.shortcuts.brought_by(reading.entries.keys, tag)
        by_word = np.array([self.fast.support(reading, tag), named])
        alone, named = at_places(by_word, places_in(reading.bag, document))
        support: Floats = np.maximum(relative(by_sentence * (in_context + alone)), named)
        return support


def _is_first(texts: list[str]) -> list[bool]:
    """A sentence that a thread repeats counts once."""
    first: dict[str, int] = {}
    return [first.setdefault(text, at) == at for at, text in enumerate(texts)]


def _padded(values: Floats, length: int) -> Floats:
    """With zeros for the words or sentences that were not read."""
    unread = np.zeros((*values.shape[:-1], length - values.shape[-1]), np.float32)
    padded: Floats = np.concatenate([values, unread], axis=-1)
    return padded
