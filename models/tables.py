"""The two sources of word vectors: the encoder's own pieces, or a table of whole words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from models.arrays import Floats
from models.words import has_digit

_RARE_RANK = 30_000
_INNER_MARKS = re.compile(r"['.@_-]")


class _Part(NamedTuple):
    vector: np.ndarray
    length: int
    rank: int


class PieceTable:
    """Pieces and common words, each of which went through the encoder alone.

    Any other word is the sum of its pieces, of which the long ones say the most.
    """

    def __init__(
        self, tokenizer: Tokenizer, pieces: np.ndarray, words: Mapping[str, np.ndarray]
    ) -> None:
        self.dimensions: int = pieces.shape[1]
        self._tokenizer = tokenizer
        self._word_pieces = tokenizer.model if isinstance(tokenizer.model, WordPiece) else None
        self._pieces = pieces
        self._words = words
        # SentencePiece marks the start of a word, in Japanese often with a piece of its own.
        self._unknown = {*tokenizer.get_added_tokens_decoder(), tokenizer.token_to_id("▁")}
        # Vocabularies list their pieces by frequency, after any number of reserved places.
        self._commonest = tokenizer.encode("the", add_special_tokens=False).ids[0]

    def look_up(self, words: Sequence[str]) -> tuple[Floats, Floats, Floats]:
        vectors = np.zeros((len(words), self.dimensions), np.float32)
        ranks = np.full(len(words), _RARE_RANK, np.float32)
        counts = np.ones(len(words), np.float32)
        for row, word in enumerate(words):
            # The pieces of "PROJ-4471" would make it the twin of "PROJ-9902"; addresses alike.
            stems = [] if "@" in word or has_digit(word) else _INNER_MARKS.split(word)
            parts = [part for stem in stems for part in self._parts(stem)]
            if len(parts) == 1:
                vectors[row], ranks[row] = parts[0].vector, parts[0].rank
            elif parts:
                weights = np.array([part.length**2 for part in parts], np.float32)
                vectors[row] = weights @ np.array([part.vector for part in parts], np.float32)
                counts[row] = len(parts)
        return vectors, ranks, counts

    def _parts(self, stem: str) -> list[_Part]:
        if stem in self._words:
            return [_Part(self._words[stem], len(stem), _RARE_RANK)]
        return [
            _Part(self._pieces[piece], end - start, abs(piece - self._commonest))
            for piece, (start, end) in self._split(stem)
            if piece not in self._unknown
        ]

    def _split(self, stem: str) -> Iterable[tuple[int, tuple[int, int]]]:
        if self._word_pieces and stem.isascii() and stem.isalpha() and stem.islower():
            # Nothing to normalise, and the whole pipeline takes several times as long.
            return [(piece.id, piece.offsets) for piece in self._word_pieces.tokenize(stem)]
        split = self._tokenizer.encode(stem, add_special_tokens=False)
        return zip(split.ids, split.offsets, strict=True)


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
