"""A transformer speaks in word pieces, and a reply in words."""

from collections.abc import Iterable, Sequence

import numpy as np

from models.arrays import Floats
from models.document import Document
from models.transformer import Output, Pieces


def by_word(
    document: Document,
    sentence_indexes: Iterable[int],
    sentences: Sequence[Pieces],
    outputs: Sequence[Output],
) -> Floats:
    """For each word of the document, the mean of the pieces that touch it; zero where unread."""
    rows, spans = [], []
    for index, sentence, output in zip(sentence_indexes, sentences, outputs, strict=True):
        assert output.pieces is not None, "the run must be asked for the pieces"
        rows.append(output.pieces[sentence.in_text])
        spans.append(sentence.offsets[sentence.in_text] + document.sentences[index, 0])
    if not rows:
        return np.zeros((len(document.word_spans), 0), dtype=np.float32)
    pieces, offsets = np.concatenate(rows), np.concatenate(spans)
    order = offsets[:, 0].argsort(kind="stable")
    first = offsets[order, 1].searchsorted(document.word_spans[:, 0], "right")
    counts = offsets[order, 0].searchsorted(document.word_spans[:, 1]) - first
    means = np.zeros((len(counts), pieces.shape[1]), dtype=np.float32)
    for nth in range(counts.max(initial=0)):
        words = np.flatnonzero(counts > nth)
        means[words] += pieces[order[first[words] + nth]]
    several = np.flatnonzero(counts > 1)
    means[several] /= counts[several, None]
    return means
