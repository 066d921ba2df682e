"""The one override: a copy of a lesson gets that lesson's verdict."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from whytag.models.arrays import Floats, Ints
from whytag.models.compiled import compiled, helper
from whytag.models.fewshot.blocks.base import key_of
from whytag.models.fewshot.blocks.sender import SenderBlock
from whytag.models.fewshot.keys import chained, contains, first_not_below
from whytag.models.protocol import TagId
from whytag.models.text.document import Document
from whytag.models.text.stop_words import DATE_WORDS
from whytag.models.text.words import Words

_VERDICT_WEIGHT = np.float32(0.95)
_MAJORITY = 3
"""Copies that disagree are overruled only by so many times their number."""
_DATES = np.sort(Words.of([*DATE_WORDS]).keys())
_ZERO, _VARIABLE = 1, 2
_NOUGHT, _POINT = b"0."
_LEAST_FIXED_WORDS = 4
_DIGEST_BITS = 40


class Wording(NamedTuple):
    """Digests by which messages of one template are told apart."""

    words: int
    salient: int
    sender: int


class Taught(Protocol):
    """A lesson, as far as the models look back at it."""

    @property
    def document(self) -> Document: ...
    @property
    def tags(self) -> frozenset[TagId]: ...
    @property
    def not_tags(self) -> frozenset[TagId]: ...
    def speaks_of(self, tag: TagId) -> bool: ...


class Redacted(NamedTuple):
    """What a saved model keeps of a lesson: enough to know its copies, and no text."""

    wording: Wording
    tags: frozenset[TagId]
    not_tags: frozenset[TagId]
    silent_tags: frozenset[TagId]

    def speaks_of(self, tag: TagId) -> bool:
        return tag not in self.silent_tags


Original = Taught | Redacted


@dataclass(frozen=True)
class Copies:
    templates: Ints
    """Sorted, one for each of `lessons`."""
    lessons: Sequence[Original]
    salient: Ints
    """The sorted keys of highlighted names and numbers, in which a copy may not differ."""

    def originals(self, document: Document) -> Sequence[Original]:
        template = template_key(document.packed_words)
        first, end = self.templates.searchsorted([template, template + 1])
        return self.lessons[first:end]

    def redacted(self, tags: Collection[TagId]) -> Iterator[Redacted]:
        for lesson in self.lessons:
            silent = frozenset(tag for tag in tags if not lesson.speaks_of(tag))
            yield Redacted(_wording_of(lesson, self.salient), lesson.tags, lesson.not_tags, silent)


def overridden(
    scores: Floats,
    tags: Sequence[TagId],
    document: Document,
    originals: Sequence[Original],
    salient: Ints,
) -> Floats:
    """Lessons with the very same words decide, if any has; and of them, the sender's own."""
    own = _wording(document, salient)
    by_rank: dict[tuple[bool, bool], list[Original]] = {}
    wordings: dict[object, Wording] = {}
    for lesson in originals:
        # A mailbox may hold one mail thousands of times.
        same = lesson if isinstance(lesson, Redacted) else _identity(lesson.document)
        if same not in wordings:
            wordings[same] = _wording_of(lesson, salient)
        if (theirs := wordings[same]).salient == own.salient:
            rank = theirs.words == own.words, theirs.sender == own.sender
            by_rank.setdefault(rank, []).append(lesson)
    if not by_rank:
        return scores
    closest = by_rank[max(by_rank)]
    verdicts = np.array([_verdict(closest, tag) for tag in tags])
    taught = _VERDICT_WEIGHT * (verdicts > 0) + (1 - _VERDICT_WEIGHT) * scores
    return np.where(verdicts == 0, scores, taught)


def _identity(document: Document) -> tuple[str, str | None]:
    return document.text, document.sender


def _verdict(lessons: Sequence[Original], tag: TagId) -> int:
    """1 or -1; or 0 where they say nothing or are split, and so their numbers seem to matter."""
    if any(tag in lesson.not_tags for lesson in lessons):
        return -1
    said = [tag in lesson.tags for lesson in lessons if lesson.speaks_of(tag)]
    giving, denying = said.count(True), said.count(False)
    if giving > _MAJORITY * denying:
        return 1
    return -1 if denying > _MAJORITY * giving else 0


def _wording_of(lesson: Original, salient: Ints) -> Wording:
    return lesson.wording if isinstance(lesson, Redacted) else _wording(lesson.document, salient)


def _wording(document: Document, salient: Ints) -> Wording:
    sender = key_of(SenderBlock.label, document.sender) if document.sender else 0
    return Wording(*_digests(document.packed_words.keys(), salient), sender)


@compiled
def _digests(keys: Ints, salient: Ints) -> tuple[int, int]:
    """Of all the words, and of the salient ones in their places."""
    words = marked = len(keys)
    for key in keys:
        words = chained(words, key)
        marked = chained(marked, key if contains(salient, key) else 0)
    return words, marked


@compiled
def template_key(words: Words) -> int:
    """The same for messages that differ only in numbers, identifiers and dates.

    Zero is unlike any other number, and in a message of very few words every number matters.
    The high bits hold the number of words.
    """
    letters, spans, keys = words
    template = wording = fixed = 0
    for word in range(len(keys)):
        has_digit, is_zero = False, True
        for at in range(np.uint64(spans[word, 0]), np.uint64(spans[word, 1])):
            has_digit |= bool(np.uint8(letters[at] - _NOUGHT) < 10)
            is_zero &= (letters[at] == _NOUGHT) | (letters[at] == _POINT)
        varies = has_digit
        for date in _DATES:
            varies |= date == keys[word]
        template = chained(template, _ZERO if is_zero else _VARIABLE if varies else keys[word])
        wording, fixed = chained(wording, keys[word]), fixed + (not varies)
    digest = template if fixed >= _LEAST_FIXED_WORDS else wording
    return len(keys) << _DIGEST_BITS | (digest >> 64 - _DIGEST_BITS) & ((1 << _DIGEST_BITS) - 1)


@helper
def has_template(words: Words, templates: Ints) -> bool:
    count = len(words.hashes)
    at = first_not_below(templates, count << _DIGEST_BITS)
    if not count or at == len(templates) or templates[at] >> _DIGEST_BITS != count:
        return False  # No lesson has as many words, and the letters need not be read.
    return contains(templates, template_key(words))
