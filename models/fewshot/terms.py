"""A message's distinct words, which every block of its text is made of."""

from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int8s, Int32s, Ints
from whytag.models.compiled import compiled, helper, inlined, inner, monomorphic
from whytag.models.embeddings.word_vectors import (
    FILLER,
    IDENTIFIER,
    NUMBER,
    STAND_INS,
    UNKNOWN,
    WordVectors,
    first_slot,
    row_of_word,
)
from whytag.models.fewshot.config import Config, FeatureSettings
from whytag.models.fewshot.pooling import Tokens, plain_mean, quantised
from whytag.models.prefetch import prefetch
from whytag.models.text.characters import BLANK, CodePoints
from whytag.models.text.document import Document
from whytag.models.text.stop_words import EMPTY_WORDS, PARTICLES
from whytag.models.text.words import Words
from whytag.models.text.zones import OWN, QUOTED, subject_end

_COMMON_WORDS = 5000
_PAGE = 4096
_COLON, _SLASH = map(ord, ":/")
_LINK_ENDS = tuple(map(ord, '<>"'))
_UNREAD = -1
_RECENT_BITS, _ROW_BITS = 15, 23
_LOG_COUNTS = 1 + np.log(np.arange(256).clip(min=1), dtype=np.float32)


class Terms(NamedTuple):
    """The subject's come first, then the rest of the sender's own, and then the quoted ones."""

    tokens: Tokens
    frequencies: Floats
    """Each term's value as a feature of its own, before the mailbox's rarity."""
    words: Words
    """All of the message's."""
    first_words: Int32s
    """Where each term first stands among `words`."""
    term_of_word: Int32s
    """-1 for a word that was left out."""
    in_subject: int
    truncated: bool


class Lexicon(NamedTuple):
    """What is known of a word before any lesson."""

    index: Ints  # type: ignore[assignment]
    """For `row_of_word`."""
    table: Int8s
    weights: Floats
    """For each row: the rarer in the language, the more."""
    feature_weights: Floats
    recent: Ints
    """Words that were looked up lately, each as its key with its row in the low bits."""


class WordEmbedder:
    def __init__(self, vectors: WordVectors, settings: FeatureSettings, whitening: Floats) -> None:
        """A saved model brings its `whitening`, whose axes may have other signs elsewhere."""
        self.vectors, self.settings, self.whitening = vectors, settings, whitening
        self.fingerprint = f"{vectors.fingerprint}-whitened"
        self.dimensions: int = whitening.shape[1]
        rows = np.arange(len(vectors.table))
        weights = np.asarray(rows / (rows + settings.half_weight_rank), np.float32)
        weights[[NUMBER, *vectors.rows([*EMPTY_WORDS])]] = settings.stop_word_weight
        weights[vectors.rows([*PARTICLES])] = 0
        weights[[IDENTIFIER, UNKNOWN, FILLER]] = 1, 1, 0
        pages = (vectors.at(rows[start : start + _PAGE]) for start in rows[::_PAGE])
        table = np.concatenate([quantised(page @ whitening) for page in pages])
        self.lexicon = Lexicon(
            vectors.index,
            table,
            weights,
            weights ** np.float32(settings.rarity_power),
            np.zeros(2**_RECENT_BITS, np.int64),
        )

    def terms(self, document: Document, zones: Int8s) -> Terms:
        """`zones` has each word's, as it counts: boilerplate is left out."""
        return _find_terms(
            document.code_points,
            document.word_spans,
            document.packed_words,
            zones.copy(),
            document.body_start,
            self.lexicon,
            self.settings,
        )

    def mean(self, document: Document) -> Floats:
        """A unit vector of the text that needs no lessons."""
        tokens = self.terms(document, document.word_zones).tokens
        return plain_mean(tokens._replace(unknown=0.0), self.settings.quote_limit)


def whitening_of(vectors: WordVectors, config: Config) -> Floats:
    """Playing down the directions in which all words vary brings out topics."""
    rows = np.arange(len(vectors.table))
    common = vectors.at(rows[len(STAND_INS) :][:_COMMON_WORDS])
    spread, axes = np.linalg.eigh(common.T @ common * (vectors.dimensions / len(common)))
    whitening = (axes * (spread + 1) ** -config.whitening)[:, -config.dimensions :]
    return np.ascontiguousarray(whitening, np.float32)


@compiled
def find_terms(
    text: CodePoints,
    places: Ints,
    words: Words,
    zones: Int8s,
    body_start: int,
    lexicon: Lexicon,
    settings: FeatureSettings,
) -> Terms:
    """
    Args:
        places: [words, 2]: each word's start and end in `text`.
        zones: [words]. It overwrites those of a link's words.
    """
    body = subject_end(text, body_start)
    _shorten_links(text, places, zones)
    term_of_word, first_words, counts, own, truncated = _distinct(
        words.hashes, zones, settings.max_words
    )
    rows = np.empty(len(counts), np.int64)
    weights, frequencies = np.empty(len(counts), np.float32), np.empty(len(counts), np.float32)
    for term in range(len(rows)):
        key = words.hashes[np.uint32(first_words[term])]
        prefetch(lexicon.recent, _recent_slot(key))
        prefetch(lexicon.index, first_slot(lexicon.index, key) * lexicon.index.shape[1])
    for term in range(len(rows)):
        rows[term] = _row(lexicon, words, np.uint32(first_words[term]))
        prefetch(lexicon.weights, rows[term])
        prefetch(lexicon.feature_weights, rows[term])
    in_subject, unknown = 0, 0.0
    saturation, ceiling = np.float32(settings.saturation), np.float32(settings.saturation + 1)
    for term in range(len(rows)):
        row, count = np.uint64(rows[term]), np.float32(counts[term])
        weights[term] = lexicon.weights[row] * count * ceiling / (count + saturation)
        log_count = _LOG_COUNTS[np.uint32(min(counts[term], len(_LOG_COUNTS) - 1))]
        frequencies[term] = lexicon.feature_weights[row] * log_count
        if places[np.uint32(first_words[term]), 0] < body:
            weights[term] *= settings.subject_weight
            frequencies[term] *= settings.subject_weight
            in_subject += term == in_subject and term < own
        if row == UNKNOWN and term < own:
            unknown += weights[term] ** 2
    tokens = Tokens(lexicon.table, rows, weights, own, unknown)
    return Terms(tokens, frequencies, words, first_words, term_of_word, in_subject, truncated)


_find_terms = monomorphic(find_terms)


@inlined
def _recent_slot(key: int) -> np.uint64:
    return np.uint64(key) >> np.uint64(64 - _RECENT_BITS)


@inlined
def _row(lexicon: Lexicon, words: Words, word: np.uint32) -> int:
    """The table's own index is too large to stay in the processor's cache."""
    key = words.hashes[word]
    slot = _recent_slot(key)
    entry = lexicon.recent[slot]
    if entry and entry >> _ROW_BITS == key << _RECENT_BITS >> _ROW_BITS:
        return int(entry & (1 << _ROW_BITS) - 1)
    row = row_of_word(lexicon.index, words.letters, words.spans[word, 0], words.spans[word, 1], key)
    if row >> _ROW_BITS == 0:
        lexicon.recent[slot] = key << _RECENT_BITS >> _ROW_BITS << _ROW_BITS | row
    return row


@helper
def _shorten_links(text: CodePoints, places: Ints, zones: Int8s) -> None:
    """A link is one word, its host. The scheme, the path and the query are left unread."""
    word = 0
    while word + 1 < len(places):
        end = places[np.uint64(word), 1]
        has_scheme = places[np.uint64(word + 1), 0] == end + 3 and text[end] == _COLON
        if not (has_scheme and text[end + 1] == _SLASH and text[end + 2] == _SLASH):
            word += 1
            continue
        while end < len(text) and BLANK < text[end] < 0x80 and text[end] not in _LINK_ENDS:
            end += 1
        zones[word] = _UNREAD
        word += 2
        while word < len(places) and places[word, 0] < end:
            zones[word] = _UNREAD
            word += 1


@inner
def _distinct(keys: Ints, zones: Int8s, max_words: int) -> tuple[Int32s, Int32s, Int32s, int, bool]:
    """Each word's term; each term's first word and count; the own terms; whether it stopped."""
    most, size = min(len(keys), max_words), 16
    while size < 4 * most:
        size *= 2
    slots = np.full(size, -1, np.int32)
    term_of_word = np.full(len(keys), -1, np.int32)
    first_words, counts = np.empty(most, np.int32), np.zeros(most, np.int32)
    terms = own = met = 0
    for zone in (OWN, QUOTED):
        own = terms
        for word in range(len(keys)):
            if zones[word] != zone:
                continue
            met += 1
            if met > max_words:
                break
            slot = np.uint64(keys[word] >> 40) & np.uint64(size - 1)
            while slots[slot] >= 0 and keys[np.uint32(first_words[slots[slot]])] != keys[word]:
                slot = (slot + np.uint64(1)) & np.uint64(size - 1)
            if slots[slot] < 0:
                slots[slot], first_words[terms] = terms, word
                terms += 1
            term = slots[slot]
            term_of_word[word] = term
            counts[np.uint32(term)] += term >= own  # A quote does not repeat the sender's word.
    return term_of_word, first_words[:terms], counts[:terms], own, met > max_words
