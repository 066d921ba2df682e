"""A tag's raw score, taken apart into what each word and each fact of the headers added."""

import numpy as np

from whytag.models.arrays import Floats, Ints
from whytag.models.compiled import compiled, helper
from whytag.models.fewshot.blocks import FIRST_HEADER
from whytag.models.fewshot.pooling import dot, unit_length
from whytag.models.fewshot.reasons import attention
from whytag.models.fewshot.scoring import Scored, Scorer
from whytag.models.fewshot.vocabulary import UNSEEN
from whytag.models.held import Held
from whytag.models.text.sentences import split

NO_TAG = -1
LIKENESS, WEIGHT, ADDED = SIGNALS = range(3)
"""A word's likeness to the tag's reasons, its weight, and what it added to the tag's score."""
_SIGNAL_COUNT = len(SIGNALS)


@compiled
def contributions(
    held_scored: Held[Scored], held_scorer: Held[Scorer], tag: int
) -> tuple[Ints, Ints, Floats, Floats, Floats, float]:
    """The fields of `explanation.Contributions`, as a plain tuple, which Python gets sooner.

    The signals are [SIGNALS, words]. A word that was not read has zeros.
    """
    scored, scorer = held_scored.value, held_scorer.value
    terms, weights = scored.terms, scored.features.weights
    sentences, sentence_of_word = split(
        scored.text, scored.body_start, scored.places, terms.words.hashes, scorer.cues
    )
    shares = attention(weights, terms.term_of_word, sentence_of_word, len(sentences))
    by_term = np.zeros((len(weights), _SIGNAL_COUNT), np.float32)
    by_fact = np.zeros(len(scored.headers), np.float32)
    if tag != NO_TAG:
        _by_source(scored, scorer, tag, by_term, by_fact)
    by_word = np.zeros((_SIGNAL_COUNT, len(scored.places)), np.float32)
    for word in range(len(scored.places)):
        term = terms.term_of_word[word]
        for signal in range(_SIGNAL_COUNT if term >= 0 else 0):
            by_word[signal, word] = by_term[np.uint32(term), signal]
    by_text = 0.0
    for term in range(len(by_term)):
        by_text += by_term[term, ADDED]
    return scored.places, sentences, shares, by_word, by_fact, by_text


@helper
def _by_source(scored: Scored, scorer: Scorer, tag: int, by_term: Floats, by_fact: Floats) -> None:
    tokens, (entries, _, weights) = scored.terms.tokens, scored.features
    vector, prototypes = scorer.weights.vectors[tag], scorer.head.prototypes
    length = np.float32(unit_length(len(vector)))
    for term in range(len(weights)):
        row, total = np.uint64(tokens.rows[term]), np.float32(0)
        for at in range(len(vector)):
            total += np.float32(tokens.table[row, at]) * vector[at]
        by_term[term, LIKENESS] = prototypes.step * dot(tokens.table, row, prototypes.values, tag)
        by_term[term, WEIGHT], by_term[term, ADDED] = weights[term], total * weights[term] / length
    for at in range(len(scored.columns)):
        if scored.columns[at] != UNSEEN:
            amount = scorer.weights.sparse[scored.columns[at], tag] * entries.values[at]
            if entries.blocks[at] < FIRST_HEADER:
                by_term[entries.sources[at], ADDED] += amount
            else:
                by_fact[entries.sources[at]] += amount
