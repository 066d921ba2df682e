"""From a ridge's raw scores to probabilities."""

import numpy as np

from models.arrays import Floats


class Calibration:
    """A tag is given where its score is high enough, and no other tag's is much higher.

    Each condition is a logistic curve. A few lessons cannot place a curve, so the tag's traits
    predict its offset and slope, through constants that serve all mailboxes.
    """

    def __init__(self, traits: Floats, constants: Floats) -> None:
        self.traits = traits
        curves = constants @ traits.T
        self._offsets, self._slopes = curves[:2], np.exp(curves[2:])

    def probabilities(self, scores: Floats) -> Floats:
        met = sigmoid(self._offsets + self._slopes * np.array([scores, leads(scores)]))
        both: Floats = met[0] * met[1]
        return both


def leads(scores: Floats) -> Floats:
    """How far each score is ahead of the best of the others, or of zero."""
    if len(scores) < 2:
        return scores
    second, best = np.sort(scores)[-2:].tolist()
    ahead: Floats = scores - np.float32(max(best, 0))
    ahead[scores.argmax()] = best - max(second, 0)
    return ahead


def sigmoid(logits: Floats) -> Floats:
    squashed: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return squashed
