"""Open the word vectors: those distilled from the encoder, or the user's own."""

import hashlib
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tqdm import tqdm

from models.arrays import Floats, Tensors
from models.errors import ModelError
from models.tables import PieceTable, WordTable
from models.transformer import Pieces, Transformer, run_directly
from models.vectors import VERSION, Entries, WordVectors
from models.words import find_words, fold
from training.kept import kept_beside

_COMMON_WORDS = 40_000
_SPLIT_WORDS = 12_000


def open_vectors(encoder: Transformer, file: Path | None = None) -> WordVectors:
    """`file` is word2vec's binary format if its name holds `.bin`, and else text."""
    return _distilled(encoder) if file is None else _from_file(file)


def _distilled(encoder: Transformer) -> WordVectors:
    if encoder.folder is None:
        raise ModelError(f"{encoder.name} has no table of word vectors; name one with --vectors.")
    tokenizer = Tokenizer.from_file(str(encoder.folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    pieces = np.asarray(np.load(encoder.folder / "pieces.npy", mmap_mode="r"))
    split = kept_beside(encoder, "words", lambda: _distil_split_words(encoder, tokenizer, pieces))
    words = dict(zip(split["words"].tobytes().decode().split(), split["vectors"], strict=True))
    table = PieceTable(tokenizer, pieces, words)
    common = kept_beside(encoder, f"common-{VERSION}", lambda: _describe_common_words(table))
    vectors = WordVectors(table, encoder.weights)
    vectors.pin(common.pop("words").tobytes().decode().split(), Entries(**common))
    return vectors


def _describe_common_words(table: PieceTable) -> Tensors:
    from wordfreq import top_n_list

    words = [*dict.fromkeys(find_words(" ".join(top_n_list("en", _COMMON_WORDS))))]
    entries = WordVectors(table, "").entries(words)._asdict()
    return entries | {"words": np.frombuffer(" ".join(words).encode(), np.uint8)}


def _distil_split_words(encoder: Transformer, tokenizer: Tokenizer, pieces: np.ndarray) -> Tensors:
    """Encode the commonest words that the vocabulary lacks: "in-vo-ice" says nothing of bills."""
    from wordfreq import top_n_list

    def encode(words: list[str]) -> Floats:
        ids = [np.array(tokenizer.encode(word).ids) for word in words]
        alone = [Pieces("", row, np.zeros((len(row), 2), np.int64)) for row in ids]
        return np.stack([output.vector for output in run_directly(encoder, alone, False)])

    common = [word for word in top_n_list("en", _COMMON_WORDS) if word.isascii() and word.isalpha()]
    ids = {word: tokenizer.encode(word, add_special_tokens=False).ids for word in common}
    split = [word for word in common if len(ids[word]) > 1][:_SPLIT_WORDS]
    # The table has had its mean subtracted; the words that it does hold tell what that was.
    whole = [word for word in common if len(ids[word]) == 1][:100]
    mean = (encode(whole) - pieces[[ids[word][0] for word in whole]]).mean(axis=0)
    vectors = np.empty((len(split), encoder.dimensions), np.float16)
    for at in tqdm(range(0, len(split), 1000), "Distilling common words", mininterval=5):
        vectors[at : at + 1000] = encode(split[at : at + 1000]) - mean
    return {"words": np.frombuffer(" ".join(split).encode(), np.uint8), "vectors": vectors}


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
