"""Open the word vectors: those distilled from the encoder, or the user's own."""

import hashlib
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from models.errors import ModelError
from models.tables import PieceTable, WordTable
from models.transformer import Transformer
from models.vectors import WordVectors
from models.words import fold


def open_vectors(encoder: Transformer, file: Path | None = None) -> WordVectors:
    """`file` is word2vec's binary format if its name holds `.bin`, and else text."""
    return _distilled(encoder) if file is None else _from_file(file)


def _distilled(encoder: Transformer) -> WordVectors:
    if encoder.folder is None:
        raise ModelError(f"{encoder.name} has no table of word vectors; name one with --vectors.")
    tokenizer = Tokenizer.from_file(str(encoder.folder / "tokenizer.json"))
    pieces = np.asarray(np.load(encoder.folder / "pieces.npy", mmap_mode="r"))
    return WordVectors(PieceTable(tokenizer, pieces), encoder.weights)


def _from_file(file: Path) -> WordVectors:
    from gensim.models import KeyedVectors
    from smart_open import open as open_compressed

    try:
        with open_compressed(file.absolute(), "rb") as lines:
            has_header = all(field.isdigit() for field in lines.readline().split())  # GloVe: none.
        table = KeyedVectors.load_word2vec_format(
            file.absolute(), binary=".bin" in file.suffixes, no_header=not has_header
        )
    except (OSError, ValueError, EOFError) as error:
        raise ModelError(
            f"Cannot read {file} as word2vec (.bin or text), GloVe or fastText (.vec) vectors."
        ) from error
    if not len(table) or not np.isfinite(table.vectors.sum()):
        raise ModelError(f"{file} holds no vectors, or some that are not finite.")
    # Where spellings fold together, the commonest is written last and wins.
    row_of = {fold(word): row for word, row in reversed(table.key_to_index.items())}
    with file.open("rb") as content:
        fingerprint = hashlib.file_digest(content, "sha256").hexdigest()[:16]
    return WordVectors(WordTable(row_of, table.vectors), fingerprint)
