"""Runs of four characters, which find a word again in a compound or a misspelling."""

import numpy as np

from whytag.models.arrays import Floats
from whytag.models.compiled import helper, inner
from whytag.models.embeddings.word_vectors import UNKNOWN
from whytag.models.fewshot.blocks.base import Block, Entries, put
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.pooling import limit_quotes, norm
from whytag.models.fewshot.terms import Terms
from whytag.models.text.words import Bytes

LONGEST_SPELT = 64
"""In bytes. A longer word is a blob, and has one n-gram: itself."""
_EDGE = np.uint64(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class NgramsBlock(Block):
    name = "ngrams"


@helper
def key_of_bucket(bucket: int) -> int:
    return (bucket + 1) * 0x2545F4914F6CDD1D


@inner
def put_ngrams(
    terms: Terms, pooled: Floats, settings: FeatureSettings, entries: Entries, at: int
) -> int:
    """By the hashing trick with signs (Weinberger et al., 2009).

    `pooled` are the terms' weights under the rationale head. They count only by half here, since
    a word may have no vector.
    """
    weights = np.empty_like(pooled)
    for term in range(len(weights)):
        weights[term] = np.sqrt(terms.tokens.weights[term] * pooled[term])
    limit_quotes(weights, terms.tokens.own, settings.quote_limit)
    length = norm(weights, 0, len(weights)) + 1e-12
    for term, word in enumerate(terms.first_words):
        first, start, end = at, terms.words.spans[word, 0], terms.words.spans[word, 1]
        if terms.tokens.rows[term] >= UNKNOWN and end - start <= LONGEST_SPELT:
            at = _put_hashes(terms.words.letters, start, end, entries, at)
        if at == first:
            at = put(entries, at, (terms.words.hashes[word] >> 32) & 0xFFFFFFFF, 0.0, term)
        value = weights[term] / length / np.sqrt(at - first)
        for each in range(first, at):
            hashed = entries.keys[each]
            sign = 1 - ((hashed >> 14) & 2)
            bucket = hashed >> (32 - settings.ngram_bits)
            put(entries, each, key_of_bucket(bucket), sign * value, term)
    return at


@helper
def _put_hashes(letters: Bytes, start: int, end: int, entries: Entries, at: int) -> int:
    """32 bits for each run of four characters, with the word's two edges among them."""
    run, character, count = _EDGE, np.uint64(0), 1
    for byte in range(start, end + 1):
        character = character * np.uint64(61) + (np.uint64(letters[byte]) if byte < end else _EDGE)
        if byte >= end - 1 or (letters[byte + 1] & 0xC0) != 0x80:
            run, character, count = run << np.uint64(16) ^ character, np.uint64(0), count + 1
            if count >= 4:
                entries.keys[at] = (run * _MIX) >> np.uint64(32)
                at += 1
    return at
