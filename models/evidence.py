"""Turn each word's support for a tag into a few spans that a person can read."""

import numpy as np

from whytag.models.arrays import Floats, Ints
from whytag.models.compiled import compiled, helper

MAX_SPANS = 3
_REACH = 12
_BRIDGE = 2
_EDGE = 0.5
_WEAKEST = 0.4

Span = tuple[int, int, float]


def find_evidence(words: Ints, sentences: Ints, support: Floats) -> list[Span]:
    """Up to three spans as (start, end, score), best first, each inside one sentence.

    `words` and `sentences` have each one's start and end.
    """
    return _find_spans(words, sentences, np.array(support[: len(words)], np.float32))


@compiled
def _find_spans(words: Ints, sentences: Ints, support: Floats) -> list[Span]:
    """It overwrites the support of the words that it takes."""
    spans: list[Span] = []
    weakest = 0.0
    while len(spans) < MAX_SPANS:
        peak, score = 0, 0.0
        for word in range(len(support)):  # `argmax` would take longer to compile.
            if support[word] > score:
                peak, score = word, support[word]
        if score <= 0 or score < weakest:
            break
        sentence = _sentence_around(words, sentences, peak)
        first = _grow(words, sentence, support, peak, -1)
        last = _grow(words, sentence, support, peak, 1)
        spans.append((words[first, 0], words[last, 1], score))
        for word in range(first, last + 1):
            support[word] = -1
        weakest = max(weakest, _WEAKEST * score)
    return spans


@helper
def _sentence_around(words: Ints, sentences: Ints, word: int) -> tuple[int, int]:
    """Where the word's sentence starts, and where the next one does."""
    start = 0
    for sentence in range(len(sentences)):
        if sentences[sentence, 0] > words[word, 0]:
            return start, sentences[sentence, 0]
        start = sentences[sentence, 0]
    return start, words[-1, 1]


@helper
def _grow(words: Ints, sentence: tuple[int, int], support: Floats, peak: int, step: int) -> int:
    """The last strong word on one side of the peak, bridging a few weak ones such as "is"."""
    strong, edge = _EDGE * support[peak], peak
    for at in range(peak + step, min(max(peak + step * _REACH, -1), len(support)), step):
        if not sentence[0] <= words[at, 0] < sentence[1] or support[at] < 0:
            break
        if support[at] >= strong:
            edge = at
        elif abs(at - edge) > _BRIDGE:
            break
    return edge
