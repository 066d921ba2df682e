"""`fast` and `accurate`: one estimator, without and with the encoder's phrases.

message → zones → blocks of features → a linear model → calibrator → the rule for copies
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Flags, Floats, Ints
from whytag.models.batches import in_parts, scores_by_predicting
from whytag.models.compiled import monomorphic
from whytag.models.embeddings.transformer import Run
from whytag.models.fewshot.calibration import Calibrator, doubts, probabilities
from whytag.models.fewshot.copies import Taught, overridden
from whytag.models.fewshot.explanation import Explanation, InContext, Verdict
from whytag.models.fewshot.phrases import PhraseEmbedder, Phrases
from whytag.models.fewshot.reasons import Highlighter
from whytag.models.fewshot.scoring import IS_COPY, TRUNCATED
from whytag.models.fewshot.terms import WordEmbedder
from whytag.models.fewshot.tier import Tier
from whytag.models.lazy import lazy
from whytag.models.protocol import Prediction, SecondModel, TagId
from whytag.models.text.document import Document
from whytag.models.text.zones import OWN, QUOTED

_probabilities = monomorphic(probabilities)

_FEWEST_TO_SHARE = 64
"""Fewer messages are scored sooner than a thread starts."""


class Cascade(NamedTuple):
    """When `auto` asks the encoder. The config explains the last three."""

    mistakes: float
    """How many of the latest lessons this model got wrong, from the earlier ones alone."""
    mended_share: float
    mended_evidence: float
    least_mended: float


class Judged(NamedTuple):
    """All that the model has worked out about one message."""

    raw: Floats
    """[1, tags]"""
    notes: Floats
    explanation: Explanation


@dataclass(frozen=True, eq=False)
class FewShotModel:
    tags: tuple[TagId, ...]
    tiers: tuple[Tier, ...]
    """Their raw scores add up. A second one holds what a large mailbox has just been taught."""
    word_embedder: WordEmbedder
    phrase_embedder: PhraseEmbedder | None
    calibrator: Calibrator
    highlighter: Highlighter
    cascade: Cascade
    gone: frozenset[Taught] = frozenset()
    """Lessons of the first tier that have been undone or replaced since."""
    settled: "FewShotModel | None" = None
    """Where there are two tiers, the model of the first alone."""
    threads: int = 1
    single_label = False

    @property
    def nbytes(self) -> int:
        return 8000 + sum(tier.nbytes for tier in self.tiers)

    @property
    def is_provisional(self) -> bool:
        """Whether a fit of all its lessons would answer a little differently."""
        return len(self.tiers) > 1

    @property
    def mistakes(self) -> float:
        return self.cascade.mistakes

    def scores(self, documents: Sequence[Document], run: Run) -> Floats:
        if self.phrase_embedder:
            return scores_by_predicting(self, documents, run)
        if len(documents) < _FEWEST_TO_SHARE:
            return self._quick_scores(documents)
        # This thread is done before the others start, and sleeps until they end. Or it would vie
        # with them for the interpreter and the cores.
        parts = [*in_parts(documents, lambda document: document.text)]
        with ThreadPoolExecutor(self.threads) as threads:
            scores = threads.map(self._quick_scores, parts)
        return np.concatenate([*scores])

    def predict(self, documents: Sequence[Document], run: Run, explain: bool) -> list[Prediction]:
        if not explain and not self.phrase_embedder:
            raw, notes = self.raw_scores(documents)
            scores = self.calibrated(documents, raw, notes)
            truncated = notes[:, TRUNCATED].tolist()
            return [
                Prediction(own, None, bool(is_cut), partial(self._precedents, document, None))
                for document, own, is_cut in zip(documents, scores, truncated, strict=True)
            ]
        predictions = []
        for document, judged in zip(documents, self.judge_all(documents, run), strict=True):
            raw, notes, explanation = judged
            scores = self.calibrated([document], raw, notes)[0]
            reasons = explanation.reasons(self.tags, scores, self.highlighter) if explain else None
            precedents = partial(self._precedents, document, explanation)
            is_cut = bool(notes.item(TRUNCATED))
            predictions.append(Prediction(scores, reasons, is_cut, precedents))
        return predictions

    def defers(self, scores: Floats, thresholds: Floats, second: SecondModel | None) -> Flags:
        mistakes, share, evidence, least = self.cascade
        if second is not None:
            mended = mistakes - second.mistakes
            share = min(share, (mended + share * evidence) / (mistakes + evidence))
        deferred: Flags = share * doubts(scores, thresholds) >= least
        return deferred

    def raw_scores(self, documents: Sequence[Document]) -> tuple[Floats, Floats]:
        """Without the encoder: [messages, tags], and the notes of `score_texts`."""
        if not self.is_provisional:
            return self.tiers[0].score_all(documents)
        return self._added([tier.score_all(documents) for tier in self.tiers])

    def judge_all(self, documents: Sequence[Document], run: Run) -> list[Judged]:
        if not (embedder := self.phrase_embedder):
            return [*map(self.judge, documents)]
        roles = self.tiers[0].scorer.roles
        words = max(tier.scorer.settings.encoded_words for tier in self.tiers)
        plans = [embedder.windows(d, roles.of_words(d), (OWN, QUOTED), words) for d in documents]
        windows = embedder.encode(documents, [windows for windows, _ in plans], run)
        judged = []
        for document, read, (_, is_cut) in zip(documents, windows, plans, strict=True):
            encoded = embedder.joined(read)
            phrases, phrase_of = embedder.phrases(document, encoded)
            # A word's phrase, among those that count.
            rows = phrases.tokens(roles).rows
            place = np.full(len(phrases.weights), -1, np.int32)
            place[rows] = np.arange(len(rows))
            phrase_of_word = np.full(len(document.word_spans), -1, np.int32)
            phrase_of_word[encoded.indexes] = place[phrase_of]
            judged.append(self.judge(document, phrases, InContext(encoded, phrase_of_word)))
            if is_cut or encoded.truncated:
                judged[-1].notes[0, TRUNCATED] = 1
        return judged

    def judge(
        self, document: Document, phrases: Phrases | None = None, context: InContext | None = None
    ) -> Judged:
        tokens = phrases.tokens(self.tiers[0].scorer.roles) if phrases else None
        verdicts, parts = [], []
        for tier in self.tiers:
            raw, notes, scored = tier.score(document)
            pooled = tier.pooled(tokens) if tokens else None
            verdicts.append(Verdict(tier, raw, scored, pooled))
            parts.append((raw + tier.phrase_scores(pooled) if pooled else raw, notes))
        raw, notes = self._added(parts) if self.is_provisional else parts[0]
        return Judged(raw, notes, Explanation(document, verdicts, context))

    def calibrated(self, documents: Sequence[Document], raw: Floats, notes: Floats) -> Floats:
        scores = _probabilities(self.calibrator, raw, notes)
        for row, is_copy in enumerate(notes[:, IS_COPY].tolist()):
            if is_copy:
                scores[row] = self._as_taught(documents[row], scores[row])
        return scores

    def _quick_scores(self, documents: Sequence[Document]) -> Floats:
        return self.calibrated(documents, *self.raw_scores(documents))

    def _added(self, parts: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        (old, old_notes), (new, new_notes) = parts
        kept, columns = self._first_tiers_columns
        raw = new.copy()
        raw[:, columns] += old[:, kept]
        return raw, np.maximum(old_notes, new_notes)

    @lazy
    def _first_tiers_columns(self) -> tuple[Ints, Ints]:
        """Those of the tags that still exist, and where they now stand."""
        first, last = self.tiers
        shared = [tag for tag in first.tags if tag in last.column]
        before = np.array([first.column[tag] for tag in shared], np.int64)
        return before, np.array([last.column[tag] for tag in shared], np.int64)

    def _as_taught(self, document: Document, scores: Floats) -> Floats:
        originals = [
            lesson
            for tier in self.tiers
            for lesson in tier.copies.originals(document)
            if lesson not in self.gone
        ]
        salient = np.unique(np.concatenate([tier.copies.salient for tier in self.tiers]))
        return overridden(scores, self.tags, document, originals, salient)

    def _precedents(
        self, document: Document, explanation: Explanation | None, column: int
    ) -> list[tuple[Taught, float]]:
        explanation = explanation or self.judge(document).explanation
        return explanation.precedents(self.tags[column], self.gone)
