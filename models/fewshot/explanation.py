"""What spoke for a tag: words, headers and lessons. All come from the score's own terms."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int32s, Ints, relative, unit
from whytag.models.compiled import monomorphic
from whytag.models.fewshot.blocks.base import Fact
from whytag.models.fewshot.contributions import ADDED, NO_TAG, contributions
from whytag.models.fewshot.copies import Taught
from whytag.models.fewshot.features import facts_of
from whytag.models.fewshot.phrases import Encoded
from whytag.models.fewshot.pooling import unit_length
from whytag.models.fewshot.reasons import Highlighter, attention
from whytag.models.fewshot.scoring import Scored
from whytag.models.fewshot.tier import Pooled, Tier
from whytag.models.held import Held
from whytag.models.protocol import Cue, CueKind, Reasons, TagId
from whytag.models.text.document import Document

_contributions = monomorphic(contributions)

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
    raw: Floats
    """[1, tags], without the phrases'."""
    scored: Held[Scored]
    pooled: Pooled | None


class Contributions(NamedTuple):
    """What each part of a message added to one tag's raw score, in the tier that adds most."""

    verdict: Verdict
    words: Ints
    sentences: Ints
    attention: Floats
    """By the words alone."""
    signals: Floats
    facts: Floats
    text: float
    """What all the words added."""


class Explanation:
    def __init__(
        self, document: Document, verdicts: Sequence[Verdict], context: InContext | None
    ) -> None:
        self._document, self._verdicts, self._context = document, verdicts, context
        self._contributions: dict[TagId | None, Contributions] = {}

    def reasons(self, tags: Sequence[TagId], scores: Floats, highlighter: Highlighter) -> Reasons:
        """The attention and the rationale are those of the best tag."""
        if tags:
            best = int(scores.argmax())
            added = self._added(tags[best])
            rationale = highlighter.probabilities(self.signals(tags[best]), scores.item(best))
        else:
            added = self._added(None)
            rationale = np.zeros(len(added.words), np.float32)
        return Reasons(
            added.words,
            added.sentences,
            self._attention(added),
            rationale,
            lambda column: self.support(tags[column]),
            lambda column: self.cues(tags[column]),
        )

    def signals(self, tag: TagId) -> Floats:
        """[signals, words]: what tells whether the owner would highlight each word.

        They are the `SIGNALS`. Where the encoder has read the word in its context, its likeness
        there to any tag's reasons follows, and what it added there.
        """
        added = self._added(tag)
        tier = added.verdict.tier
        if self._context is None or tier.phrases is None:
            return added.signals
        encoded = self._context.encoded
        vectors = unit(encoded.vectors)
        in_context = np.zeros((2, len(added.words)), np.float32)
        if len(vectors):
            nearest = (vectors @ tier.phrases.prototypes.vectors().T).max(axis=1)
            read = np.stack([nearest, vectors @ tier.phrases.weights[tier.column[tag]]])
            in_context[:] = read.mean(axis=1, keepdims=True)
            in_context[:, encoded.indexes] = read
        return np.vstack([added.signals, in_context])

    def support(self, tag: TagId) -> Floats:
        """The words that raised the tag's score most, and more so in phrases that did."""
        added = self._added(tag)
        support = relative(added.signals[ADDED])
        by_phrase = _by_phrase(added.verdict, tag)
        if len(added.facts):
            by_text, by_facts = _totals(added, by_phrase)
            if by_text < _LEAST_TEXT_SHARE * (by_text + by_facts):
                return np.zeros_like(support)
        if by_phrase is None or self._context is None:
            return support
        # A word in no phrase has the place -1, and so gets the 0 at the end.
        in_phrase = np.append(relative(by_phrase), np.float32(0))[self._context.phrase_of_word]
        return relative(in_phrase * support + (in_phrase + support) * np.float32(0.5))

    def cues(self, tag: TagId) -> list[Cue]:
        added = self._added(tag)
        if not len(added.facts):
            return []
        facts, sender = facts_of(self._document), self._document.sender
        by_fact: Counter[Fact] = Counter()
        for (_, fact), amount in zip(facts, added.facts.tolist(), strict=True):
            is_senders = fact.kind == "sender" and sender is not None
            by_fact[Fact("sender", sender) if is_senders else fact] += amount  # type: ignore[arg-type]
        total = sum(_totals(added, _by_phrase(added.verdict, tag))) + 1e-9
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
        for tier, _, scored, pooled in self._verdicts:
            if tag in tier.column:
                for lesson, amount in tier.precedents(scored, pooled, tier.column[tag]):
                    added[lesson] = added.get(lesson, 0.0) + amount
        kept = [lesson for lesson, amount in added.items() if amount > 0 and lesson not in gone]
        total = sum(added[lesson] for lesson in kept)
        best = sorted(kept, key=added.__getitem__, reverse=True)[:_PRECEDENTS]
        return [(lesson, added[lesson] / total) for lesson in best]

    def _attention(self, added: Contributions) -> Floats:
        """Each sentence's share of the rationale head's weights: the phrases', if there are any."""
        pooled = added.verdict.pooled
        if not (pooled and self._context and len(pooled.weights)):
            return added.attention
        phrase_of_word, homes = self._context.phrase_of_word, self._document.sentence_of_word
        return attention(pooled.weights, phrase_of_word, homes, len(added.sentences))

    def _added(self, tag: TagId | None) -> Contributions:
        if tag not in self._contributions:
            verdict = self._verdicts[0]
            if tag is not None and len(self._verdicts) > 1:
                knowing = [each for each in self._verdicts if tag in each.tier.column]
                verdict = max(knowing, key=lambda each: each.raw[0, each.tier.column[tag]])
            column = NO_TAG if tag is None else verdict.tier.column[tag]
            parts = _contributions(verdict.scored, verdict.tier.held, column)
            self._contributions[tag] = Contributions(verdict, *parts)
        return self._contributions[tag]


def _by_phrase(verdict: Verdict, tag: TagId) -> Floats | None:
    """What each phrase added to the tag's score."""
    tier, pooled = verdict.tier, verdict.pooled
    if pooled is None or tier.phrases is None:
        return None
    table, rows = pooled.tokens.table, pooled.tokens.rows
    added: Floats = table[rows] @ tier.phrases.weights[tier.column[tag]] * pooled.weights
    return added / np.float32(unit_length(table.shape[1]))


def _totals(added: Contributions, by_phrase: Floats | None) -> tuple[float, float]:
    """What the text added on balance, and what the headers that spoke for the tag did."""
    by_text = added.text + (0 if by_phrase is None else float(by_phrase.sum()))
    return max(by_text, 0.0), float(added.facts.clip(min=0).sum())
