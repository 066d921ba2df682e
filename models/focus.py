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

    def temper(self, weights: Floats, zones: Ints, messages: Ints | int = 0) -> Floats:
        """Scale down each message's quotes and boilerplate, as far as they pass their limits."""
        if not zones.any():
            return weights
        cells = messages * len(ZONES) + zones
        size = (int(cells.max()) // len(ZONES) + 1) * len(ZONES)
        lengths = np.sqrt(np.bincount(cells, weights**2, size)).reshape(-1, len(ZONES)) + 1e-9
        scales = np.minimum(1, self.limits * lengths[:, OWN, None] / lengths, dtype=np.float32)
        tempered: Floats = weights * scales.ravel()[cells]
        return tempered


def log_bias(vectors: Floats, prototypes: Floats) -> Floats:
    """Each vector's likeness to its nearest prototype (the exponent of Melamud et al., Eq. 3)."""
    if not len(prototypes):
        return np.zeros(len(vectors), np.float32)
    nearest: Floats = (prototypes @ vectors.T).max(axis=0)
    return nearest
