import numpy as np
import pytest

from models.vectors import WordVectors

WORDS = ["invoice", "zyxcorp", "proj-4471", "the", "überfällig", "re-invoicing", "a@example.com"]


@pytest.mark.parametrize("capacity", [1, 3, 100])
def test_a_words_entry_does_not_depend_on_the_cache(vectors, capacity):
    small = WordVectors(vectors._table, "", capacity)
    small.pin(WORDS[:1], vectors.entries(WORDS[:1]))
    for start in [*range(len(WORDS)), 0, 2]:
        words = WORDS[start : start + 3]
        for ours, expected in zip(small.entries(words), vectors.entries(words), strict=True):
            np.testing.assert_array_equal(ours, expected)


def test_plain_words_are_split_as_the_whole_tokenizer_would(vectors):
    table = vectors._table
    for stem in ("zyxcorp", "invoice", "unburned", "x" * 120):
        split = table._tokenizer.encode(stem, add_special_tokens=False)
        assert [*table._split(stem)] == [*zip(split.ids, split.offsets, strict=True)]
