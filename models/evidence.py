"""Turn each word's support for a tag into a few spans that a person can read."""

import numpy as np

from models.arrays import Floats
from models.document import Document

MAX_SPANS = 3
_REACH = 12
_BRIDGE = 2
_EDGE = 0.5
_WEAKEST = 0.4


def find_evidence(document: Document, support: Floats) -> list[tuple[int, int, float]]:
    """Up to three spans as (start, end, score), best first, each inside one sentence."""
    left = support.copy()
    spans: list[tuple[int, int, float]] = []
    while len(left) and len(spans) < MAX_SPANS:
        peak = int(left.argmax())
        score = float(left[peak])
        if score <= 0 or (spans and score < _WEAKEST * spans[0][2]):
            break
        first, last = (_grow(document, left, peak, step) for step in (-1, 1))
        spans.append((int(document.word_spans[first, 0]), int(document.word_spans[last, 1]), score))
        left[first : last + 1] = -np.inf
    return spans


def _grow(document: Document, support: Floats, peak: int, step: int) -> int:
    """The last strong word on one side of the peak, bridging a few weak ones such as "is"."""
    sentence_of = document.sentence_of_word
    strong, edge = _EDGE * support[peak], peak
    for at in range(peak + step, peak + step * _REACH, step):
        if not 0 <= at < len(support) or sentence_of[at] != sentence_of[peak] or support[at] < 0:
            break
        if support[at] >= strong:
            edge = at
        elif abs(at - edge) > _BRIDGE:
            break
    return edge
