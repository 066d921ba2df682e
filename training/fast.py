"""Fit `fast`."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from models.arrays import Floats, Ints, unit
from models.estimate import Estimate
from models.fast import Fast, word_weights
from models.focus import Focus, log_bias
from models.protocol import TagId
from models.reasons import Highlighter
from models.vectors import WordVectors
from training.corpus import Corpus
from training.heads import Examples, constants, fit_calibration, fit_focus, no_bias
from training.notes import KeyedBag
from training.ridge import Penalties, Ridge
from training.shortcuts import fit_shortcuts
from training.syllabus import Syllabus

_PENALTIES = Penalties(lesson=0.5, highlight=0.2, generic=2.0)
_MOST_SPELLINGS = 2_000_000


class GenericWords:
    """The generic messages as `fast` reads them."""

    def __init__(self, bags: Sequence[KeyedBag], vectors: WordVectors) -> None:
        corpus = Corpus(bags, vectors)
        words, shares = corpus.entries.vectors, corpus.word_shares().mean(axis=0)
        spread = (words.T * shares) @ words * vectors.dimensions
        self.bags = bags
        self.whitening = np.linalg.inv(spread + 2 * np.eye(len(spread))).astype(np.float32)
        """Plays down the directions in which any running text varies."""


def fit_fast(
    syllabus: Syllabus,
    generic: GenericWords,
    vectors: WordVectors,
    estimate: Callable[[], dict[TagId, Estimate]],
) -> Fast:
    highlighted = [syllabus.notes[at].highlighted[tag] for at, tag in syllabus.marked]
    corpus = Corpus([*(note.text for note in syllabus.notes), *highlighted, *generic.bags], vectors)
    pieces = corpus.entries.pieces[corpus.columns]
    focus = _focus(syllabus, corpus, corpus.plain / pieces)
    likeness = log_bias(corpus.entries.vectors, focus.prototypes)[corpus.columns]
    by_meaning, by_spelling = word_weights(corpus.plain, pieces, likeness)
    tempering = focus.tempering(by_meaning, corpus.zones, corpus.rows)
    examples = corpus.meanings(by_meaning * tempering)
    share = _spelling_share(len(syllabus.lessons))
    dense, exact = (1 - share) ** 0.5, share**0.5
    (meanings, spellings), lengths = Ridge(syllabus, len(generic.bags), _PENALTIES).fit(
        dense * examples, exact * corpus.matrix(by_spelling * tempering)
    )
    kept = _weightiest(spellings)
    return Fast(
        tags=syllabus.tags,
        vectors=vectors,
        focus=focus,
        meanings=np.ascontiguousarray(dense * meanings.T),
        spelling_keys=corpus.keys[kept],
        spellings=exact * spellings[kept],
        calibration=fit_calibration("fast", syllabus, Examples.of(examples, syllabus), lengths),
        shortcuts=fit_shortcuts(syllabus),
        highlighter=_highlighter(syllabus, corpus, generic.whitening),
        estimate=estimate,
    )


def _focus(syllabus: Syllabus, corpus: Corpus, weights: Floats) -> Focus:
    if not syllabus.marked:
        return no_bias(syllabus)
    mix = syllabus.reason_mix
    needed = np.pad(mix.any(axis=0), (0, corpus.bags - mix.shape[1]))
    return fit_focus(syllabus, mix @ corpus.meanings(weights * needed[corpus.rows])[: mix.shape[1]])


def _spelling_share(lessons: int) -> float:
    """With few lessons an exact word in common is mostly chance; with many it is the finer sign."""
    return 0.25 + 0.3 * lessons / (lessons + 50)


def _highlighter(syllabus: Syllabus, corpus: Corpus, whitening: Floats) -> Highlighter:
    taught, marked = len(syllabus.lessons), len(syllabus.marked)
    mix = np.zeros((len(syllabus.tags) + 1, corpus.bags), np.float32)
    mix[:-1, : taught + marked] = syllabus.reason_mix
    ordinary = mix[-1, :taught] if marked else mix[-1, taught:]
    ordinary[:] = 1 / len(ordinary)
    means = (sparse.csr_array(mix) @ corpus.word_shares()) @ corpus.entries.vectors
    directions = unit((means[:-1] - means[-1]) @ whitening)
    return Highlighter(directions, syllabus.habit, constants("fast", "words"))


def _weightiest(spellings: Floats) -> Ints:
    """The words that a mailbox with very many tags has room for."""
    room = _MOST_SPELLINGS // max(spellings.shape[1], 1)
    if len(spellings) <= room:
        return np.arange(len(spellings))
    return np.sort(np.abs(spellings).max(axis=1).argsort(kind="stable")[-room:])
