"""From a ridge's raw scores to probabilities."""

import numpy as np

from models.arrays import Floats, sigmoid

_MOST_EXPLAINED = 0.8


class Calibration:
    """A tag is given where its score is high enough, and no other tag's is much higher.

    Each condition is a logistic curve. A few lessons cannot place a curve, so the tag's traits
    predict its offset and slope, through constants that serve all mailboxes.
    """

    def __init__(self, traits: Floats, lengths: Floats, constants: Floats, bounds: Floats) -> None:
        """`lengths` are those of the tags' weights; `bounds` the traits' range in the fit."""
        self._lengths: list[float] = (lengths + 1e-6).tolist()
        self.traits = traits
        curves = constants @ traits.clip(*bounds).T
        self._offsets, self._slopes = curves[:2], np.exp(curves[2:])

    def probabilities(self, scores: Floats) -> Floats:
        met = sigmoid(self._offsets + self._slopes * self.conditions(scores))
        both: Floats = met[0] * met[1]
        return both

    def conditions(self, scores: Floats) -> Floats:
        """Each score, and how far it is ahead of the best of the others, or of zero.

        In a message about two things, the first dilutes the second. So the other tags are
        scored on what the best one leaves unexplained.
        """
        if len(scores) < 2:
            return np.array([scores, scores])
        second, first = scores.argsort()[-2:].tolist()
        best = max(float(scores[first]), 0)
        explained = min(best / self._lengths[first], _MOST_EXPLAINED)
        undiluted = np.minimum(scores * (1 - explained**2) ** -0.5, best)
        conditions = np.array([undiluted, undiluted - best])
        conditions[:, first] = scores[first], best - max(undiluted[second], 0)
        return conditions
