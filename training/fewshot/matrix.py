"""The features of all examples, side by side in the same arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Flags, Floats, Ints
from whytag.models.compiled import compiled, monomorphic
from whytag.models.fewshot.blocks.base import Entries
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.features import Head, find_features, most_entries
from whytag.models.fewshot.terms import Terms
from whytag.models.held import Held, hold
from whytag.training.fewshot.examples import Example

_hold = monomorphic(hold)


class Matrix(NamedTuple):
    entries: Entries
    starts: Ints
    """Where each example's entries start, and where the last one's end."""
    vectors: Floats


def matrix_of(examples: Sequence[Example], head: Head, settings: FeatureSettings) -> Matrix:
    room = sum(_room(each.terms, each.headers, head.used) for each in examples)
    matrix = Matrix(
        Entries._make(np.empty(room, kind) for kind in (np.int64, np.float32, np.int32, np.int32)),
        np.zeros(len(examples) + 1, np.int64),
        np.empty((len(examples), len(examples[0].mean)), np.float32),
    )
    held = _hold((head, settings, matrix))
    for row, each in enumerate(examples):
        _put(each.terms, each.headers, held, row)
    filled = Entries._make(field[: matrix.starts[-1]] for field in matrix.entries)
    return matrix._replace(entries=filled)


@monomorphic
@compiled
def _room(terms: Held[Terms], headers: Ints, used: Flags) -> int:
    return most_entries(terms.value, headers, used)


@monomorphic
@compiled
def _put(
    terms: Held[Terms],
    headers: Ints,
    held: Held[tuple[Head, FeatureSettings, Matrix]],
    row: int,
) -> None:
    head, settings, (entries, starts, vectors) = held.value
    found, vector, _ = find_features(terms.value, headers, head, settings)
    for at in range(len(vector)):
        vectors[row, at] = vector[at]
    for at in range(len(found.keys)):
        place = np.uint64(starts[row] + at)
        entries.keys[place], entries.values[place] = found.keys[at], found.values[at]
        entries.blocks[place], entries.sources[place] = found.blocks[at], found.sources[at]
    starts[row + 1] = starts[row] + len(found.keys)
