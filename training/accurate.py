"""Encode lessons, and fit `accurate` to their encodings."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from models.accurate import Accurate, Passage, SentenceReader
from models.arrays import Floats, Tensors, unit
from models.estimate import Estimate
from models.fast import Fast
from models.focus import Focus, log_bias
from models.protocol import TagId
from models.reasons import Highlighter
from models.transformer import Run
from training.heads import Examples, constants, fit_calibration, fit_focus, no_bias
from training.lesson import Lesson
from training.notes import Highlight, highlights_of
from training.ridge import Penalties, Ridge
from training.syllabus import Syllabus

PARTS = ("sentences", "weights", "zones", "words")
"""Of an encoding without highlights."""

_PENALTIES = Penalties(lesson=0.4, highlight=0.15, generic=7.0)
_MOST_HIGHLIGHTS = 64
_ORDINARY = 0.5


def encode(lesson: Lesson, reader: SentenceReader, run: Run) -> Tensors:
    """Its sentences and its mean word, and each highlight: read by itself, and in its context."""
    document, spans = lesson.document, _spans(highlights_of(lesson))
    passage = reader.read(document, run, with_words=True)
    alone = run(reader.encoder, reader.encoder.tokenize([*spans.values()]), False) if spans else []
    in_context = [passage.words, *(passage.words[document.words_within(*span)] for span in spans)]
    means = np.array([words.sum(axis=0) / max(len(words), 1) for words in in_context])
    return {
        "sentences": _bytes(passage.vectors),
        "weights": passage.weights,
        "zones": passage.zones.astype(np.int8),
        "words": means[:1].astype(np.float16),
        "highlights": _bytes(reader.centred([output.vector for output in alone])),
        "highlighted words": means[1:].astype(np.float16),
    }


def passage_of(encoding: Tensors) -> Passage:
    vectors = unit(encoding["sentences"].astype(np.float32))
    return Passage(vectors, encoding["weights"], encoding["zones"].astype(np.int64), vectors[:0])


def fit_accurate(
    syllabus: Syllabus,
    encodings: Sequence[Tensors],
    base: tuple[Fast, SentenceReader],
    estimate: Callable[[], dict[TagId, Estimate]],
) -> Accurate:
    """`encodings` are those of the syllabus's lessons, then of the generic messages."""
    fast, reader = base
    taught = len(syllabus.lessons)
    joined = {part: np.concatenate([each[part] for each in encodings]) for part in PARTS}
    every = passage_of(joined)
    sizes = [len(each["weights"]) for each in encodings]
    highlights, highlighted_words = _highlights(syllabus, encodings)

    def pooled(weights: Floats) -> Examples:
        rows = sparse.csr_array((weights, np.arange(len(weights)), np.cumsum([0, *sizes])))
        messages = unit(rows @ every.vectors)
        return Examples(messages[:taught], highlights, messages[taught:])

    focus = _focus(syllabus, pooled(every.weights)) if syllabus.marked else no_bias(syllabus)
    biased = every.weights * np.exp(log_bias(every.vectors, focus.prototypes))
    messages = np.arange(len(sizes)).repeat(sizes)
    examples = pooled(biased * focus.tempering(biased, every.zones, messages))
    ridge = Ridge(syllabus, len(examples.generic), _PENALTIES)
    (meanings,), lengths = ridge.fit(np.concatenate(examples))
    return Accurate(
        fast=fast,
        fast_shares=_fast_shares(syllabus),
        reader=reader,
        focus=focus,
        meanings=np.ascontiguousarray(meanings.T),
        calibration=fit_calibration("accurate", syllabus, examples, lengths),
        highlighter=_highlighter(syllabus, joined["words"].astype(np.float32), highlighted_words),
        estimate=estimate,
    )


def _focus(syllabus: Syllabus, plain: Examples) -> Focus:
    """Part of the mean lesson is taken off, or every sentence on the subject would be favoured."""
    reasons = syllabus.reason_mix @ np.vstack([plain.lessons, plain.highlights])
    return fit_focus(syllabus, reasons - _ORDINARY * plain.lessons.mean(axis=0))


def _fast_shares(syllabus: Syllabus) -> Floats:
    """The shorter the highlights, the more a tag hangs on single words.

    One that hangs on names is left to `fast`: to the encoder, all ticket numbers are alike.
    """
    only_names = [
        len(syllabus.notes[at].names.get(tag, ())) == len(syllabus.notes[at].highlighted[tag].keys)
        for at, tag in syllabus.marked
    ]
    named = np.array(only_names, np.float32) @ syllabus.marked_tags / syllabus.counts
    shares: Floats = np.maximum(named, 1 / (1 + (syllabus.habit.words / 3) ** 2))
    return shares


def _highlights(syllabus: Syllabus, encodings: Sequence[Tensors]) -> tuple[Floats, Floats]:
    """The mean of a lesson's highlights for a tag: read by themselves, and in their context."""
    shape = 2, len(syllabus.marked), encodings[-1]["sentences"].shape[1]
    alone, in_context = np.zeros(shape, np.float32)
    for row, (at, tag) in enumerate(syllabus.marked):
        highlights = syllabus.notes[at].highlights
        spans = {each.span for each in highlights if each.tag == tag}
        chosen = np.array([span in spans for span in _spans(highlights)], np.float32)
        alone[row] = chosen @ unit(encodings[at]["highlights"].astype(np.float32))
        in_context[row] = chosen @ encodings[at]["highlighted words"] / max(chosen.sum(), 1)
    return unit(alone), in_context


def _highlighter(syllabus: Syllabus, words: Floats, highlighted: Floats) -> Highlighter:
    lessons, generic = np.split(words, [len(syllabus.lessons)])
    ordinary = (lessons if syllabus.marked else generic).mean(axis=0)
    directions = unit(syllabus.reason_mix @ np.vstack([lessons, highlighted]) - ordinary)
    return Highlighter(directions, syllabus.habit, constants("accurate", "words"))


def _spans(highlights: list[Highlight]) -> dict[tuple[int, int], str]:
    """The distinct highlights that are encoded. They name no tag, so a merge keeps them valid."""
    texts = {each.span: each.text for each in highlights}
    return dict(list(texts.items())[:_MOST_HIGHLIGHTS])


def _bytes(vectors: Floats) -> np.ndarray:
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.asarray(np.rint(vectors * (127 / largest)), np.int8)
