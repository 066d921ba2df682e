"""From the examples' sparse features to a vocabulary, and to rows of a matrix."""

from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Flags, Floats, Int32s, Ints
from whytag.models.compiled import compiled
from whytag.models.fewshot.blocks.base import Entries
from whytag.models.fewshot.config import Config
from whytag.models.fewshot.vocabulary import UNSEEN, Vocabulary, empty_slots, look_up, slot_of

_MOST_WEIGHTS = 2**24
"""With very many tags, the features that fewest examples have are left out to stay below this."""


class SparseRows(NamedTuple):
    vocabulary: Vocabulary
    column_blocks: Int32s
    starts: Ints
    columns: Int32s
    values: Floats
    blocks: Int32s


def sparse_rows(
    entries: Entries, starts: Ints, is_lesson: Flags, tags: int, config: Config
) -> SparseRows:
    """Rarity is counted among the examples that are whole lessons."""
    keys, blocks, in_lessons, in_any = _count(
        entries, starts, is_lesson, empty_slots(starts.item(-1))
    )
    kept = np.arange(len(keys))
    if len(keys) * tags > _MOST_WEIGHTS:
        kept = np.argsort(-in_any, kind="stable")[: _MOST_WEIGHTS // tags]
    lessons = int(is_lesson.sum())
    rarities = np.log((lessons + 1) / (in_lessons[kept] + 0.5), dtype=np.float32)
    floor = config.rarity_floor
    unseen = float(np.log((lessons + 1) / 0.5)) + floor
    vocabulary = Vocabulary.of(keys[kept], rarities + np.float32(floor), unseen)
    columns = _look_up_all(vocabulary, entries, starts)
    return SparseRows(vocabulary, blocks[kept], starts, columns, entries.values, entries.blocks)


@compiled
def _count(
    entries: Entries, starts: Ints, is_lesson: Flags, slots: Int32s
) -> tuple[Ints, Int32s, Int32s, Int32s]:
    """The distinct keys; each one's block; how many lessons have it, and how many examples."""
    most = len(entries.keys)
    keys, blocks = np.empty(most, np.int64), np.empty(most, np.int32)
    in_lessons, in_any = np.zeros(most, np.int32), np.zeros(most, np.int32)
    last_example, size = np.empty(most, np.int32), 0
    for example in range(len(is_lesson)):
        for at in range(starts[example], starts[example + 1]):
            slot = slot_of(slots, keys, entries.keys[at])
            if slots[slot] == UNSEEN:
                slots[slot], last_example[size] = size, -1
                keys[size], blocks[size] = entries.keys[at], entries.blocks[at]
                size += 1
            column = slots[slot]
            if last_example[column] != example:
                last_example[column] = example
                in_lessons[column] += is_lesson[example]
                in_any[column] += 1
    return keys[:size], blocks[:size], in_lessons[:size], in_any[:size]


@compiled
def _look_up_all(vocabulary: Vocabulary, entries: Entries, starts: Ints) -> Int32s:
    columns = np.empty(len(entries.keys), np.int32)
    for example in range(len(starts) - 1):
        look_up(vocabulary, entries, columns, starts[example], starts[example + 1])
    return columns
