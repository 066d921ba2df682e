"""What is worked out once for each lesson, and remembered for as long as the lesson lives."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whytag.models.arrays import Floats, Int8s, Ints, Tensors, unit
from whytag.models.compiled import monomorphic
from whytag.models.embeddings.transformer import Run
from whytag.models.fewshot.config import Config
from whytag.models.fewshot.copies import template_key
from whytag.models.fewshot.features import header_keys
from whytag.models.fewshot.phrases import PhraseEmbedder, Phrases
from whytag.models.fewshot.pooling import Tokens, plain_mean, quantised
from whytag.models.fewshot.terms import Terms, WordEmbedder
from whytag.models.fewshot.zones import ZoneRoles, as_they_count, sentence_keys
from whytag.models.held import Held, hold
from whytag.models.lazy import lazy
from whytag.models.protocol import TagId
from whytag.models.text.document import Document
from whytag.models.text.words import Words, has_digit
from whytag.models.text.zones import BOILERPLATE, OWN, QUOTED
from whytag.training.lesson import Lesson, digest_of

_MOST_ENCODED_HIGHLIGHTS, _HIGHLIGHT_WORDS = 64, 150
_NAME_WORDS, _NAME_DIGITS = 4, 4
_hold = monomorphic(hold)


class Highlight(NamedTuple):
    tag: TagId
    words: slice


class Text(NamedTuple):
    terms: Held[Terms]
    mean: Floats


class _Read(NamedTuple):
    roles: int
    zones: bytes
    text: Text


class LessonFeatures:
    def __init__(self, lesson: Lesson, embedder: WordEmbedder) -> None:
        """It does not hold the lesson itself, which is its weak key."""
        self._embedder, self.document = embedder, lesson.document
        self.highlights = _highlights(lesson)
        self.words = len(lesson.document.word_spans)
        self.headers = header_keys(lesson.document)
        self.template = template_key(lesson.document.packed_words)
        self.is_foreign = bool(lesson.document.packed_words.letters.max(initial=0) >= 0x80)
        self.digest = digest_of(lesson)
        stated = lesson.tags, lesson.not_tags, lesson.silent_tags, lesson.rationales
        verdict = lesson.complete, [sorted({*each}) for each in stated]
        self.identity = (
            not lesson.described,
            -np.inf if lesson.time is None else lesson.time,
            self.digest + self.headers.tobytes() + repr(verdict).encode(),
        )
        """Equal for a lesson that was sent twice. It sorts by date, by content, and then by tag."""
        self._last_read: _Read | None = None

    def whole(self, roles: ZoneRoles) -> Text:
        """A new lesson seldom changes the roles, and new roles change few lessons' zones."""
        last = self._last_read
        if last is None or last.roles != roles.digest():
            document = self.document
            zones = as_they_count(
                roles, document.word_zones, self._sentence_keys, document.sentence_of_word
            )
            text = last.text if last and last.zones == zones.tobytes() else self._read(zones)
            last = self._last_read = _Read(roles.digest(), zones.tobytes(), text)
        return last.text

    @lazy
    def mean(self) -> Floats:
        return self._embedder.mean(self.document)

    @lazy
    def highlighted(self) -> dict[TagId, Text]:
        """Each tag's highlights, as a text of their own."""
        masks: dict[TagId, Int8s] = {}
        for tag, words in self.highlights:
            if tag not in masks:
                masks[tag] = np.full_like(self.document.word_zones, BOILERPLATE)
            masks[tag][words] = OWN
        return {tag: self._read(mask) for tag, mask in masks.items()}

    @lazy
    def sentences(self) -> Ints:
        """[3, distinct sentences]: its key, its number of words, and 1 if it is highlighted."""
        of_word = self.document.sentence_of_word
        marked = np.zeros(len(self.document.sentences), np.int64)
        for _, words in self.highlights:
            marked[of_word[words]] = 1
        keys, firsts = np.unique(self._sentence_keys, return_index=True)
        return np.stack([keys, np.bincount(of_word)[firsts], marked[firsts]])

    @lazy
    def names(self) -> dict[int, float]:
        """Each highlighted name's key, and its strength: 1 if only names were highlighted."""
        words: Counter[TagId] = Counter()
        for tag, highlighted in self.highlights:
            words[tag] += highlighted.stop - highlighted.start
        named = [(tag, key) for tag, key, is_name in self.salient if is_name]
        counts = Counter(tag for tag, _ in named)
        return {key: (counts[tag] / words[tag]) ** 2 for tag, key in named}

    @lazy
    def salient(self) -> list[tuple[TagId, int, bool]]:
        """Of short highlights, each name's or number's tag and key, and whether it is a name."""
        found, document = [], self.document
        for tag, words in self.highlights:
            if (size := words.stop - words.start) <= _NAME_WORDS:
                spans = document.word_spans[words].tolist()
                for word, span in zip(document.packed_words.strings(words), spans, strict=True):
                    word, written = word.removesuffix("'s"), document.text[slice(*span)]
                    is_name = word not in self._embedder.vectors
                    is_name &= _is_name(word, written, alone=size == 1)
                    if is_name or has_digit(word):
                        found.append((tag, Words.of([word]).keys().item(), is_name))
        return found

    def highlighted_phrases(self, encoding: Tensors, tag: TagId) -> Tokens:
        row_of = {span: row for row, span in enumerate(_encoded_spans(self.highlights))}
        spans = {(words.start, words.stop) for each, words in self.highlights if each == tag}
        rows = np.array(sorted(row_of[span] for span in spans & row_of.keys()), np.int64)
        return Tokens(encoding["highlights"], rows, np.ones(len(rows), np.float32), len(rows))

    @lazy
    def _sentence_keys(self) -> Ints:
        return sentence_keys(self.document.packed_words.hashes, self.document.sentence_of_word)

    def _read(self, zones: Int8s) -> Text:
        terms = self._embedder.terms(self.document, zones)
        return Text(_hold(terms), plain_mean(terms.tokens, self._embedder.settings.quote_limit))


def encode(
    lessons: Sequence[Lesson], embedder: PhraseEmbedder, config: Config, run: Run
) -> list[Tensors]:
    """The form that is stored. It names no tag, and so stays valid through a merge."""
    documents, plans = [lesson.document for lesson in lessons], []
    for lesson, document in zip(lessons, documents, strict=True):
        words = config.features.encoded_words if lesson.rationales else config.opening_words
        zones = OWN, QUOTED, BOILERPLATE
        plans.append(embedder.windows(document, document.word_zones, zones, words)[0])
    windows = embedder.encode(documents, plans, run)
    spans = [_encoded_spans(_highlights(lesson)) for lesson in lessons]
    alone = embedder.encode_alone([*map(_highlighted_texts, documents, spans)], run)
    encodings = []
    for document, read, own, highlights in zip(documents, windows, spans, alone, strict=True):
        encoded = embedder.joined(read)
        for vector, span in zip(highlights, own, strict=True):  # Alone, and in its context.
            vector += unit(encoded.vectors[slice(*encoded.indexes.searchsorted(span))].sum(axis=0))
        phrases, _ = embedder.phrases(document, encoded)
        encodings.append(phrases._asdict() | {"highlights": quantised(highlights)})
    return encodings


def phrases_of(encoding: Tensors) -> Phrases:
    return Phrases._make(encoding[field] for field in Phrases._fields)


def _highlighted_texts(document: Document, spans: list[tuple[int, int]]) -> list[str]:
    places = document.word_spans
    ends = [(first, min(stop, first + _HIGHLIGHT_WORDS) - 1) for first, stop in spans]
    return [document.text[places[first, 0] : places[last, 1]] for first, last in ends]


def _highlights(lesson: Lesson) -> list[Highlight]:
    """Those that touch a word, in the order of the text."""
    rationales = sorted({(start, end, tag) for tag, start, end in lesson.rationales})
    found = [Highlight(tag, lesson.document.words_within(a, b)) for a, b, tag in rationales]
    return [each for each in found if each.words.start < each.words.stop]


def _encoded_spans(highlights: list[Highlight]) -> list[tuple[int, int]]:
    return sorted({(words.start, words.stop) for _, words in highlights})[:_MOST_ENCODED_HIGHLIGHTS]


def _is_name(word: str, written: str, alone: bool) -> bool:
    """An identifier or a capitalised word; or, alone in a highlight, any but a small number.

    Among other words, one all in capitals is rather an abbreviation. In a script without capitals
    an unknown word is no sign of a name.
    """
    if word.isdigit():
        return alone and len(word) >= _NAME_DIGITS
    is_identifier = written[0].isalpha() and has_digit(word)
    is_capitalised = written[0].isupper() and not written.isupper()
    return "'" not in word and (is_capitalised or is_identifier or (alone and word.islower()))
