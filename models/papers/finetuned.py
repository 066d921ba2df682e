"""Melamud et al.'s four BERT models (section 4), served from ONNX with their own tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from whytag.models.arrays import Floats, relative, sigmoid
from whytag.models.artefact import Files, SharedResources
from whytag.models.batches import scores_by_predicting
from whytag.models.embeddings.by_word import by_word
from whytag.models.embeddings.pieces import PieceTokenizer
from whytag.models.embeddings.runtime import PRECISIONS, onnx_provider
from whytag.models.embeddings.transformer import (
    Graph,
    Output,
    Pieces,
    Run,
    Transformer,
    run_grouped,
)
from whytag.models.errors import ModelError
from whytag.models.papers.document import PaperDocument
from whytag.models.papers.head import softmax
from whytag.models.protocol import NO_SPANS, Prediction, Reasons, TagId
from whytag.models.text.document import Document

DESCRIPTION = "network.json"
TOKENIZER = "tokenizer.json"


class Description(BaseModel, frozen=True):
    """What the graph does not say of itself."""

    backbone: str
    weights: str
    tags: tuple[TagId, ...]
    single_label: bool
    rationales: bool
    """Whether the graph's `pieces` are trained rationale probabilities."""
    prefix: str
    max_pieces: int = Field(ge=3, le=512)
    max_sentences: int = Field(ge=1, le=512)


def weighted_logits(sentences: Floats) -> tuple[Floats, Floats]:
    """A message's logits and each sentence's weight (Melamud et al., Eq. 6).

    A row is a sentence's logits and then the logarithm of its weight. The text head is linear, so
    the graph can apply it to each sentence before the average instead of after.
    """
    weights = softmax(sentences[:, -1])
    return weights @ sentences[:, :-1], weights


@dataclass(frozen=True)
class FineTuned:
    description: Description
    transformer: Transformer

    @property
    def tags(self) -> tuple[TagId, ...]:
        return self.description.tags

    @property
    def single_label(self) -> bool:
        return self.description.single_label

    @property
    def nbytes(self) -> int:
        return self.transformer.nbytes

    def scores(self, documents: Sequence[Document], run: Run) -> Floats:
        return scores_by_predicting(self, documents, run)

    def predict(self, documents: Sequence[Document], run: Run, explain: bool) -> list[Prediction]:
        documents = [*map(PaperDocument.of, documents)]
        most = self.description.max_sentences
        texts = [each.sentence_texts(range(min(len(each.sentences), most))) for each in documents]
        encoded = run_grouped(run, self.transformer, texts, explain and self.description.rationales)
        return [
            self._predict(document, sentences, outputs, explain)
            for document, (sentences, outputs) in zip(documents, encoded, strict=True)
        ]

    def _predict(
        self, document: Document, sentences: list[Pieces], outputs: list[Output], explain: bool
    ) -> Prediction:
        if not sentences:
            return self._without_words(explain)
        unread = len(document.sentences) - len(sentences)
        rows = np.stack([output.vector for output in outputs])
        logits, weights = weighted_logits(rows)
        scores = softmax(logits) if self.single_label else sigmoid(logits)
        truncated = unread > 0 or any(sentence.truncated for sentence in sentences)
        if not explain:
            return Prediction(scores, truncated=truncated)
        starts, rationale = document.sentences[: len(sentences), 0], None
        if self.description.rationales:
            rationale = by_word(document.word_spans, starts, sentences, outputs)[:, 0]

        def support(tag: int) -> Floats:
            leads = rows[:, tag] - (rows[:, :-1].mean(axis=1) if self.single_label else 0)
            # A tag may be given below 0.5, and its best sentences are still its evidence.
            pulls = weights * (leads - min(0, weights @ leads))
            words = np.pad(pulls, (0, unread))[document.sentence_of_word]
            return relative(words if rationale is None else words * rationale)

        attention = np.pad(weights, (0, unread))
        reasons = Reasons(document.word_spans, document.sentences, attention, rationale, support)
        return Prediction(scores, reasons, truncated)

    def _without_words(self, explain: bool) -> Prediction:
        count, nothing = len(self.tags), np.zeros(0, dtype=np.float32)
        scores = np.full(count, 1 / count if self.single_label else 0, dtype=np.float32)
        rationale = nothing if self.description.rationales else None
        reasons = Reasons(NO_SPANS, NO_SPANS, nothing, rationale, lambda _: nothing)
        return Prediction(scores, reasons if explain else None)


def load(files: Files, resources: SharedResources) -> FineTuned:
    """The model, in the quickest of its precisions that the device runs."""
    description = Description.model_validate_json(files[DESCRIPTION])
    provider = onnx_provider(resources.device)
    precision = next((p for p in PRECISIONS[provider] if f"{p}.onnx" in files), None)
    if precision is None:
        raise ModelError(f"The model is damaged: it has no graph that {provider} runs.")
    graph = Graph(files[f"{precision}.onnx"], description.backbone, description.weights, precision)
    definition = files[TOKENIZER].decode()
    tokenizer = PieceTokenizer(definition, description.prefix, description.max_pieces)
    transformer = Transformer(graph, tokenizer, provider, resources.threads, resources.gpu_bytes)
    return FineTuned(description, transformer)
