"""Fit `fast`."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from models.arrays import Floats, Ints, unit
from models.calibration import Calibration
from models.estimate import Estimate
from models.fast import Fast, word_weights
from models.focus import log_bias
from models.protocol import TagId
from models.vectors import WordVectors
from training.heads import Examples, constants, fit_focus, fit_highlighter, traits_of
from training.notes import KeyedBag
from training.ridge import Penalties, Ridge
from training.shortcuts import fit_shortcuts
from training.syllabus import Syllabus

_PENALTIES = Penalties(lesson=0.5, highlight=0.2, generic=2.0)
_SPELLING_SHARE = 0.3
_MOST_SPELLINGS = 2_000_000


class Corpus:
    """Bags laid end to end, with one entry for each word that they share."""

    def __init__(self, bags: Sequence[KeyedBag], vectors: WordVectors) -> None:
        sizes = [len(each.keys) for each in bags]
        self.keys, self.columns = np.unique(
            np.concatenate([each.keys for each in bags]), return_inverse=True
        )
        places = np.empty(len(self.keys), np.int64)
        places[self.columns] = np.arange(len(self.columns))
        words = list(chain.from_iterable(each.bag.words for each in bags))
        self.entries = vectors.entries([words[at] for at in places.tolist()])
        self.zones = np.concatenate([each.bag.zones for each in bags])
        self.rows = np.arange(len(bags)).repeat(sizes)
        counts = np.concatenate([each.bag.counts for each in bags])
        self.plain = counts * self.entries.rarity[self.columns]
        self._starts = np.cumsum([0, *sizes])

    def matrix(self, weights: Floats) -> sparse.csr_array:
        """[bags, words], with rows of length 1."""
        shape = len(self._starts) - 1, len(self.keys)
        lengths = np.sqrt(np.bincount(self.rows, weights**2, shape[0]), dtype=np.float32) + 1e-12
        matrix = sparse.csr_array(
            (weights / lengths[self.rows], self.columns.copy(), self._starts.copy()), shape
        )
        matrix.eliminate_zeros()
        return matrix

    def meanings(self, weights: Floats) -> Floats:
        return unit(self.matrix(weights) @ self.entries.vectors)


def fit_fast(
    syllabus: Syllabus,
    generic: Sequence[KeyedBag],
    vectors: WordVectors,
    estimate: Callable[[], dict[TagId, Estimate]],
) -> Fast:
    highlighted = [syllabus.notes[at].highlighted[tag] for at, tag in syllabus.marked]
    corpus = Corpus([*(note.text for note in syllabus.notes), *highlighted, *generic], vectors)
    pieces = corpus.entries.pieces[corpus.columns]
    plain = Examples.of(corpus.meanings(corpus.plain / pieces), syllabus)
    focus = fit_focus(syllabus, plain)
    likeness = log_bias(corpus.entries.vectors, focus.prototypes)[corpus.columns]
    by_meaning, by_spelling = (
        focus.temper(weights, corpus.zones, corpus.rows)
        for weights in word_weights(corpus.plain, pieces, likeness)
    )
    examples = corpus.meanings(by_meaning)
    dense, exact = (1 - _SPELLING_SHARE) ** 0.5, _SPELLING_SHARE**0.5
    (meanings, spellings), lengths = Ridge(syllabus, len(generic), _PENALTIES).fit(
        dense * examples, exact * corpus.matrix(by_spelling)
    )
    kept = _weightiest(spellings)
    traits = traits_of(syllabus, Examples.of(examples, syllabus), lengths)
    return Fast(
        tags=syllabus.tags,
        vectors=vectors,
        focus=focus,
        meanings=np.ascontiguousarray(dense * meanings.T),
        spelling_keys=corpus.keys[kept],
        spellings=exact * spellings[kept],
        calibration=Calibration(traits, constants("fast", "tags")),
        shortcuts=fit_shortcuts(syllabus),
        highlighter=fit_highlighter(syllabus, plain, constants("fast", "words")),
        estimate=estimate,
    )


def _weightiest(spellings: Floats) -> Ints:
    """The words that a mailbox with very many tags has room for."""
    room = _MOST_SPELLINGS // max(spellings.shape[1], 1)
    if len(spellings) <= room:
        return np.arange(len(spellings))
    return np.sort(np.abs(spellings).max(axis=1).argsort(kind="stable")[-room:])
