"""`fast`: words weighted by their likeness to the owner's highlights, and no transformer."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints
from models.bags import READ_CHARACTERS, Bag, bag_of
from models.calibration import Calibration
from models.document import Document
from models.estimate import Estimate
from models.focus import Focus, seconded
from models.protocol import Prediction, Reasons, TagId
from models.reasons import Highlighter, attention_of, leading, relative
from models.shortcuts import Marks, Shortcuts, origin_keys
from models.transformer import Run
from models.vectors import Entries, WordVectors, find

_SHORT_WORDS = 30
# Best scores between these are doubtful. In short mail words say little and the encoder is cheap.
_DOUBT, _DOUBT_IF_SHORT = (0.32, 0.55), (0.06, 0.85)
_RUNNER_UP_SHARE, _RUNNER_UP_BOUNDS = 0.25, (0.02, 0.1)


class Reading(NamedTuple):
    """A message's distinct words, and what each adds to each tag's raw score."""

    bag: Bag
    entries: Entries
    by_meaning: Floats
    """Each word's weight, scaled so that their vectors add up to length 1."""
    by_spelling: Floats
    """Each word's weight as an exact word; zero where no lesson has it."""
    spelling_rows: Ints
    scores: Floats
    marks: Marks


@dataclass(frozen=True, eq=False)
class Fast:
    tags: tuple[TagId, ...]
    vectors: WordVectors
    focus: Focus
    meanings: Floats
    """[tags, dimensions]: what a message's mean word vector adds to each score."""
    spelling_keys: Ints
    spellings: Floats
    """[keys, tags]: what an exact word adds."""
    calibration: Calibration
    shortcuts: Shortcuts
    highlighter: Highlighter
    estimate: Callable[[], dict[TagId, Estimate]]
    single_label = False

    @property
    def nbytes(self) -> int:
        parts = self.meanings, self.spelling_keys, self.spellings, self.shortcuts, self.highlighter
        return 4000 + self.focus.prototypes.nbytes + sum(part.nbytes for part in parts)

    def predict(self, document: Document, run: Run, explain: bool) -> Prediction:
        reading = self.read(document)
        scores = self.probabilities(reading)
        reasons = self._reasons(document, reading, scores) if explain else None
        sure = _is_sure(scores, len(reading.bag.words))
        return Prediction(scores, reasons, len(document.text) > READ_CHARACTERS, sure)

    def read(self, document: Document) -> Reading:
        bag = bag_of(document)
        entries = self.vectors.entries(bag.words)
        plain = bag.counts * entries.rarity
        likeness = self.focus.likeness(entries.vectors, plain)
        by_meaning, by_spelling = word_weights(plain, entries.pieces, likeness)
        tempering = self.focus.tempering(by_meaning, bag.zones)
        by_meaning *= tempering
        by_spelling *= tempering
        meaning = np.vecmat(self.focus.by_voice(by_meaning, bag.zones), entries.vectors)
        length = _length(meaning[0] + meaning[1])
        rows, taught = find(self.spelling_keys, entries.keys)
        by_spelling *= taught / _length(by_spelling)
        exact = self.focus.by_voice(by_spelling, bag.zones) @ self.spellings.take(rows, axis=0)
        scores = seconded(*np.matvec(self.meanings, meaning) / length + exact)
        cues = np.concatenate([origin_keys(document), entries.keys[self.focus.heeds(bag.zones)]])
        marks = Marks(cues, int(entries.lasting.sum()))
        return Reading(bag, entries, by_meaning / length, by_spelling, rows, scores, marks)

    def probabilities(self, reading: Reading) -> Floats:
        by_text = self.calibration.probabilities(reading.scores) * bool(reading.bag.words)
        return self.shortcuts.apply(by_text, reading.marks)

    def support(self, reading: Reading, tag: int) -> Floats:
        """How strongly each distinct word speaks for a tag, from 0 to 1."""
        added = reading.by_meaning * (reading.entries.vectors @ self.meanings[tag])
        added += reading.by_spelling * self.spellings[reading.spelling_rows, tag]
        return np.maximum(relative(added), self.shortcuts.brought_by(reading.entries.keys, tag))

    def signals(self, reading: Reading, scores: Floats) -> Floats:
        """What tells whether the owner would highlight each distinct word."""
        vectors, rarity, best = reading.entries.vectors, reading.entries.rarity, leading(scores)
        decisive = np.matvec(vectors, self.meanings[best[:1]]).sum(axis=0)
        signals = np.array([decisive, *self.highlighter.signals(vectors, best), rarity])
        signals[:2] *= rarity
        return signals

    def word_features(self, reading: Reading, scores: Floats, places: Ints) -> Floats:
        signals = at_places(self.signals(reading, scores), places)
        return self.highlighter.features(signals, scores.max(initial=0))

    def _reasons(self, document: Document, reading: Reading, scores: Floats) -> Reasons:
        places = places_in(reading.bag, document)
        occurrences = np.bincount(places)[places].astype(np.float32)
        weights = at_places(reading.by_meaning + reading.by_spelling, places) / occurrences
        return Reasons(
            attention_of(document, weights),
            self.highlighter.probabilities(self.word_features(reading, scores, places)),
            lambda tag: at_places(self.support(reading, tag), places),
        )


def word_weights(plain: Floats, pieces: Floats, likeness: Floats) -> tuple[Floats, Floats]:
    """By meaning and by spelling. A word of many pieces has a poor vector, but is still itself."""
    bias: Floats = np.divide(np.exp(likeness), pieces, dtype=np.float32)
    return plain * bias, plain * np.sqrt(bias)


def places_in(bag: Bag, document: Document) -> Ints:
    """Each word's place in the bag; one past the end for a word that was not read."""
    place_of = dict(zip(bag.words, range(len(bag.words)), strict=True))
    places = map(place_of.get, document.words, repeat(len(bag.words)))
    return np.fromiter(places, np.int64, len(document.words))


def at_places(values: Floats, places: Ints) -> Floats:
    """From a value for each word of the bag to one for each word of the text."""
    unread = np.zeros((*values.shape[:-1], 1), np.float32)
    return np.concatenate([values, unread], axis=-1).take(places, axis=-1)


def _length(vector: Floats) -> np.float32:
    return np.float32(float(vector @ vector) ** 0.5 + 1e-12)


def _is_sure(scores: Floats, words: int) -> bool:
    """Whether the best tag is clearly given or clearly not, and has no rival."""
    second, best = [0.0, 0.0, *np.sort(scores)[-2:].tolist()][-2:]
    low, high = _DOUBT_IF_SHORT if words < _SHORT_WORDS else _DOUBT
    least, most = _RUNNER_UP_BOUNDS
    return not low < best < high and second <= min(max(_RUNNER_UP_SHARE * best, least), most)
