"""A linear model on a message's blocks, fitted to some of a mailbox's lessons: usually all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from whytag.models.arrays import Floats
from whytag.models.compiled import monomorphic
from whytag.models.fewshot.blocks import FIRST_HEADER
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.copies import Copies, Taught
from whytag.models.fewshot.features import NO_HEADERS, header_keys
from whytag.models.fewshot.pooling import Directions, Tokens, biased, pool, unit_length
from whytag.models.fewshot.scoring import IS_UNFOLDED, Scored, Scorer, features_of, score_texts
from whytag.models.fewshot.vocabulary import UNSEEN
from whytag.models.held import Held, hold
from whytag.models.lazy import lazy
from whytag.models.protocol import NO_SPANS, TagId
from whytag.models.text.characters import code_points
from whytag.models.text.document import Document
from whytag.models.text.words import Words

_score_texts, _hold = monomorphic(score_texts), monomorphic(hold)
_NO_WORDS = Words(np.zeros(0, np.uint8), NO_SPANS, np.zeros(0, np.int64))


class PhraseWeights(NamedTuple):
    """The block that only `accurate` has."""

    prototypes: Directions
    weights: Floats
    """[tags, dimensions]"""


class Pooled(NamedTuple):
    """A message's phrases under the rationale head."""

    tokens: Tokens
    vector: Floats
    weights: Floats


class Examples(NamedTuple):
    """The lessons, and their highlights, as they were fitted. A saved model has none."""

    lessons: Sequence[Taught | None]
    """None for an example that is nobody's precedent, such as a tag's name."""
    sparse: sparse.csr_array
    dense: Floats
    """The word vector, and then perhaps the phrases'."""
    duals: sparse.csc_array
    """[examples, tags]: how much each added to its own tags' weights."""

    @property
    def nbytes(self) -> int:
        return int(self.dense.nbytes + 8 * (self.sparse.nnz + self.duals.nnz + len(self.lessons)))


@dataclass(frozen=True, eq=False)
class Tier:
    tags: tuple[TagId, ...]
    scorer: Scorer
    phrases: PhraseWeights | None
    copies: Copies
    examples: Examples | None = None
    taught: frozenset[Taught] = frozenset()
    """All that it was fitted to, with repeats and the tags' names."""
    names: Sequence[Taught] = ()
    """The lessons that the tags' names and descriptions amount to."""

    @property
    def nbytes(self) -> int:
        scorer = self.scorer
        arrays: list[Any] = [*scorer.weights, *scorer.vocabulary[:3], scorer.head.factors]
        arrays += [scorer.head.prototypes.values, scorer.roles.recurring]
        if self.phrases:
            arrays += [self.phrases.prototypes.values, self.phrases.weights]
        examples = self.examples.nbytes if self.examples else 0
        return sum(array.nbytes for array in arrays) + examples + 80 * len(self.copies.lessons)

    def score_all(self, documents: Sequence[Document]) -> tuple[Floats, Floats]:
        """The raw scores without the phrases', and the notes, as `score_texts` gives them."""
        raw, notes, _ = self._score(documents, _NO_WORDS)
        for row, is_unfolded in enumerate(notes[:, IS_UNFOLDED].tolist()):
            if is_unfolded:
                document = documents[row]
                raw[row], notes[row], _ = self._score([document], document.packed_words)
        return raw, notes

    def score(self, document: Document) -> tuple[Floats, Floats, Held[Scored]]:
        """Like `score_all` for one message, and with all that its reasons are made of."""
        raw, notes, scored = self._score([document], _NO_WORDS)
        if scored is None:
            raw, notes, scored = self._score([document], document.packed_words)
        assert scored is not None
        return raw, notes, scored

    def phrase_scores(self, pooled: Pooled) -> Floats:
        """Partly from each tag's best phrase, so that one topic cannot hide another."""
        assert self.phrases
        tokens, weights = pooled.tokens, self.phrases.weights
        own = tokens.table[tokens.rows[: tokens.own]] / np.float32(unit_length(weights.shape[1]))
        peaks = (own @ weights.T).max(axis=0) if len(own) else 0
        share = np.float32(self.scorer.settings.peak_share)
        scores: Floats = (1 - share) * (weights @ pooled.vector) + share * peaks
        return scores

    def pooled(self, tokens: Tokens) -> Pooled:
        assert self.phrases
        return pool_phrases(tokens, self.phrases.prototypes, self.scorer.settings)

    def precedents(
        self, scored: Held[Scored], pooled: Pooled | None, column: int
    ) -> list[tuple[Taught, float]]:
        """What each of a tag's own examples added to its score."""
        if self.examples is None:
            return []
        lessons, sparse_rows, dense_rows, duals = self.examples
        span = slice(duals.indptr[column], duals.indptr[column + 1])
        columns, values, words = features_of(scored)
        rows, known = duals.indices[span], columns != UNSEEN
        entries = np.bincount(columns[known], values[known], sparse_rows.shape[1])
        vector = np.append(words, pooled.vector if pooled else [])
        added = duals.data[span] * (sparse_rows[rows] @ entries + dense_rows[rows] @ vector)
        pairs = zip(rows.tolist(), added.tolist(), strict=True)
        return [(lesson, amount) for row, amount in pairs if (lesson := lessons[row])]

    @lazy
    def held(self) -> Held[Scorer]:
        return _hold(self.scorer)

    @lazy
    def column(self) -> dict[TagId, int]:
        return {tag: column for column, tag in enumerate(self.tags)}

    @lazy
    def has_headers(self) -> bool:
        return bool(self.scorer.head.used[FIRST_HEADER:].any())

    def _score(
        self, documents: Sequence[Document], folded: Words
    ) -> tuple[Floats, Floats, Held[Scored] | None]:
        texts, headers = [], []
        bounds: list[int] = []
        for document in documents:
            facts = header_keys(document) if self.has_headers else NO_HEADERS
            texts.append(document.text)
            bounds += len(document.text), document.body_start, len(facts)
            if len(facts):
                headers.append(facts)
        facts = np.concatenate(headers) if headers else NO_HEADERS
        points = code_points("".join(texts))
        return _score_texts(points, np.array(bounds, np.int64), facts, folded, self.held)


def pool_phrases(tokens: Tokens, prototypes: Directions, settings: FeatureSettings) -> Pooled:
    unknown = np.zeros(len(tokens.table), np.float32)
    weights = biased(tokens, prototypes, settings.phrase_ceiling, unknown)
    return Pooled(tokens, pool(tokens, weights, settings.quote_limit), weights)
