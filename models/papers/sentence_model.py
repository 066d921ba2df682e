"""What Kanchinadam's four models share: a message is its sentences' frozen vectors (Eq. 1)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whytag.models.arrays import Floats, relative, unit
from whytag.models.batches import scores_by_predicting
from whytag.models.embeddings.transformer import Run, Transformer, run_grouped
from whytag.models.papers.document import PaperDocument
from whytag.models.papers.head import HeadedModel, shares
from whytag.models.protocol import NO_SPANS, Prediction, Reasons
from whytag.models.text.document import Document


def encode_sentences(document: Document, encoder: Transformer, run: Run) -> Floats:
    """A vector for each sentence of the document's opening."""
    return _encode_all([PaperDocument.of(document)], encoder, run)[0]


def _encode_all(documents: Sequence[Document], encoder: Transformer, run: Run) -> list[Floats]:
    texts = [document.sentence_texts(document.opening) for document in documents]
    return [
        np.array([output.vector for output in outputs], np.float32).reshape(-1, encoder.dimensions)
        for _, outputs in run_grouped(run, encoder, texts, False)
    ]


def centred(sentences: Floats, centre: Floats) -> Floats:
    """Unit vectors around the lessons' mean: an encoder such as e5 puts all text in one cone."""
    return unit(sentences - centre)


@dataclass(frozen=True)
class SentenceModel(HeadedModel, ABC):
    """Its tensors hold the sentences' `centre`."""

    encoder: Transformer

    @abstractmethod
    def represent(self, sentences: Floats) -> tuple[Floats, Floats]:
        """From centred sentences, the vector that the head reads and each one's attention."""

    @abstractmethod
    def contributions(self, sentences: Floats, tag: int) -> Floats:
        """What each centred sentence adds to a tag's logit."""

    def scores(self, documents: Sequence[Document], run: Run) -> Floats:
        return scores_by_predicting(self, documents, run)

    def predict(self, documents: Sequence[Document], run: Run, explain: bool) -> list[Prediction]:
        documents = [*map(PaperDocument.of, documents)]
        encoded = zip(documents, _encode_all(documents, self.encoder, run), strict=True)
        return [self._predict(document, vectors, explain) for document, vectors in encoded]

    def _predict(self, document: Document, vectors: Floats, explain: bool) -> Prediction:
        sentences = centred(vectors, self.tensors["centre"])
        unread = len(document.sentences) - len(sentences)
        if not len(sentences):
            nothing = np.zeros(0, dtype=np.float32)
            reasons = Reasons(NO_SPANS, NO_SPANS, nothing, None, lambda tag: nothing)
            return Prediction(self.head.no_opinion(), reasons if explain else None)

        def support(tag: int) -> Floats:
            by_sentence = np.pad(relative(self.contributions(sentences, tag)), (0, unread))
            return by_sentence[document.sentence_of_word]

        vector, attention = self.represent(sentences)
        attention = np.pad(shares(attention), (0, unread))
        reasons = Reasons(document.word_spans, document.sentences, attention, None, support)
        return Prediction(self.head.probabilities(vector), reasons if explain else None, unread > 0)
