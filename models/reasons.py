"""From what each word contributed to the reasons in a reply."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.calibration import sigmoid
from models.document import Document


@dataclass(frozen=True)
class Highlighter:
    """The probability that the owner would highlight each word."""

    direction: Floats
    """From the lessons' ordinary words towards their highlighted ones."""
    reach: float
    """How many words a highlight usually has."""
    habit: float
    """The log odds of a word being highlighted in the lessons."""
    constants: Floats

    @property
    def nbytes(self) -> int:
        return self.direction.nbytes

    def probabilities(self, signals: Floats) -> Floats:
        return sigmoid(self.constants @ self.features(signals))

    def features(self, signals: Floats) -> Floats:
        """Each signal at the word and around it, since people highlight phrases."""
        width = np.float32(self.reach / 4)
        window = np.exp(-0.5 * (np.arange(-8, 9, dtype=np.float32) / width) ** 2)
        window /= window.sum()
        count, words = signals.shape
        features = np.empty((2 * count + 2, words), np.float32)
        features[0], features[1], features[2 : 2 + count] = 1, self.habit, signals
        for row, signal in enumerate(signals if words else [], 2 + count):
            features[row] = np.convolve(signal, window)[8:-8]
        return features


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
