"""Attention for each sentence, and the probability that each word would be highlighted."""

import math
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int32s, Ints
from whytag.models.compiled import compiled

_BLUR = 0.4
"""A word's signals reach its neighbours over this share of a usual highlight's length."""
_LEAST_SHARE = 1e-12


class HighlightStyle(NamedTuple):
    """How the owner highlights."""

    words: float = 6.0
    """In one highlight."""
    share: float = 0.15
    """Of a lesson's text."""


class Highlighter:
    """The probability that the owner would highlight each word: a logistic regression.

    Its inputs are 1, the log of the share that they highlight, the best tag's score, and the
    word's signals. Those are standardised within the message and blurred, for people mark phrases.
    """

    def __init__(self, style: HighlightStyle, coefficients: Floats) -> None:
        self.style, self.coefficients = style, coefficients
        self._log_share, self._decay = math.log(style.share), math.exp(-1 / (_BLUR * style.words))
        self._of_message, self._of_signals = coefficients[:3].tolist(), coefficients[3:].copy()

    def probabilities(self, signals: Floats, best_score: float) -> Floats:
        constant, by_share, by_score = self._of_message
        level = constant + by_share * self._log_share + by_score * best_score
        return _probabilities(signals, self._of_signals, self._decay, level)

    def inputs(self, signals: Floats, best_score: float) -> Floats:
        """[words, inputs], to fit the coefficients."""
        each_alone = np.eye(len(signals), dtype=np.float32)
        blurred = [_blurred_sum(signals, only, self._decay) for only in each_alone]
        return np.column_stack(np.broadcast_arrays(1, self._log_share, best_score, *blurred))


@compiled
def attention(weights: Floats, token_of_word: Int32s, sentence_of_word: Ints, size: int) -> Floats:
    """Each sentence's share of the tokens' weights; even shares if all are 0."""
    counts, shares = np.zeros(len(weights), np.float32), np.zeros(size, np.float32)
    for token in token_of_word:
        if token >= 0:
            counts[token] += 1
    for word, token in enumerate(token_of_word):
        if token >= 0:
            shares[sentence_of_word[word]] += weights[token] / counts[token]
    total = _LEAST_SHARE * size
    for share in shares:
        total += np.float64(share)
    for sentence in range(size):
        shares[sentence] = (shares[sentence] + _LEAST_SHARE) / total
    return shares


@compiled
def _probabilities(signals: Floats, coefficients: Floats, decay: float, level: float) -> Floats:
    found = _blurred_sum(signals, coefficients, decay)
    for word in range(len(found)):
        odds_against = np.exp(min(np.float32(-level) - found[word], np.float32(50)))
        found[word] = np.float32(1) / (np.float32(1) + odds_against)
    return found


@compiled
def _blurred_sum(signals: Floats, coefficients: Floats, decay: float) -> Floats:
    words = signals.shape[1]
    total = np.zeros(words, np.float32)
    for row in range(len(signals) if words else 0):
        mean = squares = np.float32(0)
        for word in range(words):
            mean += signals[row, word] / np.float32(words)
        for word in range(words):
            squares += (signals[row, word] - mean) * (signals[row, word] - mean)
        scale = np.float32(coefficients[row] / np.sqrt(squares / words + 1e-12))
        for word in range(words):
            total[word] += scale * (signals[row, word] - mean)
    blurred, left, right = np.zeros(words, np.float32), np.float32(0), np.float32(0)
    for word in range(words):
        left = total[word] + np.float32(decay) * left
        right = total[words - 1 - word] + np.float32(decay) * right
        blurred[word] += left
        blurred[words - 1 - word] += right
    scale = np.float32((1 - decay) / (1 + decay))
    for word in range(words):
        blurred[word] = scale * (blurred[word] - total[word])
    return blurred
