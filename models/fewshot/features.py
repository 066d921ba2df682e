"""A message's features, block by block: the same for a lesson and for new mail."""

from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Flags, Floats, Ints
from whytag.models.compiled import compiled, helper
from whytag.models.fewshot.blocks import FIRST_HEADER, HEADER_BLOCKS, NAMES, NGRAMS, SUBJECT, WORDS
from whytag.models.fewshot.blocks.base import Entries, Fact, key_of, put
from whytag.models.fewshot.blocks.names import MOST as MOST_NAMES
from whytag.models.fewshot.blocks.names import put_names
from whytag.models.fewshot.blocks.ngrams import LONGEST_SPELT, put_ngrams
from whytag.models.fewshot.blocks.subject import put_subject
from whytag.models.fewshot.blocks.words import put_words
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.pooling import Directions, biased, pool
from whytag.models.fewshot.terms import Terms
from whytag.models.text.document import Document

NO_HEADERS: Ints = np.zeros((0, 2), np.int64)


class Head(NamedTuple):
    """What a mailbox's lessons change in how features are made."""

    prototypes: Directions
    """Of the rationale head, for words."""
    factors: Floats
    """Its factor for each row of the word table, worked out when that word is first met."""
    names: Ints
    """The sorted keys of highlighted names."""
    name_strengths: Floats
    """How far each was the whole reason: 1 where nothing else was highlighted."""
    used: Flags
    """For each of `BLOCKS`."""


class Features(NamedTuple):
    entries: Entries
    vector: Floats
    """The mean of the word vectors."""
    weights: Floats
    """Of each term in it."""


def facts_of(document: Document) -> list[tuple[int, Fact]]:
    """What the headers say, each with its block's place in `BLOCKS`."""
    return [
        (place, fact)
        for place, block in enumerate(HEADER_BLOCKS, FIRST_HEADER)
        for fact in block.facts(document)
    ]


def header_keys(document: Document) -> Ints:
    """[facts, 2]: each one's block and key."""
    facts = facts_of(document)
    if not facts:
        return NO_HEADERS
    keyed = [(place, fact_key(place, fact.value)) for place, fact in facts]
    return np.array(keyed, np.int64)


def fact_key(place: int, value: str) -> int:
    return key_of(HEADER_BLOCKS[place - FIRST_HEADER].label, value)


@compiled
def find_features(terms: Terms, headers: Ints, head: Head, settings: FeatureSettings) -> Features:
    """`headers` are from `header_keys`."""
    weights = biased(terms.tokens, head.prototypes, settings.word_ceiling, head.factors)
    vector = pool(terms.tokens, weights, settings.quote_limit)

    most = most_entries(terms, headers, head.used)
    keys, values = np.empty(most, np.int64), np.empty(most, np.float32)
    entries = Entries(keys, values, np.empty(most, np.int32), np.empty(most, np.int32))
    size = 0
    if head.used[WORDS]:
        size = _close(entries, WORDS, size, put_words(terms, settings, entries, size))
    if head.used[SUBJECT]:
        size = _close(entries, SUBJECT, size, put_subject(terms, entries, size))
    if head.used[NAMES]:
        end = put_names(terms, head.names, head.name_strengths, entries, size)
        size = _close(entries, NAMES, size, end)
    if head.used[NGRAMS]:
        size = _close(entries, NGRAMS, size, put_ngrams(terms, weights, settings, entries, size))
    for fact in range(len(headers)):
        block, key = headers[fact, 0], headers[fact, 1]
        if head.used[block]:
            size = _close(entries, block, size, put(entries, size, key, 1.0, fact))
    found = Entries(keys[:size], values[:size], entries.blocks[:size], entries.sources[:size])
    return Features(found, vector, weights)


@helper
def most_entries(terms: Terms, headers: Ints, used: Flags) -> int:
    most = len(terms.first_words) + terms.in_subject + MOST_NAMES + len(headers)
    if used[NGRAMS]:
        most += min(len(terms.words.letters), LONGEST_SPELT * len(terms.first_words))
    return most


@helper
def _close(entries: Entries, block: int, start: int, end: int) -> int:
    for at in range(np.uint64(start), np.uint64(end)):
        entries.blocks[at] = block
    return end
