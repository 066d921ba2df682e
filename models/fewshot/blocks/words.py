"""The words of the text, which tell a project's own vocabulary from the rest of the mailbox."""

import numpy as np

from whytag.models.compiled import helper, inlined
from whytag.models.fewshot.blocks.base import Block, Entries, put
from whytag.models.fewshot.config import FeatureSettings
from whytag.models.fewshot.pooling import limit_quotes
from whytag.models.fewshot.terms import Terms
from whytag.models.text.words import key_of_letters

_A = ord("a")


class WordsBlock(Block):
    name = "words"
    by_rarity = True


@helper
def put_words(terms: Terms, settings: FeatureSettings, entries: Entries, at: int) -> int:
    start = at
    for term in range(len(terms.first_words)):
        key = _stem(terms, np.uint32(terms.first_words[term]), settings.stem_characters)
        at = put(entries, at, key, terms.frequencies[term], term)
    limit_quotes(entries.values[start:at], terms.tokens.own, settings.quote_limit)
    return at


@inlined
def _stem(terms: Terms, word: np.uint32, characters: int) -> int:
    """The key of a word's beginning. One with digits or punctuation is a name, and stays whole."""
    letters, spans, keys = terms.words
    start, end = spans[word, 0], spans[word, 1]
    cut, seen, is_name = start, 0, False
    if end - start <= characters:
        return int(keys[word])
    for at in range(np.uint64(start), np.uint64(end)):
        is_name |= letters[at] < _A
        seen += letters[at] & 0xC0 != 0x80
        cut += seen <= characters
    return int(keys[word] if is_name else np.int64(key_of_letters(letters, start, cut)))
