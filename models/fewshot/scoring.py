"""From text to each tag's raw score, in one compiled call for a whole batch."""

from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int32s, Ints
from whytag.models.compiled import compiled, helper
from whytag.models.fewshot.blocks import WORDS
from whytag.models.fewshot.blocks.base import Entries
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.copies import has_template
from whytag.models.fewshot.features import Features, Head, find_features
from whytag.models.fewshot.terms import Lexicon, Terms, find_terms
from whytag.models.fewshot.vocabulary import UNSEEN, Vocabulary, look_up
from whytag.models.fewshot.zones import ZoneRoles, as_they_count, sentence_keys
from whytag.models.held import Held
from whytag.models.text.characters import CodePoints
from whytag.models.text.sentences import split
from whytag.models.text.words import Words, scan_words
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
    """All that one message's reasons are made of."""

    text: CodePoints
    body_start: int
    places: Ints
    headers: Ints
    terms: Terms
    features: Features
    columns: Int32s
    """Of the features' entries."""


@compiled
def score_texts(
    texts: CodePoints, bounds: Ints, headers: Ints, folded: Words, held: Held[Scorer]
) -> tuple[Floats, Floats, Held[Scored] | None]:
    """The raw scores, [messages, tags]; the notes, [messages, NOTES]; the last one's workings.

    Args:
        texts: The messages' texts, end to end.
        bounds: For each in turn, its length, its `body_start` and its number of facts.
        headers: The messages' `header_keys`, end to end.
        folded: No words; or those of a lone message that was `IS_UNFOLDED`.
    """
    scorer = held.value
    raw = np.zeros((len(bounds) // 3, len(scorer.weights.bias)), np.float32)
    notes = np.zeros((len(raw), NOTE_COUNT), np.float32)
    start = first_fact = 0
    last: Held[Scored] | None = None
    for row in range(len(raw)):
        text, body_start = texts[start : start + bounds[3 * row]], bounds[3 * row + 1]
        facts = headers[first_fact : first_fact + bounds[3 * row + 2]]
        start, first_fact = start + len(text), first_fact + len(facts)
        (words, places, lines), is_folded = scan_words(text)
        if len(folded.hashes):
            words = folded
        elif not is_folded:
            notes[row, IS_UNFOLDED] = 1
            continue

        zones = scan_zones(text, body_start, places, words.hashes, lines, scorer.cues)[1]
        sentences = sentence_of_word = scorer.roles.recurring[:0]  # Empty, and costs no new array.
        if len(scorer.roles.recurring):
            sentence_of_word = split(text, body_start, places, words.hashes, scorer.cues)[1]
            sentences = sentence_keys(words.hashes, sentence_of_word)
        zones = as_they_count(scorer.roles, zones, sentences, sentence_of_word)
        terms = find_terms(text, places, words, zones, body_start, scorer.lexicon, scorer.settings)
        features = find_features(terms, facts, scorer.head, scorer.settings)
        columns = np.empty(len(features.entries.keys), np.int32)
        look_up(scorer.vocabulary, features.entries, columns, 0, len(columns))
        _score(scorer.weights, features, columns, raw[row])
        notes[row, TERMS], notes[row, TRUNCATED] = len(terms.first_words), terms.truncated
        notes[row, FAMILIARITY] = _familiarity(features.entries, columns)
        notes[row, IS_COPY] = has_template(words, scorer.templates)
        if row == len(raw) - 1:
            last = Held(Scored(text, body_start, places, facts, terms, features, columns))
    return raw, notes, last


@compiled
def features_of(scored: Held[Scored]) -> tuple[Int32s, Floats, Floats]:
    """The sparse features' columns and values, and the word vector."""
    features = scored.value.features
    return scored.value.columns, features.entries.values, features.vector


@helper
def _familiarity(entries: Entries, columns: Int32s) -> float:
    total = np.float32(0)
    for at in range(len(columns)):
        is_known_word = (entries.blocks[at] == WORDS) & (columns[at] != UNSEEN)
        total += is_known_word * entries.values[at] * entries.values[at]
    return float(total)


@helper
def _score(weights: Weights, features: Features, columns: Int32s, raw: Floats) -> None:
    dense, sparse, vector = weights.vectors, weights.sparse, features.vector
    for tag in range(len(raw)):
        total = np.float32(0)
        for at in range(len(vector)):
            total += dense[tag, at] * vector[at]
        raw[tag] = weights.bias[tag] + total
    for at in range(len(columns)):
        if columns[at] != UNSEEN:
            column, value = np.uint32(columns[at]), features.entries.values[at]
            for tag in range(len(raw)):
                raw[tag] += sparse[column, tag] * value
