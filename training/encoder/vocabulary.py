"""Which words get a vector, the commonest first."""

import regex
from tokenizers import Tokenizer

from whytag.models.embeddings.transformer import Transformer
from whytag.models.errors import ModelError
from whytag.models.text.words import find_words, has_digit
from whytag.training.encoder.prepared import TOKENIZER

_ENGLISH_WORDS = 40_000
_WORDS_BY_LANGUAGE = (
    {"en": 15_000, "de": 15_000, "ru": 12_000, "ja": 10_000}
    | dict.fromkeys(["es", "fr", "it", "pt", "zh"], 6_000)
    | dict.fromkeys(["ar", "hi", "id", "ko", "nl", "pl", "tr", "uk", "vi"], 3_000)
    | dict.fromkeys(["bg", "ca", "cs", "da", "el", "fa", "fi", "he", "hu", "lt"], 2_000)
    | dict.fromkeys(["lv", "mk", "ms", "nb", "ro", "sh", "sk", "sl", "sv", "ur"], 2_000)
)
_WITHOUT_SPACES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")


def own_vocabulary(encoder: Transformer) -> list[str]:
    """The encoder's own words, then the common ones that it splits, as it does "in-vo-ice"."""
    from wordfreq import top_n_list

    return _distinct_words(_pieces(encoder) + top_n_list("en", _ENGLISH_WORDS))


def multilingual_vocabulary(encoder: Transformer) -> list[str]:
    """Each language's common words, spread evenly through the list.

    The encoder's own Japanese and Chinese follow, since wordfreq splits those more finely.
    """
    from wordfreq import top_n_list

    places = [
        (rank / count, word)
        for language, count in _WORDS_BY_LANGUAGE.items()
        for rank, word in enumerate(top_n_list(language, count, "small"))
    ]
    compounds = filter(_WITHOUT_SPACES.match, _pieces(encoder))
    return _distinct_words([*(word for _, word in sorted(places)), *compounds])


def _pieces(encoder: Transformer) -> list[str]:
    if encoder.folder is None:
        raise ModelError(f"{encoder.name} has no table of word vectors; name one with --vectors.")
    tokenizer = Tokenizer.from_file(str(encoder.folder / TOKENIZER))
    # Vocabularies list their pieces by frequency, after any number of reserved places.
    commonest, ids = tokenizer.encode("the", add_special_tokens=False).ids[0], tokenizer.get_vocab()
    pieces = sorted(ids, key=lambda piece: (abs(ids[piece] - commonest), piece))
    # "##" marks the middle of a word; "▁" and "Ġ" mark its start.
    return [piece.lstrip("▁Ġ") for piece in pieces if not piece.startswith(("##", "[", "<"))]


def _distinct_words(texts: list[str]) -> list[str]:
    words = find_words(" ".join(texts)).words
    return [word for word in dict.fromkeys(words.strings()) if not has_digit(word)]
