"""The rationale-biased bag of words (Melamud, Bornea and Barker, 2019, section 3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.numpy

from whytag.models.arrays import Floats, relative, sigmoid, unit
from whytag.models.artefact import Files, SharedResources
from whytag.models.batches import scores_by_predicting
from whytag.models.embeddings.transformer import Run
from whytag.models.embeddings.word_vectors import WordVectors
from whytag.models.papers.document import PaperDocument
from whytag.models.papers.head import HeadedModel, shares, unpack
from whytag.models.protocol import Prediction, Reasons
from whytag.models.text.document import Document
from whytag.models.text.stop_words import STOP_WORDS

# Bounds the words-by-tags product. Few messages have a tenth as many.
READ_WORDS = 50_000

OWN_TABLE = "words.safetensors"
"""The file of a model that has word vectors of its own, in place of the shared ones."""

Weights = Any
"""A weight for each word, or a row of them for each text, dense or sparse."""


def text_embedding(weights: Weights, words: Floats) -> Floats:
    """The normalised, weighted average of a text's word vectors (Eq. 1)."""
    return unit(weights @ words)


def prototype(texts: Floats) -> Floats:
    """The normalised centroid of some texts' vectors (Eq. 2)."""
    return unit(texts.sum(axis=0))


def rationale_similarity(words: Floats, prototypes: Floats) -> Floats:
    """Each word's cosine to its nearest rationale prototype (Eq. 3); 0 where there is none."""
    if not len(prototypes):
        return np.zeros(words.shape[0], dtype=np.float32)
    nearest: Floats = (words @ prototypes.T).max(axis=1)
    return nearest


def rationale_bias(similarity: Floats, alpha: float) -> Floats:
    """Each word's weight, which grows with its likeness to the rationales (Eq. 3)."""
    return np.asarray(np.exp(alpha * similarity), dtype=np.float32)


def adjusted(rationales: Floats, all_texts: Floats) -> Floats:
    """Rationale prototypes less what is common to all the lessons (Eq. 4)."""
    return unit(rationales - prototype(all_texts))


def content_vectors(words: Sequence[str], vectors: WordVectors) -> Floats:
    """Word vectors, but zero for stop words, which the authors' code drops."""
    kept = np.array([word not in STOP_WORDS for word in words], dtype=np.float32)
    return vectors.embed(words) * kept[:, None]


@dataclass(frozen=True)
class BagOfWords(HeadedModel):
    """Its tensors are `prototypes` (Eq. 4), `alpha`, and the highlights' `calibration`."""

    vectors: WordVectors
    own_table_bytes: int = 0

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.own_table_bytes

    def scores(self, documents: Sequence[Document], run: Run) -> Floats:
        return scores_by_predicting(self, documents, run)

    def predict(self, documents: Sequence[Document], run: Run, explain: bool) -> list[Prediction]:
        return [self._predict(document, explain) for document in documents]

    def _predict(self, document: Document, explain: bool) -> Prediction:
        rows: dict[str, int] = {}
        read = document.words[:READ_WORDS]
        row_of_word = np.array([rows.setdefault(word, len(rows)) for word in read], dtype=int)
        words = content_vectors(list(rows), self.vectors)
        similarity = rationale_similarity(words, self.tensors["prototypes"])
        bias = rationale_bias(similarity, float(self.tensors["alpha"])) * words.any(axis=1)
        text = text_embedding(np.bincount(row_of_word).astype(np.float32) * bias, words)
        scores = self.head.probabilities(text) if text.any() else self.head.no_opinion()
        unread = len(document.words) - len(read)
        if not explain:
            return Prediction(scores, truncated=unread > 0)

        def by_word(values: Floats) -> Floats:
            return np.pad(values[row_of_word], (0, unread))

        def support(tag: int) -> Floats:
            return by_word(relative(bias * (words @ self.head.direction(tag))))

        document = PaperDocument.of(document)
        weights = np.bincount(document.sentence_of_word, by_word(bias), len(document.sentences))
        rationale = None
        if "calibration" in self.tensors:
            slope, intercept = self.tensors["calibration"]
            rationale = by_word(sigmoid(slope * similarity + intercept))
        attention = shares(weights.astype(np.float32))
        reasons = Reasons(document.word_spans, document.sentences, attention, rationale, support)
        return Prediction(scores, reasons, truncated=unread > 0)


def load(files: Files, resources: SharedResources) -> BagOfWords:
    if OWN_TABLE not in files:
        return BagOfWords(*unpack(files), resources.vectors)
    vectors = WordVectors.of(safetensors.numpy.load(files[OWN_TABLE]), OWN_TABLE)
    return BagOfWords(*unpack(files), vectors, len(files[OWN_TABLE]))
