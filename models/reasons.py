"""From what each word contributed to the reasons in a reply."""

from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints, sigmoid
from models.document import Document

_WINDOW = np.arange(-8, 9, dtype=np.float32)


class Habit(NamedTuple):
    """How the owner highlights."""

    words: float
    """In one highlight."""
    share: float
    """Of a lesson's text."""


class Highlighter:
    """The probability that the owner would highlight each word."""

    def __init__(self, directions: Floats, habit: Habit, constants: Floats) -> None:
        self.directions = directions
        """For each tag, from the lessons' ordinary words towards its highlighted ones."""
        self.nbytes = directions.nbytes
        self._log_share = np.log(habit.share)
        window = np.exp(-0.5 * (4 * _WINDOW / habit.words) ** 2)
        self._window = window / window.sum()
        self._constants = constants

    def signals(self, vectors: Floats, leading: Ints) -> Floats:
        """How much each word is like the highlights of the best tag, and of any leading one."""
        likeness = np.matvec(vectors, self.directions[leading])
        return np.array([likeness[:1].sum(axis=0), likeness.max(axis=0, initial=-1)], np.float32)

    def features(self, signals: Floats, best: float) -> Floats:
        """Signals are smoothed, since people highlight phrases. `best` is the best tag's score."""
        features = np.empty((3 + len(signals), signals.shape[1]), np.float32)
        features[:3] = [[1], [self._log_share], [best]]
        for row, signal in enumerate(standardised(signals) if signals.size else [], 3):
            features[row] = np.convolve(signal, self._window)[8:-8]
        return features

    def probabilities(self, features: Floats) -> Floats:
        return sigmoid(self._constants @ features)


def leading(scores: Floats) -> Ints:
    """The few best tags, best first."""
    return (-scores).argsort()[:3]


def attention_of(document: Document, word_weights: Floats) -> Floats:
    """Each sentence's share of the weight; even shares where there is none."""
    weights = np.bincount(document.sentence_of_word, word_weights, len(document.sentences)) + 1e-12
    shares: Floats = (weights / weights.sum()).astype(np.float32)
    return shares


def relative(contributions: Floats) -> Floats:
    """What speaks for a tag, as a share of the strongest."""
    shares: Floats = np.maximum(contributions, 0) / contributions.max(initial=1e-9)
    return shares


def standardised(rows: Floats) -> Floats:
    """Each row with mean 0 and deviation 1."""
    words = max(rows.shape[1], 1)
    centred = rows - rows.sum(axis=1, keepdims=True) / words
    scaled: Floats = centred / np.sqrt(
        (centred * centred).sum(axis=1, keepdims=True) / words + 1e-9
    )
    return scaled
