"""From a message's token vectors to one vector, weighted by the rationale head."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whytag.models.arrays import Floats, Int8s, Ints, unit
from whytag.models.compiled import compiled, helper, inlined
from whytag.models.prefetch import CACHE_LINE, prefetch

_INT16_PEAK = 8192


class Tokens(NamedTuple):
    """What an embedder makes of a message: its distinct words, or its phrases."""

    table: Int8s
    """Vectors from `quantised`."""
    rows: Ints
    weights: Floats
    own: int
    """So many come first, and count in full. The others are quoted."""
    unknown: float = 0.0
    """The sum of the squared weights of words that have no vector."""


class Directions(NamedTuple):
    """[tags, dimensions] in integers, whose products with tokens take half the time."""

    values: NDArray[np.int16]
    step: float

    @classmethod
    def of(cls, vectors: Floats) -> "Directions":
        step = float(np.abs(vectors).max(initial=1e-9)) / _INT16_PEAK
        values = np.ascontiguousarray(np.rint(vectors / step), np.int16)
        return cls(values, step / unit_length(vectors.shape[1]))

    def vectors(self) -> Floats:
        scale = self.step * unit_length(self.values.shape[1])
        return np.asarray(self.values * scale, np.float32)


def quantised(vectors: Floats) -> Int8s:
    scaled = unit(vectors) * unit_length(vectors.shape[1])
    return np.asarray(np.rint(scaled).clip(-127, 127), np.int8)


@helper
def unit_length(dimensions: int) -> float:
    """Of a quantised vector. A byte then holds six standard deviations of its numbers."""
    return max(127.0, 20.0 * float(np.sqrt(dimensions)))


@compiled
def biased(tokens: Tokens, prototypes: Directions, ceiling: float, known: Floats) -> Floats:
    """The tokens' weights, raised by their nearest prototypes (Melamud et al., Eq. 3).

    Args:
        prototypes: Each is as long as the bias towards it is strong.
        ceiling: The most that the log of a weight is raised by.
        known: For each row of the table, its factor, or 0 until that is worked out here.
    """
    weights, width = np.empty(len(tokens.rows), np.float32), tokens.table.shape[1]
    for token in range(len(weights)):
        prefetch(known, tokens.rows[token])
        # A row need not start where a line of the cache does, so it may reach into one more.
        for start in range(0, width + 1, CACHE_LINE):
            prefetch(tokens.table, tokens.rows[token] * width + start)
    for token in range(len(weights)):
        row = np.uint64(tokens.rows[token])
        if known[row] == 0:
            nearest = -(2**31) if len(prototypes.values) else 0
            for tag in range(len(prototypes.values)):
                nearest = max(nearest, dot(tokens.table, row, prototypes.values, tag))
            known[row] = np.exp(min(nearest * prototypes.step, ceiling))
        weights[token] = tokens.weights[token] * known[row]
    return weights


@compiled
def pool(tokens: Tokens, weights: Floats, quote_limit: float) -> Floats:
    """The weighted mean (Eq. 1), of length 1, or less where words are unknown.

    `weights` become those of the tokens' unit vectors in it.
    """
    limit_quotes(weights, tokens.own, quote_limit)
    table = tokens.table
    mean = np.zeros(table.shape[1], np.float32)
    for first in range(0, len(weights), 4):  # Four at a time, so the sums are stored less often.
        a, weight_a = _row_and_weight(tokens.rows, weights, first)
        b, weight_b = _row_and_weight(tokens.rows, weights, first + 1)
        c, weight_c = _row_and_weight(tokens.rows, weights, first + 2)
        d, weight_d = _row_and_weight(tokens.rows, weights, first + 3)
        for at in range(len(mean)):
            mean[at] += (
                weight_a * np.float32(table[a, at])
                + weight_b * np.float32(table[b, at])
                + weight_c * np.float32(table[c, at])
                + weight_d * np.float32(table[d, at])
            )
    # Unknown words count in the length, or the few known ones would speak for the whole text.
    length = unit_length(len(mean))
    scale = 1 / np.sqrt(norm(mean, 0, len(mean)) ** 2 + tokens.unknown * length**2 + 1e-24)
    for column in range(len(mean)):
        mean[column] *= np.float32(scale)
    for token in range(len(weights)):
        weights[token] *= np.float32(scale * length)
    return mean


def plain_mean(tokens: Tokens, quote_limit: float) -> Floats:
    return pool(tokens, tokens.weights.copy(), quote_limit)


@inlined
def _row_and_weight(rows: Ints, weights: Floats, token: int) -> tuple[np.uint64, np.float32]:
    """Past the last token, the weight is 0."""
    if token < len(rows):
        return np.uint64(rows[token]), weights[token]
    return np.uint64(rows[0]), np.float32(0)


@helper
def limit_quotes(weights: Floats, own: int, limit: float) -> None:
    most, quoted = limit * norm(weights, 0, own), norm(weights, own, len(weights))
    if quoted > most:
        for token in range(own, len(weights)):
            weights[token] *= most / quoted


@helper
def norm(values: Floats, start: int, end: int) -> float:
    total = np.float32(0)
    for at in range(np.uint64(start), np.uint64(end)):
        total += values[at] * values[at]
    return float(np.sqrt(total))


@helper
def dot(table: Int8s, row: np.uint64, directions: NDArray[np.int16], tag: int) -> int:
    total = np.int32(0)
    for column in range(table.shape[1]):
        total = np.int32(total + table[row, column] * directions[np.uint64(tag), column])
    return int(total)
