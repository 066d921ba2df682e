"""How a message's zones count in one mailbox."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Int8s, Ints
from whytag.models.compiled import compiled
from whytag.models.fewshot.keys import chained, contains
from whytag.models.text.document import Document
from whytag.models.text.zones import BOILERPLATE, OWN, ZONES

_NO_SENTENCES = np.zeros(0, np.int64)


class ZoneRoles(NamedTuple):
    """By default the sender's own text counts in full, quotes less, and boilerplate not at all."""

    roles: Int8s
    """What each zone counts as."""
    recurring: Ints
    """The sorted keys of sentences that the lessons have shown to be boilerplate."""

    @classmethod
    def of(cls, heeded: Collection[int] = (), recurring: Ints = _NO_SENTENCES) -> "ZoneRoles":
        """The `heeded` zones count in full all the same, since a tag's highlights lie there."""
        return cls(
            np.array([OWN if zone in heeded else zone for zone in ZONES], np.int8), recurring
        )

    def digest(self) -> int:
        """The same for equal roles, within one process."""
        return hash(self.roles.tobytes() + self.recurring.tobytes())

    def of_words(self, document: Document) -> Int8s:
        if not len(self.recurring):
            return as_they_count(self, document.word_zones, _NO_SENTENCES, _NO_SENTENCES)
        sentence_of_word = document.sentence_of_word
        sentences = sentence_keys(document.packed_words.hashes, sentence_of_word)
        return as_they_count(self, document.word_zones, sentences, sentence_of_word)


@compiled
def as_they_count(roles: ZoneRoles, zones: Int8s, sentences: Ints, sentence_of: Ints) -> Int8s:
    """
    Args:
        zones: Of each word, or each phrase.
        sentences: The keys of the sentences.
        sentence_of: The sentence that each word or phrase is in.
    """
    heeded = np.empty_like(zones)
    for at in range(len(zones)):
        heeded[at] = roles.roles[np.uint8(zones[at])]
    if not len(sentences):
        return heeded
    recurs, has_any = np.empty(len(sentences), np.bool_), False
    for at in range(len(sentences)):
        recurs[at] = contains(roles.recurring, sentences[at])
        has_any |= recurs[at]
    if not has_any:
        return heeded
    muted, has_more = heeded.copy(), False
    for at in range(len(zones)):
        if recurs[sentence_of[at]]:
            muted[at] = BOILERPLATE
        has_more |= muted[at] == OWN
    return muted if has_more else heeded


@compiled
def sentence_keys(words: Ints, sentence_of_word: Ints) -> Ints:
    """The same for sentences with the same words in the same order."""
    keys = np.zeros(sentence_of_word[-1] + 1 if len(words) else 0, np.int64)
    for at in range(len(words)):
        sentence = np.uint64(sentence_of_word[at])
        keys[sentence] = chained(keys[sentence], words[at])
    return keys
