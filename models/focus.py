"""Which parts of a message count: those like the owner's highlights, and the sender's own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints
from models.zones import OWN, ZONES

_SHORTLIST = 12


@dataclass(frozen=True)
class Focus:
    prototypes: Floats
    """For each tag, the direction of its highlights, as long as the bias towards it is strong."""
    limits: Floats
    """For each zone, the most that it may weigh beside the sender's own text."""

    def likeness(self, vectors: Floats, weights: Floats) -> Floats:
        """The log of each part's bias in one message; time does not grow with the tags."""
        prototypes = self.prototypes
        if len(prototypes) > _SHORTLIST:
            nearness = prototypes @ (weights @ vectors)
            prototypes = prototypes[nearness.argpartition(-_SHORTLIST)[-_SHORTLIST:]]
        return log_bias(vectors, prototypes)

    def heeds(self, zones: Ints) -> NDArray[np.bool_]:
        """Whether each part counts in full."""
        return (self.limits >= 1)[zones]

    def by_voice(self, weights: Floats, zones: Ints) -> Floats:
        """The weights in two rows: those that count in full, and those of mere quotes."""
        own = weights * self.heeds(zones)
        return np.array([own, weights - own])

    def tempering(self, weights: Floats, zones: Ints, messages: Ints | int = 0) -> Floats | int:
        """The factors that bring each message's quotes and boilerplate within their limits."""
        if not np.count_nonzero(zones):
            return 1
        cells = messages * len(ZONES) + zones
        size = (cells[-1] // len(ZONES) + 1) * len(ZONES)
        lengths = np.sqrt(np.bincount(cells, weights * weights, size) + 1e-18).reshape(
            -1, len(ZONES)
        )
        factors: Floats = np.minimum(
            1, self.limits * lengths[:, OWN, None] / lengths, dtype=np.float32
        )
        return factors.take(cells)


def seconded(own: Floats, quoted: Floats) -> Floats:
    """Quoted text can at most double a score that the sender's own words have earned."""
    scores: Floats = own + np.minimum(quoted, np.maximum(own, 0))
    return scores


def log_bias(vectors: Floats, prototypes: Floats) -> Floats:
    """Each vector's likeness to its nearest prototype (the exponent of Melamud et al., Eq. 3)."""
    if not len(prototypes):
        return np.zeros(len(vectors), np.float32)
    few = len(prototypes) < 5  # For so few, packing a matrix product costs more than it saves.
    nearest: Floats = (np.matvec(vectors, prototypes) if few else prototypes @ vectors.T).max(0)
    return nearest
