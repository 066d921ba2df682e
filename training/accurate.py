"""Encode lessons, and fit `accurate` to their encodings."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from models.accurate import Accurate, Passage, SentenceReader
from models.arrays import Floats, Ints, Tensors, unit
from models.calibration import Calibration
from models.estimate import Estimate
from models.fast import Fast
from models.focus import log_bias
from models.protocol import TagId
from models.transformer import Run
from training.heads import Examples, constants, fit_focus, fit_highlighter, traits_of
from training.lesson import Lesson
from training.notes import Highlight, highlights_of
from training.ridge import Penalties, Ridge
from training.syllabus import Syllabus

_PENALTIES = Penalties(lesson=0.4, highlight=0.15, generic=5.0)
_MOST_HIGHLIGHTS = 64
_ORDINARY = 0.5


def encode(lesson: Lesson, reader: SentenceReader, run: Run) -> Tensors:
    """The lesson's sentences, and each highlight read by itself, at a byte a dimension."""
    passage = reader.read(lesson.document, run)
    texts = list(_spans(highlights_of(lesson)).values())
    outputs = run(reader.encoder, reader.encoder.tokenize(texts), False) if texts else []
    return {
        "sentences": _bytes(passage.vectors),
        "weights": passage.weights,
        "zones": passage.zones.astype(np.int8),
        "highlights": _bytes(reader.centred([output.vector for output in outputs])),
    }


def passage_of(encoding: Tensors) -> Passage:
    vectors = unit(encoding["sentences"].astype(np.float32))
    return Passage(vectors, encoding["weights"], encoding["zones"].astype(np.int64))


def fit_accurate(
    syllabus: Syllabus,
    encodings: Sequence[Tensors],
    base: tuple[Fast, SentenceReader],
    estimate: Callable[[], dict[TagId, Estimate]],
) -> Accurate:
    """`encodings` are those of the syllabus's lessons, then of the generic messages."""
    fast, reader = base
    taught = len(syllabus.lessons)
    parts = ("sentences", "weights", "zones")
    every = passage_of({part: np.concatenate([each[part] for each in encodings]) for part in parts})
    sizes = [len(each["weights"]) for each in encodings]
    highlights = _highlights(syllabus, encodings)

    def pooled(weights: Floats) -> Examples:
        rows = sparse.csr_array((weights, np.arange(len(weights)), np.cumsum([0, *sizes])))
        messages = unit(rows @ every.vectors)
        return Examples(messages[:taught], highlights, messages[taught:])

    plain = pooled(every.weights)
    focus = fit_focus(syllabus, plain, _ORDINARY * plain.lessons.sum(axis=0) / max(taught, 1))
    biased = every.weights * np.exp(log_bias(every.vectors, focus.prototypes))
    examples = pooled(focus.temper(biased, every.zones, np.arange(len(sizes)).repeat(sizes)))
    ridge = Ridge(syllabus, len(examples.generic), _PENALTIES)
    (meanings,), lengths = ridge.fit(np.concatenate(examples))
    traits = traits_of(syllabus, examples, lengths)
    return Accurate(
        fast=fast,
        fast_share=_fast_share(syllabus),
        reader=reader,
        focus=focus,
        meanings=np.ascontiguousarray(meanings.T),
        calibration=Calibration(traits, constants("accurate", "tags")),
        highlighter=fit_highlighter(syllabus, plain, constants("accurate", "words")),
        estimate=estimate,
    )


def _fast_share(syllabus: Syllabus) -> float:
    """The shorter the owner's highlights, the more their tags hang on single words."""
    return 1 / (1 + (syllabus.highlight_words / 3) ** 2)


def _highlights(syllabus: Syllabus, encodings: Sequence[Tensors]) -> Floats:
    """The mean of a lesson's highlights, for each tag that it has some for."""
    sums = np.zeros((len(syllabus.marked), encodings[-1]["sentences"].shape[1]), np.float32)
    for row, (at, tag) in enumerate(syllabus.marked):
        highlights = syllabus.notes[at].highlights
        spans = {each.span for each in highlights if each.tag == tag}
        chosen: Ints = np.array([span in spans for span in _spans(highlights)])
        sums[row] = unit(encodings[at]["highlights"][chosen].astype(np.float32)).sum(axis=0)
    return unit(sums)


def _spans(highlights: list[Highlight]) -> dict[tuple[int, int], str]:
    """The distinct highlights that are encoded. They name no tag, so a merge keeps them valid."""
    texts = {each.span: each.text for each in highlights}
    return dict(list(texts.items())[:_MOST_HIGHLIGHTS])


def _bytes(vectors: Floats) -> np.ndarray:
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.rint(vectors * (127 / largest)).astype(np.int8)
