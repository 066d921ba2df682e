"""What spoke for a tag: words, headers and lessons. All come from the score's own terms."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int32s, relative, unit
from whytag.models.compiled import monomorphic
from whytag.models.fewshot import reasons
from whytag.models.fewshot.blocks import FIRST_HEADER
from whytag.models.fewshot.blocks.base import Fact
from whytag.models.fewshot.copies import Taught
from whytag.models.fewshot.features import facts_of
from whytag.models.fewshot.phrases import Encoded
from whytag.models.fewshot.pooling import dot, unit_length, vectorised
from whytag.models.fewshot.scoring import Scored, Scorer
from whytag.models.fewshot.tier import Pooled, Tier
from whytag.models.fewshot.vocabulary import UNSEEN
from whytag.models.held import Held
from whytag.models.protocol import Cue, CueKind, TagId
from whytag.models.text.document import Document

_PRECEDENTS = 3
_LEAST_CUE_SHARE = 0.1
_LEAST_TEXT_SHARE = 0.25
"""Where the text brought less of a tag's score, none of its words is named as evidence."""


class InContext(NamedTuple):
    """What the encoder made of a message."""

    encoded: Encoded
    phrase_of_word: Int32s
    """Among the phrases that count; -1 for a word in none."""


class Verdict(NamedTuple):
    """One tier's work on a message."""

    tier: Tier
    scored: Scored
    pooled: Pooled | None


class Contributions(NamedTuple):
    """What each part of a message added to one tag's raw score."""

    terms: Floats
    phrases: Floats | None
    facts: Floats
    signals: Floats
    """[3, words]: each one's likeness to the tag's reasons, its weight, and what it added."""


class Explanation:
    def __init__(
        self, document: Document, verdicts: Sequence[Verdict], context: InContext | None
    ) -> None:
        self._document, self._verdicts, self._context = document, verdicts, context
        has_headers = any(verdict.tier.has_headers for verdict in verdicts)
        self._facts = facts_of(document) if has_headers else []
        self._contributions: dict[TagId, tuple[Verdict, Contributions]] = {}

    def attention(self, tag: TagId | None) -> Floats:
        """Each sentence's share of the rationale head's weights."""
        _, scored, pooled = self._verdicts[0] if tag is None else self._deciding(tag)[0]
        weights, token_of_word = scored.weights, scored.term_of_word
        if pooled and self._context and len(pooled.weights):
            weights, token_of_word = pooled.weights, self._context.phrase_of_word
        document = self._document
        sentences = len(document.sentences)
        return reasons.attention(weights, token_of_word, document.sentence_of_word, sentences)

    def signals(self, tag: TagId) -> Floats:
        """[signals, words]: what tells whether the owner would highlight each word.

        To those of `Contributions`, the encoder adds its likeness in its context to any tag's
        reasons, and what it added there.
        """
        (tier, scored, _), added = self._deciding(tag)
        if self._context is None or tier.phrases is None:
            return added.signals
        encoded = self._context.encoded
        vectors = unit(encoded.vectors)
        in_context = np.zeros((2, len(scored.term_of_word)), np.float32)
        if len(vectors):
            nearest = (vectors @ tier.phrases.prototypes.vectors().T).max(axis=1)
            read = np.stack([nearest, vectors @ tier.phrases.weights[tier.column[tag]]])
            in_context[:] = read.mean(axis=1, keepdims=True)
            in_context[:, encoded.indexes] = read
        return np.vstack([added.signals, in_context])

    def support(self, tag: TagId) -> Floats:
        """The words that raised the tag's score most, and more so in phrases that did."""
        (_, scored, _), added = self._deciding(tag)
        support = reasons.support(added.terms, scored.term_of_word)
        if len(added.facts):
            by_text, by_facts = _totals(added)
            if by_text < _LEAST_TEXT_SHARE * (by_text + by_facts):
                return np.zeros_like(support)
        if added.phrases is None or self._context is None:
            return support
        by_phrase = reasons.support(added.phrases, self._context.phrase_of_word)
        return relative(by_phrase * support + (by_phrase + support) * np.float32(0.5))

    def cues(self, tag: TagId) -> list[Cue]:
        if not self._facts:
            return []
        added = self._deciding(tag)[1]
        sender = self._document.sender
        by_fact: Counter[Fact] = Counter()
        for (_, fact), amount in zip(self._facts, added.facts.tolist(), strict=False):
            is_senders = fact.kind == "sender" and sender is not None
            by_fact[Fact("sender", sender) if is_senders else fact] += amount  # type: ignore[arg-type]
        total = sum(_totals(added)) + 1e-9
        of_kind: Counter[CueKind] = Counter()
        for fact, amount in by_fact.items():
            of_kind[fact.kind] += max(amount, 0)
        cues, kinds_met = [], set()
        for fact, amount in by_fact.most_common():
            # Many recipients may bring a tag together, so the strongest of a kind stands for it.
            stands_for = amount if fact.kind in kinds_met else of_kind[fact.kind]
            kinds_met.add(fact.kind)
            if stands_for >= _LEAST_CUE_SHARE * total:
                cues.append(Cue(fact.kind, fact.value, amount / total))
        return cues

    def precedents(self, tag: TagId, gone: Collection[Taught]) -> list[tuple[Taught, float]]:
        """The lessons that added most to a tag's score, and each one's share of what all did."""
        added: dict[Taught, float] = {}
        for tier, scored, pooled in self._verdicts:
            if tag in tier.column:
                for lesson, amount in tier.precedents(scored, pooled, tier.column[tag]):
                    added[lesson] = added.get(lesson, 0.0) + amount
        kept = [lesson for lesson, amount in added.items() if amount > 0 and lesson not in gone]
        total = sum(added[lesson] for lesson in kept)
        best = sorted(kept, key=added.__getitem__, reverse=True)[:_PRECEDENTS]
        return [(lesson, added[lesson] / total) for lesson in best]

    def _deciding(self, tag: TagId) -> tuple[Verdict, Contributions]:
        """The tier that adds most to the tag's score, and its parts."""
        if tag not in self._contributions:
            verdict = self._verdicts[0]
            if len(self._verdicts) > 1:
                knowing = [each for each in self._verdicts if tag in each.tier.column]
                verdict = max(knowing, key=lambda each: each.scored.raw[each.tier.column[tag]])
            self._contributions[tag] = verdict, _contributions(verdict, tag, len(self._facts))
        return self._contributions[tag]


def _contributions(verdict: Verdict, tag: TagId, facts: int) -> Contributions:
    tier, scored, pooled = verdict
    column = tier.column[tag]
    by_term, by_fact, signals = _sources_of(scored, tier.held, column, facts)
    if pooled is None or tier.phrases is None:
        return Contributions(by_term, None, by_fact, signals)
    table, rows = pooled.tokens.table, pooled.tokens.rows
    by_phrase = table[rows] @ tier.phrases.weights[column] * pooled.weights
    by_phrase /= np.float32(unit_length(table.shape[1]))
    return Contributions(by_term, by_phrase, by_fact, signals)


def _totals(added: Contributions) -> tuple[float, float]:
    """What the text added on balance, and what the headers that spoke for the tag did."""
    by_text = added.terms.sum() + (0 if added.phrases is None else added.phrases.sum())
    return max(float(by_text), 0.0), float(added.facts.clip(min=0).sum())


@vectorised
def _by_source(
    scored: Scored, held: Held[Scorer], tag: int, facts: int
) -> tuple[Floats, Floats, Floats]:
    """What each term, and each fact of the headers, adds to a tag's score; and the signals."""
    scorer = held.value
    table, prototypes = scorer.lexicon.table, scorer.head.prototypes
    vector, sparse = scorer.weights.vectors[tag], scorer.weights.sparse
    by_term, by_fact = np.empty(len(scored.rows), np.float32), np.zeros(facts, np.float32)
    likeness, length = np.empty(len(by_term), np.float32), unit_length(len(vector))
    for term in range(len(by_term)):
        row, total = np.uint64(scored.rows[term]), np.float32(0)
        for at in range(len(vector)):
            total += np.float32(table[row, at]) * vector[at]
        by_term[term] = total * scored.weights[term] / length
        likeness[term] = prototypes.step * dot(table, row, prototypes.values, tag)
    for at in range(len(scored.columns)):
        if scored.columns[at] != UNSEEN:
            amount, source = sparse[scored.columns[at], tag] * scored.values[at], scored.sources[at]
            if scored.blocks[at] < FIRST_HEADER:
                by_term[source] += amount
            elif source < facts:
                by_fact[source] += amount
    signals = np.zeros((3, len(scored.term_of_word)), np.float32)
    for word in range(len(scored.term_of_word)):
        term = scored.term_of_word[word]
        if term >= 0:
            signals[0, word], signals[1, word] = likeness[term], scored.weights[term]
            signals[2, word] = by_term[term]
    return by_term, by_fact, signals


_sources_of = monomorphic(_by_source)
