"""The two sources of word vectors: the encoder's own pieces, or a table of whole words."""

from collections.abc import Mapping, Sequence

import numpy as np
from tokenizers import Tokenizer

from models.arrays import Floats

_RARE_RANK = 30_000
_INNER_MARKS = str.maketrans("-_.@", "    ")


class PieceTable:
    """A word is the mean of its pieces, each of which went through the encoder alone."""

    def __init__(self, tokenizer: Tokenizer, pieces: np.ndarray) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.dimensions: int = pieces.shape[1]
        self._tokenizer = tokenizer
        self._pieces = pieces
        self._unknown = set(tokenizer.get_added_tokens_decoder())
        # Vocabularies list their pieces by frequency, after any number of reserved places.
        self._commonest = tokenizer.encode("the", add_special_tokens=False).ids[0]

    def look_up(self, words: Sequence[str]) -> tuple[Floats, Floats, Floats]:
        vectors = np.zeros((len(words), self.dimensions), np.float32)
        ranks = np.full(len(words), _RARE_RANK, np.float32)
        counts = np.ones(len(words), np.float32)
        for row, word in enumerate(words):
            split = self._tokenizer.encode(word.translate(_INNER_MARKS), add_special_tokens=False)
            ids = [piece for piece in split.ids if piece not in self._unknown]
            if len(ids) == 1:
                vectors[row], ranks[row] = self._pieces[ids[0]], abs(ids[0] - self._commonest)
            elif ids:
                vectors[row], counts[row] = self._pieces[ids].sum(0, np.float32), len(ids)
        return vectors, ranks, counts


class WordTable:
    """word2vec, GloVe or fastText vectors, whose files list the commonest words first."""

    def __init__(self, row_of: Mapping[str, int], vectors: Floats) -> None:
        self.dimensions: int = vectors.shape[1]
        self._row_of = row_of
        self._vectors = vectors

    def look_up(self, words: Sequence[str]) -> tuple[Floats, Floats, Floats]:
        rows = np.array([self._row_of.get(word, -1) for word in words], np.int64)
        known = rows >= 0
        vectors = np.where(known[:, None], self._vectors[rows], 0).astype(np.float32)
        ranks = np.where(known, rows + 1, _RARE_RANK).astype(np.float32)
        return vectors, ranks, np.ones(len(words), np.float32)
