"""A linear model for each tag under the squared hinge loss, by dual coordinate descent.

The method is that of Hsieh et al. (2008). An example must score at least 1 for its tags and at
most 0 for the others, so that a tag is fitted against those that it could be mistaken for.
"""

from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int8s, Int32s, Ints
from whytag.models.compiled import compiled
from whytag.models.fewshot.vocabulary import UNSEEN

REJECTED, DENIED, SILENT, GIVEN = -2, -1, 0, 1
"""What an example says of a tag. It denies one that it does not list."""

_MOST_EPOCHS, _FEWEST_EPOCHS, _MOST_PRODUCTS = 15, 3, 10**10
_TOLERANCE = 0.03


class Rows(NamedTuple):
    """The examples' features: a sparse matrix in rows, beside a dense one."""

    starts: Ints
    columns: Int32s
    values: Floats
    width: int
    dense: Floats


class Loss(NamedTuple):
    says: Int8s
    """[examples, tags]"""
    offsets: Floats
    """[examples, tags]: what an earlier tier scores; or no rows."""
    weights: Floats
    """[examples]: sample weights, over λ."""
    overshoots: Floats
    """[examples]: how far below 0 each must score for a tag that it rejects."""
    group_sizes: Floats
    """[examples]: how many are of its kind. Together they weigh at most the tag's limit."""
    group_limits: Floats
    """[tags]"""
    balance: Floats
    """[tags]: a factor for the weight of a tag's own examples."""
    slack: float
    """What an example may score for a tag that it denies."""


class Solution(NamedTuple):
    sparse: Floats
    """[columns, tags]"""
    dense: Floats
    """[tags, dimensions]"""
    duals: Floats
    """[examples, tags]: the weights are the sum of the examples times these."""
    prequential: Floats
    """[examples, tags]: each one's score in the first pass, from the earlier examples alone."""


def solve(rows: Rows, loss: Loss) -> Solution:
    """The first pass takes the examples in their order, and the later ones shuffled."""
    examples, tags = loss.says.shape
    products = tags * (len(rows.values) + rows.dense.size) + 1
    epochs = min(max(_MOST_PRODUCTS // products, _FEWEST_EPOCHS), _MOST_EPOCHS)
    solution = Solution(
        np.zeros((rows.width, tags), np.float32),
        np.zeros((tags, rows.dense.shape[1]), np.float32),
        np.zeros((examples, tags), np.float32),
        np.zeros((examples, tags), np.float32),
    )
    order, random = np.arange(examples), np.random.default_rng(0)
    for epoch in range(epochs):
        if _descend(rows, loss, order, solution, epoch == 0) < _TOLERANCE:
            break
        random.shuffle(order)
    return solution


@compiled
def _descend(rows: Rows, loss: Loss, order: Ints, solution: Solution, is_first: bool) -> float:
    """One pass over the examples. It gives the most that any score was moved by."""
    sparse, dense, duals, prequential = solution
    tags, dimensions = dense.shape
    scores, steps = np.empty(tags, np.float32), np.empty(tags, np.float32)
    largest = 0.0
    for row in order:
        vector = rows.dense[row]
        start, end = np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])
        squares = np.float32(1e-6)
        for at in range(dimensions):
            squares += vector[at] * vector[at]
        for tag in range(tags):
            total = loss.offsets[row, tag] if len(loss.offsets) else np.float32(0)
            for at in range(dimensions):
                total += dense[tag, at] * vector[at]
            scores[tag] = total
        for entry in range(start, end):
            if rows.columns[entry] != UNSEEN:
                column, value = np.uint32(rows.columns[entry]), rows.values[entry]
                squares += value * value
                for tag in range(tags):
                    scores[tag] += sparse[column, tag] * value

        has_moved = False
        for tag in range(tags):
            if is_first:
                prequential[row, tag] = scores[tag]
            said, dual, weight = loss.says[row, tag], duals[row, tag], loss.weights[row]
            if said == GIVEN:
                target, weight = 1.0, weight * loss.balance[tag]
            elif said == REJECTED:
                target = -loss.overshoots[row]
            else:
                target, weight = (
                    loss.slack,
                    weight * min(1, loss.group_limits[tag] / loss.group_sizes[row]),
                )
            best = dual + (weight * (target - scores[tag]) - dual) / (weight * squares + 1)
            steps[tag] = (best if best * said > 0 else 0) - dual
            if steps[tag] != 0:
                has_moved, duals[row, tag] = True, dual + steps[tag]
                largest = max(largest, abs(steps[tag]) * squares)
                step = steps[tag]
                for at in range(dimensions):
                    dense[tag, at] += step * vector[at]
        for entry in range(start, end if has_moved else start):
            if rows.columns[entry] != UNSEEN:
                column, value = np.uint32(rows.columns[entry]), rows.values[entry]
                for tag in range(tags):
                    sparse[column, tag] += steps[tag] * value
    return largest
