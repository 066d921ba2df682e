"""Whether the evidence is what gave the tag: remove it, or as many other words, and ask again."""

import random
from collections.abc import Iterable
from itertools import islice
from statistics import fmean

import numpy as np

from whytag.models.embeddings.transformer import Run
from whytag.models.protocol import Model
from whytag.models.text.document import Document

_MESSAGES = 60


def faithfulness(model: Model, documents: Iterable[Document], run: Run) -> dict[str, float]:
    """The mean fall of a given tag's score, in points."""
    falls = (_falls(model, document, run) for document in documents)
    evidence, others = zip(*islice(filter(None, falls), _MESSAGES), strict=True)
    return {"without_evidence": 100 * fmean(evidence), "without_others": 100 * fmean(others)}


def _falls(model: Model, document: Document, run: Run) -> tuple[float, float] | None:
    prediction = model.predict([document], run, True)[0]
    tag = int(prediction.scores.argmax())
    if prediction.scores[tag] < 0.5 or prediction.reasons is None:
        return None
    cited = np.zeros(len(document.words), bool)
    for start, end, _ in prediction.reasons.evidence(tag):
        cited[document.words_within(start, end)] = True
    evidence, rest = np.flatnonzero(cited).tolist(), np.flatnonzero(~cited).tolist()
    others = random.Random(0).sample(rest, min(len(evidence), len(rest)))

    def fall(words: list[int]) -> float:
        text = list(document.text)
        for start, end in document.word_spans[words].tolist():
            text[start:end] = " " * (end - start)
        left = model.predict([Document("".join(text))], run, False)[0]
        return float(prediction.scores[tag] - left.scores[tag])

    return fall(evidence), fall(others)
