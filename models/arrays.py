"""The array types and functions that the models share."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Tensors = dict[str, np.ndarray]


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1; a zero vector stays zero."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = expit(logits)
    return probabilities


def length(vector: Floats) -> float:
    """Never quite zero, so that it can divide."""
    return math.sqrt(vector.dot(vector)) + 1e-12


def padded(values: Floats, size: int) -> Floats:
    """With zeros for the words or sentences that were not read."""
    return values if len(values) == size else np.pad(values, (0, size - len(values)))
