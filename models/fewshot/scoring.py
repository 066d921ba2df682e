"""From text to each tag's raw score, in one compiled call for a whole batch."""

from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int32s, Ints
from whytag.models.compiled import compiled
from whytag.models.fewshot.blocks import WORDS
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.copies import has_template
from whytag.models.fewshot.features import Head, find_features
from whytag.models.fewshot.pooling import vectorised
from whytag.models.fewshot.terms import Lexicon, find_terms
from whytag.models.fewshot.vocabulary import UNSEEN, Vocabulary, look_up
from whytag.models.fewshot.zones import ZoneRoles, as_they_count, sentence_keys
from whytag.models.held import Held
from whytag.models.text.characters import CodePoints
from whytag.models.text.sentences import split
from whytag.models.text.words import Scan, scan_words
from whytag.models.text.zones import scan_zones

TERMS, FAMILIARITY, TRUNCATED, IS_COPY, IS_UNFOLDED = NOTES = range(5)
"""What is noted of each message besides its scores. The last three are 0 or 1.

`FAMILIARITY` is the share of the words' block that some lesson has. An `IS_UNFOLDED` message has
letters that only Python can fold, and has no scores yet.
"""
NOTE_COUNT = len(NOTES)


class Weights(NamedTuple):
    sparse: Floats
    """[the vocabulary's columns, tags]"""
    vectors: Floats
    """[tags, dimensions]"""
    bias: Floats
    """[tags]: what being new is worth, where lessons have dates."""


class Scorer(NamedTuple):
    """All that the compiled loops need of a model."""

    settings: FeatureSettings
    lexicon: Lexicon
    roles: ZoneRoles
    head: Head
    vocabulary: Vocabulary
    weights: Weights
    templates: Ints
    """Those of the lessons, sorted."""
    cues: Ints
    """The `lexicon` of zones and sentences."""


class Scored(NamedTuple):
    """One message's scores, and all that its reasons are made of."""

    raw: Floats
    notes: Floats
    vector: Floats
    term_of_word: Int32s
    rows: Ints
    """Of each term, in the word table."""
    weights: Floats
    """Of each term, in `vector`."""
    columns: Int32s
    """Of each of the features' `Entries`, whose other fields follow."""
    values: Floats
    blocks: Int32s
    sources: Int32s


@compiled
def score_texts(
    texts: CodePoints, bounds: Ints, headers: Ints, scorer: Held[Scorer]
) -> tuple[Floats, Floats, int]:
    """The raw scores, [messages, tags]; the notes, [messages, NOTES]; how many are unfolded.

    Args:
        texts: The messages' texts, end to end.
        bounds: For each in turn, its length, its `body_start` and its number of facts.
        headers: The messages' `header_keys`, end to end.
    """
    raw = np.zeros((len(bounds) // 3, len(scorer.value.weights.bias)), np.float32)
    notes = np.zeros((len(raw), NOTE_COUNT), np.float32)
    start = first_fact = unfolded = 0
    for row in range(len(raw)):
        text = texts[start : start + bounds[3 * row]]
        facts = headers[first_fact : first_fact + bounds[3 * row + 2]]
        start, first_fact = start + len(text), first_fact + len(facts)
        scan, is_folded = scan_words(text)
        if not is_folded:
            notes[row, IS_UNFOLDED] = 1
            unfolded += 1
            continue
        scored = score_words(text, bounds[3 * row + 1], scan, facts, scorer)
        for tag in range(raw.shape[1]):
            raw[row, tag] = scored.raw[tag]
        for note in range(NOTE_COUNT):
            notes[row, note] = scored.notes[note]
    return raw, notes, unfolded


@compiled
def score_words(
    text: CodePoints, body_start: int, scan: Scan, headers: Ints, held: Held[Scorer]
) -> Scored:
    """For one message whose words are known."""
    (words, places, lines), scorer = scan, held.value
    zones = scan_zones(text, body_start, places, words.hashes, lines, scorer.cues)[1]
    sentences = sentence_of_word = scorer.roles.recurring[:0]
    if len(scorer.roles.recurring):
        sentence_of_word = split(text, body_start, places, words.hashes, scorer.cues)[1]
        sentences = sentence_keys(words.hashes, sentence_of_word)
    zones = as_they_count(scorer.roles, zones, sentences, sentence_of_word)
    terms = find_terms(text, places, words, zones, body_start, scorer.lexicon, scorer.settings)
    entries, vector, weights = find_features(terms, headers, scorer.head, scorer.settings)
    _, values, blocks, sources = entries
    columns = np.empty(len(values), np.int32)
    look_up(scorer.vocabulary, entries, columns, 0, len(columns))
    familiarity = np.float32(0)
    for at in range(len(columns)):
        familiarity += ((blocks[at] == WORDS) & (columns[at] != UNSEEN)) * values[at] * values[at]
    notes = np.zeros(NOTE_COUNT, np.float32)
    notes[TERMS], notes[FAMILIARITY], notes[TRUNCATED] = len(weights), familiarity, terms.truncated
    notes[IS_COPY] = has_template(words, scorer.templates)
    raw = _products(scorer.weights, vector, columns, values)
    rows, term_of_word = terms.tokens.rows, terms.term_of_word
    return Scored(raw, notes, vector, term_of_word, rows, weights, columns, values, blocks, sources)


@vectorised
def _products(weights: Weights, vector: Floats, columns: Int32s, values: Floats) -> Floats:
    dense, sparse = weights.vectors, weights.sparse
    raw = weights.bias.copy()
    for tag in range(len(raw)):
        total = np.float32(0)
        for at in range(len(vector)):
            total += dense[tag, at] * vector[at]
        raw[tag] += total
    for at in range(len(columns)):
        if columns[at] != UNSEEN:
            column, value = np.uint32(columns[at]), values[at]
            for tag in range(len(raw)):
                raw[tag] += sparse[column, tag] * value
    return raw
