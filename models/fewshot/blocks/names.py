"""Names that the owner has highlighted, such as `PROJ-4471`, wherever the sender writes them."""

from whytag.models.arrays import Floats, Ints
from whytag.models.compiled import inner
from whytag.models.fewshot.blocks.base import Block, Entries, put
from whytag.models.fewshot.keys import first_not_below
from whytag.models.fewshot.pooling import norm
from whytag.models.fewshot.terms import Terms
from whytag.models.text.words import find_inner_words

SALT = 0x4A3E54A3E54A3E5
MOST = 32
"""In one message."""


class NamesBlock(Block):
    name = "names"


@inner
def put_names(terms: Terms, names: Ints, strengths: Floats, entries: Entries, at: int) -> int:
    """`names` are sorted keys. A name also counts inside a word, as in "Zyxcorp's"."""
    start, words, own = at, terms.words, terms.tokens.own
    outer, _, inner_keys = find_inner_words(words.letters, words.spans)
    for candidate in range(own + len(outer)):
        if candidate < own:
            term, key = candidate, words.hashes[terms.first_words[candidate]]
        else:
            term, key = terms.term_of_word[outer[candidate - own]], inner_keys[candidate - own]
        name = first_not_below(names, key)
        if name == len(names) or names[name] != key or not 0 <= term < own:
            continue
        is_new = at - start < MOST
        for earlier in range(start, at):
            is_new &= entries.keys[earlier] != key ^ SALT
        if is_new:
            at = put(entries, at, key ^ SALT, strengths[name], term)
    length = max(norm(entries.values, start, at), 1.0)
    for each in range(start, at):
        entries.values[each] /= length
    return at
