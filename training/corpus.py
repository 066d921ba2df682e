"""Many bags of words as one sparse matrix."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from models.arrays import Floats, unit
from models.vectors import WordVectors
from training.notes import KeyedBag

_MOST_WORDS = 25_000


class Corpus:
    """Bags laid end to end, with one entry for each word that they share."""

    def __init__(self, bags: Sequence[KeyedBag], vectors: WordVectors) -> None:
        """Past a limit, the words that are in the fewest bags are left out."""
        every_key = np.concatenate([each.keys for each in bags])
        keys, columns, spread = np.unique(every_key, return_inverse=True, return_counts=True)
        kept = np.zeros(len(keys), bool)
        kept[spread.argsort(kind="stable")[-_MOST_WORDS:]] = True
        cells = np.flatnonzero(kept[columns])
        self.bags, self.keys = len(bags), keys[kept]
        self.rows = np.arange(len(bags)).repeat([len(each.keys) for each in bags])[cells]
        self.columns = (kept.cumsum() - 1)[columns[cells]]
        self.zones = np.concatenate([each.bag.zones for each in bags])[cells]

        a_cell_of_word = np.empty(len(self.keys), np.int64)
        a_cell_of_word[self.columns] = cells
        words = list(chain.from_iterable(each.bag.words for each in bags))
        self.entries = vectors.entries([words[at] for at in a_cell_of_word.tolist()])
        counts = np.concatenate([each.bag.counts for each in bags])[cells]
        self.plain = counts * self.entries.rarity[self.columns]
        self._occurrences = np.exp(counts - 1)
        self._starts = self.rows.searchsorted(np.arange(len(bags) + 1))
        self._shape = len(bags), len(self.keys)

    def matrix(self, weights: Floats) -> sparse.csr_array:
        """[bags, words], with rows of length 1."""
        lengths = np.sqrt(np.bincount(self.rows, weights**2, self.bags), dtype=np.float32) + 1e-12
        matrix = sparse.csr_array(
            (weights / lengths[self.rows], self.columns.copy(), self._starts.copy()), self._shape
        )
        matrix.eliminate_zeros()
        return matrix

    def word_shares(self) -> sparse.csr_array:
        """[bags, words]: each word's share of the running text."""
        totals = np.bincount(self.rows, self._occurrences).astype(np.float32)
        shares = self._occurrences / totals[self.rows]
        return sparse.csr_array((shares, self.columns, self._starts), self._shape)

    def meanings(self, weights: Floats) -> Floats:
        return unit(self.matrix(weights) @ self.entries.vectors)
