"""Turn each word's support for a tag into a few spans that a person can read."""

import numpy as np

from whytag.models.arrays import Floats, Ints
from whytag.models.compiled import compiled, helper
from whytag.models.text.document import Document

MAX_SPANS = 3
_REACH = 12
_BRIDGE = 2
_EDGE = 0.5
_WEAKEST = 0.4

Span = tuple[int, int, float]


def find_evidence(document: Document, support: Floats, sentences: Ints | None = None) -> list[Span]:
    """Up to three spans as (start, end, score), best first, each inside one sentence.

    `sentences` are those of the model's `Reasons`.
    """
    words = document.word_spans
    if sentences is None:
        homes = document.sentence_of_word
    else:
        homes = sentences[:, 0].searchsorted(words[:, 0], "right")
    return _find_spans(words, homes, np.array(support, np.float32))


@compiled
def _find_spans(words: Ints, sentence_of: Ints, support: Floats) -> list[Span]:
    """It overwrites the support of the words that it takes."""
    support = support[: len(words)]
    spans: list[Span] = []
    weakest = 0.0
    while len(spans) < MAX_SPANS:
        peak, score = 0, 0.0
        for word in range(len(support)):
            if support[word] > score:
                peak, score = word, support[word]
        if score <= 0 or score < weakest:
            break
        first, last = _grow(sentence_of, support, peak, -1), _grow(sentence_of, support, peak, 1)
        spans.append((words[first, 0], words[last, 1], score))
        support[first : last + 1] = -1
        weakest = max(weakest, _WEAKEST * score)
    return spans


@helper
def _grow(sentence_of: Ints, support: Floats, peak: int, step: int) -> int:
    """The last strong word on one side of the peak, bridging a few weak ones such as "is"."""
    sentence, strong, edge = sentence_of[peak], _EDGE * support[peak], peak
    for at in range(peak + step, min(max(peak + step * _REACH, -1), len(support)), step):
        if sentence_of[at] != sentence or support[at] < 0:
            break
        if support[at] >= strong:
            edge = at
        elif abs(at - edge) > _BRIDGE:
            break
    return edge
